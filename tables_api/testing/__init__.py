"""Multiple testing over HTTP."""

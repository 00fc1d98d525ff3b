"""Multiple testing over HTTP. It stands above both other APIs because it reads users' tables too."""

"""From tables and moments to a `Dataset`."""

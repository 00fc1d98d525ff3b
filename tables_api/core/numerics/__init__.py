"""The numerical methods that the distributions share."""

"""SVG plots of results."""

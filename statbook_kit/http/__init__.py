"""What both APIs need of HTTP."""

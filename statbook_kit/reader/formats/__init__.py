"""Turns bytes into cells. There is a reader for each format, and modules that find the separator and the header."""

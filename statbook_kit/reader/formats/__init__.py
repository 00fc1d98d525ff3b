"""Bytes as cells: a reader for each format, and what finds the separator and the header."""

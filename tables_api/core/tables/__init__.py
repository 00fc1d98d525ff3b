"""The printed tables: computing them, and setting them as text."""

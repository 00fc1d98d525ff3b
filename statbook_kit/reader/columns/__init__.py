"""Decides what each column is, and reads its cells as numbers, levels, dates or labels."""

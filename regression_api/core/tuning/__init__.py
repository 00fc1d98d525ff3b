"""Choosing a penalty or a number of components."""

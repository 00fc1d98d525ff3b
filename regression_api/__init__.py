"""Least squares, ridge, lasso, PCR and PLS, and what surrounds them."""

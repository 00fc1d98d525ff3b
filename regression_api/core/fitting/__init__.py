"""The steps that every method shares: getting the data ready, and turning coefficients into a fit to report."""

"""The regression methods as plain functions on numpy. Start with `Dataset.from_arrays` and a `fit`.

The modules here are what a user calls. The folders are the machinery, from the top down: `fitting`, `tuning`,
`solvers` and `algebra`. The public functions silence numpy's warnings, because their results are checked for overflow.
"""

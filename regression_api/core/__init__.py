"""The regression methods as plain functions on numpy. Start with `Dataset.from_arrays` and a `fit`."""

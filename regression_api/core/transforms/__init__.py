"""The steps that make features from the columns as they were measured, and running them in order."""

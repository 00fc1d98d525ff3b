"""The regression methods as scikit-learn estimators. They read arrays and frames, and leave the work to the core."""

"""Many tests on one sample, and many looks at one test."""

from tables_api.core.multiple_testing.adjustment import adjust, hurdle, p_values_of, thresholds
from tables_api.core.multiple_testing.boundaries import sequential

__all__ = ["adjust", "hurdle", "p_values_of", "sequential", "thresholds"]

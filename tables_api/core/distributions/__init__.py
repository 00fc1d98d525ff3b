"""Every distribution, each declared in a module of its own, and the look-ups that serve them all."""

from tables_api.core.distributions.answers import CriticalValue, PValue, Tail
from tables_api.core.distributions.lookups import critical_value, explain, p_value

__all__ = ["CriticalValue", "PValue", "Tail", "critical_value", "explain", "p_value"]

"""Which rows are observations, and which are units, notes, totals and the like."""

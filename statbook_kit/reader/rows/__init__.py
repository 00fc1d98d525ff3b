"""Decides which rows are observations, which are units, notes or totals, and which are in doubt."""

"""Curves in one predictor. Start with `ranking.fit`."""

"""What each column is, and its cells as features, levels, periods or labels."""

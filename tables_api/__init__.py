"""Statistical tables, look-ups and multiple testing."""

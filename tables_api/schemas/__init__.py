"""The requests and responses of the look-ups, the tables and multiple testing."""

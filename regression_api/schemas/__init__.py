"""The regression operations' requests and responses."""

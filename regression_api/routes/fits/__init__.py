"""A module for each method in the core's table, with its request, its response and its `router`."""

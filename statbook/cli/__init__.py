"""The `statbook` command."""

"""The `pathe` command."""

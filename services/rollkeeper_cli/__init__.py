"""The `rollkeeper` command."""

"""Checks of what the clients saw against the log."""

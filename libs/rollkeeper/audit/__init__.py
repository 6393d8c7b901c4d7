"""Signed records of games, and checking them with no servers. docs/bundles.md has the format."""

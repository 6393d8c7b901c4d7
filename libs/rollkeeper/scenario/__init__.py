"""Games written down, and played with no servers. docs/scenarios.md has the format."""

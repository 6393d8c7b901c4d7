"""Discord, through discord.py. docs/platforms.md#discord is its manual."""

from rollkeeper_adapters.discord.platform import Discord

__all__ = ["Discord"]

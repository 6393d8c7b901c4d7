"""Telegram, through the Bot API. docs/platforms.md#telegram sets it up."""

from rollkeeper_adapters.telegram.platform import Telegram

__all__ = ["Telegram"]

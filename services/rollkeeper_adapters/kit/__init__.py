"""The adapter kit: everything that chat platforms have in common. docs/adapters.md is its manual."""

from rollkeeper.runtime.settings import SetupError
from rollkeeper_adapters.kit.link import skipping_oddities
from rollkeeper_adapters.kit.notes import Notes
from rollkeeper_adapters.kit.platform import (
    PRIVATE_MESSAGES_CLOSED,
    Config,
    Disconnected,
    Ears,
    Finding,
    Heard,
    Platform,
    Setting,
    SlowDown,
    TeamChannels,
    Undeliverable,
)
from rollkeeper_adapters.kit.posts import Key, Limits, Piece, Post, Rate, To

__all__ = [
    "PRIVATE_MESSAGES_CLOSED",
    "Config",
    "Disconnected",
    "Ears",
    "Finding",
    "Heard",
    "Key",
    "Limits",
    "Notes",
    "Piece",
    "Platform",
    "Post",
    "Rate",
    "Setting",
    "SetupError",
    "SlowDown",
    "TeamChannels",
    "To",
    "Undeliverable",
    "skipping_oddities",
]

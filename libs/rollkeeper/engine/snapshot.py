"""A table as bytes. A snapshot in another format is ignored, and the log is folded instead."""

import hashlib
from functools import cache
from typing import Any, NamedTuple

import msgspec

from rollkeeper import __version__
from rollkeeper.engine.game import AnyGame, AnyTable
from rollkeeper.engine.table import Table


class Saved(NamedTuple):
    code: str
    game: str
    version: int
    format: str
    state: bytes


def saved(game: AnyGame, table: AnyTable, version: int) -> Saved:
    return Saved(table.code, table.game, version, format_of(game), dump(table))


def format_of(game: AnyGame) -> str:
    """Name a game's snapshot format, which changes with the release, the rules and the shape of the state."""
    return f"{__version__}/{game.rules_version}/{_codec(game.blank.__class__)[0]}"


def dump(table: AnyTable) -> bytes:
    return msgspec.msgpack.encode(table)


def load(game: AnyGame, data: bytes) -> AnyTable | None:
    try:
        return _codec(game.blank.__class__)[1].decode(data)
    except msgspec.DecodeError:
        return None


@cache
def _codec(state: Any) -> tuple[str, "msgspec.msgpack.Decoder[AnyTable]"]:
    shape = msgspec.json.encode(msgspec.json.schema(Table[state]), order="sorted")
    return hashlib.sha256(shape).hexdigest()[:8], msgspec.msgpack.Decoder(Table[state])

"""Reading a data file beside a community's others, in a worker process."""

from collections.abc import Collection
from typing import NamedTuple

from google.protobuf.message import Message as Proto

from rollkeeper.engine.data import Data, built_in
from rollkeeper.files import BadFile, collect_notices
from rollkeeper.store.read_models.data_kinds import kinds


class Read(NamedTuple):
    # None if there are faults.
    content: Proto | None
    faults: list[str]
    notices: list[str]


def read_beside(kind: str, source: bytes, in_use: Data, imported: Collection[str]) -> Read:
    """An empty `source` is the built-in file. The `imported` kinds must still fit beside it."""
    game, file = kinds()[kind]
    with collect_notices() as notices:
        try:
            content = file.read(source, in_use) if source else built_in(game.files)[kind]
        except BadFile as bad:
            return Read(None, bad.faults, notices)
    data, cure = {**in_use, kind: content}, "Keep what it needs, or first import one that can do without."
    # A built-in file blocks nothing. Its game passes over what no longer fits.
    others = (other for other in game.files if other.id in imported and other is not file)
    faults = [
        f"the imported {each.id} file: {why} {cure}" for each in others for why in each.misfits(data[each.id], data)
    ]
    return Read(None if faults else content, faults, notices)

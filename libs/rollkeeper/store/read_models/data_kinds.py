"""The kinds of data file that the installed games have, and how large a community's may be."""

from collections.abc import Mapping
from functools import cache
from typing import Final, NamedTuple

from rollkeeper.engine.data import DataFile
from rollkeeper.engine.game import AnyGame
from rollkeeper.engine.registry import games
from rollkeeper.files.reading import glimpse

# Each game logs a copy of the shared files, and one order can carry 40 of the players' own.
LARGEST_SHARED: Final = 256 * 1024
LARGEST_OWN: Final = 32 * 1024


class Kind(NamedTuple):
    game: AnyGame
    file: DataFile


@cache
def kinds() -> Mapping[str, Kind]:
    return {file.id: Kind(game, file) for game in games().values() for file in game.files}


def too_large(file: DataFile, content: bytes) -> str:
    """The fault, if there is one."""
    limit = LARGEST_SHARED if file.built_in else LARGEST_OWN
    if len(content) <= limit:
        return ""
    cure = glimpse(content) or "Check that it is the right file, or shorten it."
    return f"the file: It is larger than {limit // 1024} KiB. {cure}"

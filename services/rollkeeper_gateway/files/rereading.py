"""What a change of one shared file comes to, since a game reads each beside those listed before it."""

from collections.abc import Mapping

from rollkeeper.engine.data import Data, DataFile, built_in
from rollkeeper.engine.events import pack
from rollkeeper.engine.game import AnyGame
from rollkeeper.records import BadFile
from rollkeeper.v1.bus_pb2 import ReplaceFiles


def changes(
    game: AnyGame, in_use: Data, sources: Mapping[str, bytes], changed: DataFile, source: bytes
) -> list[ReplaceFiles.File]:
    """`sources` are the files imported so far. An empty `source` is the built-in one. Raises BadFile."""
    shared = [file for file in game.files if file.built_in]
    data = {file.id: in_use[file.id] for file in shared[: shared.index(changed)]}
    found = []
    for file in shared[len(data) :]:
        before = sources.get(file.id, b"")
        after = source if file is changed else before
        try:
            # A built-in file is never read again, so it blocks nothing. Its game passes over what no longer fits.
            content = data[file.id] = file.read(after, data) if after else built_in(game.files)[file.id]
        except BadFile as bad:
            if file is changed:
                raise
            other = f"the imported {file.id} file"
            cure = f"{other}: It would no longer fit. Keep what it needs, or first import one that can do without."
            raise BadFile([*(f"{other}, {fault}" for fault in bad.faults), cure]) from None
        if (content, after) != (in_use[file.id], before):
            found.append(ReplaceFiles.File(kind=file.id, content=pack(content) if after else None, source=after))
    return found

"""Putting names and people's words into messages."""

from collections.abc import Collection, Mapping, Sequence
from typing import Final, NamedTuple

from cachetools import TTLCache

from rollkeeper.messages import UnfilledSpans
from rollkeeper.runtime.batcher import BatchLoader
from rollkeeper.store.database import Database
from rollkeeper.store.directory.admin_states import AdminStates
from rollkeeper.store.eventlog import words
from rollkeeper.streams import office_stream
from rollkeeper.v1.message_pb2 import Message

_CACHE_SECONDS: Final = 30
_MOST_COMMUNITIES: Final = 1000
_MOST_NAMES_EACH: Final = 20_000


class _Labels(NamedTuple):
    office_version: int
    by_id: dict[str, str]


class _Wanted(NamedTuple):
    names: Collection[str]
    texts: Collection[str]


class Names:
    """Caches a community's names for one version of its `office:` stream, which the caller must just have read.

    A name changes only when someone is forgotten, in a commit that adds to that stream. Words are not cached.
    """

    def __init__(self, database: Database, states: AdminStates) -> None:
        self._database = database
        self._states = states
        self._labels: TTLCache[str, _Labels] = TTLCache(_MOST_COMMUNITIES, _CACHE_SECONDS)
        self._loader = BatchLoader(self._read)

    async def fill_in(self, message: Message, community: str) -> None:
        if unfilled := UnfilledSpans([message]):
            await self.fill_spans({community: unfilled})

    async def fill_spans(self, by_community: Mapping[str, UnfilledSpans]) -> None:
        """Takes a connection of its own, if anything must be looked up."""
        cited = [(unfilled, self._known_in(community)) for community, unfilled in by_community.items()]
        names = [each for unfilled, known in cited for each in unfilled.names if each not in known and each[0] != "="]
        texts = [each for unfilled, _ in cited for each in unfilled.texts]
        labels, bodies = await self._loader.ask(_Wanted(names, texts)) if names or texts else ({}, {})
        for unfilled, known in cited:
            if labels:
                known.update((each, labels[each]) for each in unfilled.names if each in labels)
            unfilled.fill(known, bodies)

    def _known_in(self, community: str) -> dict[str, str]:
        """Each version gets a new dictionary, so a slow lookup cannot add an erased name to a later one."""
        version, known = self._states.as_last_read(office_stream(community)).version, self._labels.get(community)
        if known is None or known.office_version != version or len(known.by_id) > _MOST_NAMES_EACH:
            known = self._labels[community] = _Labels(version, {})
        return known.by_id

    async def _read(self, asked: Sequence[_Wanted]) -> tuple[dict[str, str], dict[str, str]]:
        names, texts = {key for each in asked for key in each.names}, {key for each in asked for key in each.texts}
        async with self._database.connection() as connection:
            return await words.labels_by_id(connection, names), await words.texts_by_id(connection, texts)

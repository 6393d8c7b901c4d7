"""Keeping a community's data files, which the gateway has read."""

from typing import Final

from rollkeeper.community.state import Community, name_id_of
from rollkeeper.engine.data import built_in, renamed
from rollkeeper.engine.events import pack, unpack
from rollkeeper.engine.names.matching import fold
from rollkeeper.engine.refusal import Refusal
from rollkeeper.messages import label_of
from rollkeeper.store.read_models.data_kinds import kinds
from rollkeeper.v1.lobby_pb2 import FileReplaced, OwnFileAdded, OwnFileRemoved
from rollkeeper_lobby.draft import Draft
from rollkeeper_lobby.member_names import hide_members

MOST_EACH: Final = 20
MOST_IN_ALL: Final = 1000


async def replace_files(draft: Draft, community: Community) -> None:
    """Games that are open keep the files that they pinned."""
    request = draft.command.replace_files
    if request.replacements_seen != community.replacements:
        raise Refusal("superseded", "Another file was replaced at the same moment. Try again.")
    for file in request.files:
        game, content = kinds()[file.kind].game, unpack(file.content) if file.HasField("content") else None
        if content is not None:
            others = [each for kind, each in community.data(game).items() if kind != file.kind]
            await hide_members(draft, content, [*others, *built_in(game.files).values()])
        # So that importing the same file twice writes nothing.
        if content != community.replaced.get(file.kind):
            draft.events.append(FileReplaced(kind=file.kind, content=None if content is None else pack(content)))


async def add_own(draft: Draft, community: Community) -> None:
    request = draft.command.add_own_file
    content, theirs = unpack(request.content), community.files_of(request.owner, request.kind)
    namesake = theirs.get(fold(label_of(name_id_of(content), {})))
    if not request.owner:
        await hide_members(draft, content)
    if namesake:
        # So that importing the same file twice writes nothing.
        if community.as_written(community.own_files[namesake].content) == content:
            return
        draft.events.append(OwnFileRemoved(name_id=namesake))
    elif len(theirs) >= MOST_EACH or len(community.own_files) >= MOST_IN_ALL:
        limits = f"An owner can have {MOST_EACH} files of a kind, and a community {MOST_IN_ALL:,} in all."
        raise Refusal("full", f"{limits} Remove one, or give this the name of one that it is to replace.")
    kept = renamed(content, lambda name: draft.keep_name(draft.command.stream, request.owner, label_of(name, {})))
    draft.events.append(OwnFileAdded(kind=request.kind, owner=request.owner, content=pack(kept)))


def remove_own(draft: Draft, community: Community) -> None:
    if draft.command.remove_own_file.name_id in community.own_files:
        draft.events.append(draft.command.remove_own_file)

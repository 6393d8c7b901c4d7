"""A community's default options."""

from rollkeeper.chat.community_reports import tell_defaults
from rollkeeper.community.state import Community, fold_events
from rollkeeper.engine.audience import EVERYONE
from rollkeeper.engine.events import Event
from rollkeeper.engine.options import read_options
from rollkeeper.v1.lobby_pb2 import DefaultsSet
from rollkeeper_lobby.draft import Draft
from rollkeeper_lobby.member_names import as_logged


async def set_defaults(draft: Draft, community: Community) -> None:
    """Games that are open keep the options that they pinned."""
    draft.require_staff("set defaults")
    request, reader = draft.command.set_defaults, draft.reader()
    offered = community.options_of(request.subject)
    given = await as_logged(draft, offered, request.options)
    changed = DefaultsSet(subject=request.subject, options=read_options(offered, given, reader.keep_text))
    draft.events.append(changed)
    draft.texts += [(draft.command.stream, text) for text in reader.texts]
    draft.say(tell_defaults(fold_events(community, [Event(changed, EVERYONE, draft.now)]), request.subject))

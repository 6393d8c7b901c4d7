"""Erasing a person, in the one commit that records it."""

from functools import partial

from rollkeeper.chat.office_reports import FAREWELL
from rollkeeper.community.office import SANCTIONS, TIME_TO_CONFIRM, Office
from rollkeeper.community.state import Community
from rollkeeper.engine.refusal import Refusal
from rollkeeper.messages import code, command, time_left
from rollkeeper.store.directory import accounts, identities
from rollkeeper.store.directory.identities import Remnant
from rollkeeper.store.eventlog import receipts
from rollkeeper.store.read_models import leagues
from rollkeeper.streams import community_stream
from rollkeeper.v1.bus_pb2 import Command
from rollkeeper.v1.office_pb2 import ForgettingAsked, OfficeCommand, PersonForgotten
from rollkeeper_lobby.draft import Draft


async def ask(draft: Draft, office: Office, _: str) -> None:
    draft.events.append(ForgettingAsked(person=office.ids_of(draft.command.sender)[0]))
    draft.say(
        "This takes you out of your games, and erases your names and words here, for all your linked accounts. ",
        "You lose your points, coins, characters, files and role for good. A ban, hostban or mute runs on. ",
        ["To go ahead, send me ", code("forget me confirm"), " within ", time_left(draft.now + TIME_TO_CONFIRM), "."],
    )


async def forget(draft: Draft, office: Office, community: str) -> None:
    ids = office.ids_of(draft.command.sender)
    if not office.may_forget(ids[0], draft.command.sent_at_us):
        raise Refusal("not_asked", "Say ", command("forget me"), " first, to see what it erases.")
    terms = {each: term.until for each in SANCTIONS if (term := office.term(ids, each, draft.now))}
    at = max(draft.now, draft.command.sent_at_us)
    forgotten, remnants = PersonForgotten(people=ids), []
    for account in await identities.held_by(draft.connection, ids):
        # One for each account, or the link between them would outlast the forgetting.
        heir = accounts.new_id() if terms else ""
        forgotten.kept.extend(PersonForgotten.Kept(heir=heir, sanction=s, until_us=until) for s, until in terms.items())
        forgotten.adapters.extend([account.adapter] if account.adapter else [])
        if account.mark:
            remnants.append(Remnant(account.mark, at, heir or None, max([at + receipts.KEPT_FOR, *terms.values()])))
    others = [act.reason.id for _, act in office.modlog if act.to.id in ids]
    others += await leagues.words_left_by(draft.connection, community, ids)
    draft.events.append(forgotten)
    draft.alongside.append(Command(stream=community_stream(community), office=OfficeCommand(forgotten=forgotten)))
    draft.writes.append(partial(identities.erase, community=community, ids=ids, others=others, remnants=remnants))
    draft.reply.forgotten = True
    draft.say(FAREWELL)


async def record_in(draft: Draft, community: Community) -> None:
    """On the community's stream, which has their characters and files. A faction that others are in stays."""
    told = draft.command.office
    if told.HasField("linked"):
        draft.events.append(told.linked)
        return
    others = (each for each in community.characters.values() if each.owner not in told.forgotten.people)
    in_use = {sheet.faction for each in others for sheet in (each.approved, each.pending) if sheet}
    founded = await identities.names_among(draft.connection, community.factions, told.forgotten.people)
    forgotten = PersonForgotten(people=told.forgotten.people, factions=sorted(founded - in_use))
    draft.events.append(forgotten)
    draft.writes.append(partial(identities.hand_to_community, name_ids=in_use))

"""Making two accounts one person. Each must type something that only the other was shown."""

import secrets
from functools import partial
from typing import Final

from rollkeeper.commands.codes import new_code
from rollkeeper.community.office import TIME_TO_CONFIRM, Office
from rollkeeper.engine.refusal import Refusal
from rollkeeper.messages import Words, code, command, time_left
from rollkeeper.store.database import Connection
from rollkeeper.store.directory import identities
from rollkeeper.store.directory.logins import WEB
from rollkeeper.store.eventlog.log import Fenced
from rollkeeper.store.read_models import seats
from rollkeeper.streams import community_stream
from rollkeeper.v1.bus_pb2 import Command
from rollkeeper.v1.office_pb2 import LinkAsked, LinkOffered, OfficeCommand, PeopleLinked
from rollkeeper.v1.table_pb2 import Person
from rollkeeper_lobby.draft import Draft

MOST_ASKS: Final = 5
_CODE_LENGTH: Final = 8
_AFRESH: Final[Words] = [command("link"), " starts afresh."]


async def offer(draft: Draft, office: Office, _: str) -> None:
    offered = LinkOffered(person=_sender(draft, office), code=_secret())
    draft.events.append(offered)
    until = time_left(draft.now + TIME_TO_CONFIRM)
    draft.say("From your account on another platform, send me ", code(f"link {offered.code}"), " within ", until, ".")


async def ask(draft: Draft, office: Office, _: str) -> None:
    asked, asker = draft.command.office, _sender(draft, office)
    found = next((each for each in office.offers.values() if each.offered.code == asked.words), None)
    if found is None or found.until <= draft.now or len(found.asks) >= MOST_ASKS:
        raise Refusal("no_offer", "That code is wrong, used up or too old. ", _AFRESH)
    await _require_linkable(draft, found.offered.person.id, asker.id)
    asker.name_id = draft.keep_name(draft.command.stream, asker.id, draft.command.sender.name)
    pin = _secret()
    draft.events.append(LinkAsked(offerer=found.offered.person, asker=asker, platform=asked.platform, pin=pin))
    draft.say("Now, from the account that got the code, send me ", code(f"link confirm {pin}"), " within ")
    draft.say(time_left(found.until), ". Show that to nobody else: they would share your seats, points and coins.")


async def confirm(draft: Draft, office: Office, community: str) -> None:
    person = _sender(draft, office).id
    found = office.offers.get(person)
    if found is None or found.until <= draft.now or not found.asks:
        raise Refusal("no_offer", "No other account is waiting to be linked with this one. ", _AFRESH)
    asked = next((each for each in found.asks if each.pin == draft.command.office.words), None)
    if asked is None:
        raise Refusal("wrong_pin", "Say ", command("link confirm PIN"), ", with the PIN that your other account got.")
    await _require_linkable(draft, person, asked.asker.id)
    linked = PeopleLinked(merged=asked.asker.id, person=person, adapter=asked.asker.adapter)
    draft.events.append(linked)
    draft.alongside.append(Command(stream=community_stream(community), office=OfficeCommand(linked=linked)))
    draft.writes.append(partial(_merge, merged=linked.merged, person=person))
    draft.say(f"You and your account on {asked.platform} are now one person.")


async def _merge(connection: Connection, merged: str, person: str) -> None:
    await identities.lock(connection, [merged, person])
    if await seats.games_seating_both(connection, merged, person):
        raise Fenced("one of two accounts took a seat while they were being linked")
    await identities.merge(connection, merged, person)


async def _require_linkable(draft: Draft, one: str, other: str) -> None:
    if one == other:
        raise Refusal("already_linked", "That code is your own. Send it from an account that is not linked yet.")
    platforms = [{each.platform for each in await identities.held_by(draft.connection, [p])} for p in (one, other)]
    # A private message goes to a person on a platform, so it could not tell two accounts there apart.
    if both := (platforms[0] & platforms[1]) - {WEB}:
        raise Refusal("same_platform", f"A person has one account on each platform, and that makes two on {min(both)}.")
    if games := await seats.games_seating_both(draft.connection, one, other):
        cure = "Link them once it is over, or have one leave before it starts."
        raise Refusal("already_seated", f"Both accounts have a seat in game {min(games)}. {cure}")


def _sender(draft: Draft, office: Office) -> Person:
    return Person(id=office.ids_of(draft.command.sender)[0], adapter=draft.command.sender.adapter)


def _secret() -> str:
    return new_code(secrets.SystemRandom(), _CODE_LENGTH)

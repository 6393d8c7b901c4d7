"""Deciding what staff do: to rooms, roles, settings and sanctions. Each is one line of the modlog."""

import os
from functools import partial
from typing import Final

from rollkeeper.chat.office_reports import AS_A, UNDER, WHO_HOSTS
from rollkeeper.community.office import Office, Standing
from rollkeeper.durations import SECOND, show_seconds
from rollkeeper.engine.reader import Reader
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.table import Table
from rollkeeper.messages import Words, code, command, kept, named
from rollkeeper.store.directory import identities, logins, offices
from rollkeeper.v1.office_pb2 import ROLE_PLAYER, ROLE_STAFF, StaffActed
from rollkeeper.v1.table_pb2 import Person, Text
from rollkeeper_lobby.draft import Draft, malformed

MOST_RANKS: Final = 100


async def act(draft: Draft, office: Office, community: str) -> None:
    draft.require_staff("do that")
    acted = StaffActed(by=draft.command.sender.person)
    acted.MergeFrom(draft.command.office.act)
    if acted.WhichOneof("action") in ("give_role", "map_rank", "log_out"):
        await _require_more_than_a_rank_in_the_console(draft, office)
    match acted.WhichOneof("action"):
        case "switch_room" if acted.switch_room.enabled:
            draft.say("This room is enabled. ", command("host GAME"), " opens a game.")
        case "switch_room":
            draft.say("I will ignore this room until staff say ", command("enable"), ".")
        case "let_host":
            draft.say(WHO_HOSTS[acted.let_host], " from now on.")
        case "set_prefix":
            draft.say("In rooms, a command now begins with the prefix, as in ", code(f"{acted.set_prefix}help"), ".")
        case "set_public":
            draft.say(f"This community's games are now {'public' if acted.set_public else 'private'} in the console.")
        case "map_rank":
            _map_rank(draft, office, community, acted.map_rank)
        case "give_role":
            await _give_role(draft, office, acted)
        case "log_out":
            await _log_out(draft, office, acted)
        case "impose" | "lift":
            await _sanction(draft, office, acted)
        case _:
            raise malformed()
    draft.events.append(acted)


async def _require_more_than_a_rank_in_the_console(draft: Draft, office: Office) -> None:
    """The rank may have been lost minutes ago, and must not be turned into anything that lasts."""
    ids = office.ids_of(draft.command.sender)
    if draft.command.office.platform != logins.WEB or office.role_of(ids) == ROLE_STAFF:
        return
    if not await logins.is_granted_staff(draft.connection, ids):
        raise Refusal("not_staff", "You are staff by a rank on another platform. Say that where you have that rank.")


def _map_rank(draft: Draft, office: Office, community: str, mapping: StaffActed.MapRank) -> None:
    asked = draft.command.office
    if earlier := office.mapping_of(asked.platform, asked.words):
        mapping.replaces = earlier.rank.id
        if earlier.role > mapping.role:
            withdraw = identities.withdraw_vouching
            draft.writes.append(partial(withdraw, community=community, platform=asked.platform, role=earlier.role))
    elif mapping.role == ROLE_PLAYER:
        raise Refusal("bad_argument", "That rank gives no role. ", command("roles"), " lists those that do.")
    elif len(office.ranks) >= MOST_RANKS:
        cure: Words = [command("maprole RANK player"), " drops one."]
        raise Refusal("full", f"A community can map {MOST_RANKS} ranks. ", cure)
    mapping.platform = asked.platform
    # The community's, so that it outlasts whoever typed it.
    mapping.rank.CopyFrom(_keep(draft, author=""))
    draft.say('Whoever has the rank "', kept(mapping.rank.id), f'" on {asked.platform} is now {AS_A[mapping.role]}.')


async def _give_role(draft: Draft, office: Office, acted: StaffActed) -> None:
    await _name_the_person(draft, office, acted)
    ids = [acted.to.id, *acted.former]
    vouched = await offices.last_vouched(draft.connection, ids)
    if acted.give_role < ROLE_STAFF:
        draft.writes.append(partial(identities.withdraw_ranks, ids=ids, above=acted.give_role))
        draft.writes.append(partial(logins.withdraw_staff, ids=ids))
    draft.say(named(acted.to.name_id), f" is now {AS_A[acted.give_role]}")
    draft.say(f", but stays {AS_A[vouched]} while their platform says so." if vouched > acted.give_role else ".")


async def _log_out(draft: Draft, office: Office, acted: StaffActed) -> None:
    await _name_the_person(draft, office, acted)
    draft.writes.append(partial(logins.revoke, ids=[acted.to.id, *acted.former]))
    draft.say(named(acted.to.name_id), " is logged out of the console, unless as an operator. ")
    draft.say("A ban keeps them from logging in again.")


async def _sanction(draft: Draft, office: Office, acted: StaffActed) -> None:
    asked, standing = draft.command.office, await _name_the_person(draft, office, acted)
    who = named(acted.to.name_id)
    if acted.lift:
        if not office.term([acted.to.id, *acted.former], acted.lift, draft.now):
            raise Refusal("not_sanctioned", f"They are not {UNDER[acted.lift]}.")
        draft.say(who, f" is no longer {UNDER[acted.lift]}.")
    else:
        if standing.role == ROLE_STAFF:
            raise Refusal("is_staff", "They are staff, whom no sanction binds. Take that role away first.")
        acted.impose.until_us = draft.now + asked.seconds * SECOND
        draft.say(who, f" is {UNDER[acted.impose.sanction]} for {show_seconds(asked.seconds)}.")
    if asked.words:
        acted.reason.CopyFrom(_keep(draft, author=acted.by))


async def _name_the_person(draft: Draft, office: Office, acted: StaffActed) -> Standing:
    who = draft.command.mentions[0].who
    person, *former = office.ids_of(who)
    name_id = draft.keep_name(draft.command.stream, person, who.name)
    acted.to.CopyFrom(Person(id=person, name_id=name_id, adapter=who.adapter))
    acted.former.extend(former)
    return await offices.standing_of(draft.connection, office, person)


def _keep(draft: Draft, author: str) -> Text:
    reader = Reader(Table(play=None), {}, author, os.urandom)
    text = reader.keep_text(draft.command.office.words)
    draft.texts += [(draft.command.stream, each) for each in reader.texts]
    return text

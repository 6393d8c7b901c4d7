"""The commands that go to a community's office."""

import asyncio
from functools import partial
from typing import Final

from rollkeeper.audit.hashchain import game_stream
from rollkeeper.bus.sender import UNAVAILABLE
from rollkeeper.chat import office_grammar, office_reports
from rollkeeper.chat.grammar import Line
from rollkeeper.chat.vocabulary import VOCABULARY
from rollkeeper.community import accounts as accounts_feature
from rollkeeper.community import moderation, roles, settings
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.table import Stage
from rollkeeper.messages import Words, command, spans
from rollkeeper.store.database import Connection, Database
from rollkeeper.store.directory import accounts
from rollkeeper.store.read_models import queries
from rollkeeper.streams import office_stream
from rollkeeper.v1.bus_pb2 import Command, NamedPerson, Sender
from rollkeeper.v1.gateway_pb2 import STATUS_ACCEPTED, STATUS_RETRY, Reply
from rollkeeper.v1.message_pb2 import Message
from rollkeeper.v1.office_pb2 import ROLE_STAFF, SANCTION_BAN
from rollkeeper.v1.table_pb2 import Abort, Leave, TableCommand
from rollkeeper_gateway.command_client import CommandClient
from rollkeeper_gateway.commands import permissions
from rollkeeper_gateway.lookups import people
from rollkeeper_gateway.lookups.context import RequestContext

_VERBS: Final = {
    each.verb for area in (accounts_feature, roles, settings, moderation) for each in area.FEATURE.commands
} - {"login"}


class OfficeCommands:
    def __init__(self, database: Database, client: CommandClient) -> None:
        self._database = database
        self._client = client

    def takes(self, line: Line) -> bool:
        return line.verb in _VERBS

    async def answer(self, case: RequestContext) -> Reply:
        if case.line.verb in ("roles", "modlog"):
            tell = _roles if case.line.verb == "roles" else partial(_modlog, now=self._database.now())
            told = await self._database.run(lambda connection: tell(connection, case))
            reply = Reply(status=STATUS_ACCEPTED, message=Message(spans=spans(told)))
        else:
            try:
                reply = await self._carry_out(case)
            except Refusal as refusal:
                return await self.refuse(case, refusal)
        await self._client.fill_in(reply.message)
        return reply

    async def refuse(self, case: RequestContext, refusal: Refusal) -> Reply:
        """Unless an earlier copy of the request was answered before the office changed."""
        first = await self._client.first_answer(case)
        reply = first.reply if first else refusal.reply()
        reply.private |= not first and refusal.code in permissions.CODES.values()
        await self._client.fill_in(reply.message)
        return reply

    async def _carry_out(self, case: RequestContext) -> Reply:
        adapter, request, line, origin, _ = case
        _require_staff_if_theirs(case)
        sent, rest = Command(), ""
        if naming := office_grammar.naming(line):
            who, rest = await self._database.run(partial(people.named, adapter=adapter, request=request, words=naming))
            sent.mentions.append(NamedPerson(who=who))
        sent.office.CopyFrom(office_grammar.office_command(line, rest))
        sent.office.platform = adapter.platform
        if sent.office.act.HasField("switch_room"):
            sent.office.act.switch_room.room = _room_to_switch(case)
        # First, because afterwards nothing would say which games were theirs.
        asked = origin.office.may_forget(origin.sender.person, request.sent_at_us)
        if asked and office_grammar.confirms_forgetting(line) and not await self._withdraw(case, origin.sender):
            return UNAVAILABLE
        reply = (await self._client.send(case, "lobby", office_stream(request.community), sent)).reply
        if reply.status == STATUS_ACCEPTED and sent.office.act.impose.sanction == SANCTION_BAN:
            return reply if await self._withdraw(case, sent.mentions[0].who) else UNAVAILABLE
        return reply

    async def _withdraw(self, case: RequestContext, who: Sender) -> bool:
        """Leaves their games, and calls off those of theirs that have not begun. False until all have answered."""
        known = await self._database.run(partial(queries.locate, codes=(), people=[who.person]))
        sending = []
        for game, is_out in known.by_person.get(who.person, ()):
            calls_off = is_out is None and game.stage == Stage.SIGN_UP and not game.shared
            if calls_off or is_out is False:
                action = TableCommand(abort=Abort()) if calls_off else TableCommand(leave=Leave())
                # Under the request's own time, so that a repeat touches no game that has opened since.
                own_id, sent_at = f"{case.request.id}\0{game.code} {calls_off}", case.request.sent_at_us
                leaving = Command(sender=who, id=own_id, sent_at_us=sent_at, table=action)
                sending.append(self._client.send_unsigned("resolver", game_stream(game.code), leaving))
        return all(outcome.reply.status != STATUS_RETRY for outcome in await asyncio.gather(*sending))


def _require_staff_if_theirs(case: RequestContext) -> None:
    if VOCABULARY[case.line.verb].who == "staff" and not case.request.staff:
        raise Refusal("not_staff", "Only staff can use ", command(case.line.verb), ".")


def _room_to_switch(case: RequestContext) -> str:
    if not (room := case.origin.room):
        raise Refusal("no_room", "Say ", command(case.line.verb), " in the room that it is for.")
    live = [game.code for game in case.known.by_room.get(room, ()) if game.live]
    if live and case.line.verb == "disable":
        cure: Words = ["Wait for its end, ", command("abort"), " it, or ", command("unshare"), " it."]
        raise Refusal("room_busy", f"Game {live[0]} is being played here. ", cure)
    return room


async def _roles(connection: Connection, case: RequestContext) -> Words:
    office, role = case.origin.office, case.origin.standing.role
    names = await accounts.names_of(connection, office.roles_now()) if role == ROLE_STAFF else {}
    return office_reports.tell_roles(office, role, case.request.roles, names)


async def _modlog(connection: Connection, case: RequestContext, now: int) -> Words:
    _require_staff_if_theirs(case)
    (name, page), actions = office_grammar.with_page(case.line.argument), case.origin.office.modlog
    if name:
        who, _ = await people.named(connection, case.adapter, case.request, name)
        ids = {who.person, *who.former}
        actions = tuple(each for each in actions if ids & {each.act.by, each.act.to.id})
    shown = [act for _, act in office_reports.page_of(actions, page)]
    names = await accounts.names_of(connection, {person for act in shown for person in (act.by, act.to.id)})
    names |= await accounts.addresses_of(connection, {act.switch_room.room for act in shown})
    return office_reports.tell_modlog(actions, page, names, now)

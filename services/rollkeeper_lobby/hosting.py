"""Hosting a game: one at a time in a room, or any number in a campaign."""

import secrets
from itertools import count
from typing import Final

from rollkeeper import __version__
from rollkeeper.audit.cited import cited_in
from rollkeeper.commands.codes import SHORTEST_CODE, new_code
from rollkeeper.community.room_state import RoomState
from rollkeeper.community.state import Community
from rollkeeper.engine import options
from rollkeeper.engine.data import pinned
from rollkeeper.engine.events import pack
from rollkeeper.engine.game import AnyGame
from rollkeeper.engine.names.labels import label_for
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.registry import require_game
from rollkeeper.engine.room_dice import ROOM_DICE
from rollkeeper.messages import command
from rollkeeper.store.database import Connection
from rollkeeper.store.facts.rooms import has_ended
from rollkeeper.v1.lobby_pb2 import GameHosted, RoomDiceOpened
from rollkeeper.v1.table_pb2 import Open, Person
from rollkeeper_lobby import entering, taking
from rollkeeper_lobby.draft import Draft
from rollkeeper_lobby.member_names import as_logged

LONGEST_THEME: Final = 100


async def host_in_room(draft: Draft, room: RoomState, community: Community, signer: bytes) -> None:
    request = draft.command.host_game
    opening = await _opening(draft, require_game(request.game), community, signer)
    if request.brief:
        reader = draft.reader()
        opening.theme.CopyFrom(reader.keep_text(request.brief, longest=LONGEST_THEME))
        draft.texts += [(opening.code, text) for text in reader.texts]
    await taking.take(draft, room)
    _announce(draft, opening)


async def host_in_campaign(draft: Draft, community: Community, signer: bytes) -> None:
    request = draft.command.host_game
    game = require_game(request.game)
    part = game.in_campaign
    if part is None or not game.hostable:
        raise Refusal("unknown_game", f"{game.title} is only for scenarios. ", command("games"), " lists the rest.")
    if not part.starters_entry:
        draft.require_staff(f"host {game.title}")
    reader = draft.reader(entering.cast_of(community, request.brief))
    opening = await _opening(draft, game, community, signer)
    opening.campaign = part.campaign.id
    opening.brief.CopyFrom(pack(part.read_brief(request.brief, reader)))
    draft.texts += [(opening.code, text) for text in reader.texts]
    _announce(draft, opening)
    named = _named_in(opening, community, draft.command.sender.person, part.campaign.one_each_rule)
    if part.starters_entry:
        words = f"{part.starters_entry} as {request.character}" if request.character else part.starters_entry
        await entering.reserve(draft, community, game, opening.code, words, named)


async def open_room_dice(draft: Draft, room: RoomState, signer: bytes) -> None:
    if room.dice and not await has_ended(draft.connection, room.dice):
        draft.reply.game = room.dice
        return
    request, code = draft.command.open_room_dice, await _free_code(draft.connection)
    opening = Open(
        code=code,
        game=ROOM_DICE.id,
        rules_version=ROOM_DICE.rules_version,
        community=request.community,
        room=request.room,
        host=Person(adapter=request.adapter),
        release=__version__,
        signer=signer,
    )
    draft.events.append(RoomDiceOpened(open=opening, sent_at_us=draft.now))
    draft.new_codes.append(code)
    draft.reply.game = code


def _named_in(opening: Open, community: Community, host: str, rule: str) -> list[str]:
    """The characters that a brief calls into the game. Each of them must be able to enter."""
    names = cited_in([opening.brief]).names
    owners = {key: each.owner for key, each in community.characters.items() if each.latest.name_id in names}
    if len(set(owners.values())) < len(owners):
        raise Refusal(
            "bad_argument", "Two of those characters belong to one player, who may enter only one.", rule=rule
        )
    if owners and host not in owners.values():
        raise Refusal("bad_argument", "Name one of your own characters among them.")
    return list(owners)


async def _opening(draft: Draft, game: AnyGame, community: Community, signer: bytes) -> Open:
    request, host = draft.command.host_game, draft.command.sender
    for setting in request.options:
        if (option := options.option_named(game.options, setting.name)).staff_only:
            draft.require_staff(f"set {option.name}")
    offered = community.options_of(game.id)
    given = await as_logged(draft, offered, request.options)
    code = await _free_code(draft.connection)
    name_id = draft.keep_name(code, host.person, label_for(host.name, ()))
    return Open(
        code=code,
        game=game.id,
        rules_version=game.rules_version,
        options=options.pin(offered, given, community.defaults_for(game.id)),
        data=map(pack, pinned(game.files, community.data(game))),
        community=request.community,
        room=request.room,
        host=Person(id=host.person, name_id=name_id, adapter=host.adapter),
        release=__version__,
        signer=signer,
    )


def _announce(draft: Draft, opening: Open) -> None:
    draft.events.append(GameHosted(open=opening, sent_at_us=min(draft.command.sent_at_us, draft.now)))
    draft.new_codes.append(opening.code)
    draft.reply.game = opening.code


async def _free_code(connection: Connection) -> str:
    # Codes grow longer as the short ones run out.
    for clashes in count():
        code = new_code(secrets.SystemRandom(), SHORTEST_CODE + clashes // 3)
        if not await connection.fetchval("SELECT true FROM game_codes WHERE code = $1", code):
            break
    return code

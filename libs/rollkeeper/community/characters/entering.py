"""Entering a character in a game: it is reserved here, seated there, and then confirmed or released.

All of a community's reservations are on one stream, so racing entries are decided one after another.
"""

import re
from collections.abc import Collection, Sequence
from typing import Final

from rollkeeper.audit.hashchain import game_stream
from rollkeeper.commands.codes import entry_id, receipt_key
from rollkeeper.commands.declaration import Invocation, Send
from rollkeeper.commands.draft import Draft
from rollkeeper.commands.facts import TABLE, Fact, Facts
from rollkeeper.community.state import CharacterState, Community
from rollkeeper.engine.events import unpack
from rollkeeper.engine.game import AnyGame
from rollkeeper.engine.names.matching import fold
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.registry import require_game
from rollkeeper.messages import Words, code, command, counted, listed, named, quote
from rollkeeper.streams import community_stream
from rollkeeper.v1.bus_pb2 import Command, EnterGame, Entry
from rollkeeper.v1.lobby_pb2 import CharacterReleased, CharacterReserved, EntrySettled
from rollkeeper.v1.table_pb2 import Character

GAMES_HOLDING: Final = Fact[[CharacterState], Sequence[str]]("The games that a character is in, or is entering.")

_AS_NAME = re.compile(" as ", re.IGNORECASE)


def enter(call: Invocation) -> Send:
    """Handle an order that enters one of the sender's characters in a game."""
    game, words = call.game(), f"{call.command.verb} {call.argument}".strip()
    if not game.live:
        raise Refusal("game_over", f"Game {game.code} is over.")
    seated = [seat.character for seat in call.facts(TABLE, game.code)[1].seats]
    entry = EnterGame(code=game.code, game=game.game, words=words, seated=seated)
    return Send(community_stream(game.community), Command(enter_game=entry), is_entry=True)


def games_holding(facts: Facts, character: CharacterState) -> Sequence[str]:
    return facts(GAMES_HOLDING, character) if character.reserved else ()


def decide_entry(draft: Draft, community: Community) -> None:
    request = draft.command.enter_game
    draft.reply.game = request.code
    reserve(draft, community, require_game(request.game), request.code, request.words, request.seated)


def reserve(
    draft: Draft, community: Community, game: AnyGame, game_code: str, words: str, likely: Collection[str]
) -> None:
    """Reserve one of the sender's characters: the one that the words name, or else one that is `likely`."""
    part, sent = game.in_campaign, draft.command
    if part is None:
        raise Refusal("unknown_command", f"{game.title} is not played with characters. Say ", command("join"), ".")
    character, words = _choose(community, part.campaign.id, sent.sender.person, words, likely)
    assert character.approved is not None
    character_id, holding = character.approved.id, games_holding(draft.facts, character)
    elsewhere = [each for each in holding if each != game_code]
    most = part.campaign.most_games(unpack(character.approved.sheet))
    if part.holds and game_code not in holding and len(elsewhere) >= most:
        where: Words = [named(character.approved.name_id), " is in ", listed([code(each) for each in elsewhere])]
        limit = f", and can be in {counted(most, 'such game')} at a time. Use another character, or wait."
        raise Refusal("character_busy", where, limit, rule=part.campaign.most_games_rule)

    _release(draft, character, holding)
    key = receipt_key(sent.sender.person, entry_id(sent.id))
    draft.events.append(CharacterReserved(id=character_id, code=game_code, entry=key, counts=part.holds is not None))
    entrant = Entry.Named(character=character.approved, name=community.name(character))
    draft.entries[key] = Command(
        stream=game_stream(game_code),
        sender=sent.sender,
        id=entry_id(sent.id),
        sent_at_us=sent.sent_at_us,
        line=sent.line,
        message_id=sent.message_id,
        traceparent=sent.traceparent,
        entry=Entry(entrant=entrant, words=words, cast=cast_of(community, words)),
    )


def settle(draft: Draft, community: Community) -> None:
    """Record that the game has answered an entry. A repeat changes nothing."""
    reservation = draft.command.settle_entry
    draft.entries[reservation.entry] = None
    character = community.characters.get(reservation.id)
    if character and reservation.entry in character.reserved.get(reservation.code, ()):
        draft.events.append(EntrySettled(reservation=reservation))
        _release(draft, character, games_holding(draft.facts, character))


def cast_of(community: Community, words: str) -> list[Entry.Named]:
    """Return the approved characters whose names could be in the words."""
    folded = fold(words)
    return [
        Entry.Named(character=Character(id=each.approved.id, name_id=each.approved.name_id), name=community.name(each))
        for name, each in community.by_name().items()
        if each.approved and (name in folded or name in words)
    ]


def _release(draft: Draft, character: CharacterState, holding: Collection[str]) -> None:
    let_go = [each for each in character.reserved if each not in holding]
    draft.events += [CharacterReleased(id=character.latest.id, code=each) for each in let_go]


def _choose(
    community: Community, campaign: str, person: str, words: str, likely: Collection[str]
) -> tuple[CharacterState, str]:
    theirs = [each for each in community.characters.values() if (each.owner, each.campaign) == (person, campaign)]
    approved = [each for each in theirs if each.approved]
    if not approved:
        cure: Words = (
            "Staff have yet to approve yours." if theirs else [command("help character"), " shows how to make one."]
        )
        raise Refusal("needs_character", "That takes an approved character. ", cure)
    words, index = split_character(words, [community.name(each) for each in approved])
    meant = [each for each in approved if each.latest.id in likely] or approved if index is None else [approved[index]]
    if len(meant) > 1:
        names = listed([named(each.latest.name_id) for each in meant], "or")
        raise Refusal("which_character", "Which character: ", names, "? End the command with ", code("as NAME"), ".")
    return meant[0], words


def split_character(words: str, own: Sequence[str]) -> tuple[str, int | None]:
    """Return an entry without its `as NAME`, and which of the sender's characters that names."""
    keys = [fold(name) for name in own]
    for found in _AS_NAME.finditer(words):
        entry, name = words[: found.start()].strip(), words[found.end() :]
        if fold(name) in keys:
            return entry, keys.index(fold(name))
        # After a longer entry, it may be part of a name, as in `Found: Thick as Thieves`.
        if " " not in entry:
            raise Refusal("unknown_name", "You have no approved character called ", quote(name), ".")
    return words, None

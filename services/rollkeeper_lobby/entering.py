"""A character's way into a game: reserve it here, seat it there, then confirm or release.

All of a community's reservations are on one stream, so racing entries are decided one after another.
"""

from collections.abc import Collection

from rollkeeper.audit.hashchain import game_stream
from rollkeeper.chat.lobby_grammar import split_character
from rollkeeper.community.state import Community, Lasting
from rollkeeper.engine.events import unpack
from rollkeeper.engine.game import AnyGame
from rollkeeper.engine.names.matching import fold
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.registry import require_game
from rollkeeper.messages import Words, code, command, counted, listed, named
from rollkeeper.store.eventlog import receipts
from rollkeeper.store.read_models.communities import games_holding
from rollkeeper.v1.bus_pb2 import Command, Entry
from rollkeeper.v1.lobby_pb2 import CharacterReleased, CharacterReserved, EntrySettled
from rollkeeper.v1.table_pb2 import Character
from rollkeeper_lobby.draft import Draft


async def enter(draft: Draft, community: Community) -> None:
    request = draft.command.enter_game
    draft.reply.game = request.code
    await reserve(draft, community, require_game(request.game), request.code, request.words, request.seated)


async def reserve(
    draft: Draft, community: Community, game: AnyGame, game_code: str, words: str, likely: Collection[str]
) -> None:
    """Of the sender's characters, one that is `likely` is meant unless the words name another."""
    part, sent = game.in_campaign, draft.command
    if part is None:
        raise Refusal("unknown_command", f"{game.title} is not played with characters. Say ", command("join"), ".")
    character, words = _choose(community, part.campaign.id, sent.sender.person, words, likely)
    assert character.approved is not None
    character_id, holding = character.approved.id, await games_holding(draft.connection, character)
    elsewhere = [each for each in holding if each != game_code]
    most = part.campaign.most_games(unpack(character.approved.sheet))
    if part.holds and game_code not in holding and len(elsewhere) >= most:
        where: Words = [named(character.approved.name_id), " is in ", listed([code(each) for each in elsewhere])]
        limit = f", and can be in {counted(most, 'such game')} at a time. Use another character, or wait."
        raise Refusal("character_busy", where, limit, rule=part.campaign.most_games_rule)

    _release(draft, character, holding)
    entry_id = receipts.entry_id(sent.id)
    key = receipts.key_of(sent.sender.person, entry_id)
    draft.events.append(CharacterReserved(id=character_id, code=game_code, entry=key, counts=part.holds is not None))
    entrant = Entry.Named(character=character.approved, name=community.name(character))
    draft.entries[key] = Command(
        stream=game_stream(game_code),
        sender=sent.sender,
        id=entry_id,
        sent_at_us=sent.sent_at_us,
        line=sent.line,
        message_id=sent.message_id,
        traceparent=sent.traceparent,
        entry=Entry(entrant=entrant, words=words, cast=cast_of(community, words)),
    )


async def settle(draft: Draft, community: Community) -> None:
    """The game has answered. Sent again, this finds nothing left to do."""
    reservation = draft.command.settle_entry
    draft.entries[reservation.entry] = None
    character = community.characters.get(reservation.id)
    if character and reservation.entry in character.reserved.get(reservation.code, ()):
        draft.events.append(EntrySettled(reservation=reservation))
        _release(draft, character, await games_holding(draft.connection, character))


def cast_of(community: Community, words: str) -> list[Entry.Named]:
    """The approved characters whose names could be in the words."""
    folded = fold(words)
    return [
        Entry.Named(character=Character(id=each.approved.id, name_id=each.approved.name_id), name=community.name(each))
        for name, each in community.by_name().items()
        if each.approved and (name in folded or name in words)
    ]


def _release(draft: Draft, character: Lasting, holding: Collection[str]) -> None:
    let_go = [each for each in character.reserved if each not in holding]
    draft.events += [CharacterReleased(id=character.latest.id, code=each) for each in let_go]


def _choose(
    community: Community, campaign: str, person: str, words: str, likely: Collection[str]
) -> tuple[Lasting, str]:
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

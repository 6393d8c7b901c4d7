"""Which game a request is meant for."""

from collections.abc import Iterator, Sequence
from typing import Final

from rollkeeper.chat.grammar import Line
from rollkeeper.chat.vocabulary import VOCABULARY
from rollkeeper.commands.declaration import Listing
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.registry import games
from rollkeeper.engine.room_dice import ROOM_DICE
from rollkeeper.engine.table import Stage
from rollkeeper.messages import Words, code, command, listed, quote
from rollkeeper.store.read_models.queries import GameIndex, Involvement
from rollkeeper.v1.gateway_pb2 import Request
from rollkeeper_gateway.lookups.senders import Origin

_FOR_ROOM_DICE: Final = ("proof", "abort", "dispute", "disputes", "uphold", "void")


def route(request: Request, line: Line, origin: Origin, known: GameIndex) -> Listing:
    if line.code:
        game = known.by_code.get(line.code)
        if game is None or game.community != request.community:
            cure: Words = [" in this community. A host gets the code with ", command("share")]
            raise Refusal("no_game", "There is no game ", quote(line.code), cure if line.verb == "share" else "", ".")
        if game.game == ROOM_DICE.id and line.verb not in _FOR_ROOM_DICE:
            cure = [command(f"proof {game.code}-1"), " checks its first roll."]
            raise Refusal("no_game", f"{game.code} is a room's dice, not a game. ", cure)
        if line.verb == "join" and not game.is_in(origin.room):
            raise Refusal(
                "no_game", "Say ", command("join"), " in the room where that game is hosted, or one that follows it."
            )
        return game
    for candidates in _candidates(request, line, origin, known):
        if len(candidates) > 1:
            codes = listed([code(game.code) for game in candidates], "or")
            example = code(f"{candidates[0].code} {line.verb}{' ...' if line.argument else ''}")
            raise Refusal("which_game", "Which game do you mean, ", codes, "? Put its code first: ", example, ".")
        if candidates:
            return candidates[0]
    if origin.room:
        raise Refusal("no_game", "There is no game here yet. ", command("host GAME"), " opens one.")
    raise Refusal("no_game", "You are not in a game. Say ", command("join"), " in a room where one is hosted.")


def live_games_taking(line: Line, here: Sequence[Listing]) -> list[Listing]:
    return [game for game in here if game.live and _takes(game, line)]


def _candidates(request: Request, line: Line, origin: Origin, known: GameIndex) -> Iterator[Sequence[Listing]]:
    """The likeliest first."""
    here = known.by_room.get(origin.room, [])
    live = live_games_taking(line, here)
    theirs = [
        each for each in known.by_person.get(origin.sender.person, ()) if each.listing.community == request.community
    ]
    fitting = sorted({each.listing for each in theirs if _makes_sense(line, each)})
    joining = line.verb == "join" or line.is_entry
    if line.verb == "unshare":
        yield [game for game in live if game.room != origin.room]
    # Staff can run any game here, and what they say cannot be taken back.
    if request.staff and _is_the_hosts(line):
        yield live
    if not joining:
        yield [game for game in live if game in fitting]
    # Never past a game in this room: whatever was meant for it must not reach another's team.
    if request.private and line.verb != "join" and not live and (line.is_play or not here):
        yield fitting
    yield [game for game in live if not game.shared]
    yield live
    # It makes sense in none, and a game itself can best say why not.
    yield here[:1]
    if request.private and line.verb != "join":
        yield sorted({each.listing for each in theirs})


def _makes_sense(line: Line, involvement: Involvement) -> bool:
    listing, is_out = involvement
    if _is_the_hosts(line):
        return is_out is None
    if is_out is None or (line.is_play and listing.stage != Stage.PLAYING):
        return False
    # Someone who is out may still mean this game, and had better be asked than be taken to mean another.
    return line.verb in ("leave", "team") or (not is_out and _takes(listing, line))


def _is_the_hosts(line: Line) -> bool:
    return not line.is_order and (VOCABULARY[line.verb].who == "host" or line.verb == "share")


def _takes(listing: Listing, line: Line) -> bool:
    game = games().get(listing.game)
    return not line.is_order or (game is not None and game.form_for(line.verb) is not None)

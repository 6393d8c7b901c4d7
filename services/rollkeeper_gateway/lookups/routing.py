"""Finding the game that a request is meant for."""

from collections.abc import Iterator, Sequence

from rollkeeper.chat.grammar import Line
from rollkeeper.commands.declaration import Listing, Scope
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.registry import games
from rollkeeper.engine.room_dice import ROOM_DICE
from rollkeeper.engine.table import Stage
from rollkeeper.messages import Words, code, command, listed, quote
from rollkeeper.store.read_models.queries import GameIndex, Involvement
from rollkeeper.v1.gateway_pb2 import Request
from rollkeeper_gateway.lookups.senders import Origin


def route(request: Request, line: Line, origin: Origin, known: GameIndex) -> Listing:
    """Return the game that a line means. Raises a Refusal if there is none, or several."""
    declared = line.declaration
    if line.code:
        game = known.by_code.get(line.code)
        if game is None or game.community != request.community:
            # A code is for taking elsewhere, and the host gets it with the same verb.
            is_shared = declared.scope is Scope.HOSTED and declared.find_code
            cure: Words = [" in this community. A host gets the code with ", command(line.verb)]
            raise Refusal("no_game", "There is no game ", quote(line.code), cure if is_shared else "", ".")
        if game.game == ROOM_DICE.id and not declared.room_dice:
            cure = [command(f"proof {game.code}-1"), " checks its first roll."]
            raise Refusal("no_game", f"{game.code} is a room's dice, not a game. ", cure)
        if declared.scope is Scope.JOINABLE and not game.is_in(origin.room):
            raise Refusal(
                "no_game", "Say ", command(line.verb), " in the room where that game is hosted, or one that follows it."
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


def is_for_a_game(request: Request, line: Line, origin: Origin, known: GameIndex) -> bool:
    """Whether a line that could be a command is an order: its game has that order, or one in which its sender sits."""
    if line.code:
        game = known.by_code.get(line.code)
        return game is not None and game.community == request.community and _takes(game, line)
    return any(
        is_out is not None and game.community == request.community and _takes(game, line)
        for game, is_out in known.by_person.get(origin.sender.person, ())
        if request.private or game.is_in(origin.room)
    )


def live_games_taking(line: Line, here: Sequence[Listing]) -> list[Listing]:
    return [game for game in here if game.live and _takes(game, line)]


def _candidates(request: Request, line: Line, origin: Origin, known: GameIndex) -> Iterator[Sequence[Listing]]:
    """Yield the groups of games that a line could mean, likeliest first."""
    scope = line.declaration.scope
    here = known.by_room.get(origin.room, [])
    live = live_games_taking(line, here)
    theirs = [
        each for each in known.by_person.get(origin.sender.person, ()) if each.listing.community == request.community
    ]
    fitting = sorted({each.listing for each in theirs if _makes_sense(line, each)})
    joining = scope is Scope.JOINABLE or line.is_entry
    if scope is Scope.FOLLOWED:
        yield [game for game in live if game.room != origin.room]
    # Staff can run any game here, and what they say cannot be taken back.
    if request.staff and _is_the_hosts(line):
        yield live
    if not joining:
        yield [game for game in live if game in fitting]
    # Never past a game in this room: whatever was meant for it must not reach another's team.
    if request.private and scope is not Scope.JOINABLE and not live and (line.is_play or not here):
        yield fitting
    yield [game for game in live if not game.shared]
    yield live
    # It makes sense in none, and a game itself can best say why not.
    yield here[:1]
    if request.private and scope is not Scope.JOINABLE:
        yield sorted({each.listing for each in theirs})


def _makes_sense(line: Line, involvement: Involvement) -> bool:
    listing, is_out = involvement
    if _is_the_hosts(line):
        return is_out is None
    if is_out is None or (line.is_play and listing.stage != Stage.PLAYING):
        return False
    # Someone who is out may still mean this game, and had better be asked than be taken to mean another.
    return line.declaration.scope in (Scope.SEATED, Scope.PLAYING) or (not is_out and _takes(listing, line))


def _is_the_hosts(line: Line) -> bool:
    return line.command is not None and (line.command.who == "host" or line.command.scope is Scope.HOSTED)


def _takes(listing: Listing, line: Line) -> bool:
    game = games().get(listing.game)
    return not line.is_order or (game is not None and game.form_for(line.verb) is not None)

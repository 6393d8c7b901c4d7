"""Which game a request is meant for."""

from rollkeeper.chat.grammar import Line
from rollkeeper.chat.vocabulary import WORDS
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.registry import games
from rollkeeper.messages import code, command, listed, quote
from rollkeeper.store.queries import Involvement, Listing, Whereabouts
from rollkeeper.v1.gateway_pb2 import Request
from rollkeeper_gateway.people import Origin


def route(request: Request, line: Line, origin: Origin, known: Whereabouts) -> Listing:
    here = known.by_room.get(origin.room)
    if line.code:
        game = known.by_code.get(line.code)
        if game is None or game.community != request.community:
            raise Refusal("no_game", "There is no game ", quote(line.code), ".")
        if line.verb == "join" and game.room != origin.room:
            raise Refusal("no_game", "Say ", command("join"), " in the room where that game is hosted.")
        return game
    if request.private and line.verb != "join":
        theirs = [
            each
            for each in known.by_person.get(origin.sender.person, ())
            if each.listing.community == request.community
        ]
        if game := _their_game(line, origin.sender.person, theirs, here):
            return game
    if here:
        return here
    if origin.room:
        raise Refusal("no_game", "There is no game here yet. ", command("host GAME"), " opens one.")
    raise Refusal("no_game", "You are not in a game. Say ", command("join"), " in a room where one is hosted.")


def _their_game(line: Line, person: str, theirs: list[Involvement], here: Listing | None) -> Listing | None:
    fitting = {each.listing for each in theirs if _makes_sense(line, person, each)}
    if here and (here in fitting or not line.is_order):
        return here
    # If it makes sense in none, the game itself can say best why not.
    candidates = sorted(fitting or ({each.listing for each in theirs} if here is None else ()))
    if len(candidates) > 1:
        codes = listed([code(game.code) for game in candidates], "or")
        example = code(f"{candidates[0].code} {line.verb}{' ...' if line.argument else ''}")
        raise Refusal("which_game", "Which game do you mean, ", codes, "? Put its code first: ", example, ".")
    return candidates[0] if candidates else None


def _makes_sense(line: Line, person: str, involvement: Involvement) -> bool:
    if line.is_order:
        game = games().get(involvement.listing.game)
        return involvement.playing and game is not None and game.form_for(line.verb) is not None
    return involvement.listing.host == person if WORDS[line.verb].host_only else involvement.playing

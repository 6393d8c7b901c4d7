"""Finding the game that a request is meant for."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from cachetools import FIFOCache

from rollkeeper.chat.grammar import Line
from rollkeeper.commands.codes import as_code
from rollkeeper.commands.declaration import Listing, Scope
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.registry import games
from rollkeeper.engine.room_dice import ROOM_DICE
from rollkeeper.engine.table import Stage
from rollkeeper.messages import Words, code, command, listed, quote
from rollkeeper.store.database import Database
from rollkeeper.store.directory.adapters import Adapter
from rollkeeper.store.read_models import queries
from rollkeeper.store.read_models.queries import GameIndex, Involvement
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper.v1.gateway_pb2 import Request
from rollkeeper_gateway.lookups.senders import Origin


class RequestContext(NamedTuple):
    """A request, with all that was looked up for it."""

    adapter: Adapter
    request: pb.Request
    line: Line
    origin: Origin
    known: GameIndex

    def game(self) -> Listing:
        return route(self.request, self.line, self.origin, self.known)

    @property
    def is_secret(self) -> bool:
        try:
            return self.line.is_secret_in(games().get(self.game().game))
        except Refusal:
            return self.line.is_secret_in(None)

    @property
    def is_only_talk(self) -> bool:
        """Whether it is a word such as "support", without the prefix, in a room where no game could take it."""
        if self.line.code or not self.line.is_order or self.request.addressed:
            return False
        return not live_games_taking(self.line, self.known.by_room.get(self.origin.room, []))


class Locator:
    """Looks up a batch's games. It caches those for orders with a code, which need only the kind and the community."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._as_once_listed: FIFOCache[str, Listing] = FIFOCache(10_000)

    async def locate(self, lines: Collection[Line], uncoded: Collection[Origin]) -> GameIndex:
        """Look up the games that these lines could mean. `uncoded` are the senders of those that give no code."""
        settled = {line.code for line in lines} - {line.code for line in lines if not _needs_only_kind(line)}
        remembered = {code: self._as_once_listed[code] for code in settled if code in self._as_once_listed}
        codes = {line.code for line in lines if line.code} - remembered.keys()
        # `play CODE` is known to name a game only once it has been told from an order.
        codes.update(filter(None, (as_code(line.argument) for line in lines if line.is_ambiguous)))
        if not codes and not uncoded:
            return GameIndex(remembered, {}, {})
        rooms, people = {origin.room for origin in uncoded}, {origin.sender.person for origin in uncoded}
        found = await self._database.run(lambda connection: queries.locate(connection, codes, rooms, people))
        self._as_once_listed.update(found.by_code)
        return found._replace(by_code=found.by_code | remembered)


def _needs_only_kind(line: Line) -> bool:
    return line.is_play and not (line.is_entry or line.is_ambiguous)


def route(request: Request, line: Line, origin: Origin, known: GameIndex) -> Listing:
    """Return the game that a line means. Raises a Refusal if there is none, or several."""
    if line.code:
        declared = line.declaration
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
    scope = line.command.scope if line.command else Scope.ANY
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
    return _takes(listing, line) if not is_out else line.declaration.scope in (Scope.SEATED, Scope.PLAYING)


def _is_the_hosts(line: Line) -> bool:
    return line.command is not None and (line.command.who == "host" or line.command.scope is Scope.HOSTED)


def _takes(listing: Listing, line: Line) -> bool:
    game = games().get(listing.game)
    return not line.is_order or (game is not None and game.form_for(line.verb) is not None)

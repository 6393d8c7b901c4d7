"""What a simulation is to play."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from random import Random

from google.protobuf.message import Message as Proto

from rollkeeper.engine.data import built_in
from rollkeeper.engine.game import AnyGame
from rollkeeper.engine.options import offered, pin
from rollkeeper.engine.refusal import Refusal
from rollkeeper.files import BadFile
from rollkeeper.messages import code, listed, quote
from rollkeeper.v1.table_pb2 import Option

_USUAL_SIZES = (2, 6, 4)
_Reading = Callable[[str], AbstractContextManager[object]]


@dataclass(frozen=True)
class Plan:
    game: AnyGame
    players: int
    options: Sequence[Option]
    # In place of the game's built-in files.
    data: Sequence[Proto] = ()
    # Only one seat is a bot, and the others choose at random.
    against_random: bool = False

    def seeds(self, first: int, games: int) -> Iterator[int]:
        """Yield each game's seed. Any of them, as `first`, replays its game. Different firsts share no games."""
        random = Random(f"seeds {first}")
        yield first
        for number in range(1, games):
            # The remainders come in turn, so that the bot sits in each seat equally often.
            yield random.getrandbits(40) * self.players + (first + number) % self.players

    def bot_seats(self, seed: int) -> Sequence[int]:
        return [seed % self.players + 1] if self.against_random else range(1, self.players + 1)


class BadData(BadFile):
    def __init__(self, kind: str, faults: Iterable[str]) -> None:
        super().__init__(faults)
        self.kind = kind


def plan_for(
    game: AnyGame,
    players: int | None = None,
    options: Iterable[tuple[str, object]] = (),
    files: Mapping[str, bytes] | None = None,
    *,
    against_random: bool = False,
    reading: _Reading = nullcontext,
) -> Plan:
    """Build a plan, or raise a Refusal or BadData. `files` are by kind, and each is read within `reading(kind)`."""
    if game.by_hand:
        raise Refusal("no_bots", f"{game.title} is refereed by its host, so bots cannot play it. Choose another game.")
    if players is None:
        players = next((size for size in _USUAL_SIZES if size in game.players), game.players[0])
    if players not in game.players:
        raise Refusal("bad_argument", f"{game.title} takes {game.table_sizes} players, not {players}.")
    if against_random and players < 2:
        raise Refusal("bad_argument", "A bot needs someone to play against. Give at least 2 players.")
    usual, data = built_in(game.files), _data(game, files or {}, reading)
    replaced = [data[kind] for kind in _kinds(game) if data[kind] != usual[kind]]
    return Plan(game, players, pin(offered(game.options, data), options), replaced, against_random)


def _kinds(game: AnyGame) -> list[str]:
    return [file.id for file in game.files if file.built_in and file.pinned]


def _data(game: AnyGame, files: Mapping[str, bytes], reading: _Reading) -> dict[str, Proto]:
    if unknown := sorted(files.keys() - _kinds(game)):
        kinds = [code(kind) for kind in _kinds(game)]
        cure = [" Give ", listed(kinds, "or"), "."] if kinds else " It has no data files."
        raise Refusal("bad_argument", f"Bots play {game.title} with no file of the kind ", quote(unknown[0]), ".", cure)
    data: dict[str, Proto] = {}
    for file in game.files:
        try:
            if file.id in files:
                with reading(file.id):
                    data[file.id] = file.read(files[file.id], data)
            elif file.built_in:
                data[file.id] = built_in(game.files)[file.id]
        except BadFile as bad:
            raise BadData(file.id, bad.faults) from None
    return data

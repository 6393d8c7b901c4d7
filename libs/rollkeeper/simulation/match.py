"""Playing one seeded game, with real dice and no narration."""

import traceback
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath
from random import Random
from typing import Final, NamedTuple, TypeAlias

from google.protobuf.message import Message as Proto

from rollkeeper.dice.keyed import KeyedDice
from rollkeeper.engine.decide import decide
from rollkeeper.engine.events import pack
from rollkeeper.engine.game import AnyTable
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.table import Stage
from rollkeeper.engine.view import view_for
from rollkeeper.messages import as_text, counted, tidy
from rollkeeper.scenario.sandbox import Sandbox
from rollkeeper.simulation.plan import Plan
from rollkeeper.v1 import table_pb2 as pb
from rollkeeper.v1.bus_pb2 import Command
from rollkeeper.v1.gateway_pb2 import STATUS_ACCEPTED, Reply

MOST_MOVES: Final = 100_000

# Each command that rolls hashes its way down the chain, so a short one is quicker. Its faces are just as fair.
_CHAIN_LENGTH = 32
# What a seat played with: a kind and a name, such as ("squad", "Wardens").
Thing: TypeAlias = tuple[str, str]
Team: TypeAlias = frozenset[int]

# The kind that tells the bot from the random players.
PLAYER: Final = "player"


class Broken(Exception):
    """The game cannot go on, through a fault in its rules or its bot."""


class Match:
    """One game between bots. It raises a Refusal if so many players cannot be seated."""

    def __init__(self, plan: Plan, seed: int) -> None:
        self._game = plan.game
        # No bot reads a button, and spelling them all is much of the cost of a view.
        self._unspelt = replace(plan.game, spell=lambda _: ())
        self._bots = plan.bot_seats(seed)
        self._random = Random(f"players {seed}")
        self._dice = KeyedDice(f"dice {seed}".encode(), "simulation", Random(seed).randbytes, _CHAIN_LENGTH)
        box = Sandbox(plan.game, plan.options, self._dice, data=plan.data)
        for number in range(1, plan.players + 1):
            _require(self._seat(box, f"Player {number}"), f"Player {number} cannot be seated. ")
        _require(box.start(), "The game cannot start. ")
        self.table: AnyTable = box.table
        self.labels = box.labels
        self.rounds = self.table.phase.round
        self._now = box.now

    def finish(self) -> None:
        for _ in range(MOST_MOVES):
            if self.table.stage is Stage.ABORTED:
                raise Broken("The game was aborted.")
            if self.table.over:
                return
            self.move()
        raise Broken(f"The game had not ended after {MOST_MOVES:,} moves, in {self._moment()}.")

    def move(self) -> None:
        """Have one awaited player give their orders, or else run out the clock."""
        awaited = self._game.waiting_for(self.table)
        self._random.shuffle(awaited)
        for seat in awaited:
            if orders := self._orders_of(seat):
                for order in orders:
                    self._give(seat, order)
                return
        if (due_at := self.table.due_at) is None:
            raise Broken(f"Nobody can act in {self._moment()}, and no clock is running.")
        self._now = max(self._now, due_at)
        self._apply(pb.TableCommand(phase=self.table.phase.number, expire=pb.Expire(due_at_us=due_at)), "The deadline")

    def _seat(self, box: Sandbox, name: str) -> Reply:
        if part := self._game.in_campaign:
            box.add_character(name, name, part.campaign.random_sheet(self._random))
            return box.enter(name)
        return box.send(name, Command(join_words=""))

    def _orders_of(self, seat: int) -> Sequence[Proto]:
        if seat not in self._bots:
            choices = self._game.choices(self.table, seat)
            return [self._random.choice(choices)] if choices else []
        if orders := self._game.bot(view_for(self._unspelt, self.table, seat), self._random):
            return orders
        raise Broken(f"The bot in seat {seat} gave no order in {self._moment()}.")

    def _give(self, seat: int, order: Proto) -> None:
        actor, body = self.table.seat(seat).member.person, pb.Order(seat=seat, body=pack(order))
        command = pb.TableCommand(actor=actor, sent_at_us=self._now, order=body)
        self._apply(command, f"Seat {seat}'s {type(order).__name__}")

    def _apply(self, command: pb.TableCommand, what: str) -> None:
        try:
            self.table = decide(self._game, self.table, command, self._dice, self._now).state
        except Refusal as refusal:
            raise Broken(f"{what} was refused in {self._moment()}: {as_text(refusal.words)}") from None
        self._now += 1
        self.rounds = max(self.rounds, self.table.phase.round)

    def _moment(self) -> str:
        return f"round {self.table.phase.round} ({self.table.phase.name})"


def _require(reply: Reply, otherwise: str) -> None:
    if reply.status != STATUS_ACCEPTED:
        raise Refusal(reply.code, otherwise, list(reply.message.spans))


class MatchResult(NamedTuple):
    seed: int
    # Why the game did not finish. The rest is then empty.
    error: str = ""
    rounds: int = 0
    winners: frozenset[int] = frozenset()
    # By seat, without NPCs.
    things: Mapping[int, frozenset[Thing]] = {}
    # As they were dealt. A seat with no teammate is a team of one.
    teams: frozenset[Team] = frozenset()


def play(plan: Plan, seed: int) -> MatchResult:
    try:
        match = Match(plan, seed)
        dealt = {seat: frozenset({seat, *plan.game.team(match.table, seat)}) for seat in range(1, plan.players + 1)}
        match.finish()
        winners, things = frozenset(match.table.winners), _things(plan, seed, dealt, match.table)
        teams = frozenset(team.intersection(dealt) for team in dealt.values())
        return MatchResult(seed, rounds=match.rounds, winners=winners, things=things, teams=teams)
    except Broken as broken:
        return MatchResult(seed, tidy(str(broken)))
    except Refusal as refusal:
        return MatchResult(seed, tidy(as_text(refusal.words)))
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{'/'.join(PurePath(frame.filename).parts[-2:])}:{frame.lineno}"
        return MatchResult(seed, tidy(f"{type(error).__name__} at {where}: {error}"))


def _things(plan: Plan, seed: int, dealt: Mapping[int, Team], end: AnyTable) -> dict[int, frozenset[Thing]]:
    # Teams have no names in the engine, but uneven ones can be told apart.
    team_sizes = {seat: len(team) for seat, team in dealt.items()}
    found = {}
    for seat in dealt:
        things = {(kind, name) for kind, names in plan.game.played_with(end, seat).items() for name in names}
        if plan.against_random:
            things.add((PLAYER, "bot" if seat in plan.bot_seats(seed) else "random"))
        if len(set(team_sizes.values())) > 1:
            things.add(("team size", counted(team_sizes[seat], "player")))
        found[seat] = frozenset(things)
    return found

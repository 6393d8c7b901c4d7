"""The state of a game of Capture the Flag, and how events change it."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Final, NamedTuple, TypeAlias, cast

from google.protobuf.message import Message as Proto
from msgspec import Struct, field
from msgspec.structs import replace

from rollkeeper.engine import Table
from rollkeeper.v1 import ctf_pb2 as pb
from rollkeeper.v1.table_pb2 import Modkilled, NpcSeated, PhaseOpened

RED: Final = "Red"
GREEN: Final = "Green"
TEAMS: Final = {RED: pb.CTF_TEAM_RED, GREEN: pb.CTF_TEAM_GREEN}


class Action(NamedTuple):
    # A field of CtfAction.
    kind: str
    target: int = 0

    @classmethod
    def of(cls, message: pb.CtfAction) -> "Action":
        kind = message.WhichOneof("kind") or ""
        return cls(kind, getattr(message, kind).seat if kind in ("attack", "heal") else 0)

    @classmethod
    def ordered(cls, order: Proto) -> "Action":
        kind = _KINDS[type(order)]
        return _UNAIMED.get(kind) or cls(kind, cast("pb.CtfAttack | pb.CtfHeal", order).seat)

    def order(self) -> Proto:
        return _ORDERS[self.kind](seat=self.target) if self.target else _ORDERS[self.kind]()

    def message(self) -> pb.CtfAction:
        """Return the action as events hold it. It is shared, so it must not be changed."""
        return _message(self)


@lru_cache(maxsize=256)
def _message(action: Action) -> pb.CtfAction:
    message = pb.CtfAction()
    getattr(message, action.kind).CopyFrom(action.order())
    return message


_ORDERS: Final[Mapping[str, Callable[..., Proto]]] = {
    "attack": pb.CtfAttack,
    "heal": pb.CtfHeal,
    "capture": pb.CtfCapture,
    "defend": pb.CtfDefend,
}
_KINDS: Final = {message: kind for kind, message in _ORDERS.items()}
DEFEND: Final = Action("defend")
CAPTURE: Final = Action("capture")
_UNAIMED: Final = {action.kind: action for action in (DEFEND, CAPTURE)}


class Ctf(Struct, frozen=True, array_like=True):
    # Every seat's team, a removed seat's too, in the seats' order.
    teams: Mapping[int, str] = field(default_factory=dict)
    npcs: frozenset[int] = frozenset()
    removed: frozenset[int] = frozenset()
    # For each of the dead, whether the body lies in enemy territory.
    bodies: Mapping[int, bool] = field(default_factory=dict)
    orders: Mapping[int, Action] = field(default_factory=dict)
    # By NPC, then by proposer.
    proposals: Mapping[int, Mapping[int, Action]] = field(default_factory=dict)

    def roster(self, team: str) -> list[int]:
        return [seat for seat, its in self.teams.items() if its == team and seat not in self.removed]

    def living(self, team: str) -> list[int]:
        return [seat for seat in self.roster(team) if seat not in self.bodies]

    def players(self, team: str) -> list[int]:
        return [seat for seat in self.roster(team) if seat not in self.npcs]

    def is_alive(self, seat: int) -> bool:
        return seat not in self.bodies and seat not in self.removed

    def enemy_of(self, seat: int) -> str:
        return GREEN if self.teams[seat] == RED else RED

    def deciders(self, team: str) -> list[int]:
        """List the players whose proposals decide for the team's NPCs (CTF-4)."""
        players = self.players(team)
        return [seat for seat in players if seat not in self.bodies] or players

    def votes_on(self, npc: int) -> dict[int, Action | None]:
        """Get the proposals that must match. A living player's silence counts against, and a dead one's does not."""
        deciders, proposed = self.deciders(self.teams[npc]), self.proposals.get(npc, {})
        return {seat: proposed.get(seat) for seat in deciders if self.is_alive(seat) or seat in proposed}

    def living_npcs(self, team: str) -> list[int]:
        return [seat for seat in self.living(team) if seat in self.npcs] if self.npcs else []


CtfTable: TypeAlias = Table[Ctf]


def places(table: CtfTable) -> list[list[int]]:
    """Put the winner's teammates second (G-18)."""
    state = table.play
    return [place for seat in table.winners for place in ([seat], state.players(state.teams[seat]))]


def take_order(table: CtfTable, seat: int, order: Proto) -> Ctf:
    state = table.play
    if isinstance(order, pb.CtfRename):
        return state
    if isinstance(order, pb.CtfProposal):
        proposed = {**state.proposals.get(order.npc, {}), seat: Action.of(order.action)}
        return replace(state, proposals={**state.proposals, order.npc: proposed})
    return replace(state, orders={**state.orders, seat: Action.ordered(order)})


def evolve(table: CtfTable, event: Proto) -> Ctf:
    state = table.play
    match event:
        case PhaseOpened():
            return replace(state, orders={}, proposals={})
        case pb.CtfTeamsDealt():
            return replace(state, teams={seat: RED if seat in event.red else GREEN for seat in table.numbers})
        case NpcSeated():
            # Only Green is ever given an extra seat.
            teams = {**state.teams, event.seat: state.teams.get(event.seat, GREEN)}
            return replace(state, teams=teams, npcs=state.npcs | {event.seat}, removed=state.removed - {event.seat})
        case Modkilled():
            return _without(state, frozenset(event.seats))
        case pb.CtfKilled():
            return replace(state, bodies={**state.bodies, event.seat: event.in_enemy_territory})
        case pb.CtfHealRolled(revived=True):
            return replace(state, bodies={seat: lies for seat, lies in state.bodies.items() if seat != event.target})
    return state


def _without(state: Ctf, gone: frozenset[int]) -> Ctf:
    def kept(orders: Mapping[int, Action]) -> dict[int, Action]:
        return {seat: action for seat, action in orders.items() if seat not in gone}

    proposals = {npc: kept(proposed) for npc, proposed in state.proposals.items()}
    return replace(state, removed=state.removed | gone, orders=kept(state.orders), proposals=proposals)

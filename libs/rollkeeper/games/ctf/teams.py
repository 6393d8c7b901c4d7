"""Dealing the teams, and filling their seats with NPCs (CTF-1, CTF-3, CTF-5)."""

from collections.abc import Mapping, Sequence
from typing import Any, Final

from rollkeeper.engine import SetUp, Step, Why, fold
from rollkeeper.games.ctf.rounds import end_if_decided, open_round
from rollkeeper.games.ctf.state import Ctf
from rollkeeper.messages import given_name
from rollkeeper.v1 import ctf_pb2 as pb
from rollkeeper.v1.table_pb2 import NpcSeated

_DEAL: Final = Why("teams", "CTF-1")


def begin(step: Step[Ctf]) -> None:
    seats = step.table.numbers
    red = step.pick(seats, _half(seats), _DEAL, lambda seat: [seat])
    step.announce(pb.CtfTeamsDealt(red=sorted(red), green=[seat for seat in seats if seat not in red]))
    if len(seats) % 2 and step.table.options["npc"]:
        _seat_npc(step, len(seats) + 1)
    open_round(step)


def after_modkill(step: Step[Ctf]) -> None:
    options = step.table.options
    # Rounds only go up, so while it is early every removed seat has just been removed.
    if options["npc"] and step.table.phase.round <= options["npc_until_round"]:
        for seat in sorted(step.table.play.removed):
            _seat_npc(step, seat)
    end_if_decided(step)


def set_up(keys: Mapping[str, Any], players: Sequence[str]) -> SetUp:
    """Read a scenario's `red`, which fixes who is dealt to Red."""
    if "red" not in keys:
        return SetUp()
    typed = [str(name) for name in keys["red"]] if isinstance(keys["red"], list) else []
    red = [name for name in players if name in typed or fold(name) in map(fold, set(typed) - set(players))]
    if not len(red) == len(typed) == _half(players):
        raise ValueError(f"`red` must list {_half(players)} of the players: {', '.join(players)}.")
    return SetUp(drawn_first={_DEAL.purpose: red})


def _seat_npc(step: Step[Ctf], seat: int) -> None:
    step.announce(NpcSeated(seat=seat, name_id=given_name(f"NPC{len(step.table.play.npcs) + 1}")))


def _half(players: Sequence[object]) -> int:
    return (len(players) + 1) // 2

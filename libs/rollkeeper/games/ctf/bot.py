"""A bot that plays from one seat's view."""

from collections.abc import Sequence
from random import Random

from google.protobuf.message import Message as Proto

from rollkeeper.engine.events import pack
from rollkeeper.games.ctf.state import CAPTURE, DEFEND, Action
from rollkeeper.v1 import ctf_pb2 as pb
from rollkeeper.v1.gateway_pb2 import GameView

_Members = Sequence[pb.CtfView.Member]


def play(view: GameView, random: Random) -> list[Proto]:
    members = pb.CtfView.FromString(view.detail.value).members
    me = next(member for member in members if member.seat == view.seat)
    team = [member for member in members if member.team == me.team]
    enemies = [member.seat for member in members if member.team != me.team and not member.dead]
    legal = {(choice.order.type_url, choice.order.value) for choice in view.choices}

    orders: list[Proto] = []
    for npc in (member.seat for member in team if view.seats[member.seat - 1].npc and not member.dead):
        # Following a teammate is what makes the NPC act at all.
        proposed = [each for member in team for each in member.proposals if each.npc == npc and _is_in(each, legal)]
        fresh = pb.CtfProposal(npc=npc, action=Action("attack", random.choice(enemies)).message())
        orders.append(proposed[0] if proposed else fresh)
    return orders if me.dead else [*orders, _choose(team, enemies, random).order()]


def _choose(team: _Members, enemies: Sequence[int], random: Random) -> Action:
    """An attack risks nothing and ends on guard, so it is the usual choice."""
    ordered = [Action.of(member.order) for member in team]
    untended = [member for member in team if member.dead and Action("heal", member.seat) not in ordered]
    at_home = [member for member in untended if not member.in_enemy_territory]
    if len(enemies) == 1 and sum(not member.dead for member in team) > 1 and CAPTURE not in ordered:
        return CAPTURE
    if at_home and random.random() < 0.6:
        return Action("heal", random.choice(at_home).seat)
    if untended and len(enemies) <= 2 and random.random() < 0.3:
        return Action("heal", random.choice(untended).seat)
    if random.random() < 0.1:
        return DEFEND
    fresh = [enemy for enemy in enemies if Action("attack", enemy) not in ordered]
    return Action("attack", random.choice(fresh or enemies))


def _is_in(order: Proto, legal: set[tuple[str, bytes]]) -> bool:
    packed = pack(order)
    return (packed.type_url, packed.value) in legal

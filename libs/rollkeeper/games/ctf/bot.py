"""A bot that chooses orders from one seat's view."""

from collections.abc import Sequence
from random import Random

from google.protobuf.message import Message as Proto

from rollkeeper.engine import pack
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

    # Nothing is sent twice, since an order after the one that closes the round would be late.
    proposed_for = {proposal.npc for proposal in me.proposals}
    npcs = [m.seat for m in team if view.seats[m.seat - 1].npc and not m.dead and m.seat not in proposed_for]
    # Following a teammate is what makes an NPC act at all, and it is the living who decide.
    proposed = [each for m in sorted(team, key=lambda m: m.dead) for each in m.proposals if _is_in(each, legal)]
    orders: list[Proto] = []
    for npc in npcs:
        # Not by chance, so that bots which answer at the same moment still agree.
        usual = Action("attack", enemies[(view.round + npc) % len(enemies)])
        fresh = pb.CtfProposal(npc=npc, action=usual.message())
        orders.append(next((each for each in proposed if each.npc == npc), fresh))
    return orders if me.dead or me.HasField("order") else [*orders, _choose(team, enemies, random).order()]


def _choose(team: _Members, enemies: Sequence[int], random: Random) -> Action:
    """Choose an action. An attack risks nothing and ends on guard, so it is the usual choice."""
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

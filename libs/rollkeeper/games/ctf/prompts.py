"""What a round asks for, and the answer to an order."""

from typing import Final

from google.protobuf.message import Message as Proto

from rollkeeper.engine import SPECTATOR, within
from rollkeeper.games.ctf.grammar import spell_action
from rollkeeper.games.ctf.orders import npc_usage
from rollkeeper.games.ctf.state import CAPTURE, Action, Ctf, CtfTable
from rollkeeper.games.ctf.view import capture_chance, rosters, tell_chance, view
from rollkeeper.messages import Words, code, joined, lines, named, player, players
from rollkeeper.v1 import ctf_pb2 as pb

_OWN: Final[Words] = [code("attack NAME"), ", ", code("heal NAME"), ", ", code("capture"), " or ", code("defend")]


def prompt(table: CtfTable, viewer: int) -> Words:
    state = table.play
    if viewer == SPECTATOR:
        ask: Words = [f"Round {table.phase.round}. Send me ", _OWN, " in private", within(table), "."]
        return lines([ask, rosters(view(table, SPECTATOR).members)])
    team = state.teams[viewer]
    npcs = state.living_npcs(team)
    asked = ([_OWN] if state.is_alive(viewer) else []) + (
        [[npc_usage(state, viewer), " for ", players(npcs)]] if npcs else []
    )
    return [
        f"{table.code}, round {table.phase.round}. You are {'on' if state.is_alive(viewer) else 'dead, on'} {team}.",
        [" Send me ", joined(asked, ", and "), within(table), "."] if asked else "",
        " An NPC acts only if your team agrees." if npcs else "",
        [" Talk with ", code("team TEXT"), "."] if len(state.players(team)) > 1 else "",
    ]


def acknowledge(table: CtfTable, seat: int, order: Proto) -> Words:
    state = table.play
    if isinstance(order, pb.CtfRename):
        return [player(order.npc), " is now called ", named(order.name_id), "."]
    if isinstance(order, pb.CtfProposal):
        action = Action.of(order.action)
        proposal: Words = ["Your proposal for ", player(order.npc), ": ", spell_action(action), ". "]
        return [proposal, _agreement(state, seat, order.npc, action), _risk(state, seat, action)]
    action = Action.ordered(order)
    return ["Your order: ", spell_action(action), ".", _risk(state, seat, action)]


def _agreement(state: Ctf, seat: int, npc: int, action: Action) -> Words:
    if others := [other for other, vote in state.votes_on(npc).items() if other != seat and vote != action]:
        return ["It still needs the same from ", players(others), "."]
    return "As things stand, it will be carried out."


def _risk(state: Ctf, seat: int, action: Action) -> str:
    if action == CAPTURE:
        enemies = len(state.living(state.enemy_of(seat)))
        return (" " if capture_chance(enemies) else " Warning: ") + tell_chance(enemies)
    if action.kind == "heal" and state.bodies[action.target]:
        return " The body lies in enemy territory, so a Defense Step comes first."
    return ""

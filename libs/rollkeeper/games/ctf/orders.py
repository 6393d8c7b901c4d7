"""Checking and listing orders, and finding who is awaited (CTF-2 to CTF-6)."""

from google.protobuf.message import Message as Proto

from rollkeeper.engine import EVERYONE, Audience, Refusal, Step, only, require_in_play
from rollkeeper.games.ctf.state import CAPTURE, DEFEND, TEAMS, Action, Ctf, CtfTable
from rollkeeper.messages import Words, code, player, players
from rollkeeper.v1 import ctf_pb2 as pb
from rollkeeper.v1.table_pb2 import Renamed


def check_order(table: CtfTable, seat: int, order: Proto) -> Audience:
    state = table.play
    if isinstance(order, pb.CtfRename):
        require_own_npc(state, seat, order.npc)
        return EVERYONE
    if isinstance(order, pb.CtfProposal):
        require_own_npc(state, seat, order.npc)
        if order.npc in state.bodies:
            raise Refusal("illegal_order", player(order.npc), " is dead, and must be healed first.", rule="CTF-4")
        _check_action(table, order.npc, Action.of(order.action))
    elif seat in state.bodies:
        talking: Words = [" Talk with ", code("team TEXT"), "."] if len(team(table, seat)) > 1 else ""
        steering: Words = [" Steer with ", npc_usage(state, seat), "."] if state.living_npcs(state.teams[seat]) else ""
        cause = "The dead give no orders of their own until they are healed."
        raise Refusal("illegal_order", cause, steering, talking, rule="CTF-6")
    else:
        _check_action(table, seat, Action.ordered(order))
    return only(team(table, seat))


def require_own_npc(state: Ctf, seat: int, npc: int) -> None:
    own = own_npcs(state, seat)
    if npc not in own:
        cause: Words = ["Name one of your team's NPCs: ", players(own, "or"), "."] if own else "Your team has no NPC."
        raise Refusal("illegal_order", cause, rule="CTF-4")


def own_npcs(state: Ctf, seat: int) -> list[int]:
    return [other for other in state.roster(state.teams[seat]) if other in state.npcs]


def npc_usage(state: Ctf, seat: int) -> Words:
    # A dead NPC makes the name needed too.
    return code("npc NAME ORDER" if len(own_npcs(state, seat)) > 1 else "npc ORDER")


def _check_action(table: CtfTable, actor: int, action: Action) -> None:
    state = table.play
    if not action.kind:
        raise Refusal("malformed", "That proposal has no action.")
    if action in (CAPTURE, DEFEND) or action.target in (targets := _targets(state, actor, action.kind)):
        return
    needs = "a living enemy" if action.kind == "attack" else "a dead teammate"
    options: Words = [": ", players(targets, "or"), "."] if targets else ", and there is none."
    cure: Words = [code(action.kind), f" must name {needs}", options]
    if action.target in state.removed:
        raise Refusal("target_out", player(action.target), " is already out. ", cure, rule="G-11")
    require_in_play(table, action.target, state.removed)
    raise Refusal("illegal_order", cure, rule="CTF-6")


def _targets(state: Ctf, actor: int, kind: str) -> list[int]:
    if kind == "attack":
        return state.living(state.enemy_of(actor))
    return [mate for mate in state.roster(state.teams[actor]) if mate in state.bodies]


def actions(state: Ctf, actor: int) -> list[Action]:
    aimed = [Action(kind, target) for kind in ("attack", "heal") for target in _targets(state, actor, kind)]
    return [*aimed, CAPTURE, DEFEND]


def after_order(step: Step[Ctf], _seat: int, order: Proto) -> None:
    if isinstance(order, pb.CtfRename):
        step.announce(Renamed(seat=order.npc, name_id=order.name_id))


def choices(table: CtfTable, seat: int) -> list[Proto]:
    state = table.play
    own = [action.order() for action in actions(state, seat)] if seat not in state.bodies else []
    npcs = state.living_npcs(state.teams[seat])
    return [*own, *(pb.CtfProposal(npc=npc, action=each.message()) for npc in npcs for each in actions(state, npc))]


def given(table: CtfTable, seat: int) -> list[Proto]:
    state = table.play
    return [*([state.orders[seat].order()] if seat in state.orders else []), *proposals_by(state, seat)]


def proposals_by(state: Ctf, seat: int) -> list[pb.CtfProposal]:
    made = sorted((npc, proposed[seat]) for npc, proposed in state.proposals.items() if seat in proposed)
    return [pb.CtfProposal(npc=npc, action=action.message()) for npc, action in made]


def awaited(table: CtfTable) -> frozenset[int]:
    state = table.play
    if not state.npcs:
        return missed(table)
    undecided = (
        seat
        for each in TEAMS
        for npc in state.living_npcs(each)
        for seat in state.deciders(each)
        if seat not in state.proposals.get(npc, ())
    )
    return missed(table).union(undecided)


def missed(table: CtfTable) -> frozenset[int]:
    state = table.play
    return frozenset(state.teams).difference(state.bodies, state.removed, state.npcs, state.orders)


def team(table: CtfTable, seat: int) -> list[int]:
    return table.play.players(table.play.teams[seat])

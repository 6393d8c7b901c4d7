"""The wording of events, prompts and acknowledgements."""

from collections.abc import Iterable
from functools import cache

from google.protobuf.message import Message as Proto

from rollkeeper.engine import SPECTATOR, are, cite, rolls_in, within
from rollkeeper.games.ctf import rounds
from rollkeeper.games.ctf.grammar import spell_action
from rollkeeper.games.ctf.orders import npc_usage
from rollkeeper.games.ctf.state import CAPTURE, TEAMS, Action, Ctf, CtfTable
from rollkeeper.games.ctf.view import capture_chance, count_enemies, rosters, tell_chance, view
from rollkeeper.messages import Words, code, die, flatten, joined, listed, named, player, players
from rollkeeper.v1 import ctf_pb2 as pb
from rollkeeper.v1.dice_pb2 import Roll
from rollkeeper.v1.table_pb2 import BattleFought, NpcSeated

_STEP = "  "


def narrate(table: CtfTable, event: Proto) -> Words:
    match event:
        case pb.CtfTeamsDealt():
            return ["Red is ", players(event.red), ". Green is ", players(event.green), "."]
        case NpcSeated() if event.seat not in table.play.teams:
            return ["Green gets ", player(event.seat), ", to even the teams. (CTF-3)"]
        case pb.CtfNpcUndecided():
            return [player(event.npc), " has no agreed order, and defends. (CTF-4)"]
        case pb.CtfActionBegan():
            return [player(event.seat), _began(table.play, Action.of(event.action)), "."]
        case pb.CtfActionSkipped():
            return _skipped(table.play, event.seat, Action.of(event.action))
        case pb.CtfDecided():
            return _decided(table, event)
        case pb.CtfRolledOff():
            best = max(roll.face for roll in event.rolls)
            leaders = [roll.seat for roll in event.rolls if roll.face == best]
            tie: Words = [players(leaders), " tie, and roll again. "] if len(leaders) > 1 else ""
            return [
                "The winning team, dead or alive, rolls for the game: ",
                _faces(event.rolls),
                ". ",
                tie,
                cite(event.rolls),
            ]
    return [_STEP, step] if (step := _step_of_an_action(event)) else ()


def draws_behind(event: Proto) -> list[str]:
    if isinstance(event, pb.CtfActionBegan | pb.CtfActionSkipped):
        return [rounds.order_of(Action.of(event.action).kind).purpose]
    return []


def _began(state: Ctf, action: Action) -> Words:
    if action.kind == "attack":
        return [" attacks ", player(action.target)]
    if action.kind == "heal":
        return [" tries to heal ", player(action.target), ", who lies ", _where(state.bodies[action.target])]
    return " goes for the flag" if action.kind == "capture" else " defends"


def _step_of_an_action(event: Proto) -> Words:
    match event:
        case pb.CtfDefenseStep() if event.rolls:
            joining = are(list(event.joined), "joins", "join") if event.joined else "Nobody joins"
            heading = f"Defense Step, {rounds.JOINS_ON} or more to join: "
            return [heading, _faces(event.rolls), ". ", joining, f". {cite(event.rolls)}"]
        case pb.CtfDefenseStep():
            return "Defense Step: no guard can join."
        case BattleFought():
            bouts = ([_faces(bout.attack), " against ", _faces(bout.defence)] for bout in event.bouts)
            return ["Battle: ", joined(bouts, ", a tie; then "), ". ", _outcome(event), f". {cite(rolls_in(event))}"]
        case pb.CtfKilled():
            return tell_death(event)
        case pb.CtfHealRolled():
            outcome: Words = [player(event.target), " lives again" if event.revived else " stays dead"]
            needs = f"The heal needs {rounds.HEALS_ON} or more: "
            return [needs, _faces([event.roll]), ". ", outcome, f". {cite([event.roll])}"]
        case pb.CtfCaptureRolled():
            enemies = count_enemies(event.to_beat // rounds.CAPTURE_PER_ENEMY)
            outcome = "One more Defense Step to pass" if event.roll.face > event.to_beat else "The capture fails"
            needs = f"With {enemies} alive, the capture needs {event.to_beat + 1} or more: "
            return [needs, _faces([event.roll]), f". {outcome}. {cite([event.roll])}"]
    return ()


def tell_death(event: pb.CtfKilled) -> Words:
    return [player(event.seat), f" dies {_where(event.in_enemy_territory)}."]


def _outcome(battle: BattleFought) -> Words:
    if battle.purpose == rounds.ATTACK.purpose:
        return "The attack succeeds" if battle.attackers_won else "The attack fails"
    return [players(battle.defenders), " is caught" if battle.attackers_won else " gets through"]


def _faces(rolls: Iterable[Roll]) -> Words:
    return joined(([player(r.seat), " ", die(r), f" (d{r.sides})" * (r.sides != 100)] for r in rolls), ", ")


def _where(in_enemy_territory: bool) -> str:
    return "in enemy territory" if in_enemy_territory else "at home"


def _skipped(state: Ctf, seat: int, action: Action) -> Words:
    if not state.is_alive(seat):
        return [player(seat), " is dead, and does not ", spell_action(action), ". (CTF-7)"]
    target = action.target
    cause = (
        "out of the game" if target in state.removed else "dead already" if target in state.bodies else "alive again"
    )
    return [player(seat), " would ", spell_action(action), f", who is {cause}, and goes on guard. (CTF-7)"]


def _decided(table: CtfTable, event: pb.CtfDecided) -> Words:
    winner = next((name for name, team in TEAMS.items() if team == event.winner), "")
    match event.cause:
        case event.CAUSE_CAPTURE:
            return [player(event.capturer), f" captures the flag, and {winner} wins! (CTF-14)"]
        case event.CAUSE_ENEMIES_DEAD:
            return f"Every enemy is dead, and {winner} wins! (CTF-15)"
        case event.CAUSE_NO_ENEMY_PLAYERS:
            return f"The other team has no player left, and {winner} wins! (CTF-15)"
        case event.CAUSE_BOTH_LOST:
            return "Both teams have lost. (CTF-15)"
    return f"After round {table.phase.round}, the game is a draw. (CTF-17)"


@cache
def _usages(*, can_heal: bool) -> Words:
    usages = ("attack NAME", *["heal NAME"] * can_heal, "capture", "defend")
    return tuple(flatten(listed([code(usage) for usage in usages], "or")))


def prompt(table: CtfTable, viewer: int) -> Words:
    state = table.play
    if viewer == SPECTATOR:
        teams = joined(rosters(view(table, SPECTATOR).members), " ")
        return [
            f"Round {table.phase.round}. ",
            teams,
            " Send me ",
            _usages(can_heal=bool(state.bodies)),
            " in private",
            within(table),
            ".",
        ]
    team = state.teams[viewer]
    npcs = state.living_npcs(team)
    own = _usages(can_heal=len(state.living(team)) < len(state.roster(team)))
    asked = ([own] if state.is_alive(viewer) else []) + (
        [[npc_usage(state, viewer), " for ", players(npcs)]] if npcs else []
    )
    return [
        f"{table.code}, round {table.phase.round}. You are {'on' if state.is_alive(viewer) else 'dead, on'} {team}.",
        [" Send me ", joined(asked, ", and "), within(table), "."] if asked else "",
        " An NPC acts only if your team agrees." if npcs else "",
        [" Talk with ", code("team TEXT"), "."] if len(state.players(team)) > 1 else "",
    ]


def asked_as(table: CtfTable, seat: int) -> tuple[str, bool]:
    return table.play.teams[seat], table.play.is_alive(seat)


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

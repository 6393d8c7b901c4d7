"""Capture the Flag in words."""

from google.protobuf.message import Message as Proto

from rollkeeper.engine.audience import SPECTATOR
from rollkeeper.engine.battle import cite, rolls_in, tell_dice
from rollkeeper.engine.wording import are, within
from rollkeeper.games.ctf import rounds
from rollkeeper.games.ctf.grammar import spell_action
from rollkeeper.games.ctf.state import CAPTURE, TEAMS, Action, Ctf, CtfTable
from rollkeeper.games.ctf.view import rosters, tell_chance, view
from rollkeeper.messages import Words, code, die, joined, player, players
from rollkeeper.v1 import ctf_pb2 as pb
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
            action = Action.of(event.action)
            what: Words = [f"{action.kind}s ", player(action.target)] if action.target else "goes for the flag"
            return [player(event.seat), " ", what, "."]
        case pb.CtfActionSkipped():
            return _skipped(table.play, event.seat, Action.of(event.action))
        case pb.CtfDecided():
            return _decided(table, event)
        case pb.CtfRolledOff():
            faces: list[Words] = [
                [player(r.seat), " ", die(r), f" (d{r.sides})" * (r.sides != 100)] for r in event.rolls
            ]
            return ["The roll-off: ", joined(faces, ", "), f". {cite(event.rolls)}"]
    return [_STEP, step] if (step := _step_of_an_action(event)) else ()


def _step_of_an_action(event: Proto) -> Words:
    match event:
        case pb.CtfDefenseStep() if event.rolls:
            faces: list[Words] = [[player(roll.seat), " ", die(roll)] for roll in event.rolls]
            joining = are(list(event.joined), "joins", "join") if event.joined else "Nobody joins"
            return [
                f"Defense Step, on {rounds.JOINS_ON}+: ",
                joined(faces, ", "),
                ". ",
                joining,
                f". {cite(event.rolls)}",
            ]
        case pb.CtfDefenseStep():
            return "Defense Step: nobody is on guard to join."
        case BattleFought():
            if event.attackers_won:
                outcome: Words = ""
            elif event.purpose == rounds.ATTACK.purpose:
                outcome = " The attack fails."
            else:
                outcome = [" ", players(event.defenders), " gets through."]
            sides: Words = [players(event.attackers), " against ", joined(map(player, event.defenders), ", ")]
            return [sides, ": ", tell_dice(event), ".", outcome, f" {cite(rolls_in(event))}"]
        case pb.CtfKilled():
            return [player(event.seat), " dies in enemy territory." if event.in_enemy_territory else " dies at home."]
        case pb.CtfHealRolled():
            outcome = [player(event.target), " lives again" if event.revived else " stays dead"]
            return [f"The heal needs {rounds.HEALS_ON}: ", die(event.roll), ". ", outcome, f". {cite([event.roll])}"]
        case pb.CtfCaptureRolled():
            outcome = "The flag is in hand" if event.roll.face > event.to_beat else "The capture fails"
            return [f"The capture needs {event.to_beat + 1}: ", die(event.roll), f". {outcome}. {cite([event.roll])}"]
    return ()


def _skipped(state: Ctf, seat: int, action: Action) -> Words:
    who = action.target if state.is_alive(seat) else seat
    cause = "out of the game" if who in state.removed else "dead" if who in state.bodies else "alive already"
    return [player(seat), " would ", spell_action(action), ", but ", player(who), f" is {cause}. (CTF-7)"]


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


def prompt(table: CtfTable, viewer: int) -> Words:
    state = table.play
    own: Words = [code("attack NAME"), ", ", code("heal NAME"), ", ", code("capture"), " or ", code("defend")]
    if viewer == SPECTATOR:
        teams = rosters(view(table, SPECTATOR).members)
        return [f"Round {table.phase.round}. ", teams, " Send me ", own, " in private", within(table), "."]
    team = state.teams[viewer]
    npcs = state.living_npcs(team)
    steer: Words = [code("npc NAME ORDER" if len(npcs) > 1 else "npc ORDER"), " for ", players(npcs)]
    asked = ([own] if state.is_alive(viewer) else []) + ([steer] if npcs else [])
    return [
        f"{table.code}, round {table.phase.round}. You are {'on' if state.is_alive(viewer) else 'dead, on'} {team}.",
        [" Send me ", joined(asked, ", and "), within(table), "."] if asked else "",
        " An NPC acts only if your team agrees." if npcs else "",
        [" Talk with ", code("team TEXT"), "."] if len(state.players(team)) > 1 else "",
    ]


def acknowledge(table: CtfTable, seat: int, order: Proto) -> Words:
    state = table.play
    if isinstance(order, pb.CtfRename):
        return [player(order.npc), " is renamed."]
    if isinstance(order, pb.CtfProposal):
        action = Action.of(order.action)
        proposed = state.proposals.get(order.npc, {})
        others = [each for each in state.steerers(state.teams[seat]) if each != seat and proposed.get(each) != action]
        needs: Words = [" It still needs the same from ", players(others), "."] if others else " Your team agrees."
        told: Words = ["Your proposal for ", player(order.npc), ": ", spell_action(action), ".", needs]
    else:
        action = Action.ordered(order)
        abroad = action.kind == "heal" and state.bodies[action.target]
        risk = " The body lies in enemy territory, so you face a Defense Step." if abroad else ""
        told = ["Your order: ", spell_action(action), ".", risk]
    enemies = len(state.living(state.enemy_of(seat)))
    warning = " Warning: " if rounds.CAPTURE_PER_ENEMY * enemies >= 100 else " "
    return [told, warning, tell_chance(enemies)] if action == CAPTURE else told

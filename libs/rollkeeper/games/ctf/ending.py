"""A team's win, and the roll-off for the player's (CTF-15 to CTF-17)."""

from typing import Final

from rollkeeper.engine import Step, Why
from rollkeeper.games.ctf.state import TEAMS, Ctf
from rollkeeper.v1 import ctf_pb2 as pb

CAPTURERS_DIE: Final = 130


def end_if_decided(step: Step[Ctf]) -> None:
    state = step.table.play
    standing = [team for team in TEAMS if state.living(team) and state.players(team)]
    if not standing:
        draw(step, pb.CtfDecided.CAUSE_BOTH_LOST)
    elif len(standing) == 1:
        (beaten,) = TEAMS.keys() - standing
        cause = pb.CtfDecided.CAUSE_ENEMIES_DEAD if state.players(beaten) else pb.CtfDecided.CAUSE_NO_ENEMY_PLAYERS
        win(step, standing[0], cause)


def draw(step: Step[Ctf], cause: pb.CtfDecided.Cause.ValueType) -> None:
    step.announce(pb.CtfDecided(cause=cause))
    step.end([])


def win(step: Step[Ctf], team: str, cause: pb.CtfDecided.Cause.ValueType, capturer: int = 0) -> None:
    step.announce(pb.CtfDecided(winner=TEAMS[team], cause=cause, capturer=capturer))
    contenders, why = step.table.play.players(team), Why("roll-off", "CTF-16")
    while len(contenders) > 1:
        rolls = [step.roll(CAPTURERS_DIE if seat == capturer else 100, why, seat) for seat in contenders]
        step.announce(pb.CtfRolledOff(rolls=rolls))
        contenders = [roll.seat for roll in rolls if roll.face == max(each.face for each in rolls)]
    step.end(contenders)

"""From the first seat to the start."""

from rollkeeper.durations import SECOND
from rollkeeper.engine import chains
from rollkeeper.engine.guards import require_host, require_sign_up, require_this_game
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.step import Step
from rollkeeper.engine.table import S
from rollkeeper.messages import command, counted
from rollkeeper.v1 import table_pb2 as pb


def join(step: Step[S], sent: pb.TableCommand) -> None:
    require_this_game(step.table, sent)
    if seat := step.table.seat_of(sent.actor):
        raise Refusal("already_seated", f"You already have seat {seat} in this game.")
    require_sign_up(step.table)
    _require_room_for(step, 1)
    if not chains.wants_luck(step.table):
        raise Refusal("full", f"This game has had its limit of {chains.MOST_LUCK} sign-ups.")
    step.announce(pb.Seated(person=sent.join.person, luck=sent.join.luck.digest))


def add_bots(step: Step[S], sent: pb.TableCommand) -> None:
    require_host(step.table, sent, "add bots")
    require_sign_up(step.table)
    _require_room_for(step, len(sent.add_bots.bots))
    for bot in sent.add_bots.bots:
        step.announce(pb.Seated(person=bot))


def start(step: Step[S], sent: pb.TableCommand) -> None:
    require_host(step.table, sent, "start it")
    require_sign_up(step.table)
    if not _has_enough_players(step):
        raise Refusal(
            "too_few_players",
            f"{step.game.title} needs {step.game.players[0]} players, and has {len(step.table.seats)}. ",
            ["Wait for more to ", command("join"), ", or ", command("addbot"), "."],
        )
    _begin(step)


def autostart(step: Step[S], sent: pb.TableCommand) -> None:
    require_host(step.table, sent, "set an autostart")
    require_sign_up(step.table)
    seconds = sent.autostart.seconds
    due_at = step.now + seconds * SECOND if seconds else 0
    step.announce(pb.DeadlineMoved(cause=pb.DeadlineMoved.CAUSE_AUTOSTART, due_at_us=due_at))


def start_by_the_clock(step: Step[S]) -> None:
    if _has_enough_players(step):
        _begin(step)
    else:
        step.announce(pb.DeadlineMoved(cause=pb.DeadlineMoved.CAUSE_TOO_FEW_PLAYERS))


def _begin(step: Step[S]) -> None:
    step.announce(pb.Started())
    chains.fix_salt(step)
    step.game.begin(step)


def _has_enough_players(step: Step[S]) -> bool:
    return len(step.table.seats) >= step.game.players[0]


def _require_room_for(step: Step[S], newcomers: int) -> None:
    most = step.game.players[-1]
    if newcomers > (free := most - len(step.table.seats)):
        raise Refusal("full", f"{step.game.title} takes {most} players, and has {counted(free, 'seat')} free.")

"""A round as the room is told it: one line for those who defend, and one for each other action."""

from collections.abc import Iterator, Sequence

from google.protobuf.message import Message as Proto

from rollkeeper.engine import Line, are, cite, rolls_for, rolls_in, tell_dice
from rollkeeper.games.ctf import rounds
from rollkeeper.games.ctf.narration import tell_death
from rollkeeper.games.ctf.state import Action
from rollkeeper.messages import Words, die, joined, player, players
from rollkeeper.v1 import ctf_pb2 as pb
from rollkeeper.v1.dice_pb2 import ChainCommitted, Roll, SaltFixed
from rollkeeper.v1.table_pb2 import BattleFought, Ended, NpcSeated

_CHAIN = (ChainCommitted, SaltFixed)
_STEPS = (pb.CtfDefenseStep, BattleFought, pb.CtfKilled, pb.CtfHealRolled, pb.CtfCaptureRolled)
# These always have words, which an action's line makes no use of.
_RETOLD = frozenset({pb.CtfActionBegan, *_STEPS})


def abridge(lines: Sequence[Line]) -> Iterator[Line]:
    for group in _grouped(lines):
        first = group[0]
        if _is_defence(first.event):
            words = _defence(group)
        elif isinstance(first.event, pb.CtfActionBegan):
            words = _action(first.event, group[1:])
        else:
            words = [line.words for line in group]
        if isinstance(first.event, pb.CtfTeamsDealt):
            words.insert(1, cite(rolls_for(lines, rounds.DEAL.purpose)))
        yield Line(first.event, joined(filter(None, words), " "), first.before, first.after)


def _grouped(lines: Sequence[Line]) -> list[list[Line]]:
    groups: list[list[Line]] = []
    last: list[Line] = []
    # The command's dice, which have no words, may be logged in the middle of an action.
    for line in (line for line in lines if type(line.event) in _RETOLD or line.words):
        if last and _continues(last[0].event, line.event):
            last.append(line)
        else:
            groups.append([line])
            # So may a change of their chain, which is told after it.
            last = last if isinstance(line.event, _CHAIN) else groups[-1]
    return groups


def _continues(first: Proto, event: Proto) -> bool:
    if _is_defence(first):
        return _is_defence(event)
    match first:
        case pb.CtfActionBegan():
            return type(event) in _STEPS or isinstance(event, pb.CtfDecided)
        case pb.CtfTeamsDealt():
            return isinstance(event, NpcSeated)
        case pb.CtfRolledOff():
            return isinstance(event, pb.CtfRolledOff | Ended)
    return False


def _is_defence(event: Proto) -> bool:
    is_ordered = isinstance(event, pb.CtfActionBegan) and event.action.HasField("defend")
    return is_ordered or isinstance(event, pb.CtfNpcUndecided)


def _defence(group: Sequence[Line]) -> list[Words]:
    seats = [line.event.seat for line in group if isinstance(line.event, pb.CtfActionBegan)]
    undecided = [line.words for line in group if isinstance(line.event, pb.CtfNpcUndecided)]
    return [[are(seats, "defends", "defend"), "."] if seats else "", *undecided]


def _action(began: pb.CtfActionBegan, steps: Sequence[Line]) -> list[Words]:
    action = Action.of(began.action)
    told = [_step(line.event, action) for line in steps]
    doing: Words = {"attack": " attacks ", "heal": " tries to heal "}.get(action.kind, " goes for the flag")
    heading: Words = [player(began.seat), doing, player(action.target) if action.target else ""]
    return [
        [heading, ": ", joined((clause for clause, _ in told if clause), "; "), "."],
        *(sentence for _, sentence in told),
        cite(roll for line in steps for roll in _rolls(line.event)),
        *(line.words for line in steps if isinstance(line.event, pb.CtfDecided)),
    ]


def _step(event: Proto, action: Action) -> tuple[Words, Words]:
    """Return a clause for a step's dice, and a sentence if it settles the action."""
    match event:
        case BattleFought(purpose=rounds.ATTACK.purpose):
            guards = set(event.defenders) - {action.target}
            helped: Words = [", with ", players(guards), " on guard"] if guards else ""
            return [tell_dice(event), helped], "" if event.attackers_won else [player(action.target), " survives."]
        case BattleFought(attackers_won=True):
            return ["caught by ", players(event.attackers), ", ", tell_dice(event)], ""
        case BattleFought():
            return [players(event.attackers), " cannot stop them, ", tell_dice(event)], ""
        case pb.CtfHealRolled():
            outcome: Words = [player(event.target), " lives again." if event.revived else " stays dead."]
            return [die(event.roll), f", needing {rounds.HEALS_ON}+"], outcome
        case pb.CtfCaptureRolled() if event.to_beat >= event.roll.sides:
            return [die(event.roll), ", and no roll is enough with so many enemies alive"], "The capture fails."
        case pb.CtfCaptureRolled():
            failure = "" if event.roll.face > event.to_beat else "The capture fails."
            return [die(event.roll), f", needing {event.to_beat + 1}+"], failure
        case pb.CtfKilled():
            return "", tell_death(event)
    return "", ""


def _rolls(event: Proto) -> Sequence[Roll]:
    match event:
        case BattleFought():
            return rolls_in(event)
        case pb.CtfDefenseStep():
            return event.rolls
        case pb.CtfHealRolled() | pb.CtfCaptureRolled():
            return [event.roll]
    return ()

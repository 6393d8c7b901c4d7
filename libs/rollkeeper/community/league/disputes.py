"""Disputed rolls, and the staff's rulings on their games."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Final, NamedTuple

from rollkeeper.engine.refusal import Refusal
from rollkeeper.messages import command, counted
from rollkeeper.v1 import league_pb2 as pb
from rollkeeper.v1.table_pb2 import Person

MOST_OPEN_EACH: Final = 3


class Verdict(NamedTuple):
    void: bool
    by: str
    # A text's id, or empty. Likewise below.
    why: str
    at: int


class Dispute(NamedTuple):
    roll: int
    disputer: Person
    why: str
    at: int
    # None while it is open.
    verdict: Verdict | None = None


@dataclass(frozen=True, slots=True)
class Case:
    """All that has been disputed in one game."""

    code: str
    disputes: tuple[Dispute, ...] = ()
    # The latest.
    verdict: Verdict | None = None

    @property
    def open(self) -> list[Dispute]:
        return [each for each in self.disputes if each.verdict is None]

    @property
    def void(self) -> bool:
        return self.verdict is not None and self.verdict.void


def after_dispute(case: Case, event: pb.RollDisputed, at: int) -> Case:
    return replace(case, disputes=(*case.disputes, Dispute(event.roll, event.disputer, event.why.id, at)))


def after_ruling(case: Case, event: pb.GameUpheld | pb.GameVoided, at: int) -> Case:
    verdict = Verdict(isinstance(event, pb.GameVoided), event.ruling.by, event.ruling.why.id, at)
    return Case(case.code, tuple(each._replace(verdict=each.verdict or verdict) for each in case.disputes), verdict)


def dispute(case: Case, roll: int, own_ids: Collection[str], cases: Iterable[Case]) -> pb.RollDisputed:
    """`own_ids` are the disputer's, with those merged into them."""
    _require_not_void(case)
    earlier = [each for each in case.disputes if each.roll == roll]
    if any(each.verdict for each in earlier):
        raise Refusal("already_ruled", "Staff have looked at that roll already, and the game stands.")
    if any(each.disputer.id in own_ids for each in earlier):
        raise Refusal("already_disputed", "You have disputed that roll already. I will tell you the ruling.")
    if sum(each.disputer.id in own_ids for other in cases for each in other.open) >= MOST_OPEN_EACH:
        cause = f"You have {MOST_OPEN_EACH} open disputes, which is the limit. "
        raise Refusal("too_many_disputes", cause, "Dispute this roll once staff have ruled on one.")
    return pb.RollDisputed(code=case.code, roll=roll, repeat=bool(earlier))


def rule(case: Case, *, void: bool, involved: bool, over: bool) -> pb.Ruling:
    """A game can be voided undisputed, since one that is hosted by hand may have no roll to dispute."""
    if involved:
        raise Refusal("own_game", f"You played, hosted or rolled in game {case.code}. Ask other staff to rule on it.")
    _require_not_void(case)
    if void and not over:
        cause = f"Game {case.code} is still in play, so it has no points or winnings to reverse. "
        raise Refusal("still_in_play", cause, command(f"{case.code} abort"), " ends it with no winner.")
    if not void and not case.open:
        raise Refusal("not_disputed", f"Game {case.code} has no open dispute. ", command("disputes"), " lists them.")
    return pb.Ruling(code=case.code, disputers={each.disputer.id: each.disputer for each in case.open}.values())


def require_seen(case: Case, seen: int | None, sent_at: int) -> None:
    """Refuses a ruling that would close a dispute beyond the first `seen`, or one that came after it was sent."""
    unseen = [
        each
        for number, each in enumerate(case.disputes, 1)
        if each.verdict is None and (each.at > sent_at if seen is None else number > seen)
    ]
    if unseen:
        cause = f"Game {case.code} has {counted(len(unseen), 'dispute')} that you have not seen. "
        raise Refusal("unseen_dispute", cause, "Read ", command(f"disputes {case.code}"), ", and rule again.")


def _require_not_void(case: Case) -> None:
    if case.void:
        raise Refusal("already_ruled", f"Game {case.code} is void already.")

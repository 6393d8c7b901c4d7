"""Telling of disputes and rulings."""

from collections.abc import Iterable, Mapping, Sequence

from rollkeeper.chat.league_reports import ROWS_SHOWN, ago, because, who
from rollkeeper.community.league.disputes import Case, Dispute
from rollkeeper.messages import Words, command, counted, lines, listed
from rollkeeper.v1 import league_pb2 as pb


def waiting_in(cases: Iterable[Case]) -> list[Case]:
    """Those with an open dispute, the oldest first."""
    return sorted((case for case in cases if case.open), key=lambda case: case.open[0].at)


def tell_open(cases: Iterable[Case], now: int) -> Words:
    if not (waiting := waiting_in(cases)):
        return "No dispute is open."

    def row(case: Case) -> Words:
        rolls = [str(roll) for roll in sorted({each.roll for each in case.open})]
        some = listed([*rolls[:ROWS_SHOWN], "others"] if len(rolls) > ROWS_SHOWN else rolls)
        raised = f"{counted(len(case.open), 'dispute')}, the first {ago(case.open[0].at, now)}"
        return [f"Game {case.code}, roll{'s' * (len(rolls) > 1)} ", some, f": {raised}."]

    more = f"And {len(waiting) - ROWS_SHOWN} newer. " if len(waiting) > ROWS_SHOWN else ""
    return lines([*map(row, waiting[:ROWS_SHOWN]), [more, command("disputes CODE"), " shows one. ", _how("CODE")]])


def shown_of(case: Case) -> Sequence[Dispute]:
    """The open ones first."""
    return sorted(case.disputes, key=lambda each: each.verdict is not None)[:ROWS_SHOWN]


def tell_case(case: Case, names: Mapping[str, str], now: int) -> Words:
    def row(each: Dispute) -> Words:
        when = f"{ago(each.at, now)}{' (closed)' if each.verdict else ''}: "
        return [when, who(each.disputer.id, names), f" disputed roll {case.code}-{each.roll}", because(each.why)]

    ruling: Words = ""
    if verdict := case.verdict:
        ruled = f" {'voided' if verdict.void else 'upheld'} the game"
        ruling = [f"{ago(verdict.at, now)}: ", who(verdict.by, names), ruled, because(verdict.why)]
    more = f"And {len(case.disputes) - ROWS_SHOWN} more." if len(case.disputes) > ROWS_SHOWN else ""
    how: Words = [command("proof ROLL"), " checks a roll. ", _how(case.code)] if case.open else ""
    return lines([*map(row, shown_of(case)), more, ruling, how]) or f"Nobody has disputed game {case.code}."


def tell_staff(disputer: Words, disputed: pb.RollDisputed, proof: Words) -> Words:
    raised: Words = [disputer, f" disputes roll {disputed.code}-{disputed.roll}", because(disputed.why.id)]
    return lines([raised, proof, _how(disputed.code)])


def tell_unsure_staff(code: str) -> Words:
    """For one who may have lost their rank since they last spoke, so it has neither the reason nor the roll's link."""
    return [f"A roll of game {code} is disputed. ", command(f"disputes {code}"), " shows it to staff."]


def tell_void(code: str) -> str:
    return f"Staff have voided game {code}, so its result does not count."


def tell_ruling(event: pb.GameUpheld | pb.GameVoided) -> Words:
    if isinstance(event, pb.GameVoided):
        verdict = f"Staff have voided game {event.ruling.code}, so its points and any winnings are reversed"
    else:
        verdict = f"Staff have looked at game {event.ruling.code}, and it stands"
    return [verdict, because(event.ruling.why.id)]


def _how(code: str) -> Words:
    return [command(f"uphold {code} [why]"), " lets the game stand, and ", command(f"void {code} why"), " reverses it."]

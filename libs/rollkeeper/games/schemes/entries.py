"""Taking a side before the start, and arriving after it (SC-4, SC-9, SC-14, SC-51)."""

from typing import Final

from google.protobuf.message import Message as Proto

from rollkeeper.engine import signup
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.step import Step
from rollkeeper.engine.table import Stage
from rollkeeper.games.schemes import kinds
from rollkeeper.games.schemes.battle.orders import has_room
from rollkeeper.games.schemes.battle.state import MOST_ON_A_SIDE
from rollkeeper.games.schemes.state import OPPOSE, SUPPORT, Scheme, SchemeTable
from rollkeeper.messages import Words, code, listed, player
from rollkeeper.v1 import schemes_pb2 as pb
from rollkeeper.v1.table_pb2 import Character, Ended

MOST_SIDES_FOUNDED: Final = 32


def enter(step: Step[Scheme], seat: int, entry: Proto | None) -> None:
    if step.table.stage is Stage.PLAYING:
        _enter_late(step, seat, entry)
    elif isinstance(entry, pb.SchemesPlace):
        _place(step, seat, entry.side_name_id)
    elif step.table.play.brief.invited:
        _answer_challenge(step, seat, entry)
    elif entry is None:
        _take_side(step, seat, min((SUPPORT, OPPOSE), key=lambda side: len(step.table.play.members(side))))
    elif isinstance(entry, pb.SchemesTakeSide):
        _take_side(step, seat, entry.side)
    elif step.table.game == kinds.MEGASCHEME and not isinstance(
        entry, pb.SchemesArrive | pb.SchemesAccept | pb.SchemesDecline
    ):
        _arrange(step, seat, entry)
    else:
        raise _refused(["It has not started yet. Say ", code("SUPPORT"), " or ", code("OPPOSE"), "."], "SC-3")


def is_starter(table: SchemeTable, seat: int) -> bool:
    return table.game in (kinds.SCHEME, kinds.MEGASCHEME) and table.seat(seat).member.person == table.host.person


def _take_side(step: Step[Scheme], seat: int, side: int) -> None:
    table, state = step.table, step.table.play
    if is_starter(table, seat) and side != SUPPORT:
        raise _refused(["The starter stays on their own side, or may ", code("abort"), " the scheme."], "SC-3")
    others = [member for member in state.members(side) if member != seat]
    # The starter's place is kept, in case another entry overtakes theirs.
    kept = (
        table.game == kinds.SCHEME
        and side == SUPPORT
        and not table.seat_of(table.host.person)
        and bool(state.brief.title)
    )
    if table.game != kinds.MEGASCHEME and len(others) + kept >= MOST_ON_A_SIDE:
        cure: Words = [" Take the other, or ", code("Arrive"), " later if a place comes free."]
        raise Refusal("full", "That side is full: it takes three.", cure, rule="SC-4")
    _announce_choices(step, seat, side=side)


def _arrange(step: Step[Scheme], seat: int, entry: Proto) -> None:
    state = step.table.play
    side = state.entrant(seat).side
    if isinstance(entry, pb.SchemesFoundSide):
        if len(state.sides) >= MOST_SIDES_FOUNDED:
            raise Refusal("full", f"A megascheme can have {MOST_SIDES_FOUNDED} sides. Join one of them.", rule="SC-51")
        step.announce(pb.SchemesSideNamed(side=len(state.sides) + 1, name_id=entry.name_id))
        _take_side(step, seat, len(state.sides) + 1)
    elif not side:
        sides: Words = [code("SUPPORT"), ", ", code("OPPOSE"), ", ", code("Side: NAME"), " or ", code("Found: NAME")]
        raise _refused(["Take a side first: ", sides, "."], "SC-51")
    elif isinstance(entry, pb.SchemesNameSide):
        if state.members(side)[0] != seat:
            raise _refused(["Only its first member, ", player(state.members(side)[0]), ", names a side."], "SC-50")
        step.announce(pb.SchemesSideNamed(side=side, name_id=entry.name_id))
    elif isinstance(entry, pb.SchemesFallBack):
        _announce_choices(step, seat, fallbacks=list(entry.sides))
    elif isinstance(entry, pb.SchemesWish):
        teammates = [each for each in entry.teammates if each.id != state.entrant(seat).character]
        if len(teammates) >= MOST_ON_A_SIDE:
            raise _refused("A side has at most three on a front, so name one teammate or two.", "SC-54")
        _announce_choices(step, seat, teammates=teammates)


def _answer_challenge(step: Step[Scheme], seat: int, entry: Proto | None) -> None:
    state = step.table.play
    sides = {each.character: each.side for each in state.brief.invited}
    if state.entrant(seat).character not in sides:
        raise _refused([player(seat), " is not in this fight, but may ask to ", code("Arrive"), " later."], "SC-9")
    if isinstance(entry, pb.SchemesDecline):
        step.announce(entry)
        step.announce(Ended(aborted=True))
    elif isinstance(entry, pb.SchemesAccept):
        _announce_choices(step, seat, side=sides[state.entrant(seat).character])
        if len(state.entrants) == len(sides):
            signup.begin(step)
    else:
        raise _refused(["Answer a fight with ", code("ACCEPT"), " or ", code("DECLINE"), "."], "SC-9")


def _place(step: Step[Scheme], seat: int, name_id: str) -> None:
    sides = step.table.play.sides
    if name_id and name_id not in sides:
        step.announce(pb.SchemesSideNamed(side=len(sides) + 1, name_id=name_id))
    if name_id:
        _announce_choices(step, seat, side=step.table.play.sides.index(name_id) + 1)


def _announce_choices(
    step: Step[Scheme],
    seat: int,
    side: int = 0,
    fallbacks: list[int] | None = None,
    teammates: list[Character] | None = None,
) -> None:
    before = step.table.play.entrant(seat)
    step.announce(
        pb.SchemesEntered(
            seat=seat,
            side=side or before.side,
            fallbacks=before.fallbacks if fallbacks is None else fallbacks,
            teammates=[Character(id=each) for each in before.teammates] if teammates is None else teammates,
        )
    )


def _enter_late(step: Step[Scheme], seat: int, entry: Proto | None) -> None:
    state = step.table.play
    if isinstance(entry, pb.SchemesAccept) and step.table.game == kinds.FIGHT:
        battle = state.fighting(seat)
        if not battle or not battle.arriving:
            raise _refused("Only those in the fight can accept, and only when someone has asked to arrive.", "SC-9")
        step.announce(pb.SchemesArrivalsAccepted(front=battle.front, seat=seat))
    elif state.battle_of(seat):
        cause = (
            "You are in the battle already."
            if state.fighting(seat)
            else "Nobody returns once their battle is behind them."
        )
        raise _refused(cause, "SC-55" if len(state.battles) > 1 and not state.fighting(seat) else "SC-14")
    elif isinstance(entry, pb.SchemesArrive):
        _arrive(step, seat, entry)
    else:
        raise _refused(
            ["It has started. An outsider can still say ", code("Arrive supporting|opposing|SIDE"), "."], "SC-14"
        )


def _arrive(step: Step[Scheme], seat: int, entry: pb.SchemesArrive) -> None:
    state = step.table.play
    fronts = [b.front for b in state.battles if entry.front in (0, b.front) and has_room(b, entry.side, seat)]
    if not fronts:
        open_sides = [side for side in state.standing() if any(has_room(b, side, seat) for b in state.battles)]
        cure: Words = ["There is room with ", listed([state.side_name(side) for side in open_sides], "or"), "."]
        cause = "To arrive takes a side that is still in a battle, with fewer than three there or on their way. "
        raise Refusal("full", cause, cure if open_sides else "None is.", rule="SC-14")
    fighter = pb.SchemesFighter(seat=seat, side=entry.side)
    step.announce(
        pb.SchemesArrivalAsked(front=fronts[0], fighter=fighter, needs_acceptance=step.table.game == kinds.FIGHT)
    )


def holds(table: SchemeTable, seat: int) -> bool:
    """Whether the character still counts as being in this scheme (SC-5, SC-55)."""
    if table.stage is not Stage.PLAYING:
        return table.stage is Stage.SIGN_UP
    if battle := table.play.battle_of(seat):
        return not battle.over and battle.fighters[seat].presence != "freed"
    return any(seat in battle.arriving for battle in table.play.battles)


def check_removal(table: SchemeTable, seat: int) -> None:
    if table.stage is Stage.SIGN_UP:
        if is_starter(table, seat):
            raise _refused(["The starter cannot be taken out, but may ", code("abort"), " the scheme."], "SC-3")
    elif not table.play.fighting(seat):
        raise _refused(
            ["Only a character who is present can leave or be modkilled, and ", player(seat), " is not."], "SC-14"
        )


def _refused(cause: Words, rule: str) -> Refusal:
    return Refusal("illegal_order", cause, rule=rule)

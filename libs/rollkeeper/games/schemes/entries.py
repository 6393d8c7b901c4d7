"""Taking a side before the start, and holding a place (SC-4, SC-5, SC-9, SC-50, SC-51)."""

from google.protobuf.message import Message as Proto

from rollkeeper.engine import Refusal, Stage, Step, start_game
from rollkeeper.games.schemes import arrivals, kinds
from rollkeeper.games.schemes.battle.state import MOST_ON_A_SIDE
from rollkeeper.games.schemes.state import OPPOSE, SUPPORT, Scheme, SchemeTable
from rollkeeper.messages import Words, code, player
from rollkeeper.v1 import schemes_pb2 as pb
from rollkeeper.v1.table_pb2 import Character, Ended

_ARRANGEMENTS = (pb.SchemesFoundSide, pb.SchemesNameSide, pb.SchemesFallBack, pb.SchemesWish)


def enter(step: Step[Scheme], seat: int, entry: Proto | None) -> None:
    if step.table.stage is Stage.PLAYING:
        arrivals.enter(step, seat, entry)
    elif isinstance(entry, pb.SchemesPlace):
        _place(step, seat, entry.side_name_id)
    elif step.table.play.brief.invited:
        _answer_challenge(step, seat, entry)
    elif entry is None:
        _take_side(step, seat, min((SUPPORT, OPPOSE), key=lambda side: len(step.table.play.members(side))))
    elif isinstance(entry, pb.SchemesTakeSide):
        _take_side(step, seat, entry.side)
    elif step.table.game == kinds.MEGASCHEME and isinstance(entry, _ARRANGEMENTS):
        _arrange(step, seat, entry)
    else:
        raise _refused(["It has not started yet. Say ", code("SUPPORT"), " or ", code("OPPOSE"), "."], "SC-3")


def _take_side(step: Step[Scheme], seat: int, side: int) -> None:
    table, state = step.table, step.table.play
    _require_side(state, side)
    if kinds.is_starter(table, seat) and side != SUPPORT:
        raise _refused(["The starter stays on their own side, or may ", code("abort"), " the scheme."], "SC-3")
    others = [member for member in state.members(side) if member != seat]
    # The starter's place is kept, in case another entry overtakes theirs.
    starter_is_due = table.game == kinds.SCHEME and bool(state.brief.title) and not table.seat_of(table.host.person)
    kept = starter_is_due and side == SUPPORT
    if table.game != kinds.MEGASCHEME and len(others) + kept >= MOST_ON_A_SIDE:
        cure: Words = [" Take the other, or ", code("Arrive"), " later if a place comes free."]
        raise Refusal("full", "That side is full: it takes three.", cure, rule="SC-4")
    _announce_choices(step, seat, side=side)


def _require_side(state: Scheme, side: int) -> None:
    if not 1 <= side <= len(state.sides):
        raise _refused(f"The sides are numbered from 1 to {len(state.sides)}.", "SC-4")


def _arrange(step: Step[Scheme], seat: int, entry: Proto) -> None:
    state = step.table.play
    side = state.entrant(seat).side
    if isinstance(entry, pb.SchemesFoundSide):
        step.announce(pb.SchemesSideNamed(side=len(state.sides) + 1, name_id=entry.name_id))
        _take_side(step, seat, len(state.sides) + 1)
    elif not side:
        sides: Words = [code("SUPPORT"), ", ", code("OPPOSE"), ", ", code("Side: NAME"), " or ", code("Found: NAME")]
        raise _refused(["Take a side first: ", sides, "."], "SC-51")
    elif isinstance(entry, pb.SchemesNameSide):
        if state.members(side)[0] != seat:
            raise _refused(
                ["A side is named by its first member, so ask ", player(state.members(side)[0]), "."], "SC-50"
            )
        step.announce(pb.SchemesSideNamed(side=side, name_id=entry.name_id))
    elif isinstance(entry, pb.SchemesFallBack):
        for fallback in entry.sides:
            _require_side(state, fallback)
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
        raise _refused(["Your character is not in this fight, but may ask to ", code("Arrive"), " later."], "SC-9")
    if isinstance(entry, pb.SchemesDecline):
        step.announce(entry)
        step.announce(Ended(aborted=True))
    elif isinstance(entry, pb.SchemesAccept):
        _announce_choices(step, seat, side=sides[state.entrant(seat).character])
        if len(state.entrants) == len(sides):
            start_game(step)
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


def holds(table: SchemeTable, seat: int) -> bool:
    """Say whether the character still counts as being in this scheme (SC-5, SC-55)."""
    if table.stage is not Stage.PLAYING:
        return table.stage is Stage.SIGN_UP
    if battle := table.play.battle_of(seat):
        return not battle.over and battle.fighters[seat].presence != "freed"
    return any(seat in battle.arriving for battle in table.play.battles)


def check_removal(table: SchemeTable, seat: int) -> None:
    if table.stage is Stage.SIGN_UP:
        if kinds.is_starter(table, seat):
            raise _refused(["The starter cannot be taken out, but may ", code("abort"), " the scheme."], "SC-3")
    elif not table.play.fighting(seat):
        raise _refused(
            ["Only a character who is present can leave or be modkilled, and ", player(seat), " is not."], "SC-14"
        )


def _refused(cause: Words, rule: str) -> Refusal:
    return Refusal("illegal_order", cause, rule=rule)

"""Folding events into a table."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Final

from google.protobuf.message import Message as Proto
from msgspec.structs import replace

from rollkeeper.dice.beacon import Beacon
from rollkeeper.dice.state import evolve_dice
from rollkeeper.durations import SECOND
from rollkeeper.engine import beacon_state
from rollkeeper.engine.beacon_state import BeaconState
from rollkeeper.engine.events import Event, unpack
from rollkeeper.engine.game import Game, OrderForm
from rollkeeper.engine.options import amounts_of, lists_of, values_of, words_of
from rollkeeper.engine.room_dice import ROOM_DICE
from rollkeeper.engine.table import Member, Phase, Room, S, Seat, Stage, Table
from rollkeeper.v1 import dice_pb2
from rollkeeper.v1 import table_pb2 as pb


def fold(game: Game[S], table: Table[S], events: Iterable[Event]) -> Table[S]:
    for event in events:
        table = evolve(game, table, event)
    return table


def unfold(game: Game[S], table: Table[S], events: Iterable[Event]) -> list[Table[S]]:
    """Return the table at first, and after each event."""
    tables = [table]
    for event in events:
        tables.append(evolve(game, tables[-1], event))
    return tables


def evolve(game: Game[S], table: Table[S], event: Event) -> Table[S]:
    body: Any = event.body
    kind = type(body)
    if kind is pb.TableCommand:
        if table.beacon:
            return _after_command_with_beacon(game, table, table.beacon, body, event.at)
        return _after_command(game, table, body, event.at)
    if table.beacon and kind in (dice_pb2.RoundAwaited, dice_pb2.SecretPledged):
        return replace(table, beacon=beacon_state.after_event(table.beacon, body, event.at))
    if kind in _OF_DICE:
        return replace(table, dice=evolve_dice(table.dice, body))
    if kind in _CHANGES:
        table = _CHANGES[kind](table, body)
        if kind is pb.Ended and is_unplayed(game, table):
            table = replace(table, ranked=False)
    play = game.evolve(table, body)
    return table if play is table.play else replace(table, play=play)


def is_unplayed(game: Game[S], table: Table[S]) -> bool:
    """Whether the game has asked for orders, and had none."""
    return table.phase.number > 0 and not (table.ordered or game.by_hand)


def slots_of(form: OrderForm | None, seat: int, order: Proto) -> list[str]:
    return [f"{seat} {slot}" for slot in form.slots(order)] if form else []


def _after_command_with_beacon(
    game: Game[S], table: Table[S], beacon: BeaconState, command: pb.TableCommand, now: int
) -> Table[S]:
    after = replace(table, now=now, beacon=beacon_state.after_command(beacon, command, now))
    if command.timing in (command.TIMING_DEFERRED, command.TIMING_DROPPED):
        return after
    after = _after_command(game, after, command, now)
    # A held command may rest on the host's being away (G-16).
    return replace(after, attended_at=table.attended_at) if table.stopped_by else after


def _after_command(game: Game[S], table: Table[S], command: pb.TableCommand, now: int) -> Table[S]:
    """Apply a logged command. An opening and an order change the table; others act through later events."""
    actor = command.actor
    if command.staff or (actor and actor == table.host.person):
        table = replace(table, attended_at=now)
    match command.WhichOneof("action"):
        case "order":
            return _after_order(game, table, command.order, command.sent_at_us, now)
        case "join" if (is_remote := command.join.remote) or actor in table.remote:
            others = tuple(person for person in table.remote if person != actor)
            return replace(table, now=now, remote=(*others, actor) if is_remote else others)
        case "open":
            return _after_opening(game, table, command.open, command.sent_at_us, now)
        case "throw" if table.game == ROOM_DICE.id:
            # A room's dice may outlast the adapter that opened them.
            return replace(table, now=now, rooms=(Room(table.room, command.throw.roller.adapter),))
        case "modkill" if table.stage is Stage.SIGN_UP and command.modkill.seat in table.numbers:
            return replace(table, now=now, struck=(*table.struck, table.seat(command.modkill.seat).member.person))
        case "set_theme":
            return replace(table, now=now, theme=command.set_theme.id)
        case "award":
            named = (command.award.second, command.award.third)
            return replace(table, now=now, runners_up=tuple(tuple(sorted(set(seats))) for seats in named if seats))
        case "restore":
            return replace(table, now=now, restored_at=now)
        case "use_beacon":
            return replace(table, now=now, beacon=BeaconState(Beacon.of(command.use_beacon)))
    return replace(table, now=now)


def _after_order(game: Game[S], table: Table[S], logged: pb.Order, sent_at: int, now: int) -> Table[S]:
    seat, order = logged.seat, unpack(logged.body)
    standing = dict(table.phase.sent_at)
    for slot in slots_of(game.form_of(order), seat, order):
        standing[slot] = sent_at
    return replace(
        table,
        now=now,
        play=game.take_order(table, seat, order),
        phase=replace(table.phase, sent_at=standing),
        dice=table.dice.with_luck(logged.luck),
        ordered=table.ordered or seat > 0,
    )


def _after_opening(game: Game[S], table: Table[S], opening: pb.Open, sent_at: int, now: int) -> Table[S]:
    for data in opening.data[:]:
        table = replace(table, play=game.evolve(table, unpack(data)))
    options, host = opening.options[:], _member(opening.host)
    return replace(
        table,
        now=now,
        code=opening.code,
        game=opening.game,
        rules_version=opening.rules_version,
        options=values_of(options),
        lists=lists_of(options),
        amounts=amounts_of(options),
        words=words_of(options),
        campaign=opening.campaign,
        community=opening.community,
        rooms=() if opening.roomless else (Room(opening.room, host.adapter),),
        starts_after=opening.starts_after,
        host=host,
        attended_at=now,
        theme=opening.theme.id,
        signer=opening.signer,
        opened_at=sent_at,
        stage=Stage.SIGN_UP,
        phase=Phase(opened_at=sent_at),
        beacon=BeaconState(Beacon.of(opening.beacon)) if opening.HasField("beacon") else None,
    )


def _after_clock(table: Table[S], body: Proto) -> Table[S]:
    match body:
        case pb.PhaseOpened():
            phase = Phase(body.number, body.name, body.round, opened_at=table.now)
            paused_at = None if table.paused_at is None else table.now
            return replace(table, phase=_due(phase, body.due_at_us, table.now), paused_at=paused_at)
        case pb.Started():
            return replace(table, stage=Stage.PLAYING, ranked=not any(seat.member.bot for seat in table.seats))
        case pb.DeadlineMoved():
            reopened = table.phase.reopened or body.cause == body.CAUSE_OUTAGE
            phase = _due(replace(table.phase, reopened=reopened), body.due_at_us, table.now)
            return replace(table, phase=phase, paused_at=None if body.cause == body.CAUSE_RESUMED else table.paused_at)
        case pb.Paused():
            return replace(table, paused_at=table.now)
        case pb.Reminded():
            return replace(table, phase=replace(table.phase, remind_at=None))
        case pb.Quarantined():
            return replace(table, quarantined=True)
        case pb.Unranked():
            return replace(table, ranked=False)
        case pb.Ended():
            stage = Stage.ABORTED if body.aborted else Stage.FINISHED
            return replace(table, stage=stage, winners=tuple(body.winners), paused_at=None)
    return table


def _due(phase: Phase, due_at: int, now: int) -> Phase:
    """Set the deadline, and a reminder before it: 30 s for rounds of minutes, 4 hours for two days."""
    left = due_at - now
    notice = max(min(left // 4, 30 * SECOND), left // 12)
    reminded = phase.number > 0 and notice >= SECOND
    return replace(phase, due_at=due_at or None, remind_at=due_at - notice if reminded else None)


def _after_seating(table: Table[S], body: Proto) -> Table[S]:
    seats = enumerate(table.seats, 1)
    match body:
        case pb.Seated():
            dice = table.dice.with_luck(body.luck)
            new = Seat(_member(body.person), character=body.character.id)
            return replace(table, seats=(*table.seats, new), dice=dice)
        case pb.NpcSeated():
            former = [p for n, seat in seats if n == body.seat for p in (*seat.former, seat.member.person)]
            new = Seat(Member(name_id=body.name_id), former=tuple(former))
            changed = [*table.seats[: body.seat - 1], new, *table.seats[body.seat :]]
        case pb.Renamed():
            old = table.seat(body.seat)
            new = replace(old, member=replace(old.member, name_id=body.name_id))
            changed = [new if n == body.seat else seat for n, seat in seats]
        case pb.Unseated():
            changed = [seat for n, seat in seats if n != body.seat]
        case pb.Modkilled():
            changed = [replace(seat, modkilled=True) if n in body.seats else seat for n, seat in seats]
        case pb.Substituted():
            old = table.seat(body.seat)
            new = Seat(_member(body.person), former=(*old.former, old.member.person), character=old.character)
            changed = [new if n == body.seat else seat for n, seat in seats]
        case pb.MissesCounted():
            step, missed = 0 if body.excused else 1, body.seats[:]
            changed = [replace(seat, misses=seat.misses + step if n in missed else 0) for n, seat in seats]
        case _:
            return table
    return replace(table, seats=tuple(changed))


def _after_hosting(table: Table[S], body: Proto) -> Table[S]:
    match body:
        case pb.HostChanged():
            former = tuple(dict.fromkeys([*table.former_hosts, table.host.person]))
            return replace(table, host=_member(body.person), former_hosts=former)
        case pb.RollsAllowed(to=to):
            rollers = tuple(table.seat(seat).member.person for seat in sorted(set(to.seats)))
            return replace(table, rollers=None if to.everyone else rollers)
        case pb.Shared():
            return replace(table, followable=True)
        case pb.RoomFollowed(follow=follow):
            rooms = (*table.rooms, Room(follow.room, follow.adapter, follow.sponsor))
            return replace(table, rooms=rooms, claims={**table.claims, follow.room: follow.claim})
        case pb.RoomTurnedAway(follow=follow):
            return replace(table, claims={**table.claims, follow.room: follow.claim})
        case pb.RoomLeft():
            return replace(table, rooms=tuple(room for room in table.rooms if room.id != body.room))
    return table


_OF_DICE: Final = frozenset({dice_pb2.ChainCommitted, dice_pb2.SaltFixed, dice_pb2.DiceRolled})
# Trying each case in turn would cost more than most events' own change.
_CHANGES: Final[Mapping[type[Proto], Callable[[Table[Any], Proto], Table[Any]]]] = {
    **dict.fromkeys((pb.Started, pb.PhaseOpened, pb.DeadlineMoved, pb.Paused, pb.Reminded), _after_clock),
    **dict.fromkeys((pb.Quarantined, pb.Unranked, pb.Ended), _after_clock),
    **dict.fromkeys((pb.Seated, pb.NpcSeated, pb.Renamed, pb.Unseated), _after_seating),
    **dict.fromkeys((pb.Modkilled, pb.Substituted, pb.MissesCounted), _after_seating),
    **dict.fromkeys((pb.HostChanged, pb.Shared, pb.RoomFollowed, pb.RoomTurnedAway, pb.RoomLeft), _after_hosting),
    pb.RollsAllowed: _after_hosting,
}


def _member(person: pb.Person) -> Member:
    return Member(person.id, person.name_id, person.adapter, person.bot)

"""The engine's own words for the events that all games share."""

from typing import Final

from google.protobuf.message import Message as Proto

from rollkeeper.dice.salting import blank_luck
from rollkeeper.durations import show_countdown
from rollkeeper.engine.battle import tell_dice
from rollkeeper.engine.events import unpack
from rollkeeper.engine.evolve import is_unplayed
from rollkeeper.engine.game import AnyGame, AnyTable
from rollkeeper.engine.handlers.throws import tell_rollers
from rollkeeper.engine.places import tell_runners_up
from rollkeeper.engine.room_dice import ROOM_DICE
from rollkeeper.engine.text import beacon
from rollkeeper.engine.titles import title_of
from rollkeeper.messages import Words, code, command, counted, kept, named, player, players, time_left
from rollkeeper.v1 import dice_pb2
from rollkeeper.v1 import table_pb2 as pb
from rollkeeper.v1.message_pb2 import Span

# Hex digits shown of a hash that is only to be compared: too many to forge, few enough to read.
SHORT_HASH: Final = 16
_WORDLESS: Final = frozenset({dice_pb2.DiceRolled, pb.PhaseOpened})


def short(digest: bytes) -> Span:
    return code(digest.hex()[:SHORT_HASH])


def within(table: AnyTable) -> Words:
    """Describe a phase's length for a prompt, as in ` within 2:00`."""
    if table.due_at is not None:
        return [" within ", time_left(table.due_at)]
    return f" within {show_countdown((table.phase.due_at or 0) - (table.paused_at or 0))} of the game resuming"


def are(seats: list[int], singular: str = "is", plural: str = "are") -> Words:
    return [players(seats), f" {singular if len(seats) == 1 else plural}"]


def tell_commitment(commitment: bytes, *, is_next: bool) -> Words:
    return [f"The {'next ' * is_next}dice are fixed by the commitment ", code(commitment.hex()), "."]


def tell_signer(signer: bytes) -> Words:
    """Name the key that signs, to follow a commitment."""
    return [" Records are signed by ", short(signer), "."] if signer else ()


def advise_luck(table: AnyTable, luck: bytes) -> Words:
    """Say how to add luck, at a game's first join that adds none. A character's entry takes no lucky words."""
    is_first = _is_blank(table, luck) and luck not in table.dice.luck and not table.campaign
    return [" To add luck to the dice, say ", command("join any words"), " as you join."] if is_first else ""


def _is_blank(table: AnyTable, luck: bytes) -> bool:
    return table.dice.upcoming is not None and luck == blank_luck(table.dice.upcoming.commitment)


def tell(game: AnyGame, before: AnyTable, after: AnyTable, body: Proto, sent: pb.TableCommand) -> Words:
    """Put one of the engine's own events into words. `sent` is the command that caused it."""
    if type(body) is pb.TableCommand:
        return _tell_command(game, after, body)
    if type(body) is dice_pb2.RoundAwaited:
        return beacon.tell_wait(after, body, sent)
    # Most rounds have these, and trying each case below takes long.
    if type(body) in _WORDLESS:
        return ()
    return (
        _tell_seating(game, before, after, body, sent)
        or _tell_clock(game, after, body, sent)
        or _tell_dice(before, body)
        or _tell_hosting(after, body)
        or _tell_outcome(game, after, body, sent)
    )


def _who(table: AnyTable, sent: pb.TableCommand) -> Words:
    """Name whoever gave one of the host's commands."""
    if sent.actor == table.host.person and not table.campaign:
        return "The host"
    if sent.staff:
        return "A member of staff"
    return ["The host is away, so ", player(seat) if (seat := table.seat_of(sent.actor)) else "someone else"]


def _tell_command(game: AnyGame, table: AnyTable, sent: pb.TableCommand) -> Words:
    match sent.WhichOneof("action"):
        case "order":
            order = sent.order
            who: Words = [player(seat), " orders: "] if (seat := order.seat) else "From the staff: "
            return [who, game.spell(unpack(order.body)), "."]
        case "tell_team":
            return [player(sent.tell_team.seat), " to the team: ", kept(sent.tell_team.text.id)]
        case "restore" if table.held:
            return f"{table.code} has been restored from a backup. Whatever happened here since it was made is undone."
        case "restore" if sent.restore.cause == pb.Restore.CAUSE_INTERRUPTION:
            return f"The referee was interrupted. In case anything was undone, {table.code} gets fresh dice."
        case "restore":
            lost = "Whatever happened here since it was made is undone, orders included"
            return f"{table.code} has been restored from a backup. {lost}, and the old dice are given up."
        case "set_theme":
            return [_who(table, sent), f" names the theme of {table.code}: ", title_of(game, table), "."]
        case "open" if game is ROOM_DICE:
            return [f"This room's rolls are kept as {table.code}. ", command("proof NUMBER"), " checks one."]
        case "open":
            values: dict[str, int | str] = {**table.options, **table.words}
            changed = [
                f"{option.name}={shown}"
                for option in game.options
                if (shown := option.show(values.get(option.name, option.default))) != option.show(option.default)
            ]
            options = f", with {', '.join(changed)}" if changed else ""
            invitation: Words = [
                [
                    " Say ",
                    command("join"),
                    " to play",
                    "." if game.by_hand else ", with lucky words of your own if you like.",
                ],
                f" It starts by itself once it has {game.players_needed} players."
                if table.starts_after
                else [" The host begins with ", command("start"), "."],
            ]
            return [
                [named(table.host.name_id), " is hosting ", title_of(game, table), f" ({table.code}){options}."],
                "" if table.campaign else invitation,
            ]
    return beacon.tell_command(table, sent)


def _tell_join(before: AnyTable, after: AnyTable, luck: bytes) -> Words:
    added: Words = ", adding no luck" if _is_blank(before, luck) else [", adding luck ", short(luck)] if luck else ""
    count = len(after.seats)
    return [player(count), " joins", added, f". {counted(count, 'player')}.", advise_luck(before, luck)]


def _tell_seating(game: AnyGame, before: AnyTable, after: AnyTable, body: Proto, sent: pb.TableCommand) -> Words:
    match body:
        case pb.Seated():
            return _tell_join(before, after, body.luck)
        case pb.NpcSeated() if body.seat in before.numbers:
            return [player(body.seat), " takes over from ", named(before.seat(body.seat).member.name_id), "."]
        case pb.Renamed():
            return [named(before.seat(body.seat).member.name_id), " is now called ", player(body.seat), "."]
        case pb.Unseated():
            gone, left = named(before.seat(body.seat).member.name_id), counted(len(after.seats), "player")
            if sent.HasField("modkill"):
                return [_who(before, sent), " strikes ", gone, f" from the sign-ups. {left}. (G-11)"]
            return [gone, f" leaves. {left}."]
        case pb.Substituted():
            return [player(body.seat), " takes over from ", named(before.seat(body.seat).member.name_id), ". (G-12)"]
        case pb.Modkilled(cause=pb.Modkilled.CAUSE_LEFT):
            return [players(body.seats), " leaves the game, and is out. (G-11)"]
        case pb.Modkilled(cause=pb.Modkilled.CAUSE_IDLE):
            rounds = counted(before.options["idle_limit"], game.round_name)
            return [are(list(body.seats)), f" modkilled for missing {rounds} in a row. (G-10)"]
        case pb.Modkilled():
            return [_who(before, sent), " modkills ", players(body.seats), ". (G-11)"]
        case pb.MissesCounted() if body.seats:
            excuse = ", which does not count because of an outage" if body.excused else ""
            return [players(body.seats), f" missed the {game.round_name}{excuse}. (G-10)"]
    return ()


def _tell_clock(game: AnyGame, table: AnyTable, body: Proto, sent: pb.TableCommand) -> Words:
    match body:
        case pb.Started():
            return [title_of(game, table), f" ({table.code}) starts with ", players(table.numbers), "."]
        case pb.PhaseClosed(cause=pb.PhaseClosed.CAUSE_HOST):
            return [_who(table, sent), " closes the phase."]
        case pb.PhaseClosed(cause=pb.PhaseClosed.CAUSE_DEADLINE) if not game.is_interlude(table):
            return "Time is up."
        case pb.Paused():
            return [_who(table, sent), " pauses the game. The clock has stopped; orders are still taken."]
        case pb.Reminded() if body.seats:
            return ["Waiting for ", players(body.seats), ": ", time_left(table.due_at or 0), " left."]
        case pb.DeadlineMoved():
            return _tell_deadline(game, table, body, sent)
    return ()


def _tell_deadline(game: AnyGame, table: AnyTable, moved: pb.DeadlineMoved, sent: pb.TableCommand) -> Words:
    match moved.cause:
        case moved.CAUSE_BEACON:
            return ()
        case moved.CAUSE_AUTOSTART if moved.due_at_us:
            return ["The game starts in ", time_left(moved.due_at_us), "."]
        case moved.CAUSE_AUTOSTART:
            return "The autostart is off."
        case moved.CAUSE_TOO_FEW_PLAYERS:
            needed = game.players_needed if game.players else "more"
            return ["The autostart is off: ", title_of(game, table), f" needs {needed} players. Sign-ups stay open."]
        case moved.CAUSE_EXTENDED:
            return [_who(table, sent), " extends the phase. Orders are due", within(table), "."]
        case moved.CAUSE_RESUMED:
            return [_who(table, sent), " resumes the game. Orders are due", within(table), "."]
        case _:
            return [
                "The deadline fell in an outage, so it moves: ",
                time_left(moved.due_at_us),
                " left. (G-9)",
            ]


def _tell_dice(before: AnyTable, body: Proto) -> Words:
    match body:
        case dice_pb2.ChainCommitted():
            is_next = body.after_restore or before.dice.current is not None
            terms: Words = "" if is_next else [beacon.tell_chain(before), tell_signer(before.signer)]
            return [tell_commitment(body.commitment, is_next=is_next), terms]
        # A scenario's dice have no commitment, and make no use of a salt.
        case dice_pb2.SaltFixed() if before.dice.upcoming and before.dice.upcoming.commitment:
            has_luck = set(body.luck) - {blank_luck(before.dice.upcoming.commitment)}
            source = "The players' luck gives" if has_luck else "No player has added luck, which leaves"
            return [f"{source} the salt ", code(body.salt.hex()), "."]
    return ()


def _tell_hosting(table: AnyTable, body: Proto) -> Words:
    match body:
        case pb.HostChanged():
            return [named(body.person.name_id), f" is now the host of {table.code}. (G-12)"]
        case pb.RollsAllowed():
            return tell_rollers(table)
        case pb.Shared():
            where = " in any other room of this community, on any platform, to follow this game and join it."
            return ["Say ", command(f"share {table.code}"), where]
        case pb.RoomFollowed():
            return f"A room on {body.follow.adapter} now follows {table.code}, which is in {len(table.rooms)} rooms."
        case pb.RoomLeft():
            return f"A room has stopped following {table.code}, which is in {counted(len(table.rooms), 'room')}."
    return ()


def _tell_outcome(game: AnyGame, table: AnyTable, body: Proto, sent: pb.TableCommand) -> Words:
    match body:
        case pb.BattleFought():
            winners = list(body.attackers if body.attackers_won else body.defenders)
            sides: Words = [players(body.attackers), " against ", players(body.defenders)]
            return [sides, ": ", tell_dice(body), ". ", are(winners, "wins", "win"), "."]
        case pb.StandingChanged():
            others = f", and every other faction's by {body.others:+}" if body.others else ""
            return ["The standing of ", named(body.faction), f" changes by {body.change:+}{others}."]
        case pb.Quarantined():
            cure: Words = ["Nothing is lost, and the host can ", command("abort"), " it."]
            return [f"Game {table.code} is stopped because its rules keep failing. ", cure]
        case pb.Unranked() if table.seat_of(sent.actor) not in sent.award.seats:
            return "A player has given themselves a place, so the game is unranked. (G-15)"
        case pb.Unranked():
            return "A winner has awarded this win, so the game is unranked. (G-15)"
        case pb.Ended() if table.game == ROOM_DICE.id:
            return f"The record {table.code} is closed. This room's next roll starts a new one."
        case pb.Ended() if body.aborted and table.campaign:
            return [title_of(game, table), f" ({table.code}) is cancelled."]
        case pb.Ended() if body.aborted:
            return [_who(table, sent), f" aborts game {table.code}."]
        case pb.Ended():
            title = title_of(game, table)
            won: Words = [are(list(body.winners), "wins", "win"), " ", title, "!"]
            unranked = " Nobody gave an order, so it is unranked. (G-17)" if is_unplayed(game, table) else ""
            return [won if body.winners else [title, " ends with no winner."], tell_runners_up(game, table), unranked]
    return ()

"""Writing the read models, into the live schema or a rebuild's shadow."""

from functools import cache
from importlib import resources
from itertools import count
from typing import Final, NamedTuple

from msgspec import Struct, field

from rollkeeper.engine.game import AnyGame, AnyTable
from rollkeeper.engine.null_game import NULL_GAME
from rollkeeper.engine.places import finishing_order
from rollkeeper.engine.room_dice import ROOM_DICE
from rollkeeper.engine.snapshot import saved
from rollkeeper.engine.stand_ins import named_stand_ins, stand_ins_of
from rollkeeper.engine.table import Member
from rollkeeper.store.database import Connection, columns
from rollkeeper.v1.dice_pb2 import DiceRolled
from rollkeeper.v1.table_pb2 import BattleFought, StandingChanged, Throw

LIVE: Final = "views"


class Result(NamedTuple):
    code: str
    seat: int
    person: str
    won: bool
    place: int
    sharing: int
    community: str
    game: str
    ranked: bool
    ended_at: int
    by_hand: bool
    players: int


_Row = tuple[object, ...]
# Each table's columns, in the order of its rows in `Changes`.
_COLUMNS: Final = {
    "games": "code text, game text, version int, format text, state bytea, community text, room text, host text, "
    "opened_at timestamptz, shared bool, live bool, stage text, phase int, parked bool, followers text, "
    "quarantined bool, theme text, ended_at timestamptz",
    "seats": "code text, seat int, person text, is_out bool",
    "rooms": "code text, room text, live bool, opened_at timestamptz",
    "rolls": "code text, number int, sides int, face int, seat int, name_id text, person text, purpose text, "
    "rule text, commitment bytea, salt bytea, link_index int, link bytea, message text",
    "battles": "code text, first_roll int, last_roll int, phase int, battle bytea",
    "results": "code text, seat int, person text, won bool, place int, sharing int, community text, game text, "
    "ranked bool, ended_at timestamptz, by_hand bool, players int",
    "standings": "code text, faction text, community text, change int, others int, at timestamptz",
}
_CHANGING: Final = "version format state host live stage phase parked followers quarantined theme ended_at"


def newest_first(*, live: bool) -> str:
    """Return the end of a WHERE clause on `games`: the live ones by when they opened, or the rest by their ends."""
    return "live ORDER BY opened_at DESC" if live else "NOT live ORDER BY ended_at DESC"


async def create(connection: Connection, schema: str) -> None:
    definition = (resources.files("rollkeeper.store") / "views.sql").read_text(encoding="utf-8")
    await connection.execute(definition.format(schema=schema))


class Changes(Struct):
    games: list[_Row] = field(default_factory=list)
    # The games whose seats, or rooms, are all to be deleted first.
    unseated: list[str] = field(default_factory=list)
    unhoused: list[str] = field(default_factory=list)
    seats: list[_Row] = field(default_factory=list)
    rooms: list[_Row] = field(default_factory=list)
    rolls: list[_Row] = field(default_factory=list)
    battles: list[_Row] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)
    standings: list[_Row] = field(default_factory=list)

    def set_game(self, game: AnyGame, table: AnyTable, version: int) -> None:
        place = (table.community, table.room, table.host.person, table.opened_at, bool(table.campaign))
        progress = (
            not table.over and table.game != ROOM_DICE.id,
            table.stage.value,
            table.phase.number,
            game is NULL_GAME,
        )
        followers = " ".join([room.id for room in table.rooms[1:]])
        rest = (followers, table.quarantined, table.theme, table.now if table.over else None)
        self.games.append((*saved(game, table, version), *place, *progress, *rest))

    def set_routes(self, game: AnyGame, before: AnyTable, table: AnyTable) -> None:
        old, new = _seats(game, before), _seats(game, table)
        # Without its own rules, a game cannot tell which rows it wrote before.
        if new[: len(old)] != old or game is NULL_GAME:
            self.unseated.append(table.code)
            old = []
        self.seats += new[len(old) :]
        if (table.over, table.rooms) != (before.over, before.rooms) and table.game != ROOM_DICE.id:
            self.unhoused += [table.code] if before.rooms else []
            self.rooms += [(table.code, room.id, not table.over, table.opened_at) for room in table.rooms]

    def add_rolls(self, table: AnyTable, rolled: DiceRolled, throw: Throw) -> None:
        """`table` is as it stood when they were rolled. `throw` is empty unless a person asked for them."""
        chain = table.dice.current
        assert chain is not None
        source = (chain.commitment, rolled.salt or chain.salt, rolled.link_index, rolled.link, throw.message.id)
        thrower = Member(throw.roller.id, throw.roller.name_id)
        for roll in rolled.rolls[:]:
            who = table.seat(seat).member if (seat := roll.seat) else thrower
            roller = (seat, who.name_id, who.person)
            self.rolls.append(
                (table.code, roll.number, roll.sides, roll.face, *roller, roll.purpose, roll.rule, *source)
            )

    def add_battle(self, table: AnyTable, battle: BattleFought) -> None:
        first, last = battle.bouts[0].attack[0].number, battle.bouts[-1].defence[-1].number
        self.battles.append((table.code, first, last, table.phase.number, battle.SerializeToString()))

    def add_results(self, game: AnyGame, table: AnyTable) -> None:
        people = {n: seat.member.person for n, seat in enumerate(table.seats, 1) if not (seat.npc or seat.member.bot)}
        if game.by_hand and not table.seat_of(table.host.person):
            people[0] = table.host.person
        order = finishing_order(game, table)
        places = {seat: (place, len(seats)) for place, seats in enumerate(order, 1) for seat in seats}
        size = sum(not seat.npc for seat in table.seats)
        ending = (table.community, table.game, table.ranked, table.now, game.by_hand, size)
        for seat, person in people.items():
            place, sharing = places.get(seat, (0, 1))
            self.results.append(Result(table.code, seat, person, place == 1, place, sharing, *ending))

    def add_standing(self, table: AnyTable, changed: StandingChanged) -> None:
        self.standings.append((table.code, changed.faction, table.community, changed.change, changed.others, table.now))

    def extend(self, other: "Changes") -> None:
        self.games += other.games
        self.unseated += other.unseated
        self.unhoused += other.unhoused
        self.seats += other.seats
        self.rooms += other.rooms
        self.rolls += other.rolls
        self.battles += other.battles
        self.results += other.results
        self.standings += other.standings


def _seats(game: AnyGame, table: AnyTable) -> list[_Row]:
    out = game.out(table)
    seats = () if table.over else enumerate(table.seats, 1)
    rows: list[_Row] = [(table.code, n, seat.member.person, n in out) for n, seat in seats if not seat.npc]
    # A stand-in is listed under the negative of the seat, so that their private messages and a ban find the game.
    acting, named = stand_ins_of(game, table), {} if table.over else named_stand_ins(game, table)
    return rows + [(table.code, -n, who.person, n not in acting) for n, who in named.items()]


async def write(connection: Connection, schema: str, changes: Changes) -> None:
    """Write all the changes in one statement."""
    if not changes.games:
        return
    cleared = {name: codes for name, codes in (("seats", changes.unseated), ("rooms", changes.unhoused)) if codes}
    added = {name: rows for name in _COLUMNS if (rows := getattr(changes, name))}
    arrays = [column for rows in added.values() for column in columns(rows)]
    await connection.execute(_statement(schema, tuple(cleared), tuple(added)), *cleared.values(), *arrays)


@cache
def _statement(schema: str, cleared: tuple[str, ...], added: tuple[str, ...]) -> str:
    """It takes the codes to clear from each of those tables, and then an array for each column of the others."""
    numbers = count(1)
    steps = [
        f"old_{table} AS (DELETE FROM {schema}.{table} WHERE code = ANY(${next(numbers)}::text[]) RETURNING true)"
        for table in cleared
    ]
    for table in added:
        types = dict(column.split() for column in _COLUMNS[table].split(", "))
        names, arrays = ", ".join(types), ", ".join(f"${next(numbers)}::{kind}[]" for kind in types.values())
        # An array cannot hold arrays of different lengths.
        values = names.replace("followers", "string_to_array(followers, ' ')")
        insert = f"INSERT INTO {schema}.{table} ({names}) SELECT {values} FROM unnest({arrays}) AS new ({names})"
        if table in cleared:
            # Counting the old rows makes the new ones wait until they are gone.
            insert += f" WHERE (SELECT count(*) FROM old_{table}) >= 0"
        if table == "games":
            insert += " ON CONFLICT (code) DO UPDATE SET " + ", ".join(f"{n} = excluded.{n}" for n in _CHANGING.split())
        steps.append(f"new_{table} AS ({insert})")
    return f"WITH {', '.join(steps)} SELECT"

"""Reading locations: a map and its weather (SS-3, SS-6)."""

import re
from typing import Final

from rollkeeper.engine import fold
from rollkeeper.files import Layout, Row, Rows
from rollkeeper.games.scrolls.grid import LONGEST_SIDE, Cell, Location
from rollkeeper.messages import counted, echo
from rollkeeper.v1.scrolls_pb2 import ScrollsLocations

RANDOM: Final = "random"
PLAYERS: Final = range(2, 9)
OPEN, BLOCKED = ".", "#"

_WEATHER = ("strongest_wind", "scattered", "arriving", "danger_chance")
LAYOUT: Final = Layout(
    noun="location",
    table="locations",
    columns=("name", "map", "fewest_players", "most_players", *_WEATHER),
    required=("name", "map"),
    fewest=1,
    most=20,
    shared=_WEATHER,
    lists=("map",),
)


def read_locations(content: bytes) -> ScrollsLocations:
    rows = Rows(content, LAYOUT)
    locations = [_location(row) for row in rows]
    rows.check()
    return ScrollsLocations(locations=[each.message() for each in locations])


def _location(row: Row) -> Location:
    if fold(name := row.name("name")) == RANDOM:
        row.fault("name", f"`location={RANDOM}` leaves the choice to the dice. Pick another name.")
    location = _map(row)._replace(
        name=name,
        fewest_players=row.number("fewest_players", PLAYERS, PLAYERS[0]),
        most_players=row.number("most_players", PLAYERS, PLAYERS[-1]),
        strongest_wind=row.number("strongest_wind", range(1, LONGEST_SIDE), 3),
        scattered=row.number("scattered", range(11), 2),
        arriving=row.number("arriving", range(6), 1),
        danger_chance=row.number("danger_chance", range(101), 50),
    )
    if row.is_sound("fewest_players", "most_players") and location.fewest_players > location.most_players:
        row.fault("most_players", f"This is below fewest_players. Write {location.fewest_players} or more.")
    return location


def _map(row: Row) -> Location:
    # A spreadsheet turns three dots into an ellipsis.
    written = re.split("[\n/]", row.raw("map").replace("…", "..."))
    lines = [line for line in ("".join(each.split()) for each in written) if line]
    if fault := _fault_in(lines):
        if row.is_sound("map"):
            row.fault("map", fault)
        return Location()
    marks = {Cell(r, c): mark for r, line in enumerate(lines, 1) for c, mark in enumerate(line, 1)}
    blocked = frozenset(cell for cell in marks if marks[cell] == BLOCKED)
    return Location(columns=len(lines[0]), rows=len(lines), blocked=blocked)


def _fault_in(lines: list[str]) -> str:
    drawing = f"Write {OPEN} for an open cell and {BLOCKED} for a blocked one, and part the rows with / or line breaks."
    if not lines:
        return f"This is missing. {drawing}"
    if len(lines) > LONGEST_SIDE or len(lines[0]) > LONGEST_SIDE:
        return f"This is {len(lines[0])} by {len(lines)}. Make it at most {LONGEST_SIDE} by {LONGEST_SIDE}."
    for number, line in enumerate(lines, 1):
        if stray := next((mark for mark in line if mark not in (OPEN, BLOCKED)), None):
            return f"Row {number} of the map has {echo(stray)}. {drawing}"
        if len(line) != len(lines[0]):
            return f"Row {number} of the map is {len(line)} long, and row 1 is {len(lines[0])}. Make them equal."
    # With one to spare, everyone who is knocked back has somewhere to go.
    if (room := "".join(lines).count(OPEN)) <= PLAYERS[-1]:
        needs = f"It must seat {PLAYERS[-1]} players and leave a cell free"
        return f"The map has {counted(room, 'open cell')}. {needs}, so open at least {PLAYERS[-1] + 1}."
    return ""

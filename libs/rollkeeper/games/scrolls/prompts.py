"""What a phase asks for."""

from collections.abc import Iterable

from rollkeeper.engine import SPECTATOR, within
from rollkeeper.games.scrolls.artifacts import Artifact
from rollkeeper.games.scrolls.grid import Cell, drift
from rollkeeper.games.scrolls.orders import awaited
from rollkeeper.games.scrolls.state import ACTION, START, ScrollsTable, usable
from rollkeeper.games.scrolls.wording import effect_of, name_round
from rollkeeper.messages import Words, code, counted, joined, lines, listed, player, players

_MOST_EXPLAINED = 8


def prompt(table: ScrollsTable, viewer: int) -> Words:
    if table.phase.name == START:
        return _start(table, viewer)
    if viewer == SPECTATOR:
        return lines([_room(table), _storm_warning(table)])
    own = table.play.players[viewer]
    heading = f"{table.code}, {name_round(table.options, table.play.round).lower()}. You are at {own.cell}"
    ask = _action if table.phase.name == ACTION and usable(table, viewer) else _movement
    return lines([[f"{heading} with {own.hp} HP. ", _rivals(table, viewer)], ask(table, viewer), _storm_warning(table)])


def _storm_warning(table: ScrollsTable) -> str:
    """Warn that the last storm round's moves land in the free-for-all (SS-19)."""
    factor = table.options["face_off_factor"]
    if table.play.round != table.options["storm_rounds"] or factor == 1:
        return ""
    return f"The storm is ending: when this round's moves land, face-offs do {factor} times the damage."


def _start(table: ScrollsTable, viewer: int) -> Words:
    location = table.play.location
    claim: Words = [code("start CELL"), f", from A1 to {Cell(location.rows, location.columns)}", within(table)]
    if viewer == SPECTATOR:
        return ["Claim a starting cell with ", claim, ". First come, first served."]
    goal = "Land on artifacts to pick them up, and use them to be the last one standing."
    return [f"{table.code}, starting round. {goal} Claim a free cell with ", claim, "."]


def _room(table: ScrollsTable) -> Words:
    who: Words = [players(waiting), ": send"] if (waiting := awaited(table)) else "Send"
    if table.phase.name != ACTION:
        asked: Words = ["Movement. ", who, " me ", code("move CELL"), " or ", code("defend")]
    elif waiting:
        asked = ["Actions. ", who, " me ", code("use"), ", ", code("keep"), " or ", code("hold")]
    else:
        asked = ["Nobody has an action. You may send me an early ", code("move CELL"), " or ", code("defend")]
    return [asked, " in private", within(table), "."]


def _rivals(table: ScrollsTable, viewer: int) -> Words:
    state, own = table.play, table.play.cell_of(viewer)
    others = ((seat, cell) for seat, cell in state.cells().items() if seat != viewer)
    told: list[Words] = [[player(n), f" {at} ({own.distance(at)} away, {state.players[n].hp} HP)"] for n, at in others]
    return ["Rivals: ", joined(told, ", "), "."]


def _action(table: ScrollsTable, seat: int) -> Words:
    own = table.play.players[seat]
    artifacts = list(dict.fromkeys(usable(table, seat)))
    more = [code(f"use {each.name}") for each in artifacts[_MOST_EXPLAINED:]]
    hold = code("hold ITEM" if len(set(own.held)) > 1 else "hold")
    stowing: Words = [code("keep"), " stores your hand at full value, and ", hold, " leaves it for next round. "]
    return lines(
        [
            *(_offer(table, each, own.stats.power) for each in artifacts[:_MOST_EXPLAINED]),
            ["Also ", listed(more), "."] if more else "",
            [
                "Using one costs 75% of its value. ",
                stowing if own.held else [code("keep"), " uses none. "],
                "The other one in your hand is kept. " if len(own.held) > 1 else "",
                ["Send one", within(table), ", and add ", code("; move CELL"), " if you like."],
            ],
        ]
    )


def _offer(table: ScrollsTable, artifact: Artifact, power: int) -> Words:
    usage = code(f"use {artifact.name}{' at CELL' if artifact.range else ''}")
    complexity = f", complexity {artifact.complexity}" if artifact.complexity else ""
    return [usage, f": {effect_of(table.options, artifact, power)} (worth {artifact.value}{complexity})."]


def _movement(table: ScrollsTable, seat: int) -> Words:
    state, own, reach = table.play, table.play.cell_of(seat), table.play.players[seat].stats.reach
    landings = drift(state.location, state.lying, state.next_wind)
    near = sorted((to, state.lying[cell]) for cell, to in landings.items() if to and own.distance(to) <= reach)
    when = f"after the wind blows {state.next_wind}" if state.next_wind else "with no wind to come"
    finds = _placed((cell, each) for cell, each in near if not each.is_danger)
    dangers = _placed((cell, each) for cell, each in near if each.is_danger)
    return [
        [f"In reach {when}: ", finds or "no artifact", ". "],
        ["Beware of ", dangers, ". "] if dangers else "",
        ["Send ", code("move CELL"), f" to jump up to {counted(reach, 'cell')}, or ", code("defend")],
        [" to stay with +1 Strength,", within(table), "."],
    ]


def _placed(things: Iterable[tuple[Cell, Artifact]]) -> Words:
    return listed([f"{each.name} at {cell}" for cell, each in things])

"""Picking up, dropping and bringing home flags and weapons (WB-5, WB-9 to WB-11)."""

from collections.abc import Collection
from typing import Final

from msgspec.structs import replace

from rollkeeper.games.warband.field import Field
from rollkeeper.games.warband.geometry import INCH, RADIUS, Path, Point, apart, legs_on
from rollkeeper.games.warband.pieces import DroppedWeapon, Flag, opponent_of, side_of
from rollkeeper.games.warband.routes import Obstacle, blocker

MOST_DROPPED_WEAPONS: Final = 12


def is_on_base(field: Field, flag: int, side: int) -> bool:
    at, carrier = field.flags[flag]
    distance = field.sides[side].flag_base.distance(at)
    return not at.level and (side_of(carrier) == side and distance <= RADIUS if carrier else not distance)


def has_won(field: Field, side: int) -> bool:
    return is_on_base(field, side, side) and is_on_base(field, opponent_of(side), side)


def way_to_go(field: Field, side: int) -> int:
    """Measure how far a side's opponent's flag is from its base."""
    return apart(field.flags[opponent_of(side)].at, field.sides[side].base)


def nearest_to_winning(field: Field, sides: Collection[int]) -> list[int]:
    """List the sides whose opponent's flag is nearest their base, or none if all are level (WB-32)."""
    distances = {side: way_to_go(field, side) for side in sides}
    nearest = [side for side in sides if distances[side] == min(distances.values())]
    return nearest if len(nearest) < len(sides) else []


def flags_passed(field: Field, model: int, path: Path) -> list[int]:
    own = side_of(model)
    return [
        side
        for side, flag in field.flags.items()
        if not flag.carrier and _passes(path, flag.at) and not (side == own and is_on_base(field, own, own))
    ]


def weapon_passed(field: Field, model: int, path: Path) -> DroppedWeapon | None:
    """Find a dropped weapon on the model's path, of a kind that it lacks."""
    passed = (find for find in field.finds if _passes(path, find.at))
    return next((find for find in passed if field.first_weapon(find.model) not in field.weapons(model)), None)


def with_flags_dropped(field: Field, models: Collection[int]) -> Field:
    flags = {side: Flag(flag.at) if flag.carrier in models else flag for side, flag in field.flags.items()}
    return replace(field, flags=flags)


def with_weapons_dropped(field: Field, models: Collection[int]) -> Field:
    """Have each model drop the weapon that it has found, or else its first. The oldest on the table make way."""
    dropped = (DroppedWeapon(field.models[model].found or model, field.places[model]) for model in models)
    finds = (*field.finds, *(find for find in dropped if field.first_weapon(find.model)))
    return replace(field, finds=finds[-MOST_DROPPED_WEAPONS:])


def _passes(path: Path, at: Point) -> bool:
    near = [Obstacle.disc(at, INCH + 1, INCH + 1)]
    return any(blocker(near, start, end) for start, end in legs_on(path, at.level))

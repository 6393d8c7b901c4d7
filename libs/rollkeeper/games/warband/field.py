"""The public state of the table, with line of sight and cover (WB-22, WB-25)."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, Final

from msgspec import Struct
from msgspec.structs import replace

from rollkeeper.games.warband.armies import roster, unpacked
from rollkeeper.games.warband.geometry import BASE, INCH, RADIUS, WHOLE, Point, Rect, apart
from rollkeeper.games.warband.pieces import (
    AREA,
    DroppedWeapon,
    Flag,
    Model,
    Side,
    TerrainFeature,
    ids_of,
    number_of,
    side_of,
)
from rollkeeper.v1 import warband_pb2 as pb

# Between the centres of bases that touch. The slack takes up rounding.
CONTACT: Final = BASE + 8


class Field(Struct, frozen=True, dict=True):
    width: int = 0
    depth: int = 0
    sides: Mapping[int, Side] = {}
    features: tuple[TerrainFeature, ...] = ()
    models: Mapping[int, Model] = {}
    flags: Mapping[int, Flag] = {}
    finds: tuple[DroppedWeapon, ...] = ()
    # Whether version 2 of the rules applies. It is here because bots and boards have only the field.
    revised: bool = False

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(frozenset(self.models.values()))

    @staticmethod
    def empty(width: int, depth: int, seats: Sequence[int]) -> "Field":
        """Make an empty table, whose seats take the sides in order (WB-7)."""
        inset, x, y = AREA // 2, width // 2, depth // 2
        bases = (Point(inset, y), Point(width - inset, y), Point(x, inset), Point(x, depth - inset))
        sides = {side: Side(seat, bases[side - 1]) for side, seat in enumerate(seats, 1)}
        return Field(width, depth, sides, flags={side: Flag(each.base) for side, each in sides.items()})

    @staticmethod
    def of(seen: pb.WarbandField) -> "Field":
        return Field(
            seen.width,
            seen.depth,
            {each.side: Side(each.seat, Point.of(each.base), each.army.SerializeToString()) for each in seen.sides},
            tuple(map(TerrainFeature.of, seen.features)),
            {model.id: Model.of(model) for model in seen.models},
            {flag.side: Flag(Point.of(flag.at), flag.carrier) for flag in seen.flags},
            tuple(DroppedWeapon(find.model, Point.of(find.at)) for find in seen.finds),
            seen.revised,
        )

    def message(self) -> pb.WarbandField:
        seen = pb.WarbandField(width=self.width, depth=self.depth, revised=self.revised)
        for side, each in self.sides.items():
            army = unpacked(each.army) if each.army else None
            seen.sides.add(side=side, seat=each.seat, base=each.base.message(), army=army)
        seen.features.extend(feature.message() for feature in self.features)
        seen.models.extend(self.models[model].message() for model in sorted(self.models))
        seen.flags.extend(pb.WarbandFlag(side=s, at=f.at.message(), carrier=f.carrier) for s, f in self.flags.items())
        seen.finds.extend(pb.WarbandFind(model=find.model, at=find.at.message()) for find in self.finds)
        return seen

    @property
    def edges(self) -> Rect:
        return Rect(0, 0, self.width, self.depth)

    @cached_property
    def places(self) -> Mapping[int, Point]:
        """Where each model on the table stands, in the order of their ids."""
        return {model: at for model in sorted(self.models) if (at := self.models[model].at)}

    @cached_property
    def contacts(self) -> Mapping[int, Sequence[int]]:
        """For each model in a fight, the enemies that it touches (WB-26)."""
        return _contacts(tuple(self.places.items()))

    def is_fighting(self, model: int) -> bool:
        """Say whether a model on the table is in `contacts`, without finding everyone's."""
        at, side = self.places[model], side_of(model)
        near = self.around(at, CONTACT + 1)
        return any(side_of(other) != side and apart(at, there) <= CONTACT for other, there in near)

    def around(self, centre: Point, reach: int) -> list[tuple[int, Point]]:
        """List the models, on any level, that are less than the reach from a point both across and down."""
        west, east, north, south = centre.x - reach, centre.x + reach, centre.y - reach, centre.y + reach
        return [(model, at) for model, at in self.places.items() if west < at.x < east and north < at.y < south]

    def squad(self, side: int) -> list[int]:
        own = ids_of(side)
        return sorted([model for model in self.models if model in own])

    def on_table(self, side: int) -> list[int]:
        own = ids_of(side)
        return [model for model in self.places if model in own]

    def enemies_of(self, model: int) -> list[int]:
        """List a model's enemies on the table, nearest first."""
        return [other for _, other in sorted(self._enemy_distances(model))]

    def nearest_enemy(self, model: int) -> int:
        """Find the first of `enemies_of`, or 0."""
        return min(self._enemy_distances(model), default=(0, 0))[1]

    def _enemy_distances(self, model: int) -> list[tuple[int, int]]:
        at, own = self.places[model], ids_of(side_of(model))
        return [(apart(at, there), other) for other, there in self.places.items() if other not in own]

    def seat(self, model: int) -> int:
        return self.sides[side_of(model)].seat

    def side_at(self, seat: int) -> int:
        return next((side for side, each in self.sides.items() if each.seat == seat), 0)

    def profile(self, model: int) -> pb.WarbandProfile:
        return roster(self.sides[side_of(model)].army)[number_of(model) - 1]

    def first_weapon(self, model: int) -> pb.WarbandWeapon | None:
        return next(iter(self.profile(model).weapons), None)

    def weapons(self, model: int) -> list[pb.WarbandWeapon]:
        found = self.models[model].found
        return [*self.profile(model).weapons, *(self.profile(found).weapons[:1] if found else ())]

    def carried_by(self, model: int) -> list[int]:
        return [side for side, flag in self.flags.items() if flag.carrier == model]

    def feature_at(self, point: Point) -> TerrainFeature | None:
        return next((feature for feature in self.features if feature.area.holds(point)), None)

    def with_changes(self, models: Iterable[int], **changes: Any) -> "Field":
        """Make the same changes to each of these models."""
        return self.with_models(self.models[model]._replace(**changes) for model in models)

    def with_models(self, models: Iterable[Model]) -> "Field":
        return replace(self, models={**self.models, **{model.id: model for model in models}})


@lru_cache(maxsize=64)
def _contacts(places: tuple[tuple[int, Point], ...]) -> Mapping[int, Sequence[int]]:
    """Cached by the places themselves, since each shot makes a new field in which nobody has moved."""
    touching: dict[int, list[int]] = {}
    by_x = sorted([(at.x, at.y, side_of(model), model, at) for model, at in places])
    for index, (x, y, side, model, at) in enumerate(by_x, 1):
        for other_x, other_y, other_side, other, there in by_x[index:]:
            if other_x - x > CONTACT:
                break
            if other_side != side and abs(other_y - y) <= CONTACT and apart(at, there) <= CONTACT:
                touching.setdefault(model, []).append(other)
                touching.setdefault(other, []).append(model)
    return {model: sorted(touching[model]) for model in sorted(touching)}


def screen_between(field: Field, eye: Point, target: Point) -> TerrainFeature | None:
    """Find a feature that blocks sight. A model sees into and out of one, but not through it."""
    for feature in field.features:
        area = feature.area
        if feature.blocks_sight and not (area.holds(eye) or area.holds(target)) and _meets(feature, eye, target):
            return feature
    return None


def cover_from(field: Field, eye: Point, target: Point) -> int:
    """Find the best cover save, or 0: of the feature that the target is in, or of one just in front of it."""
    saves = (
        feature.cover
        for feature in field.features
        if feature.cover and (distance := feature.area.distance(target)) <= RADIUS + INCH
        if not distance or (not feature.area.holds(eye) and _meets(feature, eye, target))
    )
    return min(saves, default=0)


def _meets(feature: TerrainFeature, eye: Point, target: Point) -> bool:
    """Say whether the line goes through a feature, not past or over it. It stands at least one level high."""
    heights = (eye.level * WHOLE + (target.level - eye.level) * at for at in feature.area.crossing(eye, target) or ())
    return any(height < max(1, feature.levels) * WHOLE for height in heights)

"""The value types for sides, models, flags, terrain and order problems."""

from collections.abc import Iterable
from typing import Final, NamedTuple

from rollkeeper.games.warband.geometry import INCH, Point, Rect
from rollkeeper.messages import Words
from rollkeeper.v1 import warband_pb2 as pb

COLOURS: Final = {1: "Red", 2: "Blue", 3: "Green", 4: "Yellow"}
# Sides, by their colours and by their letters, in lower case.
SIDES: Final = {colour.lower(): side for side, colour in COLOURS.items()}
INITIALS: Final = {colour[0]: side for colour, side in SIDES.items()}
BOXES: Final = dict(enumerate(("Just Dead", "Respawning", "4+", "3+", "2+"), 1))
AREA: Final = 12 * INCH
FLAG_BASE: Final = 400
# A model's id is its side's number of hundreds, plus its own number.
_HUNDRED: Final = 100


def opponent_of(side: int) -> int:
    return side + 1 if side % 2 else side - 1


def model_id(side: int, number: int) -> int:
    return side * _HUNDRED + number


def ids_of(side: int) -> range:
    return range(side * _HUNDRED, (side + 1) * _HUNDRED)


def side_of(model: int) -> int:
    return model // _HUNDRED


def number_of(model: int) -> int:
    return model % _HUNDRED


def label(model: int) -> str:
    return f"{COLOURS.get(side_of(model), '?')[0]}{number_of(model)}"


def runs(numbers: Iterable[int]) -> list[tuple[int, int]]:
    """List the first and last of each unbroken run."""
    found: list[tuple[int, int]] = []
    for number in sorted(numbers):
        first = found.pop()[0] if found and found[-1][1] == number - 1 else number
        found.append((first, number))
    return found


def labels(models: Iterable[int]) -> str:
    """Label models, as in `R1-4, R7`."""
    return ", ".join(label(first) + (f"-{number_of(last)}" if last > first else "") for first, last in runs(models))


class Side(NamedTuple):
    seat: int
    base: Point
    army: bytes = b""

    @property
    def area(self) -> Rect:
        return Rect.around(self.base, AREA, AREA)

    @property
    def flag_base(self) -> Rect:
        return Rect.around(self.base, FLAG_BASE, FLAG_BASE)


class Model(NamedTuple):
    id: int
    at: Point | None = None
    box: pb.WarbandModel.Box.ValueType = pb.WarbandModel.BOX_UNSPECIFIED
    # The model that began with the weapon that this one has picked up.
    found: int = 0
    falling_back: bool = False
    # The rest lasts for one turn.
    moved: bool = False
    respawned: bool = False
    cannot_charge: bool = False
    fired_at: int = 0
    charged: bool = False
    was_charged: bool = False
    won_fight: bool = False
    failed_climb: bool = False

    @staticmethod
    def of(model: pb.WarbandModel) -> "Model":
        at = Point.of(model.at) if model.HasField("at") else None
        return Model(model.id, at, model.box, model.found.model, *(getattr(model, name) for name in _MARKS))

    def message(self) -> pb.WarbandModel:
        return pb.WarbandModel(
            id=self.id,
            at=self.at.message() if self.at else None,
            box=self.box,
            found=pb.WarbandFind(model=self.found) if self.found else None,
            **{name: mark for name in _MARKS if (mark := getattr(self, name))},
        )


_MARKS: Final = Model._fields[Model._fields.index("falling_back") :]


class Flag(NamedTuple):
    at: Point
    carrier: int = 0


class DroppedWeapon(NamedTuple):
    """A weapon on the ground, identified by the model that began with it."""

    model: int
    at: Point


class TerrainFeature(NamedTuple):
    area: Rect
    name: str
    levels: int
    cover: int
    difficult: bool
    impassable: bool
    blocks_sight: bool
    fence: bool

    @staticmethod
    def placed(kind: pb.WarbandTerrain.Type, centre: Point, *, turned: bool) -> "TerrainFeature":
        width, depth = (kind.depth, kind.width) if turned else (kind.width, kind.depth)
        return TerrainFeature.covering(Rect.around(centre, width, depth), kind)

    @staticmethod
    def covering(area: Rect, kind: pb.WarbandTerrain.Type) -> "TerrainFeature":
        return TerrainFeature(area, *(getattr(kind, name) for name in TerrainFeature._fields[1:]))

    @staticmethod
    def of(feature: pb.WarbandFeature) -> "TerrainFeature":
        return TerrainFeature.covering(Rect(feature.left, feature.top, feature.right, feature.bottom), feature.type)

    def message(self) -> pb.WarbandFeature:
        kind = pb.WarbandTerrain.Type(**{name: getattr(self, name) for name in self._fields[1:]})
        return pb.WarbandFeature(type=kind, **self.area._asdict())


class OrderProblem(NamedTuple):
    """The reason why a model cannot carry out its task."""

    code: str
    # Words to follow the model's label: `is in a fight`.
    words: Words
    rule: str
    # Finer than the code, where that has several causes.
    cause: str = ""


OFF_TABLE = OrderProblem("off_table", "is not on the table", "WB-15")
NOT_RETURNED = OrderProblem("cannot_deploy", "has not just returned", "WB-17")
FAILED_CLIMB = OrderProblem("failed_climb", "failed a climb, and does not move this turn", "WB-13")

"""The catalogue's entries (SS-23)."""

from enum import StrEnum
from typing import NamedTuple

from rollkeeper.v1.scrolls_pb2 import ScrollsArtifact


class ArtifactKind(StrEnum):
    SCROLL = "scroll"
    HAT = "hat"
    IMPLEMENT = "implement"
    DANGER = "danger"


class Effect(StrEnum):
    DAMAGE = "damage"
    HEAL = "heal"
    SHIELD = "shield"
    PUSH = "push"
    BLINK = "blink"
    BOOST = "boost"


class Shape(StrEnum):
    BURST = "burst"
    CROSS = "cross"
    LINE = "line"
    RING = "ring"


class Artifact(NamedTuple):
    """A danger is one too, as far as the wind is concerned."""

    name: str
    kind: ArtifactKind
    effect: Effect
    shape: Shape = Shape.BURST
    value: int = 0
    frequency: int = 0
    amount: int = 0
    stat: str = ""
    rounds: int = 0
    radius: int = 0
    range: int = 0
    complexity: int = 0

    @classmethod
    def of(cls, message: ScrollsArtifact) -> "Artifact":
        return cls(
            message.name,
            ArtifactKind[ScrollsArtifact.Kind.Name(message.kind).removeprefix("KIND_")],
            Effect[ScrollsArtifact.Effect.Name(message.effect).removeprefix("EFFECT_")],
            Shape[ScrollsArtifact.Shape.Name(message.shape).removeprefix("SHAPE_")],
            *(getattr(message, field) for field in cls._fields[4:]),
        )

    def message(self) -> ScrollsArtifact:
        fields = self._asdict()
        fields |= {enum: f"{enum}_{fields[enum]}".upper() for enum in ("kind", "effect", "shape")}
        return ScrollsArtifact(**fields)

    @property
    def is_danger(self) -> bool:
        return self.kind is ArtifactKind.DANGER

    @property
    def is_equipment(self) -> bool:
        return self.kind in (ArtifactKind.HAT, ArtifactKind.IMPLEMENT)

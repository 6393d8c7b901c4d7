"""One row of an army: some models that are alike (WB-20)."""

from typing import Final

from rollkeeper.engine import LONGEST_NAME
from rollkeeper.files import Row
from rollkeeper.games.warband.files.weapons import read_weapons
from rollkeeper.messages import given_name
from rollkeeper.v1.warband_pb2 import WarbandProfile as Profile

MOST_MODELS: Final = 40

_KINDS = {name.removeprefix("KIND_").lower(): kind for name, kind in Profile.Kind.items() if kind}
_STAT = range(1, 11)


def read_profile(row: Row) -> Profile:
    return Profile(
        name_id=given_name(row.text("model", LONGEST_NAME) or "This model"),
        count=row.number("count", range(1, MOST_MODELS + 1), 1),
        points=row.number("points", range(1, 10_000)),
        kind=_KINDS[row.word("kind", _KINDS, "infantry")],
        weapon_skill=row.number("ws", _STAT),
        ballistic_skill=row.number("bs", range(11), or_none=True),
        strength=row.number("s", _STAT),
        toughness=row.number("t", _STAT),
        wounds=row.number("w", _STAT),
        initiative=row.number("i", _STAT),
        attacks=row.number("a", _STAT),
        leadership=row.number("ld", _STAT),
        save=row.number("save", range(2, 7), or_none=True),
        weapons=read_weapons(row),
    )

"""A squad's limits on wargear, such as `Lobber / Torch: 2` or `Sabre: 1 Captain` (WB-1)."""

import re
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Final

from rollkeeper.engine import fold
from rollkeeper.files import Row
from rollkeeper.games.warband.files.items import BadItem, read_items, require_short
from rollkeeper.messages import given_name, label_of
from rollkeeper.v1 import warband_pb2 as pb

MOST_LIMITS: Final = 10

_EXAMPLE = "Lobber / Torch: 2"
_MOST_NAMES = 10
_HOW_MANY = re.compile(r"([0-9]{1,3})(?:[ ,]+(.*))?")


def read_limits(row: Row, profiles: Sequence[pb.WarbandProfile]) -> list[pb.WarbandArmy.Limit]:
    return read_items(row, "wargear", MOST_LIMITS, _EXAMPLE, partial(_limit, profiles))


def _limit(profiles: Sequence[pb.WarbandProfile], weapons: str, rest: str) -> pb.WarbandArmy.Limit:
    if not (found := _HOW_MANY.fullmatch(rest)):
        raise BadItem('needs a number after its colon, then any models that may carry it: "Sabre: 1 Captain".')
    return pb.WarbandArmy.Limit(
        weapons=_names(weapons, (weapon.name_id for profile in profiles for weapon in profile.weapons)),
        most=int(found[1]),
        carriers=_names(found[2] or "", (profile.name_id for profile in profiles)),
    )


def _names(written: str, name_ids: Iterable[str]) -> list[pb.WarbandArmy.Limit.Name]:
    """Each by the ids of all that it matches. A list may also limit what this squad does not have."""
    known: dict[str, list[str]] = {}
    for name_id in dict.fromkeys(name_ids):
        known.setdefault(fold(label_of(name_id, {})), []).append(name_id)

    def matches(name: str) -> list[str]:
        key = fold(name)
        return known.get(key) or known.get(key.removesuffix("s")) or known.get(key.removesuffix("es")) or []

    # A name may have one of these in it, so the whole is tried first.
    names = [written] if matches(written) else [name.strip() for name in re.split("[/,]| or ", written)]
    if len(names) > _MOST_NAMES:
        raise BadItem(f"names over {_MOST_NAMES} weapons or models. Remove some.")
    found = (name_id for name in names if name for name_id in matches(name) or [given_name(require_short(name))])
    return [pb.WarbandArmy.Limit.Name(name_id=name_id) for name_id in dict.fromkeys(found)]

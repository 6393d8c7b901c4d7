"""The limits on a character (SC-2), and random sheets that keep within them."""

from collections.abc import Mapping
from random import Random
from typing import Final

from google.protobuf.message import Message as Proto

from rollkeeper.engine import Fault, Option
from rollkeeper.games.schemes.powers import ROLES, TYPES, Role
from rollkeeper.games.schemes.sheets import LEVELS
from rollkeeper.v1.schemes_pb2 import SchemesItem, SchemesSheet

LIMITS: Final = (
    Option("max_powers", "number", 3, "powers on a new character", range(1, len(TYPES) + 1)),
    Option("max_immunities", "number", 3, "immunities on a new character", range(len(TYPES) + 1)),
    Option("max_level", "number", 4, "the highest level of a new character's power", LEVELS),
    Option("max_total", "number", 15, "a new character's levels in all", range(1, 2501)),
)
_DEFAULT_LIMITS: Final = {limit.name: int(limit.default) for limit in LIMITS}


def over_limits(sheet: Proto, limits: Mapping[str, int]) -> list[Fault]:
    """List the limits that a sheet breaks. A limit that is not given has its default."""
    assert isinstance(sheet, SchemesSheet)
    most = {**_DEFAULT_LIMITS, **limits}
    placed = [("immunities" if item.immunity else "powers", item) for item in sheet.items]
    if sheet.HasField("invention"):
        placed.append(("invention", sheet.invention))
    faults = []
    for field in ("powers", "immunities"):
        count, limit = sum(place == field for place, _ in placed), most[f"max_{field}"]
        if count > limit:
            cause = f"Too many {field}: {count}, where a new character may have {limit} (SC-2)."
            faults.append(Fault(field, f"{cause} Drop {count - limit}."))
    for field, item in placed:
        if not item.immunity and item.level > most["max_level"]:
            cause = f"{item.type} is level {item.level}, too high for a new character's power (SC-2)."
            faults.append(Fault(field, f"{cause} Lower it to {most['max_level']}."))
    if (total := sum(item.level for _, item in placed)) > most["max_total"]:
        cause = f"The levels add up to {total}, where a new character may have {most['max_total']} in all (SC-2)."
        faults.append(Fault("powers", f"{cause} Take off {total - most['max_total']}."))
    return faults


def most_games(sheet: Proto) -> int:
    assert isinstance(sheet, SchemesSheet)
    return 2 if sheet.omnipresence else 1


def random_sheet(random: Random) -> SchemesSheet:
    """Make a sheet within the default limits, with a power that gains enough advantage to end a battle."""
    most = _DEFAULT_LIMITS
    main = random.choice([power for power in TYPES if ROLES[power] in (Role.MANEUVER, Role.AGGRESSION)])
    others = random.sample([power for power in TYPES if power != main], random.randrange(most["max_powers"]))
    immunities = random.sample(TYPES, random.randint(0, most["max_immunities"]))
    items = [SchemesItem(type=power) for power in (main, *others)]
    items += [SchemesItem(immunity=True, type=power) for power in immunities]
    inventions = []
    if random.random() < 0.25:
        immunity = random.random() < 0.5
        lacked = [power for power in TYPES if power not in (immunities if immunity else (main, *others))]
        inventions.append(SchemesItem(immunity=immunity, type=random.choice(lacked)))
    spare = most["max_total"] - len(items) - len(inventions)
    for item in items + inventions:
        item.level = 1 + min(spare, random.randrange(most["max_level"]))
        spare -= item.level - 1
    return SchemesSheet(
        items=items,
        invention=inventions[0] if inventions else None,
        omnipresence=random.random() < 0.15,
        gadgeteer=random.random() < 0.2,
    )

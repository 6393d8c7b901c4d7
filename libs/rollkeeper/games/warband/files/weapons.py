"""Parsing a model's weapons, such as `Lobber: 36in S5 AP- heavy 1 blast 3in` (WB-20, WB-23)."""

import re
from collections.abc import Iterator, Mapping
from typing import Final

from rollkeeper.engine import fold
from rollkeeper.files import INCH_MARK, Row, inches_in, means_none, whole_number_in
from rollkeeper.games.warband.files.items import BadItem, read_items, require_short, units
from rollkeeper.messages import echo, given_name
from rollkeeper.v1.warband_pb2 import WarbandWeapon as Weapon

MOST_WEAPONS: Final = 4

_EXAMPLE = "Carbine: 24in S4 AP5 rapid fire"
_TYPES = {
    "rapidfire": Weapon.TYPE_RAPID_FIRE,
    "pistol": Weapon.TYPE_PISTOL,
    "assault": Weapon.TYPE_ASSAULT,
    "heavy": Weapon.TYPE_HEAVY,
    "melee": Weapon.TYPE_MELEE,
    "closecombat": Weapon.TYPE_MELEE,
}
_LENGTH = r"[0-9]++(?:[.,][0-9]++)?+"
_PART = re.compile(
    rf"""
    (?P<type>rapid[ -]?fire|pistol|assault|heavy|melee|close[ -]?combat)
        (?:\ ?(?P<shots>[0-9]++)(?!\.[0-9]|\ ?{INCH_MARK}))?
    | (?:strength|str|s)[ =]*(?P<strength>[0-9]++)
    | ap[ =]*(?P<AP>[0-9]++\+?|[-–\u2014](?![0-9])|none)
    | blast[ (]*(?P<blast>{_LENGTH})(?:\ ?{INCH_MARK})?
    | (?P<blast_first>[0-9](?:[.,][0-9]++)?+)\ ?{INCH_MARK}\ ?blast(?![ (]*[0-9](?![0-9]))
    | (?P<template>template)
    | (?:(?:range|r)[ =]*)?(?P<range>{_LENGTH})(?:\ ?{INCH_MARK})?
    | (?P<unknown>[^ ,;()/.][^ ,;()/]*)
    """,
    re.VERBOSE | re.IGNORECASE,
)
# The least and the most, and how each is written.
_NUMBERS = {
    "range": (1, 120, "24in"),
    "strength": (1, 10, "S4"),
    "AP": (1, 6, "AP5"),
    "shots": (1, 10, "heavy 2"),
    "blast": (1, 10, "blast 3in"),
}


def read_weapons(row: Row) -> list[Weapon]:
    return read_items(row, "weapons", MOST_WEAPONS, _EXAMPLE, _weapon)


def _weapon(name: str, description: str) -> Weapon:
    parts = _parts(description)
    if mistakes := list(_mistakes(parts)):
        raise BadItem(*mistakes)
    weapon = Weapon(name_id=given_name(require_short(name)), type=_TYPES[fold(parts["type"])])
    if weapon.type != Weapon.TYPE_MELEE:
        weapon.range, weapon.blast = (units(inches_in(parts.get(key, "")) or 0) for key in ("range", "blast"))
        weapon.strength, weapon.ap = (whole_number_in(parts.get(key, "")) or 0 for key in ("strength", "AP"))
        weapon.shots = int(parts.get("shots", 1))
        weapon.template = "template" in parts
    return weapon


def _parts(description: str) -> dict[str, str]:
    parts: dict[str, str] = {}
    for found in _PART.finditer(description):
        if word := found["unknown"]:
            if word.lower() == "blast":
                raise BadItem("has a blast with no width. Write it like blast 3in.")
            raise BadItem(f'has {echo(word)}, which I cannot read. Write it like "{_EXAMPLE}".')
        for group, text in found.groupdict().items():
            key = group.removesuffix("_first")
            if text and key in parts:
                raise BadItem(f"has its {key} twice, as {echo(parts[key])} and {echo(text)}. Remove one.")
            if text:
                parts[key] = text
    if means_none(parts.get("AP", "")):
        del parts["AP"]
    return parts


def _mistakes(parts: Mapping[str, str]) -> Iterator[str]:
    kind = _TYPES.get(fold(parts.get("type", "")))
    if kind is None:
        yield "has no type. Add rapid fire, pistol, assault, heavy or melee."
        return
    if kind == Weapon.TYPE_MELEE:
        if len(parts) > 1:
            yield "is never fired, and strikes with its model's strength (WB-27). Write only melee."
        return
    for key, (least, most, example) in _NUMBERS.items():
        if key not in parts and key in ("range", "strength"):
            yield f"has no {key}. Add it, like {example}."
        elif key in parts and not least <= (inches_in(parts[key].rstrip("+")) or 0) <= most:
            yield f"cannot have {key} {echo(parts[key])}. Give {least} to {most}, like {example}."
    if kind in (Weapon.TYPE_RAPID_FIRE, Weapon.TYPE_PISTOL) and parts.get("shots", "1") != "1":
        yield "fires as many shots as WB-23 says. Remove the number, or make it an assault or heavy weapon."
    if "blast" in parts and "template" in parts:
        yield "cannot be both a blast and a template. Remove one."

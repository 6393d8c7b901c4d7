"""Parsing the parts of an order, given in lower case: models, points, goals and names."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Final

from rollkeeper.engine import Reader, Refusal, fold, meant_by
from rollkeeper.games.warband.geometry import INCH, Point
from rollkeeper.games.warband.pieces import INITIALS, SIDES, model_id, opponent_of
from rollkeeper.messages import Words, code, given_name, listed, named, quote
from rollkeeper.v1.warband_pb2 import WarbandTask

_LENGTH: Final = r"(-?(?:[0-9]{1,4}(?:\.[0-9]{1,9})?|\.[0-9]{1,9}))(?:\"|''| ?in(?:ch(?:es)?)?)?"
POINT: Final = rf"\(?{_LENGTH}(?: ?, ?| ){_LENGTH}\)?(?:,? (?:on )?(?:level|floor) ?([0-9]))?"
_POINT = re.compile(POINT)
_MODEL = re.compile(r"([rbgy]) ?([0-9]{1,2})")
_RUN = re.compile(r"([rbgy]?)([0-9]{1,2})(?:-([rbgy]?)([0-9]{1,2}))?")
_NEAREST: Final = ("nearest", "nearest enemy", "closest", "closest enemy")
_GOALS: Final = ("flag", "home", "red flag", "blue base", "nearest", "B3", "24,18")


def read_models(typed: str, side: int) -> list[int]:
    """Read models' numbers, or none for the whole squad."""
    if typed in ("all", "everyone"):
        return []
    numbers: set[int] = set()
    closed_up = re.sub(r"\b([rbgy]) (?=[0-9])", r"\1", re.sub(" ?- ?", "-", typed))
    for word in re.findall(r"[^\s,&+]+", closed_up):
        run = _RUN.fullmatch(word)
        is_own = run and all(INITIALS.get(initial, side) == side for initial in (run[1], run[3]))
        if run and is_own and int(run[2]) <= int(run[4] or run[2]):
            numbers.update(range(int(run[2]), int(run[4] or run[2]) + 1))
        elif word != "and":
            raise _not_own(word)
    if typed and not numbers:
        raise _not_own(typed)
    return sorted(numbers)


def read_point(typed: str) -> Point:
    if found := _POINT.fullmatch(typed):
        return Point(round(Decimal(found[1]) * INCH), round(Decimal(found[2]) * INCH), int(found[3] or 0))
    cure: Words = ["Give inches from the left and the top, such as ", code("24,18"), " or ", code("7.5,20 level 1")]
    raise Refusal("bad_argument", quote(typed), " is not a point. ", cure, ".")


def read_target(typed: str) -> WarbandTask:
    """Read a target, as a task with nothing but its aim."""
    if model := _MODEL.fullmatch(typed):
        return WarbandTask(model=model_id(INITIALS[model[1]], int(model[2])))
    if typed.removeprefix("the ") in _NEAREST:
        return WarbandTask()
    cure: Words = ["Name one by its label, such as ", code("B3"), ", or say ", code("nearest"), "."]
    raise Refusal("unknown_model", quote(typed), " is not a model. ", cure)


def read_goal(typed: str, side: int) -> WarbandTask:
    """Read a place to go, as a task with nothing but its aim."""
    bare = typed.removeprefix("the ")
    whose, _, thing = bare.rpartition(" ")
    other = opponent_of(side)
    sides = SIDES | {"my": side, "own": side, "enemy": other, "": other if thing == "flag" else side}
    if (owner := sides.get(whose.removesuffix("'s"))) and thing in ("flag", "base", "home"):
        return WarbandTask(flag=owner) if thing == "flag" else WarbandTask(base=owner)
    if _MODEL.fullmatch(typed) or bare in _NEAREST:
        return read_target(typed)
    if not bare[:1].isalpha():
        return WarbandTask(point=read_point(typed).message())
    goals = listed([code(goal) for goal in _GOALS], "or")
    raise Refusal("bad_argument", quote(typed), " is nothing to move toward. Say, for example, ", goals, ".")


def which(typed: str, names: Sequence[str], what: str, usage: str, reader: Reader) -> int:
    """Find which name was typed. A plural will do, and of several that have the very name the first is taken."""
    key, shown = fold(typed), list(map(reader.spelt, names))
    near = meant_by(typed, shown) or [index for index, name in enumerate(shown) if f"{fold(name)}s" == key]
    if key and near and (len(near) == 1 or fold(shown[near[0]]) == key):
        return near[0]
    offered = listed([named(given_name(names[index])) for index in near or range(len(names))], "or")
    cure: Words = [" Try ", offered, "."] if names else ""
    if not key:
        raise Refusal("missing_argument", "Say ", code(usage), ".", cure)
    if near:
        raise Refusal("ambiguous_name", quote(typed), " could be ", offered, ".")
    raise Refusal("unknown_name", quote(typed), f" is no {what} that you can choose.", cure)


def _not_own(typed: str) -> Refusal:
    cure: Words = [code("3"), ", ", code("1-4,7"), " or ", code("all")]
    return Refusal("unknown_model", quote(typed), " is none of your models. Say, for example, ", cure, ".")

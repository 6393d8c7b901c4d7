"""Long lists, a page at a time."""

from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

from rollkeeper_console.routes import Problem, Visit

T = TypeVar("T")


class ListPage(NamedTuple, Generic[T]):
    # The query parameter that holds its number.
    parameter: str
    number: int
    rows: Sequence[T]
    has_more: bool


def page_asked(visit: Visit, parameter: str) -> int:
    return max(number_asked(visit, parameter) or 1, 1)


def number_asked(visit: Visit, parameter: str) -> int | None:
    typed = visit.request.query_params.get(parameter, "")
    if typed and not (typed.isascii() and typed.isdecimal() and len(typed) <= 7):
        raise Problem(400, "That address is garbled", f"`{parameter}` must be a number. Copy the link again.")
    return int(typed) if typed else None

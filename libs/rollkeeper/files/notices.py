"""What a reader passed over or assumed, which whoever brought the file should hear of."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Final

_MOST: Final = 20
# Not a result, because a game's reader gives only the file's content.
_collected: ContextVar[list[str] | None] = ContextVar("notices", default=None)


@contextmanager
def collect_notices() -> Iterator[list[str]]:
    """Those of every file that is read within, each as `PLACE: what was done`."""
    token = _collected.set(notices := list[str]())
    try:
        yield notices
    finally:
        _collected.reset(token)


def notice(place: str, message: str) -> None:
    if (notices := _collected.get()) is not None and len(notices) <= _MOST and f"{place}: {message}" not in notices:
        notices.append(f"{place}: {message if len(notices) < _MOST else 'This and more were passed over.'}")

"""Failures that the user can do something about."""

from collections.abc import Iterator
from contextlib import contextmanager


class LocalError(Exception):
    """A failure whose message names the cause and the cure, and is shown without a traceback."""


class HomeInUse(LocalError):
    """Another process has claimed the home."""


@contextmanager
def explained(failure: str, cure: str) -> Iterator[None]:
    """Turn an OSError into a LocalError that reads "<failure>: <reason>. <cure>"."""
    try:
        yield
    except OSError as error:
        raise LocalError(f"{failure}: {error.strerror or error}. {cure}") from error

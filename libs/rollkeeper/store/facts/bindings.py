"""Pairing a fact or an effect with the function that carries it out, so that mypy checks the two against each other."""

from collections.abc import Awaitable, Callable
from typing import Any, Concatenate, TypeAlias, TypeVar

from rollkeeper.commands.facts import Effect, Fact, P, T
from rollkeeper.store.database import Connection

C = TypeVar("C")
Binding: TypeAlias = tuple[Fact[..., Any] | Effect[...], Callable[..., Awaitable[Any]]]


def loads(fact: Fact[P, T], loader: Callable[Concatenate[Connection, P], Awaitable[T]]) -> Binding:
    return fact, loader


def performs(effect: Effect[P], write: Callable[Concatenate[Connection, P], Awaitable[None]]) -> Binding:
    return effect, write


class Caches:
    """One of each kind of cache, for a whole process."""

    def __init__(self) -> None:
        self._made: dict[type, Any] = {}

    def __getitem__(self, kind: type[C]) -> C:
        if kind not in self._made:
            self._made[kind] = kind()
        cache: C = self._made[kind]
        return cache

"""How pure code learns what is outside its own stream.

A handler or a decider asks `facts` for what it needs. If that has not been loaded, the call is abandoned, the service
loads it, and the call is made again with one more fact passed in. So the code has no connection and no `await`, and a
test gives it its facts in a dictionary.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Final, Generic, ParamSpec, Protocol, TypeVar

from rollkeeper.engine.game import AnyGame, AnyTable

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Fact(Generic[P, T]):
    """Something that can be looked up, declared by its arguments and its result. `store/facts` has the loaders."""

    meaning: str


@dataclass(frozen=True, eq=False)
class Effect(Generic[P]):
    """A change to a table other than the log, which is made in the same commit as a decision's events."""

    meaning: str


class Facts(Protocol):
    def __call__(self, fact: Fact[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T: ...


class NotLoaded(Exception):
    def __init__(self, fact: Fact[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]) -> None:
        self.request = fact, args, kwargs


def loaded_facts(answers: Sequence[Any]) -> Facts:
    """Give the answers in the order in which they were asked for, which a pure function repeats."""
    remaining = iter(answers)

    def facts(fact: Fact[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        for answer in remaining:
            return answer  # type: ignore[no-any-return]
        raise NotLoaded(fact, args, kwargs)

    return facts


LABELS: Final = Fact[[Collection[str]], Mapping[str, str]]("The names with these ids, but for any that are erased.")
TABLE: Final = Fact[[str], tuple[AnyGame, AnyTable]]("The game with this code and its table, with every logged event.")
CONSOLE_URL: Final = Fact[[], str]("The web console's address, or nothing. Only the gateway has it.")

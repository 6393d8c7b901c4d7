"""Limiting each person's rate, so that a flood costs only its sender."""

import re
from typing import Final

from cachetools import LRUCache, TTLCache

from rollkeeper.chat.vocabulary import BY_WORD, is_reserved
from rollkeeper.commands.codes import as_code
from rollkeeper.durations import SECOND
from rollkeeper.engine.registry import games
from rollkeeper.runtime.token_buckets import TokenBuckets
from rollkeeper_adapters.kit.platform import Platform

BURST: Final = 20
EACH: Final = Platform.line_interval
# Past the burst a command still runs at once, but its answer is held back. Past this it is dropped.
LONGEST_DELAY: Final = 10 * SECOND
# For a person whom the gateway is slowing too. A deadline that waited much longer would count as an outage.
LONGEST_HOLD_SECONDS: Final = 3
_WARNED_AGAIN_SECONDS: Final = 60
_FIRST_WORDS: Final = re.compile(r"^[^\w\n]*(\w+)[^\w\n]*(\w*)", re.MULTILINE)
_CHARACTERS_READ: Final = 4000


def may_be_an_order(text: str) -> bool:
    """Whether some line of it begins with none of the common commands. Only the gateway can say for sure."""
    verbs = (second if as_code(first) else first for first, second in _FIRST_WORDS.findall(text[:_CHARACTERS_READ]))
    return any(_may_be_a_games(verb.casefold()) for verb in verbs)


def _may_be_a_games(verb: str) -> bool:
    command = BY_WORD.get(verb)
    return command is None or (not is_reserved(command, verb) and any(game.form_for(verb) for game in games().values()))


class FloodControl:
    """A token bucket for each account, timed by when lines were said, so that a backlog is no flood."""

    def __init__(self, each: int = EACH) -> None:
        self._each = each
        self._buckets = TokenBuckets()
        # A button has no time of its own, so it can seem to come after the lines that follow it in a backlog.
        self._latest: LRUCache[str, int] = LRUCache(100_000)
        self._warned: TTLCache[str, bool] = TTLCache(100_000, _WARNED_AGAIN_SECONDS)

    def delay(self, account: str, said_at: int) -> int:
        said_at = self._latest[account] = max(said_at, self._latest.get(account, 0))
        return int(self._buckets.wait(account, said_at, self._each, BURST * self._each))

    def spend(self, account: str, said_at: int) -> None:
        self._buckets.spend(account, said_at, self._each)

    def should_warn(self, account: str) -> bool:
        if account in self._warned:
            return False
        self._warned[account] = True
        return True

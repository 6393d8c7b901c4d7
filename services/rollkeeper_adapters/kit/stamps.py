"""When a line was sent, which decides the phase that it counts for."""

from typing import Final

from cachetools import LRUCache

from rollkeeper.durations import SECOND
from rollkeeper_adapters.kit.heard import Heard
from rollkeeper_adapters.kit.link import Link

# A line that is older than this, by its platform's clock, is from a backlog.
OLD: Final = 5 * SECOND
_FRESH: Final = 3 * SECOND // 2


class Stamps:
    """A platform's clock is not the referee's, so it is believed only as far back as the line could have waited."""

    def __init__(self, link: Link, lag: int) -> None:
        self._link = link
        self._lag = lag
        self._latest: LRUCache[str, int] = LRUCache(100_000)

    def sent_at(self, heard: Heard, now: int, *, names_its_phase: bool) -> int:
        sent_at = min(self._as_told(heard, now, names_its_phase), now)
        # A person's lines keep their order, but a backlog stays old even if a fresh line has overtaken it.
        if sent_at < (latest := self._latest.get(heard.account, 0)) <= min(sent_at + OLD + SECOND, now):
            sent_at = latest
        self._latest[heard.account] = sent_at
        return sent_at

    def _as_told(self, heard: Heard, now: int, names_its_phase: bool) -> int:
        if heard.at <= 0:
            # A button from an outage has the benefit of the doubt, since it cannot land in an earlier phase.
            return self._heard_through(now) if names_its_phase and self._link.heard_through == 0 else now
        if heard.at < now - OLD:
            return heard.at
        # A time in whole seconds has been rounded down. That favours the sender, unless it is to before their phase.
        may_be_too_early = now < heard.at + _FRESH or self._link.prompted_at.get(heard.account, 0) > heard.at
        at = heard.at + SECOND if heard.at % SECOND == 0 and may_be_too_early else heard.at
        return max(at, self._heard_through(now))

    def _heard_through(self, now: int) -> int:
        through = self._link.heard_through
        if through == 0:
            return self._link.reported_through or now - OLD
        return min(through or now, now - self._lag)

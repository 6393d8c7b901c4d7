"""When to tell someone who has no account how to get one, on a platform that lets them speak without."""

import re

from cachetools import TTLCache

# Only the gateway knows the community's prefix, so any sign before a word will do.
_COMMAND = re.compile(r"/me in\W*$|[^\w\s/\"'(\[*@:]{1,3}[a-z]{2}|[.!] join\b", re.IGNORECASE)


class Strangers:
    """Limits such advice to once in ten minutes for each person, and five a minute, to spare the bot's rate."""

    def __init__(self) -> None:
        self._told: TTLCache[str, bool] = TTLCache(100, ttl=600)
        self._lately: TTLCache[str, bool] = TTLCache(5, ttl=60)

    def should_tell(self, who: str, text: str, *, private: bool) -> bool:
        if who in self._told or len(self._lately) == self._lately.maxsize or not (private or _COMMAND.match(text)):
            return False
        self._told[who] = self._lately[who] = True
        return True

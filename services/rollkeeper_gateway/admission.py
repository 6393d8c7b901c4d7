"""What a request must be before anything is looked up for it."""

import re
import time
from collections.abc import Iterable
from typing import Final

from cachetools import TTLCache

from rollkeeper.chat import grammar
from rollkeeper.chat.intake import BOTS
from rollkeeper.durations import MINUTE
from rollkeeper.engine.refusal import Refusal
from rollkeeper.messages import quote, tidy
from rollkeeper.store.adapters import Adapter
from rollkeeper.v1.gateway_pb2 import Request
from rollkeeper.v1.message_pb2 import Span

LONGEST_ID: Final = 256
LARGEST_ORDER: Final = 4096
MOST_MENTIONS: Final = 64
MOST_ROLES: Final = 64
FASTEST_CLOCK: Final = 5 * MINUTE
BURST_SECONDS: Final = 3
# A long post takes longer to read, so it counts as several commands.
CHARACTERS_PER_COMMAND: Final = 1000


def is_id(text: str) -> bool:
    return 0 < len(text) <= LONGEST_ID and "\0" not in text


def check(adapter: Adapter, request: Request, now: int) -> None:
    for name in ("id", "community", "account", "room", "game", "message_id"):
        given = getattr(request, name)
        if not (is_id(given) if given else name in ("game", "message_id") or (name == "room" and request.private)):
            raise _malformed(f"`{name}` must be 1 to {LONGEST_ID} characters, with no NUL")
    if not adapter.serves(request.community):
        raise Refusal("forbidden", "This token is not good for the community ", quote(request.community), ".")
    if adapter.platform == BOTS and not re.fullmatch("bot-[0-9]+", request.account):
        raise Refusal("forbidden", "This token speaks only for bots.")
    if not 0 < request.sent_at_us <= now + FASTEST_CLOCK:
        raise _malformed("`sent_at_us` must be microseconds since 1970, and not in the future")
    if request.WhichOneof("body") is None:
        raise _malformed("it needs a `line` or an `order`")
    if request.HasField("order") and (not request.game or request.order.ByteSize() > LARGEST_ORDER):
        raise _malformed(f"an `order` needs a `game`, and is at most {LARGEST_ORDER} bytes")
    if (roles := request.roles) and (len(roles) > MOST_ROLES or any(len(role) > LONGEST_ID for role in roles)):
        raise _malformed(f"it may have {MOST_ROLES} roles, each of at most {LONGEST_ID} characters")
    if request.in_team_channel and not (request.game and request.private):
        raise _malformed("`in_team_channel` needs `game` and `private`")
    named = request.mentions
    if named and (len(named) > MOST_MENTIONS or not all(is_id(each.text) and is_id(each.account) for each in named)):
        raise _malformed(f"it may have {MOST_MENTIONS} mentions, each with its text and account")


def is_addressed(request: Request, prefix: str) -> bool:
    needs_no_prefix = request.addressed or (request.private and not request.in_team_channel)
    return request.HasField("order") or grammar.is_addressed(request.line, private=needs_no_prefix, prefix=prefix)


def overheard(request: Request) -> str:
    """The command in what is not addressed to the referee: all of a team's talk, or what a post has in bold."""
    if request.in_team_channel:
        return f"team {request.line}" if tidy(request.line[: grammar.LONGEST_LINE]) else ""
    return grammar.commands_in(request.line)


def with_prefix(spans: Iterable[Span], prefix: str) -> None:
    """For a message that is shown in a room."""
    for span in spans:
        if span.command:
            span.command = prefix + span.command


class RateLimit:
    """A token bucket for each account, so that one person's flood delays nobody else."""

    def __init__(self, per_second: int) -> None:
        self._per_second = per_second
        # When each bucket will be full again. One that is absent is full.
        self._full_at: TTLCache[tuple[str, str, str], float] = TTLCache(100_000, BURST_SECONDS + 1)

    def allows(self, adapter: Adapter, request: Request) -> bool:
        key, now = (adapter.name, request.community, request.account), time.monotonic()
        cost = min((1 + len(request.line) // CHARACTERS_PER_COMMAND) / self._per_second, BURST_SECONDS)
        full_at = max(self._full_at.get(key, now), now) + cost
        if full_at > now + BURST_SECONDS:
            # A bot's account plays in every game at once.
            return adapter.platform == BOTS
        self._full_at[key] = full_at
        return True


def _malformed(cause: str) -> Refusal:
    return Refusal("malformed", f"The request is malformed: {cause}.")

"""What a request must be before anything is looked up for it."""

import re
from typing import Final

from grpc import StatusCode

from rollkeeper.community.people import BOTS
from rollkeeper.durations import MINUTE
from rollkeeper.engine.refusal import Refusal
from rollkeeper.messages import quote
from rollkeeper.store.directory.adapters import Adapter
from rollkeeper.v1.gateway_pb2 import Request
from rollkeeper_gateway.rpc import Failure

LONGEST_ID: Final = 256
LARGEST_ORDER: Final = 4096
MOST_MENTIONS: Final = 64
MOST_ROLES: Final = 64
FASTEST_CLOCK: Final = 5 * MINUTE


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


def require_community(adapter: Adapter, community: str) -> None:
    if not is_id(community) or not adapter.serves(community):
        raise Failure(StatusCode.PERMISSION_DENIED, "This token is not good for that community.")


def _malformed(cause: str) -> Refusal:
    return Refusal("malformed", f"The request is malformed: {cause}.")

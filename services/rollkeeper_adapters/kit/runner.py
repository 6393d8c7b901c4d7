"""Running an adapter: taking the lease, staying connected, and reporting watermarks."""

import asyncio
import contextlib
import re
import secrets
import time
from collections.abc import Callable
from functools import partial
from typing import Final

from rollkeeper.client import Client, Unauthorized, Unreachable
from rollkeeper.durations import SECOND
from rollkeeper.runtime.clock import time_asleep
from rollkeeper.runtime.drain import before_stopping
from rollkeeper.runtime.logs import log
from rollkeeper.runtime.metrics import CONNECTED
from rollkeeper.runtime.service import backoff, race, report_ready
from rollkeeper.runtime.settings import SetupError
from rollkeeper_adapters.connection import run_with_retry
from rollkeeper_adapters.kit.feed import Feed
from rollkeeper_adapters.kit.feed_cursor import FeedCursor
from rollkeeper_adapters.kit.inbox import Inbox
from rollkeeper_adapters.kit.link import Link, describe
from rollkeeper_adapters.kit.message_sender import MessageSender
from rollkeeper_adapters.kit.notes import Notes
from rollkeeper_adapters.kit.outbox import Outbox
from rollkeeper_adapters.kit.platform import MOVED_FROM, Config, Platform
from rollkeeper_adapters.kit.replies import Replies
from rollkeeper_adapters.kit.teams import TeamRelay

LEASE_RENEWED_SECONDS: Final = 1
# After an outage of the gateway, the replica that was running has this long to renew its lease.
STANDBY_GRACE_SECONDS: Final = 5
LONGEST_RECONNECT_SECONDS: Final = 60
_FAREWELL_SECONDS: Final = 2
_WATERMARK_RETRY_SECONDS: Final = 0.5


async def run_adapter(kind: type[Platform], config: Config, client: Client) -> None:
    """Run an adapter until cancelled. Of several replicas one runs, and the rest stand by."""
    holder, settled_in = secrets.token_hex(8), asyncio.Event()

    async def take_turns() -> None:
        while True:
            await _take_lease(client, holder, settled_in)
            try:
                await race(_keep_lease(client, holder), _run(partial(kind, config), client, holder, settled_in))
            finally:
                with contextlib.suppress(Unreachable, Unauthorized, TimeoutError):
                    await asyncio.wait_for(client.hold_lease(holder, release=True), _FAREWELL_SECONDS)

    cause: BaseException | None = None
    try:
        await race(take_turns(), report_ready(settled_in))
    except* (SetupError, Unauthorized) as errors:
        cause = errors
    while isinstance(cause, BaseExceptionGroup):
        cause = cause.exceptions[0]
    # Not in the handler, where Debian 12's Python would wrap it in a group.
    if cause:
        raise SetupError(str(cause))


async def run_alone(platform: Platform, client: Client) -> None:
    """Run a platform that keeps no notes, with no lease, inside a service that has one replica."""
    await _run(lambda _: platform, client, "", asyncio.Event())


async def _take_lease(client: Client, holder: str, settled_in: asyncio.Event) -> None:
    is_standing_by = False
    CONNECTED.follow(lambda: 0)
    while True:
        try:
            if await client.hold_lease(holder):
                return
        except Unreachable:
            await run_with_retry(client.hello)
            await asyncio.sleep(STANDBY_GRACE_SECONDS if is_standing_by else 0)
            continue
        if not is_standing_by:
            log.info("standing by")
            is_standing_by = True
            settled_in.set()
        await asyncio.sleep(LEASE_RENEWED_SECONDS)


async def _keep_lease(client: Client, holder: str) -> None:
    while await run_with_retry(lambda: client.hold_lease(holder)):  # noqa: ASYNC110
        await asyncio.sleep(LEASE_RENEWED_SECONDS)
    log.warning("another replica has taken over")


async def _run(make: Callable[[Notes], Platform], client: Client, holder: str, settled_in: asyncio.Event) -> None:
    notes = Notes(client, await run_with_retry(client.notes))
    platform, link, feed_cursor = make(notes), Link(), FeedCursor(client, notes)
    server_note = _require_same_server(platform)
    outbox = Outbox(platform, client, link, feed_cursor)
    CONNECTED.follow(lambda: int(link.up.is_set()))
    try:
        async with asyncio.TaskGroup() as tasks:
            sender = MessageSender(outbox, tasks, platform)
            teams, replies = TeamRelay(platform.teams, notes, sender), Replies(sender, notes)
            inbox = Inbox(platform, client, link, sender, replies, teams)
            tasks.create_task(_stay_connected(platform, inbox, link, settled_in))
            tasks.create_task(_report_watermarks(client, platform, inbox, link, is_remote=bool(holder)))
            tasks.create_task(feed_cursor.keep_saved())
            await link.up.wait()
            settled_in.set()
            # Only now, so that a mistyped address can be corrected.
            if server_note:
                await notes.put(*server_note)
            replies.resume()
            tasks.create_task(outbox.run())
            # Some platforms never repeat a line, and some cannot tell whether a post that was cut off arrived.
            tasks.create_task(before_stopping(inbox.settled, outbox.finish))
            tasks.create_task(Feed(client, link, feed_cursor, sender, teams, notes).run())
    finally:
        with contextlib.suppress(Unreachable, Unauthorized, TimeoutError):
            async with asyncio.timeout(_FAREWELL_SECONDS):
                # A replica that has lost the lease must not put its successor's cursor back.
                if not holder or await client.hold_lease(holder):
                    await feed_cursor.save()


def _require_same_server(platform: Platform) -> tuple[str, str] | None:
    """Refuse a server where strangers could have the players' ids. Return the note that pins it, if that is new."""
    config, setting = platform.config, platform.server_setting
    if not setting:
        return None
    key = f"server/{config.community}"
    pinned, server = platform.notes.get(key), _server_at(config[setting])
    if pinned not in ("", server, _server_at(config.values.get(MOVED_FROM.name, ""))):
        raise SetupError(
            f"This community's accounts are those of {pinned}, and on {server} strangers could take them over. "
            f"In [adapters.{config.name}], put `{setting}` back, or name a new `community`. "
            f'If the same server has moved with its accounts, add {MOVED_FROM.name} = "{pinned}".'
        )
    return None if pinned == server else (key, server)


def _server_at(address: str) -> str:
    """Reduce an address to its host and path, which stay the same when TLS is switched on."""
    return re.sub(r"^\w+://|:\d+(?=/|$)", "", address.lower()).rstrip("/")


async def _stay_connected(platform: Platform, inbox: Inbox, link: Link, settled_in: asyncio.Event) -> None:
    delays = backoff(LONGEST_RECONNECT_SECONDS)
    while True:
        began, cause = time.monotonic(), "closed"
        try:
            link.stale.clear()
            await race(platform.listen(inbox), link.stale.wait())
        except* SetupError:
            raise
        except* Exception as error:
            cause = describe(error)
        link.up.clear()
        link.heard_through = 0
        settled_in.set()
        if time.monotonic() - began > LONGEST_RECONNECT_SECONDS:
            delays = backoff(LONGEST_RECONNECT_SECONDS)
        # A second at least, since platforms limit how often a bot may connect.
        wait = 1 + next(delays)
        log.warning("disconnected", cause=cause, again_in=round(wait, 1))
        await asyncio.sleep(wait)


async def _report_watermarks(client: Client, platform: Platform, inbox: Inbox, link: Link, *, is_remote: bool) -> None:
    slept = time_asleep()
    while True:
        await link.up.wait()
        slept, before = time_asleep(), slept
        if is_remote and slept > before + SECOND:
            # The platform has probably hung up, which could take a minute to show.
            link.heard_through = 0
            link.stale.set()
        pause = _WATERMARK_RETRY_SECONDS
        if link.heard_through != 0:
            heard = client.now() - int(platform.lag_seconds * SECOND)
            through = min(heard, link.heard_through or heard, inbox.answered_through())
            interrupted, link.interrupted = link.interrupted, False
            try:
                pause = await client.report_watermark(through, interrupted=interrupted)
                link.reported_through = through
            except Unreachable:
                link.interrupted |= interrupted
        await asyncio.sleep(pause)

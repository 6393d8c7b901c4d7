"""The Socket Mode connection."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from typing import Final, TypeAlias

from slack_sdk.socket_mode.aiohttp import SocketModeClient
from slack_sdk.socket_mode.async_client import AsyncBaseSocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest
from slack_sdk.socket_mode.response import SocketModeResponse
from slack_sdk.web.async_client import AsyncWebClient

from rollkeeper.durations import SECOND
from rollkeeper_adapters.kit import Config, Disconnected
from rollkeeper_adapters.slack.api import SILENT, translated, trying_token

CONNECT_SECONDS: Final = 10
# The library gives a socket up after four of these without an answer.
PING_SECONDS: Final = 2.5
_WATCH_SECONDS = 0.2

# When an envelope arrived. Without one, a time before which all that Slack sent has arrived.
Envelopes: TypeAlias = asyncio.Queue[tuple[int, SocketModeRequest | None]]


class _Socket(SocketModeClient):
    """One connection. The library would replace it unseen, and what was said in the gap would be lost."""

    retired = False

    async def connect_to_new_endpoint(self, force: bool = False) -> None:
        if force:
            # Slack has sent `disconnect`, and goes on delivering for a few seconds.
            self.retired = True
        else:
            self.stale = True


class SocketConnection:
    """Acknowledges each envelope at once, and queues it with the time that it arrived."""

    def __init__(self, web: AsyncWebClient, config: Config, now: Callable[[], int]) -> None:
        self.envelopes: Envelopes = asyncio.Queue()
        self._web = web
        self._config = config
        self._now = now
        self._sockets: list[_Socket] = []

    async def open(self) -> None:
        token = self._config["app_token"].strip()
        with trying_token(self._config, "app_token"):
            address = (await self._web.apps_connections_open(app_token=token))["url"]
        socket = _Socket(token, SILENT, self._web, ping_interval=PING_SECONDS)
        self._sockets.append(socket)
        socket.wss_uri = address
        socket.socket_mode_request_listeners.append(self._take)
        with translated():
            async with asyncio.timeout(CONNECT_SECONDS):
                await socket.connect()  # type: ignore[no-untyped-call]

    async def keep(self) -> None:
        """Watch the connection until it breaks. One that Slack retires is replaced before it closes, with no gap."""
        pinged = None
        while await (socket := self._sockets[0]).is_connected():
            if socket.retired:
                await self.open()
                if not await socket.is_connected():
                    break
                await _close(self._sockets.pop(0))
            # When the last ping that Slack answered was sent. A socket can be dead for long before it closes.
            before, pinged = pinged, socket.last_ping_pong_time
            # The library dates pings by the wall clock. Only the age is used, so a step of it spoils one reading.
            through = self._now() - int(max(0, time.time() - pinged) * SECOND) if pinged and pinged != before else 0
            # Meanwhile the library hands over whatever came ahead of the answer.
            await asyncio.sleep(_WATCH_SECONDS)
            if through:
                self.envelopes.put_nowait((through, None))
        raise Disconnected("the socket closed")

    async def close(self) -> None:
        while self._sockets:
            await _close(self._sockets.pop())

    async def _take(self, socket: AsyncBaseSocketModeClient, request: SocketModeRequest) -> None:
        self.envelopes.put_nowait((self._now(), request))
        await socket.send_socket_mode_response(SocketModeResponse(request.envelope_id))


async def _close(socket: _Socket) -> None:
    # Slack may never finish the closing handshake. The second call skips it, and frees the rest.
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(1):
            await socket.disconnect()  # type: ignore[no-untyped-call]
    await socket.close()  # type: ignore[no-untyped-call]

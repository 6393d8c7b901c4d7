"""Listening to Slack, and posting to it."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from itertools import count
from typing import Final

from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.webhook.async_client import AsyncWebhookClient

from rollkeeper_adapters.kit import (
    PRIVATE_MESSAGES_CLOSED,
    Config,
    Disconnected,
    Ears,
    Finding,
    Limits,
    Notes,
    Piece,
    Platform,
    Post,
    Rate,
    Setting,
    SetupError,
    To,
    Undeliverable,
)
from rollkeeper_adapters.slack import markup
from rollkeeper_adapters.slack.api import BAD_TOKEN, SILENT, translated, trying_token, web_client
from rollkeeper_adapters.slack.backlog import Backlog
from rollkeeper_adapters.slack.checks import ID_CURE, findings, is_channel_id
from rollkeeper_adapters.slack.people import People
from rollkeeper_adapters.slack.reader import Answer, EnvelopeReader
from rollkeeper_adapters.slack.socket_mode import SocketConnection
from rollkeeper_adapters.slack.teams import PrivateChannels

USES_OF_A_RESPONSE_URL: Final = 5
_OUT_OF_REACH = (
    "cannot_dm_bot",
    "channel_not_found",
    "is_archived",
    "messages_tab_disabled",
    "not_in_channel",
    "user_disabled",
    "user_not_found",
    "user_not_visible",
)


class Slack(Platform):
    title = "Slack"
    settings = (
        Setting("bot_token", "The Bot User OAuth Token (xoxb-)", secret=True),
        Setting("app_token", "The app-level token (xapp-)", secret=True),
        Setting("api", "The Web API's address", default="https://slack.com/api/"),
    )
    rooms_question = "Channels, by id, such as C0123ABCDEF"
    opening_private = "Find me under Apps and send me a message. If you cannot, ask an admin of the workspace."

    def __init__(self, config: Config, notes: Notes) -> None:
        super().__init__(config, notes)
        self.teams = self._channels = PrivateChannels(self._connected, notes)
        self._web: AsyncWebClient | None = None
        self._backlog: Backlog | None = None

    async def listen(self, ears: Ears) -> None:
        if wrong := [room for room in self.config.rooms if not is_channel_id(room)]:
            raise SetupError(f"The room {wrong[0]} is not a Slack channel's id. {ID_CURE}")
        async with web_client(self.config) as web:
            with trying_token(self.config, "bot_token"):
                me = await web.auth_test()
            backlog, line = Backlog(web, self.notes, ears), SocketConnection(web, self.config, ears.now)
            reader = EnvelopeReader(ears, People(web, me["team_id"]), backlog, self._answerer)
            try:
                # The socket comes before the history, so that nothing falls between them.
                await line.open()
                self._web, self._backlog, self._channels.bot = web, backlog, me["user_id"]
                ears.connected()
                async with asyncio.TaskGroup() as tasks:
                    tasks.create_task(line.keep())
                    await reader.follow(line.envelopes)
            finally:
                self._web = None
                await line.close()

    def limits(self, to: To) -> Limits:
        rates = [Rate("workspace", 4, 20), Rate(f"channel {to.address}", 1)]
        return Limits(size=3000, rates=rates, buttons=20, button_bytes=200, picture_bytes=10_000_000)

    def size(self, pieces: Sequence[Piece], to: To) -> int:
        return markup.size(pieces)

    async def send(self, post: Post) -> None:
        try:
            with translated():
                await self._send(self._connected(), post)
        except Undeliverable as refusal:
            if refusal.reason in BAD_TOKEN:
                raise Disconnected("the token was refused") from None
            if refusal.reason in _OUT_OF_REACH:
                raise Undeliverable(PRIVATE_MESSAGES_CLOSED if post.to.kind == "account" else "not_in_room") from None
            raise
        if post.to.kind == "account" and post.buttons and self._backlog:
            # Their answer to this prompt may be the first thing that they ever write here.
            await self._backlog.active(post.to.address)

    async def _send(self, web: AsyncWebClient, post: Post) -> None:
        channel = post.to.address
        thread = post.reply_to if post.reply_to and post.to.kind != "account" else None
        if not post.picture:
            await web.chat_postMessage(channel=channel, thread_ts=thread, **markup.message(post.pieces, post.buttons))
            return
        if post.to.kind == "account":
            # Unlike a message, a file cannot be addressed to a user.
            channel = (await web.conversations_open(users=channel))["channel"]["id"]
        title = f"Board {post.game}".strip()
        await web.files_upload_v2(
            channel=channel, thread_ts=thread, content=post.picture, filename="board.png", title=title, alt_txt=title
        )

    def _answerer(self, address: str) -> Answer:
        uses = count(1)

        async def answer(post: Post) -> None:
            if post.picture:
                # A file cannot be ephemeral.
                await self.send(post)
                return
            if next(uses) > USES_OF_A_RESPONSE_URL:
                raise Undeliverable("used_url")
            hook = AsyncWebhookClient(address, session=self._connected().session, logger=SILENT, retry_handlers=[])
            beside = {"response_type": "ephemeral", "replace_original": False}
            with translated():
                response = await hook.send_dict(markup.message(post.pieces, post.buttons) | beside)
            if response.status_code != 200:
                raise Undeliverable("refused")

        return answer

    def _connected(self) -> AsyncWebClient:
        if not self._web:
            raise Disconnected("no socket")
        return self._web

    def check(self) -> AsyncIterator[Finding]:
        return findings(self.config)

"""Matrix, as an ordinary account with an access token."""

from collections.abc import AsyncIterator, Sequence

from cachetools import LRUCache
from nio import Api

from rollkeeper.runtime.logs import log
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
    Setting,
    SetupError,
    To,
    Undeliverable,
)
from rollkeeper_adapters.matrix import markup
from rollkeeper_adapters.matrix.checks import findings
from rollkeeper_adapters.matrix.homeserver import NO_TOKEN, Homeserver, Json, MatrixError
from rollkeeper_adapters.matrix.listener import SyncListener
from rollkeeper_adapters.matrix.private import DirectRooms, TeamRooms
from rollkeeper_adapters.matrix.rooms import MatrixRoom, Upgrades


class Matrix(Platform):
    title = "Matrix"
    settings = (
        Setting("homeserver", "The homeserver's address, such as https://matrix.example.org"),
        Setting("token", "The bot account's access token", secret=True),
        Setting("messages_per_second", "How many messages a second the homeserver allows the bot", "0.2"),
        Setting("burst", "How many it allows at once", "10"),
    )
    rooms_question = "Unencrypted rooms, by alias or id, such as #games:example.org"
    opening_private = "Accept my invitation. If you have none, stop ignoring me and start a direct chat with me."

    def __init__(self, config: Config, notes: Notes) -> None:
        super().__init__(config, notes)
        self._server = Homeserver(config)
        self._rooms: dict[str, MatrixRoom] = {}
        # The listed rooms as the settings give them, by id.
        self._listed: dict[str, str] = {}
        self._direct = DirectRooms(self._server, notes, self._rooms, self._listed)
        self._upgrades = Upgrades(notes, self._rooms)
        self._largest_upload = 0
        # A post that has to wait is not uploaded twice.
        self._uploaded: LRUCache[bytes, str] = LRUCache(8)
        self.teams = TeamRooms(self._server, self._rooms)

    async def listen(self, ears: Ears) -> None:
        try:
            await self._server.sign_in()
            self._largest_upload = await self._server.largest_upload()
            listed = {await self._server.resolve(room): room for room in self.config.rooms}
            if listed.pop("", None) is not None:
                log.warning("a listed room does not exist: run `rollkeeper doctor`")
            self._listed.clear()
            self._listed.update(listed)
            await SyncListener(self._server, self.notes, self._rooms, self._listed, self._direct, ears).run()
        finally:
            await self._server.close()

    def limits(self, to: To) -> Limits:
        return Limits(size=markup.LARGEST_CONTENT, rates=[self._server.rate], picture_bytes=self._largest_upload)

    def size(self, pieces: Sequence[Piece], to: To) -> int:
        return markup.size(pieces)

    async def send(self, post: Post) -> None:
        kind, address = post.to
        try:
            room_id = await self._direct.reach(address) if kind == "account" else self._upgrades.to_post_in(address)
            content = await self._content(post)
            self._server.allowance.take()
            await self._server.post(room_id, content, post.key)
        except SetupError:
            # Listening fails in the same way, and says why.
            raise Disconnected("the access token is no longer accepted") from None
        except MatrixError as refusal:
            if refusal.status != 403:
                raise Undeliverable("too_large" if refusal.status == 413 else "refused") from None
            raise Undeliverable(PRIVATE_MESSAGES_CLOSED if kind == "account" else "not_in_room") from None
        # The post waits there for them, but they need telling where to look.
        if kind == "account" and self._direct.unanswered(address, room_id):
            raise Undeliverable(PRIVATE_MESSAGES_CLOSED)

    async def _content(self, post: Post) -> Json:
        if not post.picture:
            return markup.notice(post.pieces, post.reply_to if post.to.kind == "room" else "")
        if post.picture not in self._uploaded:
            try:
                upload = await self._server.call(Api.upload(NO_TOKEN, "board.png"), png=post.picture)
            except MatrixError:
                raise Undeliverable("upload_refused") from None
            self._uploaded[post.picture] = upload["content_uri"]
        return markup.picture(post.picture, self._uploaded[post.picture])

    def check(self) -> AsyncIterator[Finding]:
        return findings(self.config)

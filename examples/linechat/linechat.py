"""A chat room of plain lines over TCP, for `nc`. It has no passwords, so it listens on loopback alone."""

import asyncio
import uuid
from collections.abc import AsyncIterator, Sequence
from contextlib import closing, suppress
from functools import partial

from rollkeeper_adapters import kit

WELCOME = "Welcome. `.help` lists the commands, and a line that begins with / goes to the referee alone."
MOST_UNREAD_BYTES = 2**20


class LineChat(kit.Platform):
    title = "Line chat"
    settings = (kit.Setting("port", "The port to listen on", default="7657"),)
    rooms_question = "A name for its one room"
    opening_private = "Connect again under the same name."

    def __init__(self, config: kit.Config, notes: kit.Notes) -> None:
        super().__init__(config, notes)
        if len(config.rooms) != 1 or not (config["port"].isdecimal() and 0 < int(config["port"]) < 2**16):
            raise kit.SetupError("Line chat needs exactly one room, and a port from 1 to 65535.")
        self.people: dict[str, asyncio.StreamWriter] = {}

    async def listen(self, ears: kit.Ears) -> None:
        with closing(await asyncio.start_server(partial(self.serve, ears), "127.0.0.1", int(self.config["port"]))):
            ears.connected()
            ears.caught_up()  # There is no history to catch up on.
            await asyncio.Future()

    async def serve(self, ears: kit.Ears, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # A line over asyncio's limit of 64 KiB is a ValueError, and ends that connection.
        with closing(writer), suppress(ConnectionError, ValueError):
            writer.write(b"Your name?\n")
            name = printable(await reader.readline())
            if not (name.isalnum() and len(name) <= 32) or (account := name.casefold()) in self.people:
                writer.write(b"Connect again, with a name of up to 32 letters and digits that nobody here has.\n")
                return
            self.people[account] = writer
            try:
                self.show(WELCOME, [account])
                async for line in reader:
                    self.hear(ears, account, name, printable(line))
            finally:
                del self.people[account]

    def hear(self, ears: kit.Ears, account: str, name: str, line: str) -> None:
        private, text = line.startswith("/"), line.removeprefix("/")
        if not private:
            self.show(f"<{name}> {text}", [other for other in self.people if other != account])
        # This chat gives lines no ids, so each gets a new one.
        said = partial(kit.Heard, id=uuid.uuid4().hex, minted=True, account=account, name=name)
        ears.hear(said(room=self.config.rooms[0], text=text, private=private))

    def limits(self, to: kit.To) -> kit.Limits:
        return kit.Limits(size=2000, rates=[kit.Rate("all", per_second=50, burst=50)])

    def size(self, pieces: Sequence[kit.Piece], to: kit.To) -> int:
        return len(marked_up(pieces))

    async def send(self, post: kit.Post) -> None:
        private = post.to.kind == "account"
        if private and post.to.address not in self.people:
            raise kit.Undeliverable(kit.PRIVATE_MESSAGES_CLOSED)
        mark, readers = ("* (private)", [post.to.address]) if private else ("*", list(self.people))
        for line in marked_up(post.pieces).splitlines():
            self.show(f"{mark} {line}", readers)

    async def check(self) -> AsyncIterator[kit.Finding]:
        yield kit.Finding(f"Players connect with: nc 127.0.0.1 {self.config['port']}")

    def show(self, line: str, accounts: Sequence[str]) -> None:
        for writer in (self.people[account] for account in accounts):
            writer.write(f"{line}\n".encode())
            if writer.transport.get_write_buffer_size() > MOST_UNREAD_BYTES:
                writer.transport.abort()


def printable(line: bytes) -> str:
    """Without control characters, which could steer other people's terminals."""
    return "".join(filter(str.isprintable, line.decode(errors="replace"))).strip()


def marked_up(pieces: Sequence[kit.Piece]) -> str:
    return "".join(f"`{piece.text}`" if piece.kind in ("code", "command") else piece.text for piece in pieces)

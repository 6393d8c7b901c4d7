"""pydle, kept to what it does well: TLS, parsing, capabilities and SASL.

Its own reading loop handles lines out of order, logs their text, reconnects by itself and never forgets who held
a nick, so none of that is used.
"""

import re
import ssl
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pydle.connection import Connection
from pydle.features.ircv3.sasl import SASLSupport
from pydle.features.ircv3.tags import TaggedMessage, TaggedMessageSupport
from pydle.features.tls import TLSSupport

NEEDED = ("sasl", "account-tag", "account-notify", "extended-join", "echo-message")
_WANTED = (*NEEDED, "batch", "message-tags", "multi-prefix", "server-time")
_ESCAPES = {":": ";", "s": " ", "r": "\r", "n": "\n"}


class IrcMessage(NamedTuple):
    # A numeric has three digits.
    command: str
    params: Sequence[str]
    source: str
    tags: Mapping[str, str]

    @property
    def nick(self) -> str:
        return self.source.partition("!")[0]

    def param(self, index: int) -> str:
        return self.params[index] if index < len(self.params) else ""


def parse(data: bytes) -> IrcMessage:
    message = TaggedMessage.parse(data)
    # pydle unescapes a tag twice, which would make the account `an\a` into `ana`.
    written = message._raw[1:].partition(" ")[0].split(";") if message.tags else []
    tags = {
        name: re.sub(r"\\(.?)", lambda escape: _ESCAPES.get(escape[1], escape[1]), value)
        for name, _, value in (tag.partition("=") for tag in written)
    }
    return IrcMessage(str(message.command).zfill(3), message.params, message.source or "", tags)


class IrcClient(SASLSupport, TaggedMessageSupport, TLSSupport):  # type: ignore[misc]
    def __init__(self, nick: str, account: str, password: str) -> None:
        super().__init__(
            nick, username="rollkeeper", realname="Rollkeeper", sasl_username=account, sasl_password=password
        )
        self.sasl_mechanism = "PLAIN"
        self.offered: dict[str, str] = {}

    def lacks(self) -> list[str]:
        missing = [name for name in NEEDED if name not in self.offered]
        return missing or ([] if "PLAIN" in (self.offered["sasl"] or "PLAIN").split(",") else ["SASL PLAIN"])

    async def negotiate(self, line: IrcMessage) -> None:
        if line.command == "CAP" and line.param(1) == "LS":
            self.offered.update(each.partition("=")[::2] for each in line.params[-1].split())
            if line.param(2) != "*":
                wanted = [] if self.lacks() else [name for name in _WANTED if name in self.offered]
                self._capabilities_requested.update(wanted)
                await self.rawmsg("CAP", *(("REQ", " ".join(wanted)) if wanted else ("END",)))
        elif line.command in ("CAP", "AUTHENTICATE", "903"):
            await getattr(self, f"on_raw_{line.command.lower()}")(line)

    async def _connect(self, hostname: str, port: int, *, trust: ssl.SSLContext | None, **_: Any) -> None:
        """Connect with our own TLS context, since pydle has no way to trust a network's own certificate."""
        self.encoding = "utf-8"
        self.connection = Connection(hostname, port, tls=bool(trust))
        self.connection.create_tls_context = lambda: trust
        await self.connection.connect()

    async def handle_forever(self) -> None:
        """Do nothing, since the session does the reading."""

    async def _sasl_start(self, mechanism: Any) -> None:
        """Start SASL without pydle's timer, whose callback is never awaited. The session has its own."""
        await self.rawmsg("AUTHENTICATE", mechanism)

    async def _send(self, text: str) -> None:
        self.connection.writer.write(text.encode(errors="replace"))

"""Posts as the content of Matrix events, and the words and mentions in players' events."""

import html
import json
import re
import struct
from collections.abc import Sequence
from contextlib import suppress
from html.parser import HTMLParser
from typing import Final
from urllib.parse import unquote

from rollkeeper.v1.gateway_pb2 import Mention
from rollkeeper_adapters.kit import Piece
from rollkeeper_adapters.matrix.homeserver import Json

# An event may have 65,536 bytes, with the ids, hashes and signatures that servers add.
LARGEST_CONTENT: Final = 60_000
MOST_MENTIONS: Final = 64
WORD_JOINER: Final = "\u2060"

_TAGS: Final = {"name": "b", "die": "b", "code": "code", "command": "code"}
_CONTROLS: Final = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066\u2067]")
# Clients turn these into pills: @room, @user:server and #room:server.
_SIGILS: Final = re.compile(r"@(?=\S)|#(?=\S+:\S)")
_ACCOUNT: Final = r"@[!-9;-~]{1,200}:[A-Za-z0-9.-]*[A-Za-z0-9](?::[0-9]{1,5})?"
_PILL: Final = re.compile(rf"https://matrix\.to/#/({_ACCOUNT})(?:\?.*)?")
_MARKDOWN_PILL: Final = re.compile(r"\[([^\]\n]{1,256})\]\(https://matrix\.to/#/(?:@|%40)[^)\s]{1,600}\)")
_REPLY_FALLBACK: Final = re.compile(r"\A(?:>.*(?:\n|\Z))+\n?")


def notice(pieces: Sequence[Piece], reply_to: str = "") -> Json:
    body = marked = ""
    for piece in pieces:
        text = _harmless(piece)
        if piece.kind == "block":
            body += ("\n" if body and not body.endswith("\n") else "") + text + "\n"
            marked = marked.removesuffix("<br>") + f"<pre><code>{html.escape(text, quote=False)}</code></pre>"
            continue
        if marked.endswith("</pre>"):
            text = text.removeprefix("\n")
        body += text
        escaped = html.escape(text, quote=False).replace("\n", "<br>")
        if piece.kind == "link":
            escaped = f'<a href="{html.escape(text)}">{escaped}</a>'
        marked += f"<{tag}>{escaped}</{tag}>" if (tag := _TAGS.get(piece.kind)) else escaped
    # Some bots obey notices, and clients drop a reply's first lines if they look like a quotation.
    if body.lstrip().startswith(("!", "/", ">")):
        body = WORD_JOINER + body
    content: Json = {
        "msgtype": "m.notice",
        "body": body.removesuffix("\n"),
        "format": "org.matrix.custom.html",
        "formatted_body": marked,
        "m.mentions": {},
    }
    if reply_to:
        content["m.relates_to"] = {"m.in_reply_to": {"event_id": reply_to}}
    return content


def picture(png: bytes, address: str) -> Json:
    width, height = struct.unpack(">II", png[16:24])
    info = {"mimetype": "image/png", "size": len(png), "w": width, "h": height}
    return {"msgtype": "m.image", "body": "board.png", "url": address, "info": info, "m.mentions": {}}


def size(pieces: Sequence[Piece]) -> int:
    return len(json.dumps(notice(pieces), ensure_ascii=False, separators=(",", ":")).encode())


def _harmless(piece: Piece) -> str:
    text = piece.text.replace("\r\n", "\n")
    text = _CONTROLS.sub(" ", text if piece.kind in ("text", "block") else text.replace("\n", " "))
    # What is to be typed must survive copying, and clients make no pills in code.
    return text if piece.kind in ("code", "command", "block") else _SIGILS.sub(rf"\g<0>{WORD_JOINER}", text)


def typed(content: Json) -> str:
    """Return what a person typed, or "" for an edit, a file, or a notice, which is how bots speak."""
    body, relation = content.get("body"), content.get("m.relates_to")
    relation = relation if isinstance(relation, dict) else {}
    if content.get("msgtype") not in ("m.text", "m.emote") or not isinstance(body, str):
        return ""
    if relation.get("rel_type") == "m.replace":
        return ""
    if "m.in_reply_to" in relation:
        body = _REPLY_FALLBACK.sub("", body)
    body = _MARKDOWN_PILL.sub(r"\1", body)
    return f"/me {body}" if content["msgtype"] == "m.emote" else body


def mentions(content: Json, text: str) -> list[Mention]:
    """Find the pills, and the ids that were typed out, as they stand in the text."""
    pills = _Pills()
    if isinstance(marked := content.get("formatted_body"), str):
        # The parser gives up on some declarations and character references, which no client sends.
        with suppress(AssertionError, ValueError):
            pills.feed(marked.rpartition("</mx-reply>")[2])
    found = [(account, account) for account in re.findall(_ACCOUNT, text)] + pills.found
    accounts = {label.strip(): account for label, account in found}
    usable = [(label, account) for label, account in accounts.items() if label and label in text and "\0" not in label]
    return [Mention(text=label, account=account) for label, account in usable if max(len(label), len(account)) <= 255][
        :MOST_MENTIONS
    ]


class _Pills(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.found: list[tuple[str, str]] = []
        self._account = self._label = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "a" and (pill := _PILL.fullmatch(unquote(dict(attrs).get("href") or ""))):
            self._account, self._label = pill[1], ""

    def handle_data(self, data: str) -> None:
        self._label += data

    def handle_endtag(self, tag: str) -> None:
        if tag == "a" and self._account:
            self.found.append((self._label, self._account))
            self._account = ""

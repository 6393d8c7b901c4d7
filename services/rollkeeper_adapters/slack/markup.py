"""Slack's text. It goes out as rich text, in which no character is markup, and comes in as escaped mrkdwn."""

import json
import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any, Final

from rollkeeper.v1.gateway_pb2 import Mention
from rollkeeper_adapters.kit import Key, Piece

Json = dict[str, Any]

LONGEST_LABEL: Final = 75

_STYLES = {"name": "bold", "die": "bold", "code": "code", "command": "code", "link": "link"}
_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_BRACKETS = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
_USER = re.compile(r"<@(\w+)(?:\|[^<>]*)?>")
_ALL_CODE = re.compile(r"`([^`]+)`")


def message(pieces: Sequence[Piece], keys: Sequence[Key] = ()) -> Json:
    """Build the arguments of a post. Its `text` is for notifications and screen readers."""
    blocks: list[Json] = [{"type": "rich_text", "elements": parts}] if (parts := _parts(pieces)) else []
    if keys:
        blocks.append({"type": "actions", "elements": [_button(number, key) for number, key in enumerate(keys)]})
    text = "".join(map(_plain, pieces)).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    inert = {"mrkdwn": False, "parse": "none", "link_names": False, "unfurl_links": False, "unfurl_media": False}
    return {"blocks": blocks, "text": text, **inert}


def size(pieces: Sequence[Piece]) -> int:
    """Measure a post in characters, or by its styles if more: Slack refuses blocks of about 13,000 in all."""
    return max(sum(len(piece.text) for piece in pieces), len(json.dumps(_parts(pieces), ensure_ascii=False)) // 3)


def _plain(piece: Piece) -> str:
    return _CONTROLS.sub(" ", piece.text if piece.kind in ("text", "block") else piece.text.replace("\n", " "))


def _parts(pieces: Sequence[Piece]) -> list[Json]:
    parts = []
    for fixed, run in groupby((piece for piece in pieces if piece.text), key=lambda piece: piece.kind == "block"):
        elements: list[Json] = []
        for style, alike in groupby(run, key=lambda piece: _STYLES.get(piece.kind)):
            elements.append(_element("".join(map(_plain, alike)), style))
        parts.append({"type": "rich_text_preformatted" if fixed else "rich_text_section", "elements": elements})
    return parts


def _element(text: str, style: str | None) -> Json:
    if style == "link":
        return {"type": "link", "url": text}
    element: Json = {"type": "text", "text": text}
    return element | {"style": {style: True}} if style else element


def _button(number: int, key: Key) -> Json:
    label = " ".join(_CONTROLS.sub(" ", key.label).split())
    label = label if len(label) <= LONGEST_LABEL else label[: LONGEST_LABEL - 1] + "…"
    text = {"type": "plain_text", "text": label, "emoji": False}
    return {"type": "button", "action_id": f"key{number}", "text": text, "value": key.data}


def mentioned(text: str) -> list[str]:
    return list(dict.fromkeys(_USER.findall(text)))


def as_typed(text: str, names: Mapping[str, str]) -> tuple[str, list[Mention]]:
    """Return a line as its sender saw it. `names` has the accounts whose mentions are to be read."""
    mentions: dict[str, Mention] = {}
    for account, name in names.items():
        taken = any(other.text == f"@{name}" for other in mentions.values())
        mentions[account] = Mention(text=f"@{account if taken else name}", account=account, name=name)

    def shown(found: re.Match[str]) -> str:
        target, label = found[1], found[2]
        if target.startswith("@") and target[1:] in mentions:
            return mentions[target[1:]].text.replace("&", "&amp;")
        if target.startswith(("@", "#", "!")):
            return ("#" if target[0] == "#" else "@") + (label or target[1:]).removeprefix("@")
        return label or target

    text = _BRACKETS.sub(shown, text).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    # A command that is copied from a prompt is pasted in its style.
    pasted = _ALL_CODE.fullmatch(text.strip())
    return pasted[1] if pasted else text, list(mentions.values())

"""Views made by hand, and ways of looking at what is drawn."""

import struct
import zlib
from collections.abc import Sequence
from textwrap import dedent
from xml.etree import ElementTree

from rollkeeper.engine.events import pack
from rollkeeper.v1.gateway_pb2 import STAGE_PLAYING, GameView
from rollkeeper.v1.message_pb2 import Player

HOSTILE = '"/><script>alert(1)</script>&x;]]>\n\x00\uffff'
_TAGS = {"svg", "title", "desc", "defs", "g", "use", "path", "rect", "circle", "line", "polygon"}


def view_of(detail, names: Sequence[str], **fields) -> GameView:
    seats = [GameView.Seat(player=Player(seat=seat, name_id=f"={name}")) for seat, name in enumerate(names, 1)]
    return GameView(**{"stage": STAGE_PLAYING, **fields}, seats=seats, detail=pack(detail))


def drawing(text: str) -> str:
    return dedent(text).strip("\n")


def words_in(svg: str) -> list[str]:
    """Each line of text that is drawn. Fails unless the SVG is well-formed, and holds only shapes."""
    elements = list(ElementTree.fromstring(svg).iter())
    assert {element.tag.removeprefix("{http://www.w3.org/2000/svg}") for element in elements} <= _TAGS
    return [words for element in elements if (words := element.get("aria-label"))]


def size_of(png: bytes) -> tuple[int, int]:
    assert png[:8] == b"\x89PNG\r\n\x1a\n"
    return struct.unpack_from(">II", png, 16)


def colour_at(png: bytes, x: int, y: int) -> str:
    """Decodes only what lies above and to the left, so it is quickest near that corner."""
    (width, height), compressed, at = size_of(png), b"", 8
    while at < len(png):
        length, kind = struct.unpack_from(">I4s", png, at)
        compressed += png[at + 8 : at + 8 + length] if kind == b"IDAT" else b""
        at += length + 12
    filtered, stride = zlib.decompress(compressed), 4 * width + 1
    assert len(filtered) == stride * height
    above = bytearray(4 * x + 8)
    for start in range(0, (y + 1) * stride, stride):
        row = bytearray(4) + filtered[start + 1 : start + 4 * x + 5]
        for index in range(4, len(row)):
            row[index] = (row[index] + _guess(filtered[start], row[index - 4], above[index], above[index - 4])) % 256
        above = row
    return f"#{above[-4:-1].hex()}"


def _guess(method: int, left: int, up: int, corner: int) -> int:
    if method < 4:
        return (0, left, up, (left + up) // 2)[method]
    return min((left, up, corner), key=lambda near: abs(left + up - corner - near))

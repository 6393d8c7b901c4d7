"""Fitting a board into one frame, since the server drops any of over 100 KB."""

import base64
import struct
import zlib

from rollkeeper.pictures.canvas import to_png

LARGEST = 70_000
_LEVELS = " ".join(f"{level / 15:.3f}" for level in range(16))
_FEWER_COLOURS = "".join(f'<feFunc{colour} type="discrete" tableValues="{_LEVELS}"/>' for colour in "RGB")


def image(png: bytes) -> str:
    """Return an <img>, with fewer colours and then fewer pixels if need be, or "" if that is not enough."""
    for scale in (0, 1, 0.75, 0.6, 0.5):
        if len(small := _compressed(_redrawn(png, scale) if scale else png)) <= LARGEST:
            width, height = struct.unpack_from(">II", small, 16)
            style = "max-width:100%;height:auto"
            return f'<img src="{_uri(small)}" width="{width}" height="{height}" alt="The board" style="{style}">'
    return ""


def _uri(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


def _redrawn(png: bytes, scale: float) -> bytes:
    width, height = (round(side * scale) for side in struct.unpack_from(">II", png, 16))
    return to_png(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}">'
        '<filter id="f" color-interpolation-filters="sRGB">'
        f"<feComponentTransfer>{_FEWER_COLOURS}</feComponentTransfer></filter>"
        f'<image filter="url(#f)" width="100%" height="100%" href="{_uri(png)}"/></svg>'
    )


def _compressed(png: bytes) -> bytes:
    """Recompress a PNG. Boards are drawn for speed, and shrink by half."""
    at, pixels = 8, b""
    while at < len(png):
        size, kind = struct.unpack_from(">I4s", png, at)
        pixels += png[at + 8 : at + 8 + size] if kind == b"IDAT" else b""
        at += size + 12
    chunk = b"IDAT" + zlib.compress(zlib.decompress(pixels), 9)
    return png[:33] + struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) + png[-12:]

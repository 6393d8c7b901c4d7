"""Text files as people really save them."""

import codecs


def decode_text(data: bytes) -> str:
    """Reads UTF-8 with or without a BOM, UTF-16, and what Windows calls ANSI. Raises ValueError otherwise."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16")
    if b"\0" in data[:2]:
        return data.decode("utf-16-be" if data[0] == 0 else "utf-16-le")
    try:
        return data.decode("utf-8").lstrip("\ufeff")
    except UnicodeDecodeError:
        return data.decode("cp1252")

"""Turning a file's bytes into text."""

import re
from typing import Final, NamedTuple

# What editors and spreadsheets save. Among all that chardet knows, a short file often fits a rare one best.
_ENCODINGS: Final = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (874, 932, 949, 950, *range(1250, 1259))),
    *("gb18030", "mac-roman"),
)
# Web pages and word processors put these where TOML wants a space.
HARD_SPACES: Final = str.maketrans("\u00a0\u202f", "  ")
_UTF_8: Final = (None, "ascii", "utf-8", "utf-8-sig")
# What is left around text that was copied out of a chat.
_FENCE = re.compile(r"\A(\s*+)```\w*+$|^```\s*+\Z", re.MULTILINE)
# With or without a BOM, but not if it begins as a PDF or markup does.
_PLAIN_ASCII = re.compile(rb"(?:\xef\xbb\xbf)?[\w#\[][\t\n\r -~]*+")
_BEYOND_ASCII = re.compile(r"\w{0,20}[^\0-\x7f][\w\x80-\U0010ffff]{0,20}")


class NotText(ValueError):
    def __init__(self, media_type: str) -> None:
        super().__init__("it is not text")
        # Such as application/pdf.
        self.media_type = media_type


class Decoded(NamedTuple):
    text: str
    encoding: str

    def as_lines(self) -> str:
        """Return the text with line feeds as line endings. Code fences are blanked, so lines keep their numbers."""
        return _FENCE.sub(r"\1", self.text.rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n"))

    def notice(self) -> str:
        """Describe the encoding that was guessed, with sample words, or return "" if it is as good as UTF-8."""
        if self.encoding == "utf-8" or (self.text.isascii() and not self.encoding.startswith("utf")):
            return ""
        words = dict.fromkeys(word for word in _BEYOND_ASCII.findall(self.text[:100_000]) if word.isprintable())
        return f"It was read as {self.encoding}{', which gives ' * bool(words)}{', '.join(list(words)[:3])}."


def encoding_of(data: bytes) -> tuple[str, str]:
    """Return the likeliest encoding, and the media type."""
    # chardet takes 80 ms to load, with its models, which every start would pay for its settings file.
    if _PLAIN_ASCII.fullmatch(data):
        return "utf-8", "text/plain"
    import chardet

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, compat_names=False)
    return "utf-8" if found["encoding"] in _UTF_8 else str(found["encoding"]), found["mime_type"] or ""


def decode(data: bytes) -> Decoded:
    """Decode a file in its likeliest encoding, or raise NotText."""
    encoding, media_type = encoding_of(data)
    try:
        text = data.decode(encoding).lstrip("\ufeff")
    except UnicodeError:
        raise NotText(media_type) from None
    if "\0" in text or not media_type.startswith(("text/", "application/octet-stream")):
        raise NotText(media_type)
    return Decoded(text, encoding)

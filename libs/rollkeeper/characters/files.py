"""Reading and writing a campaign's characters as CSV or TOML."""

import re
from collections.abc import Iterable

from rollkeeper.characters.checks import checked
from rollkeeper.characters.columns import Columns
from rollkeeper.characters.csv_format import find_header, read_csv, write_csv
from rollkeeper.characters.entries import MOST_BYTES, MOST_CHARACTERS, BadFile, Entry, Record, Status
from rollkeeper.characters.toml_format import field_text, is_surely_toml, read_toml, resembles_toml, write_toml
from rollkeeper.engine.campaign import Campaign
from rollkeeper.engine.labels import LONGEST_NAME
from rollkeeper.textfiles import decode_text

__all__ = [
    "LONGEST_NAME",
    "MOST_BYTES",
    "MOST_CHARACTERS",
    "BadFile",
    "Entry",
    "Status",
    "field_text",
    "read_characters",
    "write_csv",
    "write_toml",
]

# How .xlsx and .ods files begin, and how .xls files do.
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# What is left around text that was copied out of a chat.
_FENCE = re.compile(r"\A```\w*+$|^```\s*+\Z", re.MULTILINE)


def read_characters(data: bytes, campaign: Campaign) -> list[Entry]:
    """Raises BadFile with every mistake. The limits on a new character are not checked."""
    text = _text(data)
    columns = Columns(campaign)
    records: Iterable[Record]
    if not is_surely_toml(text) and (header := find_header(text, columns)):
        records, faults = read_csv(text, header, columns)
    elif resembles_toml(text):
        records, faults = read_toml(text, columns)
    else:
        cure = f"Begin a CSV file with the row {','.join(columns.written)}, or use [[characters]] tables in TOML."
        raise BadFile([f"row 1: {'No row names the columns' if text.strip() else 'The file is empty'}. {cure}"])
    return checked(records, campaign, faults)


def _text(data: bytes) -> str:
    if data.startswith(_WORKBOOKS):
        raise BadFile(["the file: This is a workbook (.xlsx, .xls or .ods). Save it as CSV, and send that."])
    if len(data) > MOST_BYTES:
        raise BadFile([f"the file: It is larger than {MOST_BYTES // 2**20} MB. Split it into several."])
    try:
        # Old Windows programs end a file with Ctrl-Z.
        text = decode_text(data).rstrip("\x1a")
    except ValueError:
        text = "\0"
    if "\0" in text:
        raise BadFile(["the file: This is not text in a known encoding. Save it as CSV or TOML, in UTF-8."])
    return _FENCE.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))

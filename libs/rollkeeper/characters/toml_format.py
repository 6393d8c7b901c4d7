"""Characters as `[[characters]]` tables."""

import json
import re
import tomllib
from collections.abc import Iterable, Mapping
from functools import partial

from rollkeeper.characters.columns import NOTES, REQUIRED, Columns
from rollkeeper.characters.entries import MOST_CHARACTERS, BadFile, Entry, Place, Record, too_many
from rollkeeper.engine.campaign import Campaign
from rollkeeper.messages import echo

_LIST = "characters"
_DECLARES_LIST = re.compile(rf"""^[ \t]*+(?:\[\[[ \t"']*+{_LIST}[ \t"']*+\]\]|{_LIST}[ \t]*+=)""", re.M | re.I)
_NOT_A_COMMENT = re.compile(r"^[ \t]*+[^#\s].*", re.M)
_TABLE_OR_KEY = re.compile(r"""^[ \t]*+(?:\[\[?[\w."' -]++\]|[\w-]++[ \t]*+=)""", re.M)
_SUBTABLE = re.compile(rf"""[ \t]*+\[[ \t]*+{_LIST}[ \t]*+\.[ \t"']*+([\w-]++)""", re.I)
_KEY = re.compile(r"""[ \t]*+["']?([\w -]++)["']?[ \t]*+[=.]""")
_POSITION = re.compile(r"(.*) \(at (?:(line \d+, column \d+)|end of document)\)", re.DOTALL)
# `tomllib` takes quadratic time and memory over a key with many dots.
_DEEP_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){20}""")
_MOST_KEYS = 100


def is_surely_toml(text: str) -> bool:
    """Even if a comment in it looks like a spreadsheet's header."""
    first_line = _NOT_A_COMMENT.search(text)
    return bool(first_line and _TABLE_OR_KEY.match(first_line[0]) and _DECLARES_LIST.search(text))


def resembles_toml(text: str) -> bool:
    return bool(_TABLE_OR_KEY.search(text))


def field_text(value: object) -> str:
    """A field as text, from a table such as `{ Speed = 2 }` or `{ power = "Field", level = 2 }`, or from a list."""
    if isinstance(value, Mapping):
        # A table of numbers lists several things, and one with words in it describes a single thing.
        separator = " " if any(isinstance(part, str) and not part.isdigit() for part in value.values()) else ", "
        return separator.join(
            str(key) if part is True else f"{key} {field_text(part)}"
            for key, part in value.items()
            if part is not False
        )
    if isinstance(value, list | tuple):
        return ", ".join(map(field_text, value))
    return str(value)


def read_toml(text: str, columns: Columns) -> tuple[Iterable[Record], list[str]]:
    """The records, and the mistakes that belong to none of them."""
    document = _parse(text)
    listed = next((key for key in document if key.lower() == _LIST), None)
    cure = f"Put each character under a line that says [[{_LIST}]]."
    others = [key for key in document if key != listed][:_MOST_KEYS]
    faults = [f"{_line_of(key, text)}: {echo(key)} is not part of a file of characters. {cure}" for key in others]
    tables = document.get(listed or "", [])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise BadFile([*faults, f"{_line_of(_LIST, text)}: This is not a list of characters. {cure}"])
    if len(tables) > MOST_CHARACTERS:
        raise too_many(f"character {MOST_CHARACTERS + 1}")
    lines = _lines(text, columns)
    if len(lines) != len(tables):
        lines = [{}] * len(tables)
    places = [Place(partial(_place, number, found)) for number, found in enumerate(lines, 1)]
    return (_record(table, place, columns) for table, place in zip(tables, places, strict=True)), faults


def _parse(text: str) -> dict[str, object]:
    if deep := _DEEP_KEY.search(text):
        line = text.count("\n", 0, deep.start()) + 1
        raise BadFile([f"line {line}: Too many words are joined by dots. Write a plain key, such as name."])
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        found = _POSITION.fullmatch(str(error))
        cause, place = found.groups() if found else (str(error), "")
        place = place or "line " + str(text.rstrip().count("\n") + 1)
        raise BadFile(
            [f'{place}: This is not valid TOML: {cause[:100]}. Write each line like name = "Moth".']
        ) from None
    except (ValueError, RecursionError):
        raise BadFile(["the file: A number is far too long, or brackets are nested too deeply. Remove it."]) from None


def _record(table: Mapping[str, object], place: Place, columns: Columns) -> Record:
    values = dict.fromkeys(REQUIRED, "")
    seen: set[str] = set()
    faults = []
    for key, value in list(table.items())[:_MOST_KEYS]:
        name = columns.named(key)
        if name is None:
            faults.append(f"{place(echo(key)[1:-1])}: {columns.unknown(key, 'key')}")
        elif name in seen:
            faults.append(f"{place(name)}: {echo(key)} gives the {name} a second time. Remove one.")
        elif name != NOTES:
            seen.add(name)
            if _fits(value, depth=0 if name in (*REQUIRED, "status") else 2):
                values[name] = field_text(value)
            else:
                values.pop(name, None)
                faults.append(f'{place(name)}: This must be text. Write it in quotes: {name} = "…".')
    return Record(values, place, faults)


def _fits(value: object, depth: int) -> bool:
    """Whether it is text or a whole number, or holds only those and flags within so many tables or lists."""
    if isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        return depth > 0 and all(isinstance(part, bool) or _fits(part, depth - 1) for part in parts)
    return isinstance(value, str) or (type(value) is int and value.bit_length() < 128)


def _lines(text: str, columns: Columns) -> list[dict[str, int]]:
    """For each table, the line of each key, and its own under the empty key. `tomllib` keeps no positions."""
    tables: list[dict[str, int]] = []
    open_quotes = ""
    for number, line in enumerate(text.split("\n"), 1):
        if open_quotes:
            open_quotes = "" if open_quotes in line else open_quotes
        elif line.lstrip().startswith("[[") and _DECLARES_LIST.match(line):
            tables.append({"": number})
        elif tables and (key := _SUBTABLE.match(line) or _KEY.match(line)):
            tables[-1].setdefault(columns.named(key[1]) or key[1].strip(), number)
            value = line[key.end() :].lstrip()
            if value.startswith(('"""', "'''")) and value[:3] not in value[3:]:
                open_quotes = value[:3]
    return tables


def _line_of(key: str, text: str) -> str:
    found = re.search(rf"""^[ \t\["']*+{re.escape(key[:100])}\b""", text, re.M | re.I)
    return "line " + str(text.count("\n", 0, found.start()) + 1) if found else "the file"


def _place(number: int, lines: Mapping[str, int], field: str) -> str:
    line = f"line {lines.get(field, lines[''])}, " if lines else ""
    return f"{line}character {number} ({field})"


def write_toml(entries: Iterable[Entry], campaign: Campaign) -> bytes:
    columns = Columns(campaign)
    tables = []
    for entry in entries:
        values = zip(columns.written, columns.values_of(entry), strict=True)
        tables.append(f"[[{_LIST}]]\n" + "".join(f"{key} = {_string(value)}\n" for key, value in values if value))
    return ("\n".join(tables) or f"{_LIST} = []\n").encode()


def _string(text: str) -> str:
    """JSON's escapes are also TOML's, but it leaves DEL alone. Dots are escaped where they would pass for a key's."""
    written = json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
    return written.replace(".", "\\u002e") if _DEEP_KEY.search(written) else written

"""Reading and writing records as TOML tables. `tomllib` keeps no positions, so keys' lines are found by pattern."""

import json
import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from rollkeeper.files.records import NOTES, BadFile, Layout, Place, Record, filled, notice
from rollkeeper.messages import echo

_NOT_A_COMMENT = re.compile(r"^[ \t]*+[^#\s].*", re.M)
_TABLE_OR_KEY = re.compile(r"""^[ \t]*+(?:\[\[?[\w."' -]++\]|[\w-]++[ \t]*+=)""", re.M)
_POSITION = re.compile(r"(.*) \(at (?:(line \d+, column \d+)|end of document)\)", re.DOTALL)
# `tomllib` takes quadratic time and memory over a key with many dots.
_DEEP_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){20}""")
_NO_BREAK_SPACES = re.compile(r"^[-\w \t\xa0]*+(?:=[ \xa0]*+)?", re.M)
_MOST_KEYS = 100
_KEY = re.compile(r"""[ \t]*+["']?([\w -]++)["']?[ \t]*+[=.]""")
_LONG_QUOTES = ('"' * 3, "'" * 3)


def is_surely_toml(text: str, layout: Layout) -> bool:
    """Return whether the text is TOML, even if a comment in it looks like a spreadsheet's header."""
    first_line = _NOT_A_COMMENT.search(text)
    return bool(first_line and _TABLE_OR_KEY.match(first_line[0]) and declares_list(layout).search(text))


def resembles_toml(text: str) -> bool:
    return bool(_TABLE_OR_KEY.search(text))


def field_text(value: object) -> str:
    """Flatten a value to text, from a list or a table such as `{ power = "Field", level = 2 }`."""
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


def read_toml(text: str, layout: Layout) -> tuple[Iterable[Record], list[str]]:
    """Return the records, and the faults that belong to no record."""
    document = parse_toml(text)
    listed = next((key for key in document if key.lower() == layout.table), None)
    tables = document.pop(listed, []) if listed else []
    shared = {key: value for key, value in document.items() if layout.named(key) in (*layout.shared, NOTES)}
    cure = f"Put each {layout.noun} under a line that says [[{layout.table}]]."
    top_keys = f" Only {', '.join(layout.shared)} may come before them." if layout.shared else ""
    faults = []
    for key in [key for key in document if key not in shared][:_MOST_KEYS]:
        cause = f"{echo(key)} is not part of a file of {layout.nouns}"
        # A table may be a record under a misspelt heading.
        if not listed or isinstance(document[key], dict | list) or layout.named(key) or layout.meant_by(key, ()):
            faults.append(f"{line_of(key, text)}: {cause}. {cure}{top_keys}")
        else:
            notice(line_of(key, text), f"{cause}, and is ignored.")
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise BadFile([*faults, f"{line_of(layout.table, text)}: This is not a list of {layout.nouns}. {cure}"])
    if len(tables) > layout.most:
        raise layout.too_many(f"{layout.noun} {layout.most + 1}")
    top_lines, *lines = lines_of_keys(text, layout)
    if len(lines) != len(tables):
        lines = [{}] * len(tables)
    top = _record(shared, Place(partial(_place, "", top_lines)), layout)
    places = [Place(partial(_place, f"{layout.noun} {number}", found)) for number, found in enumerate(lines, 1)]
    records = (_record(table, place, layout) for table, place in zip(tables, places, strict=True))
    return filled(records, layout, top), [*faults, *top.faults]


def parse_toml(text: str, example: str = 'name = "Moth"') -> dict[str, Any]:
    """Parse a user's TOML, or raise BadFile with the one mistake's place. `example` is a sound line, for the advice."""
    if deep := _DEEP_KEY.search(text):
        line = text.count("\n", 0, deep.start()) + 1
        raise BadFile([f"line {line}: Too many words are joined by dots. Write a plain key, such as name."])
    try:
        # Text copied from a web page or a word processor has no-break spaces, which TOML does not take for spaces.
        return tomllib.loads(_NO_BREAK_SPACES.sub(lambda found: found[0].replace("\xa0", " "), text))
    except tomllib.TOMLDecodeError as error:
        found = _POSITION.fullmatch(str(error))
        cause, place = found.groups() if found else (str(error), "")
        place = place or "line " + str(text.rstrip().count("\n") + 1)
        cure = f"Write each line like {example}, with straight quotes."
        raise BadFile([f"{place}: This is not valid TOML: {cause[:100]}. {cure}"]) from None
    except (ValueError, RecursionError):
        raise BadFile(["the file: A number is far too long, or brackets are nested too deeply. Remove it."]) from None


def _record(table: Mapping[str, object], place: Place, layout: Layout) -> Record:
    values = dict.fromkeys(layout.columns, "")
    given = set(map(layout.named, table))
    seen: set[str] = set()
    faults = []
    for key, value in list(table.items())[:_MOST_KEYS]:
        name = layout.named(key)
        if name is None and (meant := layout.meant_by(key, given)):
            cure = f"Did you mean {meant}? If not, call it {NOTES}."
            faults.append(f"{place(echo(key)[1:-1])}: There is no key {echo(key)}. {cure}")
        elif name is None:
            notice("the file", f"{echo(key)} is not a key of {layout.nouns}, and is ignored.")
        elif name in seen:
            faults.append(f"{place(name)}: {echo(key)} gives the {name} a second time. Remove one.")
        elif name != NOTES:
            seen.add(name)
            if not (_is_text(value) if name in layout.text_only else _fits(value, depth=2)):
                del values[name]
                faults.append(f'{place(name)}: This must be text. Write it in quotes: {name} = "…".')
            elif name in layout.lists and isinstance(value, list):
                values[name] = "\n".join(map(field_text, value))
            else:
                values[name] = field_text(value)
    return Record(values, place, faults)


def _is_text(value: object) -> bool:
    return isinstance(value, str) or (type(value) is int and value.bit_length() < 128)


def _fits(value: object, depth: int) -> bool:
    """Whether it is text, a number or a flag, or holds only those within so many tables or lists."""
    if isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        return depth > 0 and all(_fits(part, depth - 1) for part in parts)
    return _is_text(value) or isinstance(value, bool | float)


def _place(record: str, lines: Mapping[str, int], field: str) -> str:
    line = f"line {lines.get(field, lines[''])}" if lines else ""
    return f"{', '.join(filter(None, (line, record)))} ({field})"


def write_toml(rows: Iterable[Sequence[str]], layout: Layout) -> bytes:
    tables = []
    for row in rows:
        keys = "".join(f"{key} = {_string(value)}\n" for key, value in zip(layout.columns, row, strict=True) if value)
        tables.append(f"[[{layout.table}]]\n{keys}")
    return ("\n".join(tables) or f"{layout.table} = []\n").encode()


def _string(text: str) -> str:
    """Quote text for TOML, which has JSON's escapes. DEL is escaped too, as are dots that would pass for a key's."""
    written = json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
    return written.replace(".", "\\u002e") if _DEEP_KEY.search(written) else written


def declares_list(layout: Layout) -> re.Pattern[str]:
    name = layout.table
    return re.compile(rf"""^[ \t]*+(?:\[\[[ \t"']*+{name}[ \t"']*+\]\]|{name}[ \t]*+=)""", re.M | re.I)


def lines_of_keys(text: str, layout: Layout) -> list[dict[str, int]]:
    """Map keys to their lines, for the top level and then each record. The key "" has the record's own."""
    declaration = declares_list(layout)
    subtable = re.compile(rf"""[ \t]*+\[[ \t]*+{layout.table}[ \t]*+\.[ \t"']*+([\w-]++)""", re.I)
    tables = [{"": 1}]
    open_quotes = ""
    has_headings = False
    for number, line in enumerate(text.split("\n"), 1):
        start = line.lstrip()
        if open_quotes:
            open_quotes = "" if open_quotes in line else open_quotes
        elif start.startswith("[[") and declaration.match(line):
            has_headings = True
            tables.append({"": number})
        elif start.startswith("{") and not has_headings:
            tables.append({"": number})
        elif key := subtable.match(line) or _KEY.match(line):
            tables[-1].setdefault(layout.named(key[1]) or key[1].strip(), number)
            value = line[key.end() :].lstrip()
            if value.startswith(_LONG_QUOTES) and value[:3] not in value[3:]:
                open_quotes = value[:3]
    return tables


def line_of(key: str, text: str) -> str:
    found = re.search(rf"""^[ \t\["']*+{re.escape(key[:100])}\b""", text, re.M | re.I)
    return "line " + str(text.count("\n", 0, found.start()) + 1) if found else "the file"

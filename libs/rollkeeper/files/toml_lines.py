"""Finding the lines of a TOML file's keys. `tomllib` keeps no positions."""

import re

from rollkeeper.files.layout import Layout

_KEY = re.compile(r"""[ \t]*+["']?([\w -]++)["']?[ \t]*+[=.]""")
_LONG_QUOTES = ('"' * 3, "'" * 3)


def declares_list(layout: Layout) -> re.Pattern[str]:
    name = layout.table
    return re.compile(rf"""^[ \t]*+(?:\[\[[ \t"']*+{name}[ \t"']*+\]\]|{name}[ \t]*+=)""", re.M | re.I)


def lines_of_keys(text: str, layout: Layout) -> list[dict[str, int]]:
    """For the top level and then each record, the line of each key, and its own under the empty key."""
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

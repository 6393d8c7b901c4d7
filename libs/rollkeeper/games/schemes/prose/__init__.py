"""Finding the commands in a forum post (SC-0), or the tagged title that hosts a game (SC-3, SC-9, SC-50)."""

import re

from rollkeeper.games.schemes.prose.commands import commands_in
from rollkeeper.games.schemes.prose.markup import render
from rollkeeper.messages import tidy

LONGEST_PROSE = 500

_GAMES = {"scheme": "scheme", "megascheme": "megascheme", "event": "event-battle", "fight": "fight"}
_FIELDS = {"goal": "goal", "how": "how", "method": "how", "stakes": "stakes", "as": "as", "character": "as"}
_FLAGS = re.IGNORECASE | re.ASCII
_TAG = rf"\[ ?({'|'.join(_GAMES)}) ?\]"
_LEADING_TAG = re.compile(rf"{_TAG}(?: ?[-:\u2013\u2014] )?", _FLAGS)
_TRAILING_TAG = re.compile(rf"(?: [-\u2013\u2014] )?{_TAG}(?: #+)?$", _FLAGS)
_LABEL = rf"({'|'.join(_FIELDS)}) ?:"
_FIELD = re.compile(rf"{_LABEL}(.*)", _FLAGS)
_FIELD_AFTER_TITLE = re.compile(rf"; ?{_LABEL}", _FLAGS)


def find_commands(post: str) -> str:
    """Return the post's commands as one chat line, or nothing if it has none."""
    page = render(post)
    return _hosting_line(page.text) or "; ".join(dict.fromkeys(commands_in(page)))


def _hosting_line(text: str) -> str:
    """Return the chat line that hosts the game, or nothing if the first line has no tag."""
    heading, *body = [line for line in map(tidy, text.split("\n")) if line] or [""]
    tag = _LEADING_TAG.match(heading) or _TRAILING_TAG.search(heading)
    if not tag and (first_field := _FIELD_AFTER_TITLE.search(heading)):
        tag = _TRAILING_TAG.search(heading[: first_field.start()].rstrip())
    if not tag:
        return ""
    title, *labelled = _FIELD_AFTER_TITLE.split(heading[: tag.start()] + heading[tag.end() :])
    beside_title = [f"{label}:{value}" for label, value in zip(labelled[::2], labelled[1::2], strict=True)]
    fields = _fields(beside_title + body)
    parts = [f"host {_GAMES[tag[1].lower()]} {title.strip()}"]
    parts += [f"{name}: {fields[name]}" for name in dict.fromkeys(_FIELDS.values()) if fields.get(name)]
    return "; ".join(part.strip("; ").replace(";", ",") for part in parts)


def _fields(lines: list[str]) -> dict[str, str]:
    fields: dict[str, str] = {}
    prose: list[str] = []
    # A label alone on its line heads the next.
    awaited = ""
    for line in lines:
        field = _FIELD.fullmatch(line)
        if field and not fields.get(name := _FIELDS[field[1].lower()]):
            fields[name] = field[2].strip("; ")
            awaited = "" if fields[name] else name
        elif awaited:
            fields[awaited], awaited = line, ""
        else:
            prose.append(line)
    return fields | {"how": fields.get("how") or " ".join(prose)[:LONGEST_PROSE]}

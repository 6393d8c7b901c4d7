"""The slash commands, which are derived from the referee's own vocabulary."""

import re
import textwrap
from collections.abc import Iterable, Mapping
from typing import Any, Final

from rollkeeper.chat.game_commands import send_order
from rollkeeper.chat.grammar import LONGEST_LINE
from rollkeeper.chat.vocabulary import VOCABULARY
from rollkeeper.commands.declaration import ChatCommand

MOST_COMMANDS: Final = 100
LONGEST_DESCRIPTION: Final = 100

# It takes any line, so a command that Discord has no room for can still be given.
ORDER: Final = ChatCommand("order ORDER", "give a game's own order in secret, such as: attack Bo", send_order)

_NAME = re.compile(r"[a-z0-9_-]{1,32}")
_CHAT_INPUT: Final = 1
_STRING: Final = 3


def chosen(entries: Iterable[ChatCommand]) -> dict[str, ChatCommand]:
    """Choose the commands to register, by name. If there are too many, the staff's are left out first."""
    fit = [entry for entry in entries if _NAME.fullmatch(entry.verb) and entry.verb != ORDER.verb]
    fit.sort(key=lambda entry: entry.who == "staff")
    return {entry.verb: entry for entry in [ORDER, *fit][:MOST_COMMANDS]}


COMMANDS: Final = chosen(VOCABULARY.values())


def definition(entry: ChatCommand) -> dict[str, Any]:
    summary = entry.summary[:1].upper() + entry.summary[1:]
    description = summary if entry.who == "anyone" else f"{entry.who.capitalize()}: {entry.summary}"
    options = []
    if argument := _argument(entry):
        # Such as `name` for `modkill NAME`.
        only = re.fullmatch(r"\[?([A-Z]{1,32})\]?", argument)
        options.append(
            {
                "type": _STRING,
                "name": only[1].lower() if only else "words",
                "description": _shortened(argument),
                "required": not argument.startswith("[") or not argument.endswith("]"),
                "max_length": LONGEST_LINE,
            }
        )
    return {"type": _CHAT_INPUT, "name": entry.verb, "description": _shortened(description), "options": options}


def line_of(used: Mapping[str, Any]) -> str:
    """Return what a player would have typed in place of using this slash command."""
    typed = [str(option["value"]) for option in used.get("options", ())]
    entry = COMMANDS.get(used["name"])
    if entry is ORDER:
        return " ".join(typed)
    return " ".join([entry.usage if entry and not _argument(entry) else used["name"], *typed])


def as_slash_command(line: str) -> str:
    words = re.sub(r"^[^\w\s]+", "", line)
    verb, _, argument = words.partition(" ")
    entry = COMMANDS.get(verb)
    if entry and not _argument(entry) and words == entry.usage:
        return f"/{verb}"
    return f"/{words}" if entry and (_argument(entry) or not argument) else f"/{ORDER.verb} {words}"


def _argument(entry: ChatCommand) -> str:
    """Return the argument's usage, or "" if there is nothing to choose, as in `forget me`."""
    argument = entry.usage.partition(" ")[2]
    return "" if re.fullmatch("[a-z]+", argument) else argument


def _shortened(text: str) -> str:
    return textwrap.shorten(text, LONGEST_DESCRIPTION, placeholder="…")

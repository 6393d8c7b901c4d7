"""Placeholders for members' names within other names, so that "Ana's Hat" is logged as "{m3f…}'s Hat".

To a game, such a name is a key like any other. The member's part is a row of `names`, which is put in for display.
"""

import re
from collections.abc import Callable, Mapping
from typing import Final, TypeVar

from google.protobuf import descriptor_pool, message_factory
from google.protobuf.any_pb2 import Any
from google.protobuf.message import Message as Proto

P = TypeVar("P", bound=Proto)

# What stands for any name or words that have been erased.
FORGOTTEN: Final = "(forgotten)"
# Before the hex of such a row's id.
PREFIX: Final = "m"
PLACEHOLDER: Final = re.compile(rf"\{{({PREFIX}[0-9a-f]{{24}})\}}")
_IN_BYTES = re.compile(PLACEHOLDER.pattern.encode())


def placeholder(name_id: str) -> str:
    return f"{{{name_id}}}"


def has_placeholder(serialised: bytes) -> bool:
    return _IN_BYTES.search(serialised) is not None


def placeholders_in(message: Proto) -> set[str]:
    """Their ids, at any depth."""
    return {found.decode() for found in _IN_BYTES.findall(message.SerializeToString())}


def spelt(text: str, names: Mapping[str, str]) -> str:
    """The text with members' names in place of their placeholders."""
    return PLACEHOLDER.sub(lambda found: names.get(found[1], FORGOTTEN), text)


def spell_out(message: P, names: Mapping[str, str]) -> P:
    """Puts members' names in place of the placeholders anywhere in a message, but for what users typed."""
    if placeholders_in(message):
        rewrite(message, lambda field, text: text if field == "quote" else spelt(text, names))
    return message


def strings_in(message: Proto) -> list[tuple[str, str]]:
    """Each string that `rewrite` would offer, after its field's name."""
    found: list[tuple[str, str]] = []

    def note(field: str, text: str) -> str:
        found.append((field, text))
        return text

    rewrite(message, note)
    return found


def rewrite(message: Proto, change: Callable[[str, str], str]) -> None:
    """Changes each string in place, at any depth but not in maps. `change` is given the field's name and the string."""
    if isinstance(message, Any):
        _rewrite_packed(message, change)
        return
    for field, value in message.ListFields():
        if isinstance(value, str):
            if (changed := change(field.name, value)) != value:
                setattr(message, field.name, changed)
        elif field.type == field.TYPE_STRING:
            value[:] = [change(field.name, each) for each in value]
        elif field.message_type and not field.message_type.GetOptions().map_entry:
            for inner in [value] if isinstance(value, Proto) else value:
                rewrite(inner, change)


def _rewrite_packed(packed: Any, change: Callable[[str, str], str]) -> None:
    # Whoever holds a game's packed message has loaded the game, and need not open one that has no placeholder.
    if has_placeholder(packed.value):
        kind = message_factory.GetMessageClass(descriptor_pool.Default().FindMessageTypeByName(packed.TypeName()))
        rewrite(inner := kind.FromString(packed.value), change)
        packed.value = inner.SerializeToString(deterministic=True)

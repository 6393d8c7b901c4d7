"""Reading `roll 2d6+1` and `pick a, b, c` (G-14)."""

import re
from typing import Final, NamedTuple

from rollkeeper.dice.scheme import MOST_SIDES
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.text.parsing import split_verb
from rollkeeper.messages import Words, command, quote
from rollkeeper.punctuation import bare, narrowed, unquoted

MOST_DICE: Final = 100
MOST_OPTIONS: Final = 100
LONGEST_OPTION: Final = 100

_LONGEST_NOTATION: Final = 40
_DICE = re.compile(r"(?:([0-9]*) ?d ?)?([0-9]+)(?: ?([+-]) ?([0-9]+))?", re.IGNORECASE)
_RANGE = re.compile(r"(?:from |between |(?!.*and))(-?[0-9]+) ?(?:-|~|to|and|\.\.\.?|\u2026) ?([0-9]+)", re.IGNORECASE)
_COMMA = re.compile("[,\uff0c\u3001\u060c]")
_BAR = re.compile("[|;\uff5c\uff1b]")
_THOUSANDS = re.compile(r"[0-9],[0-9]{3}\b")
_OR, _AND = re.compile("(?:^| )or ", re.IGNORECASE), re.compile("(?:^| )(?:and|&) ", re.IGNORECASE)
_LIMITS: Final = f"I roll 1 to {MOST_DICE} dice of 1 to {MOST_SIDES:,} faces, and add or take at most {MOST_SIDES:,}."


class Asked(NamedTuple):
    dice: int
    sides: int
    modifier: int = 0
    options: tuple[str, ...] = ()


def normalize_roll(typed: str) -> str:
    """Rewrite dice in the recorded notation, or raise a Refusal. What is already in it stays as typed."""
    _roll((written := _as_dice(typed)).strip() or "100")
    return written


def normalize_pick(typed: str) -> str:
    """Rewrite options in the recorded notation, or raise a Refusal. What is already in it stays as typed."""
    _pick(written := _as_options(typed))
    return written


def read_throw(words: str) -> Asked:
    """Parse recorded words. Bundles are checked with it, so its result for any words must never change."""
    verb, argument = split_verb(words)
    return _pick(argument) if verb == "pick" else _roll(argument or "100")


def _as_dice(typed: str) -> str:
    words = re.sub("^an? (?=d)", "", bare(typed), flags=re.IGNORECASE)
    if len(words) > _LONGEST_NOTATION:
        return words
    if ends := _RANGE.fullmatch(words):
        low, high = int(ends[1]), int(ends[2])
        if low >= high:
            raise _unclear(typed)
        return f"1d{high - low + 1}" + (f"{low - 1:+}" if low != 1 else "")
    if found := _DICE.fullmatch(words):
        if found[3] == "-" and int(found[2]) == 1:
            raise _unclear(typed)
        if found[1] is not None and re.search("[0-9]!", narrowed(typed)):
            cure: Words = ["I don't roll exploding dice. For plain ones, say ", command(f"roll {words}"), "."]
            raise Refusal("bad_argument", cure, rule="G-14")
    return words


def _unclear(typed: str) -> Refusal:
    cure: Words = [command("roll 5-20"), " for a range, lowest first, or ", command("roll d20-5"), " to take 5 off."]
    return Refusal("bad_argument", quote(typed), " could be a range or a subtraction. Say ", cure, rule="G-14")


def _as_options(typed: str) -> str:
    if _THOUSANDS.search(typed) and re.search(", | or | and ", typed):
        raise Refusal("bad_argument", "A comma parts options, so write numbers without one: 1000.", rule="G-14")
    *options, last = (part.strip() for part in (_COMMA if _COMMA.search(typed) else _BAR).split(typed))
    if not any(option.endswith((".", "?", "!")) for option in options):
        last = last.rstrip(".?! ") or last
    # Only the last has the list's conjunction, and not if it is quoted, or like `salt and vinegar, cheese and onion`.
    conjunction = _OR if _OR.search(last) else _AND
    if unquoted(last) == last and not any(map(conjunction.search, options)):
        options += conjunction.split(last if options else re.sub("(?i)^between ", "", last))
    else:
        options.append(last)
    options = list(filter(None, options))
    return typed if options == [part.strip() for part in typed.split(",") if part.strip()] else ", ".join(options)


def _roll(typed: str) -> Asked:
    found = _DICE.fullmatch(typed) if len(typed) <= _LONGEST_NOTATION else None
    if not found:
        examples: Words = [command("roll 20"), ", ", command("roll 5-10"), " or ", command("roll 2d6+1")]
        raise Refusal("bad_argument", "I can't roll ", quote(typed), ". Say, for example, ", examples, f". {_LIMITS}")
    dice, sides, modifier = int(found[1] or 1), int(found[2]), int(found[4] or 0)
    if not (1 <= dice <= MOST_DICE and 1 <= sides <= MOST_SIDES and modifier <= MOST_SIDES):
        raise Refusal("bad_argument", "I can't roll ", quote(typed), f". {_LIMITS}", rule="G-14")
    return Asked(dice, sides, -modifier if found[3] == "-" else modifier)


def _pick(typed: str) -> Asked:
    options = tuple(filter(None, map(str.strip, typed.split(","))))
    if not 2 <= len(options) <= MOST_OPTIONS:
        cure: Words = [f"Give 2 to {MOST_OPTIONS} options, parted by commas: ", command("pick red, green, blue"), "."]
        raise Refusal("bad_argument", cure, rule="G-14")
    if len(longest := max(options, key=len)) > LONGEST_OPTION:
        raise Refusal("too_long", quote(longest), f" is too long. An option has at most {LONGEST_OPTION} characters.")
    return Asked(1, len(options), options=options)

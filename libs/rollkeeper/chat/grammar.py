"""Reading a line of chat into its verb, its argument and its game's code."""

import difflib
import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import Final, NamedTuple

from rollkeeper.chat.codes import as_code, read_citation
from rollkeeper.chat.vocabulary import VOCABULARY
from rollkeeper.engine import notation
from rollkeeper.engine.game import AnyGame, OrderForm
from rollkeeper.engine.reading import require_no_argument, split_verb
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.registry import campaigns, games
from rollkeeper.messages import Words, command, quote, tidy

PREFIX: Final = "."
# What a community may use in its place. None is markup, or a platform's own.
PREFIXES: Final = re.compile(r"(?!\.\.)[!$%&+,.;=?^]{1,3}|[-~]")
LONGEST_LINE: Final = 4000
LONGEST_POST: Final = 32_000
# Each takes far longer to read than a letter does, and the gateway does nothing else meanwhile.
MOST_MARKS: Final = 2000
MARKS: Final = "\n\r\x85\u2028\u2029*_~`[<&\\;"

_SHORT = 24
_FREE_TEXT = ("team", "pick", "ban", "hostban", "mute")
_ME_IN = re.compile(r"/me in[.!]*", re.IGNORECASE)
_VERB = re.compile(r"(\w+)(?::|(?=;))")


class Line(NamedTuple):
    # In lower case.
    verb: str
    argument: str
    # The game's code, if the line gave one.
    code: str
    # The line, tidied, or the commands that were found in a post.
    text: str

    @property
    def is_order(self) -> bool:
        # With something after it, `start` is a game's own.
        return self.verb not in VOCABULARY or bool(self.argument and not VOCABULARY[self.verb].takes_argument)

    @property
    def is_entry(self) -> bool:
        return self.verb in _verbs_of("entrant")

    @property
    def is_play(self) -> bool:
        """Whether it is for a seat in a game that has started. A ready-made order has no verb, and is."""
        return self.verb in ("", "team") or (self.is_order and self.verb in _verbs_of("seat"))

    def is_secret_in(self, game: AnyGame | None) -> bool:
        """Games share verbs, so where the game has no such order, it is secret if it could be in any."""
        if not (self.is_order and self.verb):
            return self.is_play
        if form := game.form_for(self.verb) if game else None:
            return is_secret(form)
        return self.verb not in VOCABULARY and any(map(is_secret, _forms()[self.verb]))


def is_secret(form: OrderForm) -> bool:
    return form.sender == "seat" and not form.public


def is_addressed(typed: str, *, private: bool, prefix: str = PREFIX) -> bool:
    """Whether a line is plainly meant for the referee."""
    text = tidy(typed[: LONGEST_LINE + 1])
    return bool(text) if private else _has_prefix(text, prefix) or bool(_ME_IN.fullmatch(text))


def with_usual_prefix(typed: str, prefix: str) -> str:
    """So that nothing else need know a community's own."""
    return typed.replace(prefix, PREFIX, 1) if _has_prefix(tidy(typed[: LONGEST_LINE + 1]), prefix) else typed


def commands_in(post: str) -> str:
    """The commands in a forum post, as one line, which keeps any game's code that the post began with."""
    if len(post) > LONGEST_POST or sum(map(post.count, MARKS)) > MOST_MARKS:
        return ""
    first, *rest = post.split(maxsplit=1) or [""]
    # "Hmmmm" has no vowels either.
    game_code = as_code(first.removeprefix(PREFIX)) if rest and (first.isupper() or not first.isalpha()) else None
    for campaign in campaigns().values():
        if found := campaign.find_commands(rest[0] if game_code else post):
            return f"{game_code or ''} {found}".strip()
    return ""


def parse(typed: str) -> Line:
    """A line or a post that is addressed to the referee."""
    return _parse_short(typed) if len(typed) <= _SHORT else _parse(typed)


@lru_cache(maxsize=1024)
def _parse_short(typed: str) -> Line:
    """Buttons send the same few lines again and again."""
    return _parse(typed)


def _parse(typed: str) -> Line:
    # Team talk, a pick's options or a reason may well quote an order, and must not give it.
    return read_line(typed if _is_free_text(typed) else commands_in(typed) or typed)


def read_line(typed: str) -> Line:
    if len(typed) > LONGEST_LINE:
        limits = f"{LONGEST_LINE:,} characters, or {LONGEST_POST:,} for a post with a command in bold"
        limits += f" and at most {MOST_MARKS:,} marks of formatting"
        raise Refusal("too_long", f"That line is too long. The limit is {limits}.")
    text = tidy(typed)
    words = "join" if _ME_IN.fullmatch(text) else text.removeprefix(PREFIX) if _has_prefix(text) else text
    verb, argument = _split(words)
    game_code = as_code(verb) if argument and not _is_known(verb) else None
    if game_code:
        verb, argument = _split(argument)
    if not _is_known(verb):
        raise unknown_word(verb)
    entry = VOCABULARY.get(verb.casefold())
    if entry and not entry.takes_argument:
        if not game_code and (game_code := as_code(argument)):
            argument = ""
        if verb.casefold() not in _forms():
            require_no_argument(entry.usage, argument)
    if verb.casefold() == "proof":
        game_code = _citation(argument)[0] or game_code
    if verb.casefold() in notation.VERBS:
        notation.read_throw(f"{verb.casefold()} {argument}")
    if verb.casefold() == "share" and argument:
        game_code = _shared_code(argument)
    return Line(verb.casefold(), argument, game_code or "", text)


def _is_free_text(typed: str) -> bool:
    verb, rest = _split(tidy(typed[:100]).removeprefix(PREFIX))
    return (_split(rest)[0] if as_code(verb) else verb).casefold() in _FREE_TEXT


def _split(words: str) -> tuple[str, str]:
    """A verb may also end at a colon, which is dropped, or at a semicolon. An order's may end at a comma."""
    first, comma, rest = words.partition(",")
    if comma and first.casefold() in _forms() and first.casefold() not in VOCABULARY:
        return first, comma + rest
    verb = _VERB.match(words)
    return (verb[1], words[verb.end() :].strip()) if verb else split_verb(words)


@cache
def _forms() -> Mapping[str, Sequence[OrderForm]]:
    """Every game's orders, by the words that they begin with."""
    forms: dict[str, list[OrderForm]] = {}
    for form in (form for game in games().values() for form in game.orders):
        for words in form.verbs:
            forms.setdefault(words.split()[0], []).append(form)
    return forms


@cache
def _verbs_of(sender: str) -> frozenset[str]:
    return frozenset(verb for verb, forms in _forms().items() if any(form.sender == sender for form in forms))


def _has_prefix(text: str, prefix: str = PREFIX) -> bool:
    # A letter must follow, or every "..." in a room would get an answer.
    return text.startswith(prefix) and text[len(prefix) :][:1].isalpha()


def _citation(typed: str) -> tuple[str, int]:
    if citation := read_citation(typed):
        return citation
    raise Refusal("bad_argument", "Say which roll: ", command("proof 12"), ", or ", command("proof K7QF2-12"), ".")


def _shared_code(typed: str) -> str:
    if game_code := as_code(typed.strip("`.")):
        return game_code
    cure: Words = ["Its host gets one, such as K7QF2, by saying ", command("share"), "."]
    raise Refusal("bad_argument", quote(typed), " is not a game's code. ", cure)


def unknown_word(typed: str) -> Refusal:
    known = [*VOCABULARY, *(form.verbs[0] for game in games().values() for form in game.orders)]
    guess = difflib.get_close_matches(typed[:40].casefold(), known, n=1, cutoff=0.7)
    hint: Words = ["Did you mean ", command(guess[0]), "?"] if guess else [command("help"), " lists the commands."]
    return Refusal("unknown_command", "I don't know ", quote(typed), ". ", hint)


def _is_known(verb: str) -> bool:
    return verb.casefold() in VOCABULARY or verb.casefold() in _forms()


def require_argument(line: Line) -> str:
    if not line.argument:
        entry = VOCABULARY[line.verb]
        raise Refusal("missing_argument", "Say ", command(entry.usage), f" to {entry.summary}.")
    return line.argument

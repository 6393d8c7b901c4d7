"""Reading a line of chat into its verb, its argument and its game's code."""

import difflib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import Final, NamedTuple

from rollkeeper.chat.lines import written_lines
from rollkeeper.chat.vocabulary import VOCABULARY
from rollkeeper.commands.codes import as_code, read_citation
from rollkeeper.engine.game import AnyGame, OrderForm
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.registry import campaigns, games
from rollkeeper.engine.text import notation
from rollkeeper.engine.text.parsing import require_no_argument, split_verb
from rollkeeper.messages import Words, command, quote, tidy
from rollkeeper.punctuation import bare, narrowed, unquoted

PREFIX: Final = "."
# What a community may use in its place. None is markup, or a platform's own.
PREFIXES: Final = re.compile(r"(?!\.\.)[!$%&+,.;=?^]{1,3}|[-~]")
LONGEST_LINE: Final = 4000
LONGEST_POST: Final = 32_000
# Each takes far longer to read than a letter does, and the gateway does nothing else meanwhile.
MOST_MARKS: Final = 2000
MARKS: Final = "\n\r\x85\u2028\u2029*_~`[<&\\;"

_SHORT = 24
# Their words may quote an order in bold, and must not give it. A post may begin with the others, but with a capital.
_FREE_TEXT = re.compile(r"(?i:team|pick|ban|hostban|mute|dispute)|join|host|points|season|character|uphold|void")
# The arguments that hold no name and no free text, and so lose nothing with their punctuation.
_KEYWORDS: Final = {
    **dict.fromkeys(("addbot", "autostart", "extend", "forget", "hosting", "link", "proof", "public"), ".*"),
    **dict.fromkeys(("disputes", "help", "rules", "scoring", "share"), ".*"),
    "modlog": "[0-9]*",
    "points": "log(?: [0-9]+)?|claim all",
    "queue": "|join|leave|clear",
    "season": "",
    "wear": "nothing",
}
_FINAL: Final = ("leave", "abort", "close", "start", "forget")
_GOES_ON = re.compile(r"(?:[,;&]|\b(?:and|or|then))$", re.IGNORECASE)
_BOLD_WORD = re.compile(r"(?:\*\*|__|\[b\]|<b>|<strong>)([a-z]++)", re.IGNORECASE)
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
    """Whether a message is plainly meant for the referee."""
    first = next(_lines(typed[: LONGEST_LINE + 1]), "")
    return bool(first) if private else _after_prefix(first, prefix) is not None


def verb_of(typed: str, prefix: str) -> str:
    """The command that a message begins with, after the prefix. Empty if there is none."""
    return _command_in(_after_prefix(next(_lines(typed[:100]), ""), prefix) or "")


def unheard_command(typed: str, prefix: str, *, in_team_channel: bool = False) -> Refusal | None:
    """Why a command will not be carried out, in a message that does not begin with one."""
    post = "\n".join(typed[:LONGEST_POST].splitlines()[:MOST_MARKS])
    if in_team_channel:
        # A mistyped order must not be passed on as talk either.
        below = (_after_prefix(line, prefix) or _slash_command(line) for line in list(_lines(post))[1:])
        return next((_among_lines(split_verb(words)[0]) for words in below if words), None)
    if _is_too_long_to_read(typed) and any(word.lower() in _verbs_in_posts() for word in _BOLD_WORD.findall(typed)):
        return _too_long()

    def first_verb(lines: Iterable[str]) -> str:
        marked = (line for line in lines if line and not line[0].isalnum())
        return next(filter(None, (verb_of(line, prefix) or _slash_command(line) for line in marked)), "")

    # Finding the quotations is slower, and few messages need it.
    verb = first_verb(post.splitlines()[1:]) and first_verb(written_lines(post))
    return _among_lines(verb) if verb else None


def commands_in(post: str, prefix: str = PREFIX) -> str:
    """The commands in a forum post, as one line, which keeps any game's code that the post began with."""
    if _is_too_long_to_read(post):
        return ""
    first, *rest = post.split(maxsplit=1) or [""]
    # "Hmmmm" has no vowels either.
    may_be_code = rest and (first.isupper() or not first.isalpha())
    game_code = as_code(first.removeprefix(prefix).removeprefix(PREFIX)) if may_be_code else None
    for campaign in campaigns().values():
        if found := campaign.find_commands(rest[0] if game_code else post):
            return f"{game_code or ''} {found}".strip()
    return ""


def parse(typed: str, prefix: str = PREFIX) -> Line:
    """A line or a post that is addressed to the referee."""
    return _parse_short(typed, prefix) if len(typed) <= _SHORT else _parse(typed, prefix)


@lru_cache(maxsize=1024)
def _parse_short(typed: str, prefix: str) -> Line:
    """Buttons send the same few lines again and again."""
    return _parse(typed, prefix)


def _parse(typed: str, prefix: str) -> Line:
    first = next(_lines(typed[: LONGEST_LINE + 1]), "")
    if not _begins_a_command(first, prefix) and (found := commands_in(typed, prefix)):
        if refusal := unheard_command(typed, prefix) or unheard_command(typed, PREFIX):
            raise refusal
        return read_line(found)
    if len(typed) > LONGEST_LINE:
        raise _too_long()
    return read_line(_as_one_line(typed, prefix))


def read_line(typed: str) -> Line:
    """Reads one command, which has no prefix."""
    if len(typed) > LONGEST_LINE:
        raise _too_long()
    text = tidy(typed)
    game_code, verb, argument = _split_with_code(text)
    if not _is_known(verb):
        raise unknown_word(verb)
    verb = verb.casefold()
    entry = VOCABULARY.get(verb)
    if verb in _KEYWORDS and re.fullmatch(_KEYWORDS[verb], bare(argument), re.IGNORECASE):
        argument = bare(argument)
    if entry and not entry.takes_argument:
        argument = bare(argument)
        if not game_code and (game_code := as_code(argument) or ""):
            argument = ""
        if verb not in _forms():
            require_no_argument(entry.usage, argument)
    if verb in _FINAL and "?" in narrowed(text):
        raise Refusal("bad_argument", command(verb), " cannot be taken back, so say it without a question mark.")
    if verb == "proof":
        game_code = _citation(argument)[0] or game_code
    if verb in notation.VERBS:
        argument = notation.in_notation(verb, argument)
    if verb == "share" and argument:
        game_code = _shared_code(argument)
    return Line(verb, argument, game_code, text)


def _lines(typed: str) -> Iterator[str]:
    return filter(None, map(tidy, typed.splitlines()))


def _as_one_line(typed: str, prefix: str) -> str:
    """Runs a message's lines together. Raises a Refusal if a command would be lost among another's words."""
    first, *later = list(_lines(typed)) or [""]
    parts = [_without_prefix(first, prefix)]
    verb = _split_with_code(parts[0])[1].casefold()
    for line in later:
        words = _without_prefix(line, prefix)
        other = _command_in(words) or _slash_command(line) or (split_verb(words)[0] if words != unquoted(line) else "")
        if other and not (_combines(verb) and _combines(_split(words)[0].casefold())):
            raise _among_lines(other)
        separator = "" if _GOES_ON.search(parts[-1][-5:]) else ";" if other else "," if verb == "pick" else ""
        parts.append(f"{separator} {words if other else line}")
    if later and not _combines(verb) and (in_bold := commands_in("\n".join(later))):
        raise _among_lines(split_verb(in_bold)[0])
    # One option to a line, so the last line's `and` is its own.
    return "".join(parts) + ("," if verb == "pick" and len(later) > 1 else "")


def _among_lines(verb: str) -> Refusal:
    cure = "Send each command as a message of its own, and keep its words on one line."
    return Refusal("several_commands", "Nothing was done, because a later line begins with ", quote(verb), f". {cure}")


def _too_long() -> Refusal:
    limits = f"{LONGEST_LINE:,} characters, or {LONGEST_POST:,} for a post with a command in bold"
    limits += f" and at most {MOST_MARKS:,} marks of formatting"
    return Refusal("too_long", f"That line is too long. The limit is {limits}.")


def _is_too_long_to_read(post: str) -> bool:
    return len(post) > LONGEST_POST or sum(map(post.count, MARKS)) > MOST_MARKS


def _begins_a_command(line: str, prefix: str) -> bool:
    """Whether a message's first line shows that it is no post."""
    if verb_of(line, prefix) or verb_of(line, PREFIX) or line.casefold() in VOCABULARY:
        return True
    verb, rest = split_verb(line[:100])
    return bool(_FREE_TEXT.fullmatch((split_verb(rest)[0] if as_code(verb) else verb).partition(":")[0]))


def _after_prefix(line: str, prefix: str) -> str | None:
    """The words of a line that has the prefix, or None for any other."""
    if line[:6].lower() == "/me in" and not bare(line[6:]):
        return "join"
    if narrowed(line[: len(prefix)]) != prefix:
        return None
    words = line[len(prefix) :]
    # A letter must follow, or every "..." in a room would get an answer.
    if line.startswith(prefix) and words[:1].isalpha():
        return words
    # A phone puts a space after a stop, or widens it. Talk begins so too, and a list's items with `- `.
    may_be_spaced = not words.startswith(" ") or prefix[-1] in ".,;!?"
    return words.strip() if may_be_spaced and words.strip()[:1].isalpha() and _command_in(words.strip()) else None


def _without_prefix(line: str, prefix: str) -> str:
    """Where none is needed, the usual one will do too. A command that was copied may have its quotes."""
    line = unquoted(line)
    return _after_prefix(line, prefix) or _after_prefix(line, PREFIX) or line


def _command_in(words: str) -> str:
    """The verb, if the words could be a command. `leave it to me` could not."""
    _, verb, argument = _split_with_code(words[:100])
    verb = verb.casefold()
    entry = VOCABULARY.get(verb)
    fits = entry and (entry.takes_argument or not bare(argument) or as_code(bare(argument)))
    return verb if fits or verb in _forms() else ""


def _slash_command(line: str) -> str:
    """The verb of a line such as `/join` or `/join@bot`, which a platform takes only at the start of a message."""
    return _command_in(re.sub(r"@\w+", "", line[1:100], count=1)) if line.startswith("/") else ""


def _split_with_code(words: str) -> tuple[str, str, str]:
    """The game's code, which may be empty, the verb and the argument."""
    verb, argument = _split(words)
    if argument and not _is_known(verb) and (game_code := as_code(verb)):
        return game_code, *_split(argument)
    return "", verb, argument


def _split(words: str) -> tuple[str, str]:
    """A verb may also end at a colon, which is dropped, or at a semicolon. An order's may end at a comma."""
    start = narrowed(words[:100])
    first, comma, _ = start.partition(",")
    if comma and first.casefold() in _forms() and first.casefold() not in VOCABULARY:
        return first, comma + words[len(first) + 1 :]
    if verb := _VERB.match(start):
        return verb[1], words[verb.end() :].strip()
    first, rest = split_verb(words)
    word = bare(first.lstrip("\u200b\u2060"))
    return word if _is_known(word) or as_code(word) else first, rest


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


@cache
def _verbs_in_posts() -> frozenset[str]:
    return frozenset(form.verbs[0] for game in games().values() if game.in_campaign for form in game.orders)


def _combines(verb: str) -> bool:
    return any(form.combines for form in _forms().get(verb, ()))


def _citation(typed: str) -> tuple[str, int]:
    if citation := read_citation(typed):
        return citation
    raise Refusal("bad_argument", "Say which roll: ", command("proof 12"), ", or ", command("proof K7QF2-12"), ".")


def _shared_code(typed: str) -> str:
    if game_code := as_code(typed):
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

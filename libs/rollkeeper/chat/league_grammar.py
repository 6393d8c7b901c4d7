"""Reading the league's commands, as far as that can go without looking anyone up."""

import re
from collections.abc import Mapping, Sequence
from typing import Final, NamedTuple

from rollkeeper.chat.grammar import Line
from rollkeeper.commands.codes import as_code, read_citation
from rollkeeper.community.league.scores import ALL_TIME, find_season, seasons_named
from rollkeeper.community.league.state import League, Season
from rollkeeper.engine.game import AnyGame
from rollkeeper.engine.names.labels import LONGEST_NAME
from rollkeeper.engine.names.matching import fold
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.registry import game_named
from rollkeeper.engine.text.parsing import split_verb
from rollkeeper.messages import Words, command, quote
from rollkeeper.punctuation import bare, narrowed
from rollkeeper.v1.league_pb2 import LeagueCommand

LARGEST_ADJUSTMENT: Final = 1_000_000
LARGEST_SCORE: Final = 1000

_ADJUSTMENT = re.compile(r"(.+?),? (-|\+ ?)([0-9]+)(?:[.,:;!]* (.*)|[.!]*)")
_SETTING = re.compile(r"(win|play)=([0-9]{1,4})")
_MOST_WORDS_IN_A_TITLE: Final = 6


class Adjustment(NamedTuple):
    name: str
    points: int
    why: str


def read_top(argument: str, league: League, labels: Mapping[str, str]) -> tuple[AnyGame | None, Sequence[Season]]:
    if not argument or fold(argument) == ALL_TIME or find_season(league, labels, argument):
        return None, seasons_named(league, labels, argument)
    words = argument.split()
    for count in range(min(len(words), _MOST_WORDS_IN_A_TITLE), 0, -1):
        if game := game_named(" ".join(words[:count])):
            return game, seasons_named(league, labels, " ".join(words[count:]))
    cure: Words = [command("games"), " and ", command("season"), " list them."]
    raise Refusal("unknown_season", "There is no game or season ", quote(argument), ". ", cure)


def read_adjustment(argument: str) -> Adjustment | None:
    """The sign tells where the name ends, since a name may end in digits."""
    if not (found := _ADJUSTMENT.fullmatch(narrowed(argument))):
        return None
    if not 0 < int(found[3]) <= LARGEST_ADJUSTMENT:
        raise Refusal("bad_argument", f"Give or take from 1 to {LARGEST_ADJUSTMENT:,} points at a time.")
    name, why = (argument[slice(*found.span(group))] for group in (1, 4))
    return Adjustment(name, int(found[3]) * (-1 if found[2] == "-" else 1), why)


def points_usage() -> Refusal:
    changes: Words = [command("points NAME +5 [why]"), " or ", command("points NAME -5 [why]")]
    others: Words = [command("points log"), " shows what staff have done, and ", command("points claim NAME")]
    return Refusal("bad_argument", "Say ", changes, ", with the sign. ", others, " hands over imported points.")


def read_scoring(argument: str) -> LeagueCommand.Score:
    score = LeagueCommand.Score()
    for typed in re.sub("(?i)[,;&]| and ", " ", re.sub(" ?= ?", "=", argument)).split():
        found = _SETTING.fullmatch(typed.lower())
        if not found or int(found[2]) > LARGEST_SCORE:
            cure: Words = [
                "Say, for example, ",
                command("scoring win=3 play=1"),
                f", each from 0 to {LARGEST_SCORE:,}.",
            ]
            raise Refusal("bad_option", "I can't use ", quote(typed), ". ", cure)
        setattr(score, found[1], int(found[2]))
    return score


def read_season_name(argument: str) -> str:
    verb, name = split_verb(argument)
    if bare(verb).lower() != "new" or not name:
        past: Words = [command("top SEASON"), " shows a past one."]
        raise Refusal("bad_argument", "Say ", command("season new NAME"), " to begin a season. ", past)
    if len(name) > LONGEST_NAME:
        raise Refusal("too_long", quote(name), f" is too long. The limit is {LONGEST_NAME} characters.")
    if fold(name) == ALL_TIME or game_named(name):
        raise Refusal("name_taken", quote(name), " means something else to ", command("top"), ". Pick another name.")
    return name


def read_dispute(line: Line) -> LeagueCommand.Dispute:
    """Its code is empty if the line gave none."""
    typed, why = split_verb(line.argument)
    if not (citation := read_citation(typed)):
        examples: Words = [command("dispute 12 [why]"), ", or ", command("dispute K7QF2-12 [why]")]
        raise Refusal("bad_argument", "Say which roll: ", examples, ".")
    return LeagueCommand.Dispute(code=citation[0] or line.code, roll=citation[1], why=why)


def read_code(line: Line) -> tuple[str, str]:
    """The game's code, also from a roll's citation or from before the verb, and the rest of the words."""
    typed, rest = split_verb(line.argument)
    code = as_code(bare(typed).partition("-")[0])
    if line.code:
        return line.code, rest if code == line.code else line.argument
    if code is None:
        raise Refusal("bad_argument", "Give the game's code first, as in ", command(f"{line.verb} K7QF2"), ".")
    return code, rest


def read_ruling(line: Line) -> LeagueCommand.Rule:
    code, why = read_code(line)
    if line.verb == "void" and not why:
        raise Refusal("missing_argument", "Say why, for the players and the staff: ", command(f"void {code} why"), ".")
    return LeagueCommand.Rule(code=code, void=line.verb == "void", why=why)

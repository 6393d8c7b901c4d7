"""The lines that go to the lobby: hosting and its queue, characters, wallets and a community's defaults."""

import re
from collections.abc import Sequence
from typing import Final

from rollkeeper.chat.grammar import Line, require_argument
from rollkeeper.engine.campaign import Campaign
from rollkeeper.engine.names.matching import fold
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.registry import campaigns, game_named, games, require_game
from rollkeeper.engine.text.parsing import split_verb
from rollkeeper.messages import Words, code, command, listed, quote
from rollkeeper.punctuation import bare, narrowed
from rollkeeper.v1.bus_pb2 import Command, HostGame, PutCharacters, ReviewCharacter, SetDefaults, Setting
from rollkeeper.v1.gateway_pb2 import CharacterRecord

LOBBY_VERBS: Final = frozenset({"host", "character", "approve", "waive", "reject", "defaults"})
LOBBY_QUESTIONS: Final = frozenset({"characters", "standings"})

_BEFORE_A_SETTING = re.compile(r"(?i)(?:^|[,;]? (?:and |& )?|[,;])(?=[\w-]+=)")
_SEMICOLON = re.compile("[;\uff1b]")
_SETTINGS = re.compile(r"\s*[\w-]+ ?=.*")
_STARTER = re.compile(r"\s*as[: ](.*)", re.IGNORECASE)
_AS_NAME = re.compile(" as ", re.IGNORECASE)
_FIELD = re.compile(r"\s*(\w+)\s*[:=\uff1a]?\s*(.*)")
_SOURCES: Final = {"new": PutCharacters.SOURCE_NEW, "edit": PutCharacters.SOURCE_EDIT}


def is_question(line: Line) -> bool:
    """Whether it only asks about the community."""
    if line.verb == "character":
        return split_verb(line.argument)[0].lower() not in (*_SOURCES, "retire")
    return line.verb in LOBBY_QUESTIONS or (line.verb == "defaults" and "=" not in narrowed(line.argument))


def lobby_command(line: Line) -> Command:
    argument = require_argument(line)
    if line.verb == "host":
        return Command(host_game=_host(argument))
    if line.verb == "defaults":
        subject, settings = _with_settings(argument)
        return Command(set_defaults=SetDefaults(subject=subject_named(subject), options=settings))
    verb, rest = split_verb(argument) if line.verb == "character" else (line.verb, argument)
    if verb.lower() in _SOURCES:
        return Command(put_characters=_put(_SOURCES[verb.lower()], rest))
    verdict = ReviewCharacter.Verdict.Value(f"VERDICT_{verb.upper()}")
    return Command(review_character=ReviewCharacter(name=rest, verdict=verdict))


def subject_named(typed: str) -> str:
    """The id of a campaign, or of a game."""
    if (campaign := bare(typed).lower()) in campaigns():
        return campaign
    if game := game_named(typed):
        return game.id
    subjects = listed([code(each) for each in (*campaigns(), *(g.id for g in games().values() if g.hostable))], "or")
    raise Refusal("unknown_game", "Say ", command("defaults GAME option=value"), ", where GAME is ", subjects, ".")


def split_character(words: str, own: Sequence[str]) -> tuple[str, int | None]:
    """An entry without its `as NAME`, and which of the sender's characters that names."""
    keys = [fold(name) for name in own]
    for found in _AS_NAME.finditer(words):
        entry, name = words[: found.start()].strip(), words[found.end() :]
        if fold(name) in keys:
            return entry, keys.index(fold(name))
        # After a longer entry, it may be part of a name, as in `Found: Thick as Thieves`.
        if " " not in entry:
            raise Refusal("unknown_name", "You have no approved character called ", quote(name), ".")
    return words, None


def character_example() -> str:
    fields = (f"{name} {example}" for name, example in _campaign().fields.items())
    return "; ".join(["character new Blaze", "faction Heroes", *fields])


def _host(argument: str) -> HostGame:
    first, rest = split_verb(argument)
    game = game_named(first) or game_named(argument)
    if game and game.in_campaign:
        hosting = HostGame(game=game.id)
        parts: list[str] = []
        for part in _SEMICOLON.split(rest) if game_named(first) else ():
            if starter := _STARTER.fullmatch(part) if parts else None:
                hosting.character = starter[1].strip()
            elif parts and _SETTINGS.fullmatch(part):
                hosting.options.extend(_with_settings(part.strip())[1])
            else:
                parts.append(part)
        hosting.brief = ";".join(parts)
        return hosting
    if game and game.by_hand:
        return HostGame(game=game.id, brief="" if game_named(argument) else rest)
    title, settings = _with_settings(argument)
    return HostGame(game=require_game(title).id, options=settings)


def _with_settings(words: str) -> tuple[str, list[Setting]]:
    words = re.sub(" ?[=\uff1d] ?", "=", words)
    # A value may be free text, so it is cut from the words as typed.
    gaps = [edge for gap in _BEFORE_A_SETTING.finditer(narrowed(words)) for edge in gap.span()]
    before, *settings = (words[start:end] for start, end in zip([0, *gaps[1::2]], [*gaps[::2], None], strict=True))
    pairs = (setting.rstrip(",").partition("=") for setting in settings)
    return before, [Setting(name=name, value=value) for name, _, value in pairs]


def _put(source: PutCharacters.Source.ValueType, words: str) -> PutCharacters:
    campaign = _campaign()
    name, *parts = _SEMICOLON.split(words)
    if not name.strip() or not parts:
        raise Refusal("missing_argument", "Say, for example, ", command(character_example()), ".")
    record, known = CharacterRecord(name=name.strip()), ["faction", *campaign.fields]
    for part in filter(str.strip, parts):
        field = _FIELD.fullmatch(part)
        if not field or field[1].lower() not in known or field[1].lower() in record.fields:
            fields: Words = listed([code(each) for each in known], "or")
            raise Refusal("bad_argument", quote(part.strip()), " must begin with ", fields, ", each used once.")
        record.fields[field[1].lower()] = field[2].strip()
    record.faction = record.fields.pop("faction", "")
    return PutCharacters(campaign=campaign.id, puts=[PutCharacters.Put(record=record)], source=source)


def _campaign() -> Campaign:
    """Characters made in chat are for the first campaign that is installed."""
    for campaign in campaigns().values():
        return campaign
    raise Refusal("unknown_game", "No game here has lasting characters.")

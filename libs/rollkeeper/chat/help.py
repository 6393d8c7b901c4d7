"""The commands `games`, `help` and `rules`."""

import difflib
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TypeAlias

from rollkeeper.commands.declaration import Activity, ChatCommand, answer
from rollkeeper.community.defaults import word_option
from rollkeeper.engine.data import built_in
from rollkeeper.engine.game import AnyGame, OrderForm
from rollkeeper.engine.names.matching import fold
from rollkeeper.engine.options import Option, offered
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.registry import game_named, games
from rollkeeper.engine.rulebook import COMMON, Rulebook
from rollkeeper.messages import Words, code, command, joined, lines, listed, quote

# By verb and by alias.
Commands: TypeAlias = Mapping[str, ChatCommand]


def help_commands(commands: Commands) -> list[ChatCommand]:
    declare = partial(ChatCommand, public=True, activity=Activity.READ, static=True)
    return [
        declare("games", "list the games", lambda _: answer(_games()), menu="List the games"),
        declare(
            "help [GAME|COMMAND]",
            "explain a game's orders and options, or a command",
            lambda call: answer(_help(commands, call.argument) if call.argument else _overview(commands)),
            keywords=".*",
            when_disabled="refused",
            menu="Explain a game or a command",
        ),
        declare(
            "rules GAME|ID",
            "quote a game's rules, or one rule such as CL-3",
            lambda call: answer(_rules(call.require_argument())),
            keywords=".*",
        ),
    ]


def unknown_word(commands: Commands, typed: str) -> Refusal:
    known = [*commands, *(form.verbs[0] for game in games().values() for form in game.orders)]
    guess = difflib.get_close_matches(typed[:40].casefold(), known, n=1, cutoff=0.7)
    hint: Words = ["Did you mean ", command(guess[0]), "?"] if guess else [command("help"), " lists the commands."]
    return Refusal("unknown_command", "I don't know ", quote(typed), ". ", hint)


def _games() -> Words:
    listing: list[Words] = [[code(g.id), f" ({_seats(g)}): {g.summary}"] for g in games().values() if g.hostable]
    return lines([*listing, [command("host GAME"), " opens one, and ", command("help GAME"), " explains it."]])


def _overview(commands: Commands) -> Words:
    def usages(who: str) -> Words:
        return joined(map(command, dict.fromkeys(each.usage for each in commands.values() if each.who == who)), ", ")

    return lines(
        [
            ["Anyone: ", usages("anyone"), "."],
            ["A game's players: ", usages("player"), "."],
            ["Whoever may host (see ", command("roles"), "): ", usages("hosting"), "."],
            ["A game's host: ", usages("host"), "."],
            ["Staff: ", usages("staff"), ", and the host's commands in any game."],
            ["Send a game's own orders to me in private. ", command("help GAME"), " lists them."],
        ]
    )


def _help(commands: Commands, topic: str) -> Words:
    if game := game_named(topic):
        return _game_help(game)
    verb = topic.split()[0].strip(".:").casefold()
    if meanings := lines([_command_help(commands.get(verb)), *_order_help(verb)]):
        return meanings
    raise unknown_word(commands, topic)


def _command_help(entry: ChatCommand | None) -> Words:
    if not entry:
        return ()
    who = {"host": " For the host only.", "staff": " For staff only."}.get(entry.who, "")
    aliases: Words = [" Or say ", listed(list(map(command, entry.aliases)), "or"), "."] if entry.aliases else ""
    example: Words = [" For example: ", command(line)] if entry.example and (line := entry.example()) else ""
    return [command(entry.usage), f": {entry.summary}.{who}", aliases, example]


def _order_help(verb: str) -> list[Words]:
    """Explain each order with this verb once, and name the games that have it."""
    titles: dict[OrderForm, list[str]] = {}
    for game in games().values():
        for form in game.orders if game.hostable else ():
            if any(words.split()[0] == verb for words in form.verbs):
                titles.setdefault(form, []).append(game.title)
    return [
        [code(form.usage), f": {form.summary}. An order in ", listed(having), f"{_how_to_send([form])}."]
        for form, having in titles.items()
    ]


def _how_to_send(forms: Sequence[OrderForm]) -> str:
    secret = [form.is_secret for form in forms]
    return ", to send in private" if all(secret) else "; send the secret ones in private" if any(secret) else ""


def _game_help(game: AnyGame) -> Words:
    setting = command(f"{'defaults' if game.in_campaign else 'host'} {game.id} option=value")
    options = list(offered(game.options, built_in(game.files)))
    return lines(
        [
            f"{game.title} ({_seats(game)}). {game.summary} {game.credit}",
            _campaign_help(game),
            f"Orders{_how_to_send(game.orders)}:" if game.orders else "",
            *([code(form.usage), f": {form.summary}"] for form in game.orders),
            ["Options, for ", setting, ":"] if options else "",
            *map(_option_help, options),
            [command("board"), " shows the board."] if game.board else "",
            [command(f"rules {game.id}"), " has the rules."],
        ]
    )


def _option_help(option: Option) -> Words:
    default = option.show(option.default)
    shown = word_option(option, default) if option.kind == "word" else code(f"{option.name}={default}")
    return [shown, f": {option.summary}"]


def _campaign_help(game: AnyGame) -> Words:
    if not (part := game.in_campaign):
        return ()
    opener = "Anyone with an approved " if part.starters_entry else "Staff open one with "
    how: Words = [command("character"), " opens one with "] if part.starters_entry else ""
    return [opener, how, code(part.brief_usage), ". A command also counts in bold inside a post."]


def _rules(topic: str) -> Words:
    if fold(topic) == "common":
        return _quoted(COMMON)
    if game := game_named(topic):
        common: Words = [command("rules common"), " has the rules that all games share."]
        return lines([f"{game.title}. {game.credit}", _quoted(game.rulebook), common])
    for book in (COMMON, *(game.rulebook for game in games().values())):
        for rule, text in book.rules.items():
            if fold(rule) == fold(topic):
                return _rule(rule, text)
    cure: Words = ["Try ", command("games"), ", or an id such as ", command("rules G-6"), "."]
    raise Refusal("unknown_rule", "There is no game or rule called ", quote(topic), ". ", cure)


def _quoted(book: Rulebook) -> Words:
    return lines(_rule(rule, text) for rule, text in book.rules.items())


def _rule(rule: str, text: str) -> Words:
    return [f"{rule}: ", [code(part) if n % 2 else part for n, part in enumerate(text.split("`"))]]


def _seats(game: AnyGame) -> str:
    return f"{game.table_sizes} players"

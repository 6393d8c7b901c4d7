"""Generates the manual's tables from the code. With --check, fails if one is out of date.

A page asks for a table with the lines `<!-- generated: NAME [ARGUMENT ...] -->` and `<!-- end generated -->`.
"""

import inspect
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import fields
from importlib.metadata import distribution
from pathlib import Path
from typing import Final, get_args

import click

from rollkeeper.chat.vocabulary import VOCABULARY
from rollkeeper.commands.declaration import Who
from rollkeeper.engine.data import built_in
from rollkeeper.engine.options import Option, offered
from rollkeeper.engine.registry import campaigns, games
from rollkeeper.runtime.metrics import METRICS
from rollkeeper.runtime.settings import SECRETS, Settings, variable
from rollkeeper_cli.main import rollkeeper

DOCS: Final = Path(__file__).resolve().parent.parent / "docs"
_OPENING: Final = "<!-- generated:"
_REGION: Final = re.compile(rf"^({_OPENING} ([^\n]+) -->\n)(?:(?!{_OPENING}).)*?^(<!-- end generated -->)", re.M | re.S)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [" | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in row) for row in (headings, *rows)]
    header, *body = (f"| {line} |\n" for line in lines)
    return "".join([header, "|---" * len(headings), "|\n", *body])


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:].removesuffix(".") + "." if text else ""


def _code(*words: str) -> str:
    return ", ".join(f"`{word}`" for word in words)


def chat_commands() -> str:
    rows = (
        [_code(each.usage, *each.aliases), _sentence(each.summary), who, "public" if each.public else "private"]
        for who in get_args(Who)
        for each in sorted(VOCABULARY.values(), key=lambda each: each.verb)
        if each.who == who
    )
    return table(["Command", "What it does", "Who", "Answer"], rows)


def _cli(command: click.Command, path: str = "") -> Iterator[tuple[str, click.Command]]:
    if not isinstance(command, click.Group):
        yield path.strip(), command
        return
    context = click.Context(command)
    for name in command.list_commands(context):
        if found := command.get_command(context, name):
            yield from _cli(found, f"{path} {name}")


def cli_commands() -> str:
    rows = []
    for name, command in _cli(rollkeeper):
        context = click.Context(command)
        usage = [name]
        for each in command.params:
            if isinstance(each, click.Argument):
                usage += each.get_usage_pieces(context)
            else:
                usage.append(each.opts[0] if each.required else f"[{each.opts[0]}]")
        # A paragraph marked \b is laid out for a terminal.
        paragraphs = [each for each in inspect.cleandoc(command.help or "").split("\n\n") if "\b" not in each]
        rows.append([_code(" ".join(usage)), " ".join(paragraphs)])
    return table(["Command", "What it does"], rows)


def cli_flags() -> str:
    users: dict[tuple[str, str], list[str]] = defaultdict(list)
    for name, command in _cli(rollkeeper):
        for each in command.params:
            if isinstance(each, click.Option) and (record := each.get_help_record(click.Context(command))):
                users[record].append(name)
    rows = ([_code(flag), _code(*names), _flag_help(text)] for (flag, text), names in users.items())
    return table(["Flag", "Of", "Meaning"], sorted(rows, key=lambda row: row[0].strip("`-")))


def _flag_help(text: str) -> str:
    """Rewrites click's `[default: 100; 1<=x<=9]` as sentences."""
    text = re.sub(r"(\d+)<=x<=(\d+)", lambda ends: f"from {int(ends[1]):,} to {int(ends[2]):,}", text)
    return re.sub(r"\[([^][]+)\]$", lambda notes: " ".join(map(_sentence, notes[1].split("; "))), text)


def settings() -> str:
    rows = []
    for each in fields(Settings):
        about = each.metadata
        limits = f" It is {about['must_be']}." if each.type is int else ""
        names = [variable(each.name), *[f"{variable(each.name)}_FILE"] * (each.name in SECRETS)]
        rows.append([_code(*names), str(about["unset"]), about["meaning"] + limits])
    return table(["Variable", "Default", "Meaning"], rows)


def metrics() -> str:
    rows = []
    for each in METRICS:
        source, _, meaning = each.meaning.partition(": ")
        rows.append([source, _code(each.name), each.kind, each.label and _code(each.label), _sentence(meaning)])
    return table(["From", "Name", "Kind", "Label", "Meaning"], rows)


def orders(*ids: str) -> str:
    """Several games share one table, which says whose each order is."""
    users: dict[tuple[str, str], list[str]] = defaultdict(list)
    for game_id in ids:
        for form in games()[game_id].orders:
            users[form.usage, form.summary].append(game_id)
    rows = ([_code(usage), _sentence(summary) + _only(names, ids)] for (usage, summary), names in users.items())
    return table(["Order", "What it does"], rows)


def options(*ids: str) -> str:
    """Each id is a game's or a campaign's."""
    users: dict[Option, list[str]] = defaultdict(list)
    for name in ids:
        game = games().get(name)
        for option in offered(game.options, built_in(game.files)) if game else campaigns()[name].limits:
            users[option].append(name)
    rows = (
        [_code(each.name), _default(each), _values(each), _sentence(each.summary) + _only(names, ids) + _setter(each)]
        for each, names in users.items()
    )
    return table(["Option", "Default", "Values", "Meaning"], rows)


def _only(names: Sequence[str], ids: Sequence[str]) -> str:
    return f" Only in {_code(*names)}." if len(names) < len(ids) else ""


def _setter(option: Option) -> str:
    return " Staff set it." if option.staff_only else ""


def _default(option: Option) -> str:
    return "built in" if option.kind == "list" else _code(option.show(option.default))


def _values(option: Option) -> str:
    match option.kind:
        case "flag":
            return _code("true", "false")
        case "word":
            return _code(*option.words)
        case "list":
            return _code(option.show(option.default))
    limits = f"{option.show(option.allowed[0])} to {option.show(option.allowed[-1])}"
    return f"{limits}, or {_code(option.zero)}" if option.zero else limits


TABLES: Final[dict[str, Callable[..., str]]] = {
    each.__name__: each for each in (chat_commands, cli_commands, cli_flags, settings, metrics, orders, options)
}


def filled(page: str) -> str:
    def fill(region: re.Match[str]) -> str:
        name, *arguments = region[2].split()
        if name not in TABLES:
            sys.exit(f"There is no table called {name}. Use one of: {', '.join(TABLES)}.")
        return region[1] + TABLES[name](*arguments) + region[3]

    page, count = _REGION.subn(fill, page)
    if count != len(re.findall(f"^{_OPENING}", page, re.M)):
        sys.exit(f"Each `{_OPENING} NAME -->` needs its own `<!-- end generated -->` below it.")
    return page


def missing(pages: Iterable[str]) -> list[str]:
    """Returns the tables that no page asks for, such as the orders of a new built-in game."""
    requests = [region[2].split() for page in pages for region in _REGION.finditer(page)]
    shown = {f"{name} {argument}".strip() for name, *arguments in requests for argument in ("", *arguments)}
    ours = [games()[each.name] for each in distribution("rollkeeper").entry_points.select(group="rollkeeper.games")]
    needed = [*TABLES, *(f"orders {game.id}" for game in ours if game.orders)]
    needed += [f"options {game.id}" for game in ours if game.options]
    return [name for name in needed if name not in shown]


def main(folder: Path, check: bool) -> None:
    pages = {path: path.read_text("utf-8") for path in sorted(folder.rglob("*.md"))}
    if absent := missing(pages.values()):
        sys.exit(f"No page has these tables: {', '.join(absent)}. Add `{_OPENING} {absent[0]} -->` to one.")
    stale = {path: fresh for path, page in pages.items() if (fresh := filled(page)) != page}
    if stale and check:
        sys.exit(f"Out of date: {', '.join(path.name for path in stale)}. Run: .venv/bin/python scripts/docs.py")
    for path, fresh in stale.items():
        path.write_text(fresh, "utf-8")
    print("The manual's generated tables are current.")


if __name__ == "__main__":
    main(DOCS, check="--check" in sys.argv)

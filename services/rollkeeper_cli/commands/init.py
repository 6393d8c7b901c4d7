import json
import os
import re
import sys
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import click

from rollkeeper.runtime.settings import DEFAULT_COMMUNITY, Settings, SetupError
from rollkeeper_adapters.kit import Config, Platform
from rollkeeper_adapters.settings_file import (
    parse_settings,
    platform_named,
    platforms,
    read_settings,
    read_text,
)
from rollkeeper_cli.beacon_checks import ELSEWHERE, check_beacon
from rollkeeper_cli.commands.doctor import check_platform, tell
from rollkeeper_cli.running import run
from rollkeeper_local.errors import LocalError, explained
from rollkeeper_local.files import make_folders, write_atomically
from rollkeeper_local.home import Home
from rollkeeper_local.output import PROGRAM

_HEADING = """\
# Rollkeeper's chat platforms. `rollkeeper doctor` checks this file, and `rollkeeper up` reads it as it starts.
community = "{community}"
"""
_FIRST_GAME = """\

Then say `.host classic` where the bot is. Everyone says `.join`, and you say `.start`.
Alone? Say `.addbot 3` before `.start`."""
_BEACON = """
Beacon dice keep even you, who hold the key, from foreseeing a roll. Each roll then waits up to about 6 seconds for a
number from drand, a free public service. Rollkeeper calls its relays over HTTPS, and sends them nothing but the round
that it wants. While none answers, games wait, until staff choose to go on without."""

_Table = dict[str, str | list[str]]


@click.command()
@click.argument("platform", required=False, type=click.Choice(platforms(), case_sensitive=False))
@click.option("--name", help="For a second adapter on one platform.  [default: PLATFORM]")
@click.option("--community", help=f"Adapters of one community share games and points.  [default: {DEFAULT_COMMUNITY}]")
@click.option(
    "--set", "given", metavar="KEY=VALUE", multiple=True, help="Answer a question, or give any other setting."
)
@click.option(
    "--beacon/--no-beacon",
    default=None,
    help="Whether dice wait for drand, an outside service. With no PLATFORM, set only this.  [default: ask, or off]",
)
def init(
    platform: str | None, name: str | None, community: str | None, given: Sequence[str], beacon: bool | None
) -> None:
    """Add a chat platform to the settings file, and check it.

    It also offers beacon dice. Secrets are never written down: they come from the environment.
    """
    path = Home.from_environment().settings_file
    is_for_up = not os.environ.get("ROLLKEEPER_GATEWAY")
    try:
        if beacon is not None and not is_for_up:
            raise SetupError(f"Only `up` reads that from the settings file. {ELSEWHERE}")
        before = read_text(path) or _HEADING.format(community=community or DEFAULT_COMMUNITY)
        known = parse_settings(before, path)
        if beacon is not None and not (platform or name or given):
            _save(path, _with_beacon(before, beacon, path))
            run(partial(_tell_beacon, path))
            return
        platform = platform or click.prompt("Platform", type=click.Choice(platforms(), case_sensitive=False))
        name, kind = (name or platform).lower(), platform_named(platform)
        if name in known.adapters:
            raise SetupError(f"{path} has {name} already. Edit it there, or add another with --name.")
        table: _Table = {"platform": platform} if name != platform else {}
        table |= {"community": community} if community and community.lower() != known.community else {}
        parse_settings(before + _written(name, table), path)
        text = before + _written(name, table | _ask(kind, _answers(given)))
        section = parse_settings(text, path).adapter(name)
        secrets = _secrets(kind, Config(name=name, community=section.community, rooms=()))
        section.load(dict.fromkeys(secrets, "unknown"))
        if beacon is None and known.beacon is None and is_for_up and sys.stdin.isatty():
            click.echo(_BEACON)
            beacon = click.confirm("Use beacon dice?", default=False)
        _save(path, text if beacon is None else _with_beacon(text, beacon, path))
    except (SetupError, LocalError) as error:
        raise click.ClickException(str(error)) from None
    click.echo(f"Added {name} to {path}.\n")

    async def check(settings: Settings) -> None:
        faults = await tell(name, check_platform(section, os.environ | secrets)) if all(secrets.values()) else None
        click.echo("\nMend that, and check again:\n" if faults else "\nStart Rollkeeper:\n")
        for variable in (variable for variable in secrets if not os.environ.get(variable)):
            click.echo(f"    export {variable}=...")
        for command in ("up",) if faults == 0 else ("doctor", "up"):
            click.echo(f"    {PROGRAM} {command}")
        click.echo(_FIRST_GAME)
        if beacon:
            click.echo()
            await _tell_beacon(path, settings)
        if faults:
            raise SetupError(f"{name} is saved, but cannot play until that is mended.")

    run(check)


async def _tell_beacon(path: Path, settings: Settings) -> None:
    file = read_settings(path)
    click.echo(f"Beacon dice are {'on' if file.beacon else 'off'} in {path}, from the next `{PROGRAM} up`.")
    if settings.beacon:
        click.echo("ROLLKEEPER_BEACON is set, and overrides that.")
    if file.beacon and await tell("Beacon", check_beacon(file.applied_to(settings))):
        raise SetupError(f"Games will wait until that is mended. `{PROGRAM} init --no-beacon` turns the beacon off.")


def _with_beacon(text: str, is_on: bool, path: Path) -> str:
    """Set the key where it stands, or else after the opening comments, where it is in no table."""
    value = str(is_on).lower()
    if parse_settings(text, path).beacon is None:
        return re.sub(r"\A(#.*\n)*", rf"\g<0>beacon = {value}\n", text)
    return re.sub(r"""(?im)^([ \t]*["']?beacon["']?[ \t]*=[ \t]*)\w+""", rf"\g<1>{value}", text, count=1)


def _answers(given: Sequence[str]) -> dict[str, str]:
    if unclear := [each for each in given if not re.match(r"\w+=", each)]:
        raise SetupError(f"--set takes KEY=VALUE, such as --set rooms=general, not {unclear[0][:40]!r}.")
    return {key.lower(): value for key, _, value in (each.partition("=") for each in given)}


def _ask(kind: type[Platform], answers: Mapping[str, str]) -> _Table:
    table: _Table = dict(answers)
    for setting in kind.settings:
        if setting.name not in table and not setting.secret and (setting.default is None or setting.asked):
            table[setting.name] = click.prompt(setting.question.rstrip("."), default=setting.default).strip()
    rooms = answers["rooms"] if "rooms" in answers else click.prompt(f"{kind.rooms_question}, with commas between")
    lists = {"rooms": rooms, "staff": answers.get("staff", "")}
    return table | {key: [each.strip() for each in typed.split(",") if each.strip()] for key, typed in lists.items()}


def _secrets(kind: type[Platform], config: Config) -> dict[str, str]:
    """Collect the required secrets by variable name. One that is typed in serves this check alone."""
    secrets = {}
    for setting in (each for each in kind.settings if each.secret and each.default is None):
        variable = config.variable(setting.name)
        secrets[variable] = os.environ.get(variable, "")
        if not secrets[variable] and sys.stdin.isatty():
            question = f"{setting.question.rstrip('.')} (hidden, and not saved; leave it empty to check later)"
            secrets[variable] = click.prompt(question, default="", hide_input=True, show_default=False)
    return secrets


def _written(name: str, table: Mapping[str, str | list[str]]) -> str:
    # A JSON string is a TOML one.
    lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in table.items())
    return f"\n[adapters.{name if re.fullmatch('[a-z0-9_-]+', name) else json.dumps(name)}]\n{''.join(lines)}"


def _save(path: Path, text: str) -> None:
    with explained(f"Cannot write {path}", "Set ROLLKEEPER_SETTINGS to a file that you can write."):
        make_folders(path.parent)
        write_atomically(path.resolve(), text, path.stat().st_mode if path.exists() else 0o644)

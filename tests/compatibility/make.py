"""Makes this release's folder in releases/: `python -m tests.compatibility.make`."""

import asyncio
import gzip
import json
import re
import shutil
import tempfile
from pathlib import Path

import click

from rollkeeper import __version__
from rollkeeper.audit.bundle import read_bundle
from rollkeeper.audit.verify import verify
from rollkeeper.client import Client
from rollkeeper.community.data_files import kinds
from rollkeeper.engine.registry import games
from rollkeeper_cli.backups.saving import KEYS
from rollkeeper_local.install import ensure_servers
from tests.compatibility import history
from tests.compatibility.club import COMMUNITY, Club
from tests.compatibility.releases import FOLDER, migration_digests
from tests.compatibility.surface import platform_settings, surface
from tests.packaging.install.support import output_of
from tests.support import ROOT
from tests.support.board_games import army
from tests.support.harness import ROLLKEEPER, running_stack
from tests.support.servers import embedded

SETTINGS = """\
community = "club"

[adapters.irc]
server = "irc.example.org"
account = "referee"
rooms = ["#games"]
staff = ["ana"]
"""
# What a new pg_dump writes that only psql, or only a new server, would take.
UNPORTABLE = re.compile(r"^(\\(un)?restrict |SET transaction_timeout).*\n", re.MULTILINE)


@click.command()
@click.option("--replace", is_flag=True, help="Make it again. Never once the release is out.")
@click.option("--names-only", is_flag=True, help="With --replace: only surface.txt, which takes no servers.")
def make(replace, names_only):
    folder = FOLDER / __version__
    if folder.exists() != replace:
        cure = (
            "Raise __version__ first, or pass --replace if it is not out yet." if folder.exists() else "Drop --replace."
        )
        raise click.ClickException(f"{__version__} has {'its' if folder.exists() else 'no'} folder. {cure}")
    if not (names_only and replace):
        with tempfile.TemporaryDirectory() as scratch:
            asyncio.run(fill(draft := Path(scratch, "release"), Path(scratch)))
            shutil.rmtree(folder, ignore_errors=True)
            shutil.copytree(draft, folder, copy_function=shutil.copyfile)
    (folder / "surface.txt").write_text(
        "".join(f"{line}\n" for line in sorted(surface() | platform_settings())), encoding="utf-8"
    )
    click.echo(f"Wrote {folder.relative_to(ROOT)}.")


async def fill(folder, scratch):
    for part in ("bundles", "files", "keys", "scenarios"):
        (folder / part).mkdir(parents=True)
    async with embedded(scratch / "servers") as servers:
        async with running_stack(servers, scratch / "home", ROLLKEEPER_RATE_LIMIT="1000") as stack:
            facts = await play(stack, folder)
            await save_files(stack, facts["token"], folder)
        pg_dump = await ensure_servers() / "bin/pg_dump"
        options = ("--no-owner", "--no-privileges", "--rows-per-insert=500", "--exclude-table-data=heartbeats")
        dump = await output_of(pg_dump, *options, "--encoding=UTF8", stack.settings.database_url)
    write_zipped(folder / "database.sql.gz", UNPORTABLE.sub("", dump).encode())
    facts["migrations"] = migration_digests()
    (folder / "facts.json").write_text(json.dumps(facts, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


async def play(stack, folder):
    token, far_token = await stack.token(communities=[COMMUNITY, *games()]), await stack.token(platform="other")
    async with Client(stack.settings.gateway, token) as client, Client(stack.settings.gateway, far_token) as far:
        club = Club(client)
        finished, in_play = await history.live_through(club, Club(far))
        await client.ack(await client.feed_end())
        questions = [(who, line.format(**finished), words) for who, line, words in history.QUESTIONS]
        assert not (lacking := await club.answers_lacking(questions)), lacking

        for game, code in finished.items():
            write_zipped(folder / f"bundles/{game}.json.gz", await client.export(code))
        so_far = {game: read_bundle(await client.export(code)) for game, code in in_play.items()}
        return {
            "token": token,
            "linked account's token": far_token,
            "finished": finished,
            "in play": {
                game: {"code": bundle.code, "head": bundle.events[-1].head, "rolls": verify(bundle).rolls}
                for game, bundle in so_far.items()
            },
            "questions": questions,
            "records": await club.records(),
        }


async def save_files(stack, token, folder):
    env, files = stack.env | {"ROLLKEEPER_GATEWAY": stack.settings.gateway, "ROLLKEEPER_TOKEN": token}, folder / "files"
    for what, name in [("characters", "characters.csv"), ("characters", "characters.toml"), ("points", "points.csv")]:
        await output_of(*ROLLKEEPER, what, "export", "--community", COMMUNITY, "-o", files / name, env=env)
    for kind, (_, file) in kinds().items():
        name, content = (f"{kind}.toml", file.built_in_content()) if file.built_in else (f"{kind}.csv", army("Wasps"))
        (files / name).write_bytes(content)
    for settings_file in (files / "rollkeeper.toml", stack.home.settings_file):
        settings_file.write_text(SETTINGS)
    for cases in (each for each in (ROOT / "tests/scenarios").iterdir() if any(each.glob("*.toml"))):
        longest = max(sorted(cases.glob("*.toml")), key=lambda file: file.stat().st_size)
        shutil.copyfile(longest, folder / f"scenarios/{cases.name}.toml")
    for name in KEYS:
        shutil.copyfile(Path(stack.settings.keys, name), folder / "keys" / name)
    await output_of(*ROLLKEEPER, "backup", folder / "backup.zip", env=stack.env)


def write_zipped(path, content):
    path.write_bytes(gzip.compress(content, mtime=0))


if __name__ == "__main__":
    make()

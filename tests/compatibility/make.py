"""Makes this release's folder in releases/: `python -m tests.compatibility.make`."""

import asyncio
import gzip
import json
import re
import shutil
import tempfile
from functools import partial
from pathlib import Path

import click

from rollkeeper import __version__
from rollkeeper.audit.bundle import read_bundle, write_bundle
from rollkeeper.audit.verify import verify
from rollkeeper.client import Client
from rollkeeper.community.data_files import kinds
from rollkeeper.community.people import TERMINAL
from rollkeeper.engine.registry import games
from rollkeeper.store.database import open_database
from rollkeeper.store.directory import adapters
from rollkeeper_cli.backups.saving import KEYS
from rollkeeper_local.install import ensure_servers
from tests.compatibility import history, history_beacon, history_by_hand
from tests.compatibility.club import COMMUNITY, Club
from tests.compatibility.kinds import kinds_lacking, todays_protos
from tests.compatibility.rarities import rarities
from tests.compatibility.releases import FOLDER, digest_of, feed_messages, migration_digests
from tests.compatibility.surface import platform_settings, surface
from tests.packaging.install.support import output_of
from tests.support import ROOT
from tests.support.board_games import army
from tests.support.harness import ROLLKEEPER, running_stack
from tests.support.relay import Relay
from tests.support.servers import embedded
from tests.unit.audit.support import SIGNER, bundle_of
from tests.unit.games.warband_files import rosters

SETTINGS = """\
community = "club"
beacon = false

[adapters.irc]
server = "irc.example.org"
account = "referee"
rooms = ["#games"]
staff = ["ana"]
"""
# What a new pg_dump writes that only psql, or only a new server, would take.
UNPORTABLE = re.compile(r"^(\\(un)?restrict |SET transaction_timeout).*\n", re.MULTILINE)
TABLES = (
    "SELECT (schemaname || '.' || tablename)::regclass::text FROM pg_tables WHERE schemaname IN ('public', 'views')"
)
# Their rows last only while a process runs, a piece of work is under way, or a browser is logged in.
MAY_BE_EMPTY = {
    *("heartbeats", "leases", "watermarks", "gateway_watermarks"),
    *("pending_entries", "rebuilds", "staged_imports", "table_openers"),
    *("logins", "sessions", "web_lines"),
}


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
    if not names_only and (lacking := kinds_lacking(folder, todays_protos())):
        cure = "Add each to the history or the rarities, or to the exceptions in kinds.py."
        raise click.ClickException(f"No fixture has {', '.join(lacking)}. {cure}")


async def fill(folder, scratch):
    for part in ("bundles", "files", "keys", "rarities", "scenarios"):
        (folder / part).mkdir(parents=True)
    save_rarities(folder)
    async with embedded(scratch / "servers") as servers:
        url = await servers.new_database()
        start = partial(running_stack, servers, scratch / "home", url, ROLLKEEPER_RATE_LIMIT="1000")
        async with start() as stack:
            facts, interrupted = await play(stack)
        await break_the_run(url)
        with Relay() as relay:
            async with start(ROLLKEEPER_BEACON=str(relay.beacon), ROLLKEEPER_BEACON_RELAYS=relay.url) as stack:
                async with Client(stack.settings.gateway, facts["token"]) as client:
                    facts["finished"] |= await history_beacon.finish_games(club := Club(client), interrupted)
                    facts["waiting"] = await history_beacon.leave_waiting(club, relay)
                    facts |= await take_stock(club, facts, folder)
                await save_files(stack, facts["token"], folder)
        pg_dump = await ensure_servers() / "bin/pg_dump"
        options = ("--no-owner", "--no-privileges", "--rows-per-insert=500", "--exclude-table-data=heartbeats")
        dump = await output_of(pg_dump, *options, "--encoding=UTF8", url)
        async with open_database(url) as database:
            assert not (empty := await database.run(empty_tables)), f"Fill {empty}, or add them to MAY_BE_EMPTY."
            facts["feeds"] = digest_of(await database.run(feed_messages))
    write_zipped(folder / "database.sql.gz", UNPORTABLE.sub("", dump).encode())
    facts["migrations"] = migration_digests()
    (folder / "facts.json").write_text(json.dumps(facts, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


async def play(stack):
    token, far_token = await stack.token(communities=[COMMUNITY, *games()]), await stack.token(platform=TERMINAL)
    async with Client(stack.settings.gateway, token) as client, Client(stack.settings.gateway, far_token) as far:
        facts = await history.live_through(club := Club(client), Club(far))
        interrupted = await history_beacon.start_without_it(club)
    revoked = await stack.token()
    assert await stack.database.run(lambda connection: adapters.revoke_one(connection, adapters.mark_of(revoked)))
    return {"token": token, "linked account's token": far_token, "revoked token": revoked} | facts, interrupted


async def break_the_run(url):
    """As a restart of PostgreSQL does, so that a new epoch begins."""
    async with open_database(url) as database:
        await database.run(lambda connection: connection.execute("UPDATE epoch SET copy = ''"))


async def empty_tables(connection):
    tables = {row[0] for row in await connection.fetch(TABLES)} - MAY_BE_EMPTY
    return [table for table in sorted(tables) if not await connection.fetch(f"SELECT FROM {table} LIMIT 1")]


async def take_stock(club, facts, folder):
    client = club.client
    await client.ack(await client.feed_end())
    questions = [(who, line.format(**facts["finished"]), words) for who, line, words in history.QUESTIONS]
    assert not (lacking := await club.answers_lacking(questions)), lacking
    for game, code in facts["finished"].items():
        write_zipped(folder / f"bundles/{game}.json.gz", await client.export(code))
    so_far = {game: read_bundle(await client.export(code)) for game, code in facts["in play"].items()}
    return {
        "in play": {
            game: {"code": bundle.code, "head": bundle.events[-1].head, "rolls": verify(bundle).rolls}
            for game, bundle in so_far.items()
        },
        "questions": questions,
        "records": await club.records(),
        "titles": history_by_hand.TITLES,
        "told": history_by_hand.TOLD,
    }


def save_rarities(folder):
    for name, box in rarities().items():
        box.events[0].body.open.signer = SIGNER
        write_zipped(folder / f"rarities/{name}.json.gz", write_bundle(bundle_of(box)))


async def save_files(stack, token, folder):
    env, files = stack.env | {"ROLLKEEPER_GATEWAY": stack.settings.gateway, "ROLLKEEPER_TOKEN": token}, folder / "files"
    for name in ("characters.csv", "characters.toml", "points.csv", "themes.csv"):
        what = Path(name).stem
        await output_of(*ROLLKEEPER, what, "export", "--community", COMMUNITY, "-o", files / name, env=env)
    for kind, (_, file) in kinds().items():
        name, content = (f"{kind}.toml", file.built_in_content()) if file.built_in else (f"{kind}.csv", army("Wasps"))
        (files / name).write_bytes(content)
    (files / "army.txt").write_text(history.TYPED_ARMY)
    (files / "army.rosz").write_bytes(history.ROSTER)
    (files / "army.ros").write_bytes(rosters.as_xml(rosters.ROSTER))
    (files / "army.json").write_bytes(rosters.as_json(rosters.ROSTER))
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

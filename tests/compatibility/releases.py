"""What each release left behind. Nothing in a released folder may change."""

import gzip
import hashlib
import json
from importlib import resources
from pathlib import Path

import pytest

from rollkeeper.store.eventlog import feeds

FOLDER = Path(__file__).with_name("releases")
RELEASES = sorted(FOLDER.glob("[0-9]*/"), key=lambda folder: [int(part) for part in folder.name.split(".")])
every_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def facts_of(release):
    return json.loads((release / "facts.json").read_bytes())


def unzipped(file):
    return gzip.decompress(file.read_bytes())


def releases_with(fact):
    """For a test of what the first releases did not store."""
    found = [release for release in RELEASES if fact in facts_of(release)]
    return pytest.mark.parametrize("release", found, ids=[release.name for release in found])


async def feed_messages(connection):
    """Every message of every feed, by its adapter and position."""
    found = {}
    for (adapter,) in await connection.fetch("SELECT adapter FROM feeds ORDER BY adapter"):
        after = 0
        while page := await feeds.read(connection, adapter, after):
            found |= {(adapter, position): each for position, each in page.messages.items()}
            after = page.through
    return found


def digest_of(messages):
    parts = [(*key, each.code, each.recipient, each.message.hex()) for key, each in sorted(messages.items())]
    return {"messages": len(parts), "digest": hashlib.sha256(json.dumps(parts).encode()).hexdigest()}


def migration_digests():
    files = (resources.files("rollkeeper.store") / "migrations").iterdir()
    return {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in sorted(files) if file.suffix == ".sql"}

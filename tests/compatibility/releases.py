"""What each release left behind. Nothing in a released folder may change."""

import gzip
import hashlib
import json
from importlib import resources
from pathlib import Path

import pytest

FOLDER = Path(__file__).with_name("releases")
RELEASES = sorted(folder for folder in FOLDER.glob("[0-9]*") if folder.is_dir())
every_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def facts_of(release):
    return json.loads((release / "facts.json").read_bytes())


def unzipped(file):
    return gzip.decompress(file.read_bytes())


def migration_digests():
    files = (resources.files("rollkeeper.store") / "migrations").iterdir()
    return {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in sorted(files) if file.suffix == ".sql"}

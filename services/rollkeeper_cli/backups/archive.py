"""The backup file: a ZIP archive whose first member identifies it."""

import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Final

import msgspec

from rollkeeper_local.errors import LocalError, explained
from rollkeeper_local.files import sync_folder

VERSION: Final = 1
SETTINGS: Final = "rollkeeper.toml"
# The first member, which holds the version. A ZIP's index is at its end, so a cut file is known by this name alone.
_LABEL: Final = "rollkeeper-backup"
_FIRST_NAME_AT: Final = 30
_MANIFEST: Final = "manifest.json"
_LARGEST_SMALL_MEMBER: Final = 2**20
_DAMAGE: Final = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, OSError)


class Manifest(msgspec.Struct):
    release: str
    made_at: str
    migrations: list[str]
    # Each table's columns, in an order in which the tables can be filled.
    tables: dict[str, list[str]]


def key_member(name: str) -> str:
    return f"keys/{name}"


def table_member(name: str) -> str:
    return f"tables/{name}.tsv"


@contextmanager
def writing(path: Path) -> Iterator[zipfile.ZipFile]:
    """Create a backup file, which only its owner can read, and which appears only once it is whole."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    with explained(f"Cannot write {path}", "Choose a place that you can write to, with free space."):
        try:
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                    archive.writestr(_LABEL, f"{VERSION}\n", zipfile.ZIP_STORED)
                    yield archive
                file.flush()
                os.fsync(file.fileno())
            require_absent(path)
            draft.rename(path)
        finally:
            draft.unlink(missing_ok=True)
        sync_folder(path.parent)


def require_absent(path: Path) -> None:
    if os.path.lexists(path):
        raise LocalError(f"{path} exists already, and a backup overwrites nothing. Choose another name.")


def write_manifest(archive: zipfile.ZipFile, manifest: Manifest) -> None:
    archive.writestr(_MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)))


@contextmanager
def reading(path: Path, keys: tuple[str, ...]) -> Iterator[tuple[zipfile.ZipFile, Manifest]]:
    """Open a backup file, after checking every byte."""
    with explained(f"Cannot read {path}", "Name a file that `rollkeeper backup` wrote."):
        file = path.open("rb")
    with file:
        start = file.read(_FIRST_NAME_AT + len(_LABEL))
        if not (start.startswith(b"PK") and start.endswith(_LABEL.encode())):
            what = "is not a Rollkeeper backup" if start else "is empty"
            raise LocalError(f"{path} {what}. `rollkeeper backup` writes one.")
        if not zipfile.is_zipfile(file):
            raise LocalError(f"{path} is a backup that has been cut short. Copy it again, or use an earlier one.")
        try:
            archive = zipfile.ZipFile(file)
            manifest = _checked(path, archive, keys)
        except (*_DAMAGE, msgspec.DecodeError) as error:
            cause = error.args[0] if error.args and isinstance(error.args[0], str) else type(error).__name__
            raise LocalError(f"{path} is a damaged backup ({cause}). Copy it again, or use an earlier one.") from None
        yield archive, manifest


def read_small(archive: zipfile.ZipFile, member: str) -> bytes:
    if archive.getinfo(member).file_size > _LARGEST_SMALL_MEMBER:
        raise ValueError(f"{member} is too large")
    return archive.read(member)


def _checked(path: Path, archive: zipfile.ZipFile, keys: tuple[str, ...]) -> Manifest:
    if (version := int(read_small(archive, _LABEL))) != VERSION:
        raise LocalError(f"{path} is in backup format {version}, which needs a newer release of Rollkeeper.")
    if member := archive.testzip():
        raise ValueError(f"{member} fails its checksum")
    manifest = msgspec.json.decode(read_small(archive, _MANIFEST), type=Manifest)
    for member in (*map(key_member, keys), SETTINGS):
        read_small(archive, member)
    for table in manifest.tables:
        archive.getinfo(table_member(table))
    return manifest

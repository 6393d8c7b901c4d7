"""File writes that survive a crash."""

import os
import tempfile
from pathlib import Path


def make_folders(folder: Path, mode: int = 0o700) -> None:
    """Creates the folder and its missing parents with this mode, whatever the umask."""
    if folder.is_dir():
        return
    if not folder.parent.exists():
        make_folders(folder.parent, mode)
    folder.mkdir(mode, exist_ok=True)
    folder.chmod(mode)


def write_atomically(path: Path, text: str, mode: int = 0o600) -> None:
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fchmod(descriptor, mode)
            os.fsync(descriptor)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    """Makes a rename within the folder durable."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)

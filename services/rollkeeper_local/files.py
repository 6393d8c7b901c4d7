"""File writes that survive a crash, and rotating logs."""

import io
import logging
import os
import tempfile
from logging.handlers import RotatingFileHandler
from pathlib import Path

MAX_LOG_BYTES = 5_000_000


def make_folders(folder: Path, mode: int = 0o700) -> None:
    """Create the folder and its missing parents with this mode, whatever the umask."""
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
    """Make a rename within the folder durable."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


class LogFile(RotatingFileHandler):
    """A child's output, appended to NAME.log, which becomes NAME.log.1 when it is full."""

    terminator = ""

    def __init__(self, path: Path) -> None:
        make_folders(path.parent)
        super().__init__(path, maxBytes=MAX_LOG_BYTES, backupCount=1)

    def write(self, output: bytes) -> None:
        self.emit(logging.makeLogRecord({"msg": output.decode("latin-1")}))

    def handleError(self, record: logging.LogRecord) -> None:  # noqa: N802
        """Drop the output if the disk is full, so that the child does not block on its pipe."""

    def _open(self) -> io.TextIOWrapper:
        # Private and unbuffered. Latin-1 writes each byte back as it came.
        file = io.FileIO(self.baseFilename, "a", opener=lambda name, flags: os.open(name, flags, 0o600))
        return io.TextIOWrapper(file, "latin-1", write_through=True)

"""A log of bounded size."""

import os
from contextlib import suppress
from pathlib import Path

from rollkeeper_local.files import make_folders

MAX_BYTES = 5_000_000


class LogFile:
    """Appends to NAME.log, which becomes NAME.log.1 when it is full."""

    def __init__(self, path: Path) -> None:
        self.path = path
        make_folders(path.parent)
        self._descriptor = self._open()

    def write(self, output: bytes) -> None:
        # On a full disk the output is lost, but the child must not block on its pipe.
        with suppress(OSError):
            if os.fstat(self._descriptor).st_size + len(output) > MAX_BYTES:
                self._rotate()
            os.write(self._descriptor, output)

    def close(self) -> None:
        os.close(self._descriptor)

    def _rotate(self) -> None:
        with suppress(FileNotFoundError):
            self.path.replace(f"{self.path}.1")
        full, self._descriptor = self._descriptor, self._open()
        os.close(full)

    def _open(self) -> int:
        return os.open(self.path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)

"""PostgreSQL's folder in the home: who owns it, and making it fit to start from."""

import os
import pwd
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import psutil

from rollkeeper_local import processes
from rollkeeper_local.errors import LocalError
from rollkeeper_local.files import make_folders
from rollkeeper_local.home import Home
from rollkeeper_local.install import POSTGRES_VERSION

MAJOR_VERSION = POSTGRES_VERSION.partition(".")[0]


@dataclass(frozen=True)
class PostgresFolder:
    path: Path
    user: tuple[int, int] | None
    """Whom PostgreSQL runs as when we are root, which it refuses to be."""

    @classmethod
    def of(cls, home: Home) -> Self:
        folder = cls(home.path / "postgres", _unprivileged_user() if os.geteuid() == 0 else None)
        make_folders(folder.path)
        if folder.user:
            folder.path.chmod(0o711)
        return folder

    @property
    def data(self) -> Path:
        return self.path / "data"

    def as_seen_by_server(self, path: Path) -> str:
        """Return a path by which the server's user can reach a file, even below root's private folders."""
        return f"{{shared_folder}}/{path.name}" if self.user else str(path)

    def check_can_reach(self, cache: Path) -> None:
        if not self.user:
            return
        for folder in (*reversed(cache.parents), cache):
            if folder.is_dir() and not folder.stat().st_mode & stat.S_IXOTH:
                raise LocalError(
                    f"PostgreSQL cannot run as root, and other users cannot reach its programs in {cache}, "
                    f"because {folder} is private. Unset ROLLKEEPER_CACHE, or set it to a public folder."
                )

    def check_version(self) -> None:
        try:
            version = (self.data / "PG_VERSION").read_text(errors="replace").strip()
        except (FileNotFoundError, NotADirectoryError):
            raise LocalError(
                f"{self.data} is not a PostgreSQL data folder. "
                "Restore it from a backup, or move it away to start afresh."
            ) from None
        if version != MAJOR_VERSION:
            raise LocalError(
                f"{self.data} was made by PostgreSQL {version}, but Rollkeeper runs {MAJOR_VERSION}. "
                "Convert it with pg_upgrade, or set ROLLKEEPER_HOME to another folder."
            )

    def hand_over(self, path: Path) -> None:
        """Give a file or tree to the server's user. A copy made by root, say, belongs to root."""
        if self.user and path.stat().st_uid != self.user[0]:
            # The top goes last, so that an interrupted change is redone.
            for each in path.rglob("*") if path.is_dir() else ():
                os.chown(each, *self.user, follow_symlinks=False)
            os.chown(path, *self.user)
        if path.is_dir():
            path.chmod(0o700)

    def make_empty(self, path: Path, executable: Path) -> None:
        if path.exists():
            processes.kill(_servers_in(path, executable))
            shutil.rmtree(path)
        path.mkdir()
        self.hand_over(path)

    def clear_last_run(self, executable: Path) -> None:
        """Remove what a killed server leaves in the way of the next."""
        pid_file = self.data / "postmaster.pid"
        survivors = list(_servers_in(self.data, executable))
        with suppress(FileNotFoundError, ValueError):
            postmaster = int(pid_file.read_bytes().partition(b"\n")[0])
            if any(survivor.pid == postmaster for survivor in survivors):
                raise LocalError(f"A PostgreSQL server (pid {postmaster}) is already using {self.data}. Stop it first.")
        # A busy backend outlives its postmaster, and may be too young to have been recorded.
        processes.kill(survivors)
        # PostgreSQL takes any process with the old pid, even a zombie, for a running server.
        # Without the file it still refuses to start while old backends hold its shared memory.
        pid_file.unlink(missing_ok=True)


def _servers_in(data: Path, executable: Path) -> Iterator[processes.Identity]:
    """Find the processes that run this executable in this data folder."""
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            identity, process = processes.identify(pid), psutil.Process(pid)
            if identity and executable.samefile(process.exe()) and data.samefile(process.cwd()):
                yield identity


def _unprivileged_user() -> tuple[int, int]:
    if sys.platform == "linux":
        with suppress(KeyError):
            nobody = pwd.getpwnam("nobody")
            return nobody.pw_uid, nobody.pw_gid
    raise LocalError(
        "PostgreSQL cannot run as root, and switching needs Linux and a user named nobody. "
        "Run Rollkeeper as an ordinary user."
    )

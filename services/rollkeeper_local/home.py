"""The folder that holds one installation's data."""

import fcntl
import itertools
import json
import os
import secrets
import socket
import stat
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeGuard

import platformdirs

from rollkeeper_local import ports
from rollkeeper_local.errors import HomeInUse, LocalError, explained
from rollkeeper_local.files import make_folders, write_atomically

_reserved_ports: dict[Path, dict[str, socket.socket]] = {}


@dataclass(frozen=True)
class Home:
    path: Path

    def __post_init__(self) -> None:
        object.__setattr__(self, "path", self.path.absolute())

    @classmethod
    def from_environment(cls) -> Self:
        return cls(folder_from_environment("ROLLKEEPER_HOME") or platformdirs.user_data_path("rollkeeper"))

    @property
    def logs(self) -> Path:
        return self.path / "logs"

    @property
    def settings_file(self) -> Path:
        return folder_from_environment("ROLLKEEPER_SETTINGS") or self.path / "rollkeeper.toml"

    @contextmanager
    def claim(self) -> Iterator[None]:
        """Create the home and lock it for this process. Leaving releases its ports too."""
        with ExitStack() as held:
            with self.explaining_failures():
                self._create()
                lock = os.open(self.path / "lock", os.O_RDWR | os.O_CREAT, 0o600)
                held.callback(os.close, lock)
                if os.fstat(lock).st_uid != os.geteuid():  # Root would leave files that the owner cannot use.
                    raise LocalError(
                        f"{self.path} belongs to another user. "
                        "Run Rollkeeper as that user, or set ROLLKEEPER_HOME to another folder."
                    )
                with self._turn():
                    if not _try_lock(lock):
                        raise HomeInUse(
                            f"Rollkeeper is already running in {self.path}. "
                            "Stop it, or set ROLLKEEPER_HOME to another folder to run a second one."
                        )
                held.callback(fcntl.flock, lock, fcntl.LOCK_UN)
                held.callback(self._release_ports)
                make_folders(self.logs)
            yield

    def in_use(self) -> bool:
        with self.explaining_failures():
            try:
                with self._turn(), (self.path / "lock").open("rb") as lock:
                    if not _try_lock(lock.fileno()):
                        return True
                    fcntl.flock(lock, fcntl.LOCK_UN)
            except (FileNotFoundError, NotADirectoryError):
                pass
        return False

    def port(self, name: str, preferred: int | None = None) -> int:
        """Reserve a free loopback port: the last one of this name, else `preferred`, else any."""
        with self.explaining_failures():
            self._create()
            with self._turn():
                reserved = _reserved_ports.setdefault(self.path, {})
                if name in reserved:
                    reserved.pop(name).close()
                known = {key: port for key, port in self.read_json("ports.json").items() if _is_port(port)}
                last = known.pop(name, None)
                for port in itertools.chain([last, preferred], ports.candidates()):
                    if _is_port(port) and port not in known.values() and (token := ports.reserve(port)):
                        reserved[name] = token
                        if port != last:
                            self.write_private("ports.json", json.dumps(known | {name: port}, indent=2))
                        return port
        raise LocalError(f"No port is free on {ports.LOOPBACK}. Check that the loopback interface is up.")

    def secret(self, name: str) -> str:
        path = self.path / "secrets" / name
        with self.explaining_failures():
            self._create()
            with self._turn():
                if not (path.exists() and path.read_bytes().strip()):
                    self.write_private(f"secrets/{name}", secrets.token_hex(32))
                return path.read_text(encoding="utf-8", errors="replace").strip()

    def write_private(self, relative_name: str, text: str) -> Path:
        path = self.path / relative_name
        with self.explaining_failures():
            make_folders(path.parent)
            write_atomically(path, text)
        return path

    def read_json(self, relative_name: str) -> dict[str, Any]:
        """Read a JSON file that can be made afresh. A missing or damaged one reads as empty."""
        with self.explaining_failures():
            try:
                content = json.loads((self.path / relative_name).read_bytes())
            except (FileNotFoundError, ValueError):
                return {}
        return content if isinstance(content, dict) else {}

    def explaining_failures(self) -> AbstractContextManager[None]:
        return explained(
            f"Cannot keep data in {self.path}",
            "Set ROLLKEEPER_HOME to a folder that you can write to, on a disk with free space.",
        )

    def _create(self) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise LocalError(f"{self.path} is a file, not a folder. Set ROLLKEEPER_HOME to a folder.")
        make_folders(self.path)
        # A folder that serves other purposes keeps its mode. What we put in it is private anyway.
        status = self.path.stat()
        ours = status.st_uid == os.geteuid() and not status.st_mode & stat.S_ISVTX
        if ours and not any(self.path.iterdir()):
            self.path.chmod(status.st_mode & 0o700)

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """Hold a brief lock on the folder, so that a claim never sees `in_use` testing the real lock."""
        folder = os.open(self.path, os.O_RDONLY | os.O_DIRECTORY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)
            yield
        finally:
            os.close(folder)

    def _release_ports(self) -> None:
        for token in _reserved_ports.pop(self.path, {}).values():
            token.close()


def folder_from_environment(variable: str) -> Path | None:
    value = os.environ.get(variable)
    # Unlike Path.expanduser, this leaves an unknown ~name as it is, like a shell.
    return Path(os.path.expanduser(value)).absolute() if value else None  # noqa: PTH111


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _is_port(value: object) -> TypeGuard[int]:
    return isinstance(value, int) and 0 < value < 65_536

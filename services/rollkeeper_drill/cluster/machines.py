"""Machines for the cluster drill: network namespaces on one bridge, each with a disk that can lose what was not synced.

The drill first moves into namespaces of its own. So no packet can leave, and the kernel removes every link, mount and
loop device when the drill ends, however it ends.
"""

import asyncio
import ctypes
import fcntl
import os
import shutil
import stat
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Final

from rollkeeper_local.errors import LocalError

SUBNET: Final = "10.0.0.0/24"

# Each program, and the Debian package that has it.
_TOOLS: Final = {
    "ip": "iproute2",
    "mkfs.ext4": "e2fsprogs",
    "mount": "mount",
    "nsenter": "util-linux",
    "setpriv": "util-linux",
    "unshare": "util-linux",
}
_CLONE_NEWNS, _CLONE_NEWNET = 0x0002_0000, 0x4000_0000
_EXT4_IOC_SHUTDOWN, _WITHOUT_FLUSHING = 0x8004_587D, struct.pack("I", 2)
# The image is sparse.
_DISK_BYTES: Final = 16 * 2**30
_UNMOUNT_TRIES: Final = 50
_LINK: Final = "drill0"
_NOBODYS_MAC: Final = "02:00:00:00:00:00"


def require_program(name: str, cure: str) -> str:
    if path := shutil.which(name):
        return path
    raise LocalError(f"The cluster drill needs `{name}`, which is not on the PATH. {cure}")


def enter_namespaces() -> None:
    """Leave this machine's network and mounts for good. Call it before any thread starts, which would stay behind."""
    if sys.platform != "linux" or os.geteuid() != 0:
        raise LocalError("The cluster drill makes network namespaces and mounts disks. Run it on Linux, as root.")
    for name, package in _TOOLS.items():
        require_program(name, f"Install it: apt-get install {package}")
    if ctypes.CDLL(None, use_errno=True).unshare(_CLONE_NEWNS | _CLONE_NEWNET):
        cause = os.strerror(ctypes.get_errno())
        raise LocalError(f"The cluster drill cannot make namespaces: {cause}. In a container, it needs --privileged.")
    _run("mount", "--make-rprivate", "/")
    _run("ip", "link", "set", "lo", "up")


@dataclass(frozen=True)
class Disk:
    path: Path
    image: Path

    def create(self) -> None:
        self.path.mkdir()
        with self.image.open("wb") as image:
            image.truncate(_DISK_BYTES)
        _run("mkfs.ext4", "-q", "-E", "lazy_journal_init", self.image)
        self._mount()

    async def lose_unsynced(self) -> None:
        """Forget whatever has not reached the image, as in a power cut. No process may be using the disk."""
        folder = os.open(self.path, os.O_RDONLY)
        try:
            fcntl.ioctl(folder, _EXT4_IOC_SHUTDOWN, _WITHOUT_FLUSHING)
        finally:
            os.close(folder)
        # A process that another thread has just forked may hold `folder` for a moment more.
        for _ in range(_UNMOUNT_TRIES - 1):
            with suppress(LocalError):
                await asyncio.to_thread(_run, "umount", self.path)
                break
            await asyncio.sleep(0.1)
        else:
            await asyncio.to_thread(_run, "umount", self.path)
        await asyncio.to_thread(self._mount)

    def _mount(self) -> None:
        # What has reached the image is safe from any fault here, so the real disk need not be flushed.
        _run("mount", "-o", "loop,nobarrier,noinit_itable", self.image, self.path)


@dataclass(frozen=True)
class Host:
    """An address on the bridge."""

    address: str
    namespace: Path

    def inside(self, argv: Sequence[str | Path]) -> list[str | Path]:
        """Wrap a command, so that it runs on this host's network."""
        return [require_program("nsenter", ""), f"--net={self.namespace}", *argv]


@dataclass(frozen=True)
class Machine(Host):
    # Also its server's name to the supervisor.
    name: str
    disk: Disk


class MachineRoom:
    def __init__(self, folder: Path) -> None:
        # Where the drill and the services run.
        self.own = Host(_address(0), Path(f"/proc/{os.getpid()}/ns/net"))
        self.machines: list[Machine] = []
        self._folder = folder

    def add(self, name: str) -> Machine:
        namespace, disk = self._folder / f"{name}.net", Disk(self._folder / name, self._folder / f"{name}.img")
        self.machines.append(machine := Machine(_address(len(self.machines) + 1), namespace, name, disk))
        namespace.touch()
        _run("unshare", f"--net={namespace}", "ip", "link", "set", "lo", "up")
        _run("ip", "link", "add", "name", name, "type", "veth", "peer", "name", _LINK, "netns", namespace)
        _run("ip", "link", "set", "dev", name, "master", _LINK, "up")
        _bring_up(machine)
        disk.create()
        return machine

    @contextmanager
    def partitioned(self, these: Sequence[Host], those: Sequence[Host]) -> Iterator[None]:
        """Lose every packet between these and those, with no error to the sender, by misaddressing its frame."""
        with ExitStack() as healing:
            for sender, receiver in (*product(these, those), *product(those, these)):
                entry = [receiver.address, "dev", _LINK]
                _run(*sender.inside(["ip", "neighbour", "replace", *entry, "lladdr", _NOBODYS_MAC, "nud", "permanent"]))
                healing.callback(_run, *sender.inside(["ip", "neighbour", "delete", *entry]))
            yield


@contextmanager
def machine_room() -> Iterator[MachineRoom]:
    """Yield a room with no machines yet. Call `enter_namespaces` first."""
    with tempfile.TemporaryDirectory(prefix="rollkeeper-machines-") as name, ExitStack() as undoing:
        (folder := Path(name)).chmod(0o711)
        if private := [each for each in folder.parents if not each.stat().st_mode & stat.S_IXOTH]:
            raise LocalError(f"PostgreSQL cannot reach a disk below {private[0]}. Set TMPDIR to a public folder.")
        # Shared, so that a server with a mount namespace of its own does not keep another's disk mounted.
        _run("mount", "--bind", "--make-shared", folder, folder)
        undoing.callback(_run, "umount", "--lazy", folder)
        # Unless it is given one, a bridge changes its MAC address as machines are added.
        _run("ip", "link", "add", "name", _LINK, "address", "02:00:00:00:00:01", "type", "bridge")
        undoing.callback(_run, "ip", "link", "delete", _LINK)
        room = MachineRoom(folder)
        _bring_up(room.own)
        yield room


def _address(number: int) -> str:
    return SUBNET.replace("0/24", str(number + 1))


def _bring_up(host: Host) -> None:
    _run(*host.inside(["ip", "address", "add", f"{host.address}/24", "dev", _LINK]))
    _run(*host.inside(["ip", "link", "set", _LINK, "up"]))


def _run(*argv: str | Path) -> None:
    # In a session of its own, so that Ctrl-C does not leave a step half done.
    done = subprocess.run(argv, capture_output=True, text=True, check=False, start_new_session=True)
    if done.returncode:
        raise LocalError(
            f"`{' '.join(map(str, argv))}` failed: {done.stderr.strip()}\n"
            "The cluster drill needs a kernel with veth, bridges, ext4 and loop devices, and the right to use them."
        )

"""Finding a free loopback port, and keeping other homes off it until its server has bound it."""

import random
import socket
from collections.abc import Iterator
from pathlib import Path

LOOPBACK = "127.0.0.1"


def is_free(port: int) -> bool:
    with socket.socket() as probe:
        # As the servers do, so that connections in TIME_WAIT are no obstacle.
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((LOOPBACK, port))
        except OSError:
            return False
    return True


def reserve(port: int) -> socket.socket | None:
    """Return a token that holds a free TCP port until it is closed, or None if the port is taken.

    The token is the UDP port of the same number: only one process of any user can have it, the kernel
    frees it after a crash, and it is not in the server's way.
    """
    token = socket.socket(type=socket.SOCK_DGRAM)
    try:
        token.bind((LOOPBACK, port))
        if is_free(port):
            return token
    except OSError:
        pass
    token.close()
    return None


def candidates() -> Iterator[int]:
    """Yield ports in random order. Ephemeral ones come last: any outgoing connection may take them."""
    ephemeral = ephemeral_range()
    ports = random.sample(range(10_000, 65_536), 2_000)
    yield from sorted(ports, key=lambda port: port in ephemeral)


def ephemeral_range() -> range:
    try:
        first, last = Path("/proc/sys/net/ipv4/ip_local_port_range").read_text().split()
    except OSError:
        return range(32_768, 65_536)
    return range(int(first), int(last) + 1)

import asyncio
import errno
import os
import subprocess
from contextlib import contextmanager

import pytest

from rollkeeper.audit.hashchain import game_stream
from rollkeeper.runtime.keys import DICE_KEY, read_key
from rollkeeper.store.eventlog.writer import Writer
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper.v1.bus_pb2 import Command, Sender
from rollkeeper.v1.table_pb2 import Extend, TableCommand
from rollkeeper_local.install import ensure_servers
from rollkeeper_resolver.games import Games
from tests.integration.test_faults import FOUR, orders_logged
from tests.support.harness import running_stack, said, until
from tests.support.servers import Servers


@pytest.fixture
def small_disk(tmp_path):
    (folder := tmp_path / "disk").mkdir()
    try:
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=256m", "tmpfs", folder], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("this user cannot mount a small file system")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(disk):
    """To the last block."""
    with (filler := disk / "filler").open("wb", buffering=0) as file:
        for size in (2**22, 2**12):
            with pytest.raises(OSError, match=os.strerror(errno.ENOSPC)):  # noqa: PT012
                while True:
                    file.write(bytes(size))
    try:
        yield
    finally:
        filler.unlink()


async def write_until_refused(stack, code):
    """Past the gateway, as when the database's disk is one that it cannot watch. Gives the number accepted."""
    writer = Writer(stack.database, "resolver", Games(read_key(stack.settings.keys, DICE_KEY)), 1)
    staff, extend = Sender(person="staff", staff=True), TableCommand(extend=Extend(seconds=1))
    accepted = 0
    while True:
        now = stack.database.now()
        command = Command(stream=game_stream(code), id=str(accepted), sender=staff, sent_at_us=now, table=extend)
        [outcome] = await writer.handle([command])
        if outcome.reply.status != pb.STATUS_ACCEPTED:
            assert (outcome.reply.status, outcome.reply.code) == (pb.STATUS_RETRY, "disk_full")
            return accepted
        accepted += 1


@pytest.mark.timeout(600)
@pytest.mark.slow
async def test_a_full_disk_refuses_commands_corrupts_nothing_and_play_goes_on_once_it_has_room(small_disk):
    """The home's own PostgreSQL and RabbitMQ are on it, and so are its logs."""
    async with running_stack(Servers("", ""), small_disk / "home", "") as stack, stack.room() as room:
        await room.start("hunger-games round_time=1h", *FOUR)
        await room.do("Ana", "attack Bo")
        await room.heard()

        async def refusal():
            request = room.request("Ana", "status", id=os.urandom(8).hex(), sent_at_us=room.client.now())
            reply = await room.client._converse().ask(request)
            return reply.status == pb.STATUS_RETRY and reply.code == "disk_full" and said(reply)

        with filled(small_disk):
            assert "disk is full" in await until(refusal)
            held = asyncio.create_task(room.client.send(room.request("Bo", "attack Ana"), timeout=None))
            extended = await write_until_refused(stack, room.code)
            # The worst case: it has to recover, and has no room to.
            postgres = stack.supervisor.pid("postgres")
            stack.kill("postgres")
            await until(lambda: stack.supervisor.pid("postgres") != postgres)
            assert not held.done()

        assert (await held).status == pb.STATUS_ACCEPTED
        await room.do("Host", "close")
        await room.hears("Round 2.")
        await room.do("Host", "abort")
        assert await orders_logged(room) == 2
        moves = "SELECT FROM events WHERE type = 'rollkeeper.v1.DeadlineMoved'"
        assert len(await stack.sql(moves)) == extended
        check = [await ensure_servers() / "bin" / "pg_amcheck", "--install-missing", "--heapallindexed"]
        assert await (await asyncio.create_subprocess_exec(*check, stack.settings.database_url)).wait() == 0

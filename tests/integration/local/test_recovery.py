"""Stopping the whole stack, politely or not, and starting from what that leaves."""

import asyncio
import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

import asyncpg
import psutil
import pytest

from rollkeeper_local.errors import LocalError
from rollkeeper_local.home import Home
from rollkeeper_local.postgres import start_postgres
from rollkeeper_local.supervisor import Supervisor
from tests.integration.local.support import family, query, recorded_pids, survivors, until

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="relies on Linux's process controls")


async def start_and_query(home, statement):
    with home.claim():
        async with Supervisor(home) as supervisor:
            return await query(await start_postgres(home, supervisor), statement)


@pytest.fixture(scope="module")
async def stopped_home(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("stopped"))
    await start_and_query(home, "CREATE TABLE rolls AS SELECT 6 AS pips")
    return home


@pytest.fixture
def used_home(home, stopped_home):
    """A copy, as from a backup: made by root, it belongs to root."""
    shutil.copytree(stopped_home.path, home.path)
    return home


@linux_only
@pytest.mark.slow
async def test_the_servers_follow_a_killed_supervisor_and_ctrl_c_leaves_not_even_a_zombie(used_home, launch):
    process, urls = await launch("postgres", "rabbitmq")
    await query(urls[0], "INSERT INTO rolls VALUES (5)")
    everyone = family(process.pid)
    os.killpg(process.pid, signal.SIGKILL)
    await until(lambda: not survivors(everyone))

    process, new_urls = await launch("postgres", "rabbitmq")
    assert new_urls == urls
    everyone = family(process.pid)
    assert await query(urls[0], "SELECT sum(pips) FROM rolls") == 11
    os.killpg(process.pid, signal.SIGINT)
    assert await process.wait() == 0
    assert [each for each in everyone if each.is_running()] == []
    assert (used_home.logs / "postgres.log").read_text().endswith("database system is shut down\n")


@pytest.mark.parametrize("victims", ["the supervisor", "the supervisor and the postmaster", "everyone"])
async def test_committed_rows_survive_kill_9_of(victims, used_home, launch):
    process, [url] = await launch("postgres")
    await query(url, "INSERT INTO rolls VALUES (5)")
    everyone = family(process.pid)
    doomed = {
        "the supervisor": everyone[:1],
        "the supervisor and the postmaster": [
            everyone[0],
            psutil.Process(recorded_pids(used_home)["postgres"]),
        ],
        "everyone": everyone,
    }[victims]
    for number in (signal.SIGSTOP, signal.SIGKILL):  # Frozen first, so that none reacts to another's death.
        for each in doomed:
            with suppress(psutil.NoSuchProcess):
                each.send_signal(number)
    await process.wait()
    assert await start_and_query(used_home, "SELECT sum(pips) FROM rolls") == 11
    assert survivors(everyone) == []


async def test_an_unrecorded_backend_that_outlives_its_postmaster_is_ended(used_home, launch):
    process, [url] = await launch("postgres")
    supervisor, postmaster = psutil.Process(process.pid), psutil.Process(recorded_pids(used_home)["postgres"])
    supervisor.suspend()
    connection = await asyncpg.connect(url)
    backend = psutil.Process(connection.get_server_pid())
    backend.suspend()
    postmaster.kill()
    supervisor.kill()
    await process.wait()
    connection.terminate()
    assert survivors([backend])
    assert await start_and_query(used_home, "SELECT pips FROM rolls") == 6
    assert survivors([backend]) == []


async def test_a_stale_pid_file_that_names_a_zombie_is_no_obstacle(used_home):
    owner = (used_home.path / "postgres" / "data").stat().st_uid
    with await asyncio.to_thread(subprocess.Popen, ["true"], user=owner or "nobody") as zombie:
        await until(lambda: psutil.Process(zombie.pid).status() == psutil.STATUS_ZOMBIE)
        used_home.write_private("postgres/data/postmaster.pid", f"{zombie.pid}\n")
        assert await start_and_query(used_home, "SELECT pips FROM rolls") == 6


async def test_an_interrupted_initdb_is_done_again(home):
    first = asyncio.create_task(start_and_query(home, "SELECT 1"))
    await until(lambda: (home.path / "postgres" / "data.new" / "global" / "pg_control").exists() or first.done())
    os.killpg(recorded_pids(home)["initdb"], signal.SIGKILL)
    with pytest.raises(LocalError, match=r"initdb was killed.*initdb\.log"):
        await first
    assert await start_and_query(home, "SELECT 1") == 1
    assert [path.name for path in (home.path / "postgres").iterdir()] == ["data"]


async def test_data_from_another_major_version_is_refused(home):
    home.write_private("postgres/data/PG_VERSION", "12\n")
    with pytest.raises(LocalError, match=r"made by PostgreSQL 12.*pg_upgrade"):
        await start_and_query(home, "SELECT 1")


async def test_a_data_folder_that_is_not_postgresqls_is_refused_and_kept(home):
    note = home.write_private("postgres/data/notes.txt", "precious")
    with pytest.raises(LocalError, match="not a PostgreSQL data folder"):
        await start_and_query(home, "SELECT 1")
    assert note.read_text() == "precious"


async def test_a_lost_password_is_explained(used_home):
    (used_home.path / "secrets" / "postgres").unlink()
    with pytest.raises(LocalError, match=r"refused the password in .*secrets"):
        await start_and_query(used_home, "SELECT 1")


async def test_a_server_that_cannot_start_has_its_reason_quoted(used_home):
    used_home.write_private("postgres/data/postgresql.auto.conf", "shared_buffers = plenty\n")
    with pytest.raises(LocalError, match=r"(?s)postgres\.log.*FATAL"):
        await start_and_query(used_home, "SELECT 1")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root runs PostgreSQL as another user")
async def test_root_is_told_when_its_cache_is_out_of_postgresqls_reach(home, tmp_path, monkeypatch):
    monkeypatch.setenv("ROLLKEEPER_CACHE", str(tmp_path / "cache"))
    with pytest.raises(LocalError, match=r"is private.*ROLLKEEPER_CACHE"):
        await start_and_query(home, "SELECT 1")

"""`drill --cluster`: its faults are real, a short one finds nothing, and one on unsafe settings finds losses."""

import asyncio
import json
import shutil
import signal
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from rollkeeper_local.install import ensure_servers
from tests.support.harness import ROLLKEEPER, clean_environment, command, until

pytestmark = [pytest.mark.cluster, pytest.mark.timeout(1200)]


async def inside(*arguments):
    await ensure_servers()
    script = Path(__file__).with_name("inside.py")
    process = await asyncio.create_subprocess_exec(
        sys.executable, script, *arguments, stdout=asyncio.subprocess.PIPE, env=clean_environment()
    )
    output, _ = await process.communicate()
    assert process.returncode == 0
    return json.loads(output.splitlines()[-1])


def violations(report):
    """All but those of speed."""
    examples = [example for check in report["checks"].values() for example in check["examples"]]
    return [example for example in examples if "The limit is" not in example]


async def test_a_power_cut_loses_what_was_not_synced_and_nothing_else():
    assert await inside("power_cut") == ["synced\nunsynced\n", "synced\n"]


async def test_a_partition_is_silent_and_spares_the_others_and_heals():
    assert await inside("partition") == ["silent", "refused", "refused"]


async def test_a_missing_program_is_named_with_its_cure(tmp_path):
    for name in ("ip", "mkfs.ext4", "mount", "umount", "nsenter", "setpriv", "unshare"):
        (tmp_path / name).symlink_to(shutil.which(name))
    status, said = await command("drill", "--cluster", env=clean_environment(PATH=str(tmp_path)))
    assert status == 1
    assert "needs `patroni`" in said
    assert "pip install" in said


@pytest.fixture
def folder():
    """One that PostgreSQL's user can reach."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        yield Path(name)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "killed"])
async def test_no_process_or_disk_outlives_the_drill(folder, ending):
    def disks():
        return [path for path in Path("/sys/block").glob("loop*/loop/backing_file") if str(folder) in path.read_text()]

    drill = await asyncio.create_subprocess_exec(
        *ROLLKEEPER, "drill", "--cluster", stderr=asyncio.subprocess.PIPE, env=clean_environment(TMPDIR=str(folder))
    )
    while b"Fault 1 of" not in (line := await drill.stderr.readline()):
        assert line
    started = psutil.Process(drill.pid).children(recursive=True)
    assert disks()

    drill.send_signal(ending)
    await drill.communicate()
    await until(lambda: not disks() and all(map(has_ended, started)))
    assert ending == signal.SIGKILL or not list(folder.iterdir())


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def test_a_short_drill_finds_no_violation():
    report = await inside("drill", "primary_deposed", "broker_behind", "broker_killed", "power_cut")

    assert violations(report) == []
    assert report["faults"] == 4
    assert report["seconds_to_resume"]["primary_deposed"]["longest"] > 0


@pytest.mark.parametrize(("level", "fault"), [("local", "primary_deposed"), ("off", "power_cut")])
async def test_the_drill_catches_commits_that_wait_for_no_standby_or_no_disk(level, fault):
    assert (await inside("sabotaged", level, fault))["lost"] > 0

import asyncio
import os
import shutil
import signal
import socket

import pytest

from rollkeeper_local import files
from rollkeeper_local.errors import LocalError
from rollkeeper_local.home import Home
from rollkeeper_local.program import SERVER_TIER, Program
from rollkeeper_local.supervisor import Supervisor
from tests.integration.local.support import family, python_program, recorded_pids, survivors, until

DETACHED_GRANDCHILD = "subprocess.Popen(['sleep', '600'], start_new_session=True)"
IGNORE_SIGTERM = "signal.signal(signal.SIGTERM, signal.SIG_IGN)"


async def test_a_killed_child_is_restarted_without_its_old_descendants(home):
    reports = []
    async with Supervisor(home, reports.append) as supervisor:
        await supervisor.start(python_program("worker", DETACHED_GRANDCHILD))
        old = family(recorded_pids(home)["worker"])
        assert len(old) == 2
        old[0].kill()
        await until(lambda: len(reports) == 2)
        assert reports == ["worker was killed by signal 9. Restarting it.", "worker is running again."]
        assert recorded_pids(home)["worker"] == supervisor.pid("worker") != old[0].pid
        assert survivors(old) == []
    assert (home.logs / "worker.log").read_text() == "is up\n" * 2
    assert recorded_pids(home) == {}


async def test_a_restart_that_fails_is_retried_at_growing_intervals(home, tmp_path):
    reports, broken = [], tmp_path / "broken"
    async with Supervisor(home, reports.append) as supervisor:
        await supervisor.start(python_program("worker", f"assert not os.path.exists({str(broken)!r})"))
        broken.touch()
        os.kill(supervisor.pid("worker"), signal.SIGKILL)
        await until(lambda: len(reports) >= 3)
        broken.unlink()
        await until(lambda: reports[-1] == "worker is running again.")
    assert reports[1].endswith("Trying again in 0.2 seconds.")
    assert reports[2].endswith("Trying again in 0.4 seconds.")


async def test_a_child_that_exits_early_is_reported_with_its_log_and_last_line(home):
    async with Supervisor(home) as supervisor:
        with pytest.raises(LocalError, match=r"(?s)status 1.*worker\.log.*out of dice$"):
            await supervisor.start(python_program("worker", "sys.exit('out of dice')"))
        assert recorded_pids(home) == {}


async def test_a_missing_program_is_named(home, tmp_path):
    async with Supervisor(home) as supervisor:
        with pytest.raises(LocalError, match=r"Cannot run .*absent"):
            await supervisor.start(Program("worker", [tmp_path / "absent"], ready_line="is up"))


async def test_a_taken_port_is_named(home):
    with socket.create_server(("127.0.0.1", 0)) as squatter:
        port = squatter.getsockname()[1]
        async with Supervisor(home) as supervisor:
            with pytest.raises(LocalError, match=f"port {port}, which another program has taken"):
                await supervisor.start(python_program("worker", port=port))


async def test_a_child_that_is_never_ready_is_stopped(home):
    seen = []

    async def never():
        seen.extend(family(supervisor.pid("worker")))
        return False

    async with Supervisor(home) as supervisor:
        with pytest.raises(LocalError, match=r"not ready after 0\.3 seconds"):
            await supervisor.start(python_program("worker", ready=never, ready_line=None, start_timeout=0.3))
        assert seen
        assert survivors(seen) == []


async def test_a_readiness_check_is_repeated_while_it_fails(home):
    answers = [ConnectionRefusedError(), False, True]

    async def check():
        if isinstance(answer := answers.pop(0), Exception):
            raise answer
        return answer

    async with Supervisor(home) as supervisor:
        await supervisor.start(python_program("worker", ready=check))
        assert answers == []


async def test_services_have_stopped_before_servers_are_asked_to(home, tmp_path):
    order = tmp_path / "order"

    def noting_its_stop(name, **options):
        note = f"os.system('echo {name} >> {order}')"
        return python_program(name, f"signal.signal(15, lambda *_: sys.exit({note}))", **options)

    programs = [noting_its_stop("service"), noting_its_stop("server", tier=SERVER_TIER)]
    async with Supervisor(home) as supervisor:
        await asyncio.gather(*map(supervisor.start, programs))
    assert order.read_text().split() == ["service", "server"]


async def test_a_child_that_ignores_the_request_to_stop_is_killed_with_its_descendants(home):
    async with Supervisor(home) as supervisor:
        await supervisor.start(python_program("worker", f"{IGNORE_SIGTERM}; {DETACHED_GRANDCHILD}", stop_grace=0.2))
        everyone = family(supervisor.pid("worker"))
        assert os.getsid(everyone[0].pid) != os.getsid(0)
    assert survivors(everyone) == []


async def test_cancelling_during_start_up_leaves_nothing_even_when_cancelled_again(home):
    log = home.logs / "worker.log"
    setup = "signal.signal(signal.SIGTERM, lambda *_: print('will not stop'))"

    async def run():
        async with Supervisor(home) as supervisor:
            await supervisor.start(python_program("worker", setup, ready_line="never", stop_grace=600))

    task = asyncio.create_task(run())
    await until(lambda: log.exists() and "is up" in log.read_text())
    everyone = family(recorded_pids(home)["worker"])
    task.cancel()
    await until(lambda: "will not stop" in log.read_text())
    task.cancel()
    await asyncio.wait([task])
    assert task.cancelled()
    assert survivors(everyone) == []


async def test_leaving_ends_a_start_that_another_task_is_waiting_for(home):
    async with Supervisor(home) as supervisor:
        pending = asyncio.create_task(supervisor.start(python_program("worker", ready_line="never")))
        await until(lambda: recorded_pids(home))
        everyone = family(supervisor.pid("worker"))
    with pytest.raises(LocalError, match="stopping"):
        await pending
    assert survivors(everyone) == []


async def test_a_log_is_rotated_when_it_is_full(home, monkeypatch):
    monkeypatch.setattr(files, "MAX_LOG_BYTES", 100_000)
    async with Supervisor(home) as supervisor:
        await supervisor.start(python_program("worker", "print('chatter\\n' * 100_000)"))
    assert sorted(path.name for path in home.logs.iterdir()) == ["worker.log", "worker.log.1"]
    assert all(path.stat().st_size <= 100_000 for path in home.logs.iterdir())
    assert (home.logs / "worker.log").read_text().endswith("\n")


async def test_leftovers_do_not_hold_the_home_and_are_ended_by_the_next_run(home, launch):
    process, _ = await launch("stubborn")
    leftovers = family(recorded_pids(home)["stubborn"])
    process.kill()
    await process.wait()
    assert len(survivors(leftovers)) == 2
    with home.claim():
        async with Supervisor(home):
            assert survivors(leftovers) == []


async def test_a_process_that_merely_has_a_recorded_pid_is_left_alone(home, tmp_path):
    async with Supervisor(Home(tmp_path / "other")) as other:
        await other.start(python_program("bystander"))
        bystander = family(other.pid("bystander"))
        stale = f'"pid": {bystander[0].pid}, "started": "long ago"'
        entry = f'{{{stale}, "orphan_signal": 9, "supervisor": {{{stale}}}, "descendants": [{{{stale}}}]}}'
        home.write_private("pids.json", f'{{"worker": {entry}, "damaged": 7}}')
        async with Supervisor(home):
            assert survivors(bystander) == bystander


async def test_a_copy_of_a_running_home_leaves_the_originals_children_alone(home, tmp_path):
    async with Supervisor(home) as supervisor:
        await supervisor.start(python_program("worker"))
        worker = family(supervisor.pid("worker"))
        async with Supervisor(Home(shutil.copytree(home.path, tmp_path / "copy"))):
            assert survivors(worker) == worker

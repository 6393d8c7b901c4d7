import asyncio
import json
import sys
from collections import Counter
from contextlib import nullcontext
from random import Random
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from rollkeeper.v1.table_pb2 import Ended, PhaseOpened
from rollkeeper_cli.commands import drill as command
from rollkeeper_drill.checks.findings import Check, Findings
from rollkeeper_drill.checks.games import check_bundle
from rollkeeper_drill.checks.stored import check_models
from rollkeeper_drill.cluster import skewed
from rollkeeper_drill.cluster.proxy import COMMITTED, FaultProxy
from rollkeeper_drill.faults.plan import CLUSTER_KINDS, KINDS, choose_faults
from rollkeeper_drill.report import DrillReport
from tests.unit.audit import vectors


def test_a_seed_gives_the_same_faults_and_every_kind_comes_before_any_repeat():
    assert sorted(choose_faults(len(KINDS), Random(1))) == sorted(KINDS)
    assert Counter(choose_faults(200, Random(1))) == {name: kind.share for name, kind in KINDS.items()}
    assert sum(kind.share for kind in CLUSTER_KINDS.values()) == 200
    assert choose_faults(30, Random(1)) == choose_faults(30, Random(1)) != choose_faults(30, Random(2))


async def test_a_wire_cut_at_a_marker_delivers_the_request_and_loses_the_reply():
    served = []

    async def serve(reader, writer):
        while line := await reader.readline():
            served.append(line)
            writer.write(b"C\0\0\0\x0bCOMMIT\0" if line == b"commit\n" else line)
        writer.close()

    server = await asyncio.start_server(serve, "127.0.0.1", 0)
    async with server, FaultProxy(server.sockets[0].getsockname()).listening() as proxy:
        reader, writer = await asyncio.open_connection("127.0.0.1", *proxy.ports)
        writer.write(b"hello\n")
        assert await reader.readline() == b"hello\n"

        writer.write(b"commit\n")
        async with proxy.stalled_at(COMMITTED):
            proxy.cut()
        assert (served[-1], await reader.read()) == (b"commit\n", b"")
        writer.close()


async def test_a_running_process_follows_its_skew(tmp_path):
    skewed.set_skew(file := tmp_path / "skew", 0)
    script = f"""
import pathlib, time, {skewed.__name__} as skewed
skewed.follow(pathlib.Path({str(file)!r}))
print(time.time(), flush=True), input(), print(time.time())
"""
    process = await asyncio.create_subprocess_exec(sys.executable, "-c", script, stdin=-1, stdout=-1)
    before = float(await process.stdout.readline())
    skewed.set_skew(file, -3600)
    after = float((await process.communicate(b"\n"))[0])
    assert round((after - before) / 3600) == -1


def test_a_read_model_that_a_rebuild_changes_drops_or_adds_is_a_violation():
    findings = Findings()
    live = {("rolls", "A"): [{"face": 1}], ("rolls", "B"): [{"face": 2}], ("rolls", "C"): [{"face": 3}]}
    rebuilt = {("rolls", "A"): [{"face": 1}], ("rolls", "B"): [{"face": 6}], ("rolls", "D"): [{"face": 3}]}
    check_models(live, rebuilt, findings)
    assert [what.split()[4] for what in findings.broken(Check.MODELS)] == ["B", "C", "D"]


@pytest.mark.parametrize("lost", [0, 1])
def test_the_command_prints_its_counts_and_fails_on_any_violation(lost, monkeypatch, tmp_path):
    async def run_drill(_cluster, plan, _announce):
        findings = Findings()
        findings.expect(Check.LOST, not lost, "An order is missing.")
        return DrillReport(
            plan.seed, 1, Counter(plan.faults), Counter(), 9, 8, {"resolver_killed": [1, 2, 6]}, findings
        )

    (logs := tmp_path / "logs").mkdir()
    cluster = SimpleNamespace(stack=SimpleNamespace(home=SimpleNamespace(logs=logs)))
    monkeypatch.setattr(command, "running_cluster", lambda **_: nullcontext(cluster))
    monkeypatch.setattr(command, "run_drill", run_drill)
    monkeypatch.setattr(
        command, "run", lambda work: asyncio.Runner(loop_factory=asyncio.new_event_loop).run(work(None))
    )
    monkeypatch.setattr(command.tempfile, "tempdir", str(tmp_path))

    result = CliRunner().invoke(command.drill, ["--faults", "3", "--seed", "7", "--json"])
    counts = {"seed": 7, "faults": 3, "acknowledged": 8, "lost": lost, "duplicated": 0, "violations": lost}
    assert result.exit_code == lost
    assert json.loads(result.stdout).items() >= counts.items()
    assert json.loads(result.stdout)["seconds_to_resume"] == {"resolver_killed": {"median": 2, "longest": 6}}
    assert ("An order is missing." in CliRunner().invoke(command.drill).stdout) == lost


def test_a_finished_games_bundle_that_stops_early_is_a_violation():
    in_play = json.dumps(json.loads(vectors.FILE.read_text())["bundles"]["in play"]).encode()
    for last, is_sound in ((PhaseOpened, True), (Ended, False)):
        check_bundle("K7QF2", in_play, [SimpleNamespace(type=last.DESCRIPTOR.full_name)], findings := Findings())
        assert (not findings.violations) == is_sound

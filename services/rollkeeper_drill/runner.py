"""One drill: play through the faults, let every game end, and check."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import Final

from rollkeeper.runtime.service import race
from rollkeeper.store.facts.bindings import Caches
from rollkeeper.store.facts.source import FactSource
from rollkeeper_drill.checks import lobby
from rollkeeper_drill.checks.audit import audit
from rollkeeper_drill.checks.evidence import read_evidence
from rollkeeper_drill.checks.findings import Check, Findings
from rollkeeper_drill.checks.stored import check_links, check_models, read_links, read_models
from rollkeeper_drill.cluster.cluster import TestCluster
from rollkeeper_drill.faults.plan import Injector
from rollkeeper_drill.faults.scene import FaultContext
from rollkeeper_drill.play.crowd import Crowd, gathered
from rollkeeper_drill.play.room import Stuck
from rollkeeper_drill.report import DrillReport
from rollkeeper_drill.waiting import until, while_moving
from rollkeeper_local.errors import LocalError
from rollkeeper_projector.notices import notices

# Longer than any phase of a drill's games lasts, even one that reopens after an outage.
PATIENCE_SECONDS: Final = 180


@dataclass(frozen=True)
class DrillPlan:
    faults: Sequence[str]
    seed: int
    # The game that each room plays.
    rooms: Sequence[str] = (*["classic"] * 4, *["ctf", "scheme", "scrolls"] * 2, "warband")
    # Acknowledged before each fault.
    commands_each: int = 250


async def run_drill(cluster: TestCluster, plan: DrillPlan, announce: Callable[[str], None]) -> DrillReport:
    began, findings = time.monotonic(), Findings()
    async with gathered(cluster) as crowd:
        scene, record = FaultContext(cluster, crowd), crowd.record
        injector = Injector(scene, plan.commands_each, announce)
        await _play_through_faults(crowd, injector, plan, findings)
        announce("Letting every game end...")
        await _come_to_rest(scene, findings)
    announce("Checking the log...")
    await _check(scene, findings)
    for crash in cluster.take_crashes():
        findings.expect(Check.RECOVERY, False, crash)
    return DrillReport(
        seed=plan.seed,
        seconds=time.monotonic() - began,
        faults=injector.done,
        games=Counter(record.games.values()),
        commands=len(record.sent),
        acknowledged=record.acknowledged,
        resumed_after=scene.resumed_after,
        findings=findings,
    )


async def _play_through_faults(crowd: Crowd, injector: Injector, plan: DrillPlan, findings: Findings) -> None:
    async def play() -> None:
        await crowd.begin(plan.rooms, Random(plan.seed))
        await race(injector.inject(plan.faults, Random(plan.seed)), until(lambda: crowd.stuck))

    def progress() -> object:
        # Other games may go on while one fault never ends.
        return injector.done.total(), len(injector.under_way) or crowd.record.acknowledged

    try:
        if not await while_moving(play(), progress, PATIENCE_SECONDS):
            findings.expect(
                Check.RECOVERY, False, f"Play stopped during {', '.join(injector.under_way) or 'no fault'}."
            )
    except* (Stuck, LocalError) as failures:
        for failure in failures.exceptions:
            findings.expect(Check.RECOVERY, False, failure)
    findings.examined[Check.RECOVERY] += injector.done.total()


async def _come_to_rest(scene: FaultContext, findings: Findings) -> None:
    """Let every game end, and fetch the results. Whatever does not finish is left for a check to report."""
    crowd, record = scene.crowd, scene.crowd.record

    async def settle() -> None:
        while not await scene.cluster.stack.database.run_with_retry(lobby.is_settled):  # noqa: ASYNC110
            await asyncio.sleep(0.1)

    def progress() -> object:
        return len(record.milestones), len(record.bundles), [adapter.heard_through for adapter in crowd.adapters]

    await while_moving(crowd.finish(), progress, PATIENCE_SECONDS)
    await crowd.stop()
    for step in (settle, crowd.hear_the_rest, crowd.ask_for_wallets, crowd.fetch_bundles):
        await while_moving(step(), progress, PATIENCE_SECONDS)
    for cause in crowd.stuck:
        findings.expect(Check.RECOVERY, False, cause)


async def _check(scene: FaultContext, findings: Findings) -> None:
    run, record = scene.cluster.stack.database.run_with_retry, scene.crowd.record
    evidence = await run(partial(read_evidence, communities={each.request.community for each in record.sent}))
    news = await run(partial(notices, FactSource(Caches()), events=[stored for stored, _ in evidence.lobby]))
    await run(partial(lobby.check_characters, sent=record.sent, findings=findings))
    check_links([*scene.undone_links, *await run(read_links)], findings)
    live = await run(read_models) | scene.replaced_models
    rebuilding = asyncio.create_task(scene.cluster.rebuild())
    # In a thread, because the proxies need the event loop.
    await asyncio.to_thread(audit, record, evidence, news, findings)
    try:
        await rebuilding
    except LocalError as failure:
        findings.expect(Check.MODELS, False, failure)
    else:
        check_models(live, await run(read_models), findings)

import asyncio
import socket
from functools import partial

import pytest
from prometheus_client.parser import text_string_to_metric_families

from rollkeeper.monitor.survey import survey_database
from rollkeeper.runtime import health, metrics
from rollkeeper.runtime.probes import serving_probes
from rollkeeper.runtime.settings import Settings, SetupError
from rollkeeper.store.operations import heartbeats
from rollkeeper_local.program import SERVICES
from rollkeeper_local.stack import metrics_address
from tests.support.harness import until
from tests.support.probes import address_of, get


async def scraped(stack, service):
    _, text = await get(address_of(stack, service), "/metrics")
    families = text_string_to_metric_families(text)
    return {(sample.name, *sample.labels.values()): sample.value for each in families for sample in each.samples}


async def test_every_service_is_alive_and_ready(stack):
    for service in SERVICES:
        address = address_of(stack, service)
        assert await get(address, "/healthz") == (200, "alive\n")
        await until(lambda address=address: is_ready(address))
        assert (await scraped(stack, service))[("rollkeeper_ready",)] == 1


async def is_ready(address):
    return await get(address, "/readyz") == (200, "ready\n")


async def test_commands_are_counted_alike_in_metrics_and_heartbeats_and_no_order_shows(stack, room):
    await room.start("classic", "Zelphine", "Bo", "Cy")
    before = await scraped(stack, "gateway")
    await room.do("Zelphine", "ally Bo")
    await room.say("Zelphine", "betray")
    await room.say("Zelphine", "nice weather", private=False)
    after = await scraped(stack, "gateway")

    def rise(*series):
        return after[series] - before[series]

    assert rise(metrics.COMMANDS.name, "refused") == 1
    # Bots in other tests' games may be playing too.
    assert 1 <= rise(metrics.COMMANDS.name, "accepted") == rise(f"{metrics.LATENCY.name}_count") - 1

    async def beaten():
        beats = await stack.database.run(partial(heartbeats.since, instant=counted_at))
        return [beat for beat in beats if beat.service == "gateway"]

    counted_at = stack.database.now()
    (beat, *_) = await until(beaten)
    assert beat.readings[metrics.COMMANDS.name]["refused"] == after[metrics.COMMANDS.name, "refused"]
    shown = str([await scraped(stack, service) for service in SERVICES]) + str(await stack.sql("TABLE heartbeats"))
    for secret in ("Zelphine", "ally", "betray", room.code):
        assert secret not in shown


async def test_lag_and_overdue_deadlines_are_seen_while_those_who_cause_them_are_stopped(stack, room):
    await room.start("hunger-games", "Ana", "Bo", "Cy")
    with stack.frozen("projector"), stack.frozen("timer"):
        await room.do("Ana", "attack Bo", game=room.code)
        await stack.sql("UPDATE deadlines SET due_at = now() - interval '6 s' WHERE code = $1", room.code)

        async def seen():
            now = await scraped(stack, "gateway")
            return now[metrics.LAG.name, "resolver"] and now[metrics.OVERDUE.name, "referee"]

        await until(seen)
        await room.do("Host", "abort", game=room.code)


async def test_figures_that_cannot_be_measured_are_left_out_and_stop_nothing(database):
    await database.run(lambda connection: connection.execute("DROP TABLE views.games"))
    metrics.GAMES.values = {"sound": 1}
    surveying = asyncio.create_task(survey_database(database))
    await until(lambda: surveying.done() or not metrics.GAMES.values)
    assert surveying.cancel()


async def test_readiness_names_what_is_lacking_and_a_bad_request_harms_nothing():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        with pytest.raises(SetupError, match="to a free HOST:PORT"):
            await serving_probes(address).__aenter__()
    async with serving_probes(address):
        assert await get(address, "/readyz") == (503, "starting or stopping\n")
        with health.serving():
            with health.needing("database", lambda: False):
                assert await get(address, "/readyz") == (503, "no database\n")
                assert (await get(address, "/healthz"))[0] == 200
            _, writer = await asyncio.open_connection(*address.split(":"))
            writer.write(b"\xff" * 20_000)
            writer.close()
            assert (await get(address, "/other"))[0] == 404
            assert await is_ready(address)


@pytest.mark.parametrize("address", ["9464", "host:", ":9464", "host:65536", "http://host:9464"])
def test_a_bad_address_is_refused_with_an_example(address):
    with pytest.raises(SetupError, match="METRICS_LISTEN must be HOST:PORT, such as"):
        Settings.from_environment({"ROLLKEEPER_METRICS_LISTEN": address})


def test_processes_on_one_machine_take_successive_ports():
    assert metrics_address(Settings(metrics_listen="[::1]:9464"), 2) == {"ROLLKEEPER_METRICS_LISTEN": "[::1]:9466"}
    assert metrics_address(Settings(), 2) == {}

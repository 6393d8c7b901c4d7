"""The dashboard's verdict, when something is frozen or keeps crashing."""

import os
import signal
from contextlib import contextmanager

import psutil
import pytest
from playwright.async_api import expect

from rollkeeper.durations import SECOND
from rollkeeper.runtime import metrics
from rollkeeper.store.operations.heartbeats import Heartbeat
from rollkeeper_console.operator.condition import services_in
from tests.browser.browsing import PHONE, Console, picture
from tests.browser.test_operator import sees
from tests.support.harness import running_stack, until


def state_of_the_lobby(*lives):
    """Each process beats from one second until another. It is now second 100."""
    beats = [
        Heartbeat("lobby", process, at * SECOND, "", {metrics.STARTED.name: {"": start}})
        for process, start, end in lives
        for at in range(start + 1, end + 2, 5)
    ]
    services = services_in(sorted(beats, key=lambda beat: beat.at), 100 * SECOND)
    return next(each for each in services if each.name == "lobby").condition.word


def test_a_service_that_keeps_restarting_is_not_running_but_one_whose_replicas_were_replaced_is():
    assert state_of_the_lobby(*[(f"host:{start}", start, start + 5) for start in range(50, 100, 10)]) == "Restarting"
    assert state_of_the_lobby(*[("container:1", start, start + 5) for start in range(50, 100, 10)]) == "Restarting"
    assert (
        state_of_the_lobby(*[(f"old{n}", 0, 50) for n in range(4)], *[(f"new{n}", 55, 100) for n in range(4)])
        == "Running"
    )


@pytest.fixture(scope="module")
async def own_stack(servers, tmp_path_factory):
    async with running_stack(servers, tmp_path_factory.mktemp("health"), database_url="") as stack:
        yield stack


@contextmanager
def frozen_postgres(stack):
    ((server,),) = [(stack.home.path / "postgres").glob("**/postmaster.pid")]
    server = psutil.Process(int(server.read_text().split()[0]))
    server.suspend()
    processes = [server, *server.children()]
    try:
        for each in processes:
            os.kill(each.pid, signal.SIGSTOP)
        yield
    finally:
        for each in processes:
            os.kill(each.pid, signal.SIGCONT)


@pytest.mark.browser
async def test_an_open_page_stops_vouching_while_postgres_or_the_console_is_frozen(own_stack, browser):
    async with Console(own_stack, browser) as console:
        page = await console.page(await console.link("local", "Olga", "operator"), **PHONE)
        await page.goto("/operator")
        all_well = page.get_by_text("Every service is running.")
        for freezing, verdict in (
            (frozen_postgres(own_stack), "PostgreSQL is not answering."),
            (own_stack.frozen("console"), "The console is not answering."),
        ):
            await expect(all_well).to_be_visible()
            with freezing:
                await expect(page.get_by_text(verdict)).to_be_visible(timeout=30_000)
                await expect(all_well).to_be_hidden()
                await expect(page.locator("#service-lobby")).to_be_hidden()
                await picture(page, "dashboard-frozen")
        await expect(all_well).to_be_visible()


async def test_bots_that_keep_crashing_are_not_called_running(own_stack):
    async with Console(own_stack) as console:
        operator = await console.visitor(await console.link("local", "Olga", "operator"))
        await sees(operator, "/operator", "Every service is running.")
        for _ in range(3):
            starts = [line["event"] for line in own_stack.logged("bots")].count("ready")
            own_stack.kill("bots")
            await until(lambda: [line["event"] for line in own_stack.logged("bots")].count("ready") > starts)  # noqa: B023
            since = own_stack.database.now()
            await until(lambda: own_stack.sql("SELECT FROM watermarks WHERE adapter = 'bots' AND through > $1", since))  # noqa: B023
        assert "Every service is running" not in await sees(operator, "/operator", "The bots are restarting.")

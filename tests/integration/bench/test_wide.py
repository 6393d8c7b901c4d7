"""`bench --wide`: that its script leaves nothing out, and that it times only what did its work."""

import re

import click
import pytest
from starlette.routing import compile_path

from rollkeeper.chat.vocabulary import VOCABULARY
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper_bench.players import COMMUNITY
from rollkeeper_bench.wide import report
from rollkeeper_bench.wide.callers import Callers, Failed
from rollkeeper_bench.wide.installation import Size
from rollkeeper_bench.wide.rpcs import Api
from rollkeeper_bench.wide.runner import STARTED, time_everything
from rollkeeper_bench.wide.script import UNTIMED, Block, read_script, read_step
from rollkeeper_cli.main import rollkeeper
from rollkeeper_console.app import ROUTES
from rollkeeper_local.errors import LocalError

TIMED = [step for block in read_script() for step in block.steps if step.is_timed]
TINY = Size(100, 20, results=100, refereed_games=10, rooms=2, lines_of_talk=10, sanctions=2, communities=2, adapters=1)


def lacking(wanted, kind, others=()):
    names = [*(step.name for step in TIMED if step.kind == kind), *UNTIMED, *others]
    return [each for each in wanted if not any(re.match(rf"{each}([ ,]|$)", name) for name in names)]


def commands_of(group, path="rollkeeper"):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield from commands_of(command, f"{path} {name}") if isinstance(command, click.Group) else [f"{path} {name}"]


def test_every_chat_command_is_timed():
    assert lacking([*VOCABULARY, "nonsense"], "chat") == ["nonsense"]


def test_every_command_is_timed():
    assert lacking(commands_of(rollkeeper), "command", [f"rollkeeper {name}" for name in STARTED]) == []


def test_every_rpc_is_timed():
    assert lacking(pb.DESCRIPTOR.services_by_name["GatewayService"].methods_by_name, "rpc") == []


def test_every_page_is_timed():
    def route_of(step):
        method, path = re.sub(r"{\w+}", "1", step.name.partition("?")[0]).split()
        return next(route for route in ROUTES if route.method == method and compile_path(route.path)[0].match(path))

    assert set(ROUTES) - {route_of(step) for step in TIMED if step.kind == "page"} == set()


def test_the_report_ranks_by_the_large_installations_worst_and_judges_the_targets():
    usual = {(step.kind, step.name): [0.010, 0.001, 0.002, 0.009] for step in TIMED}
    large = usual | {("chat", "stats"): [0.001, 0.5, 0.5], ("page", "GET /"): [2], ("rpc", "ImportPoints"): [0.1, 0.2]}
    results = report.as_json({"usual": usual, "large": large})
    assert [row["name"] for row in results["timings"][:3]] == ["GET /", "stats", "ImportPoints"]
    assert list(results["timings"][0].values()) == ["page", "GET /", 10, 2, 2000, None]
    assert [target["met"] for target in results["targets"]] == [True, False, True, True, False, False]
    assert re.search(r"The slowest of all.*\nGET / +10 +2 +2,000\n", report.as_text({"usual": usual, "large": large}))


@pytest.mark.slow
async def test_every_step_succeeds_on_a_tiny_installation():
    timings = await time_everything(TINY, read_script(), calls=2)
    assert {(step.kind, step.name) for step in TIMED} < timings.keys()
    assert len(timings["chat", "join"]) == 2


@pytest.mark.slow
async def test_a_step_that_fails_ends_the_run():
    with pytest.raises(LocalError, match=r"In \[Refused\], `.disable` failed: Only staff"):
        await time_everything(TINY, [Block("Refused", None, [read_step("Ana: .disable")])], calls=1)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("Ana: .disable", "Only staff"),
        ("Ana: .roles => an operator", "its answer lacks"),
        ("Ana: GET /operator", "403 Log in first"),
        ("$ rollkeeper nonsense", "No such command"),
        ("rpc: GetGame", "BBBBB"),
    ],
)
async def test_a_step_that_does_no_work_fails(stack, tmp_path, line, cause):
    async with stack.room(COMMUNITY) as room:
        api = Api(room.client, "", "", {"code": "BBBBB"})
        async with Callers(api, room.client, stack.settings.console_url, tmp_path, stack.env) as callers:
            with pytest.raises(Failed, match=cause):
                await callers.take(read_step(line)._replace(room=room.address))

"""The `rollkeeper` command, run as a user runs it."""

import asyncio
import json
import os
import re
import signal
from contextlib import asynccontextmanager, suppress

import psutil
import pytest

from rollkeeper.audit.bundle import read_bundle
from rollkeeper.audit.replay import replay
from rollkeeper.audit.verify import verify
from rollkeeper.client import Client
from rollkeeper.engine.registry import games
from rollkeeper_local.home import Home
from rollkeeper_local.running import DEMO, token_of
from tests.support.harness import ROLLKEEPER, clean_environment, command, until

PIPE = asyncio.subprocess.PIPE


class Terminal:
    def __init__(self, process):
        self.process, self.screen = process, ""

    async def read(self):
        while line := await self.process.stdout.readline():
            self.screen += line.decode()

    async def shows(self, text, since=0):
        with suppress(TimeoutError):
            await until(lambda: text in self.screen[since:] or self.process.returncode is not None, timeout=200)
        assert text in self.screen[since:], self.screen

    async def type(self, line, answer):
        since = len(self.screen)
        self.process.stdin.write(f"{line}\n".encode())
        await self.shows(answer, since)


@asynccontextmanager
async def terminal(*arguments, env):
    process = await asyncio.create_subprocess_exec(
        *ROLLKEEPER, *arguments, env=env, stdin=PIPE, stdout=PIPE, stderr=asyncio.subprocess.STDOUT
    )
    opened = Terminal(process)
    reading = asyncio.create_task(opened.read())
    try:
        yield opened
    finally:
        if process.returncode is None:
            process.terminate()
        await asyncio.gather(process.wait(), reading)
    assert "Traceback" not in opened.screen, opened.screen


@pytest.fixture
def env(tmp_path):
    """A new home. Its gateway has a port already, which leaves 7655 for the developer's own stack."""
    home = Home(tmp_path / "home")
    with home.claim():
        home.port("gateway")
    return clean_environment(ROLLKEEPER_HOME=str(home.path))


def family(process):
    return [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]


def alive(processes):
    def runs(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return [process for process in processes if runs(process)]


@pytest.mark.timeout(600)
@pytest.mark.slow
async def test_three_terminals_play_to_a_winner_through_kills_of_each_server_and_of_everything(env, tmp_path):
    async with terminal("up", env=env) as up:
        await up.shows("chat --as Ana")
        async with (
            terminal("chat", "--as", "Ana", env=env) as ana,
            terminal("chat", "--as", "Bo", env=env) as bo,
            terminal("chat", "--as", "Cy", env=env) as cy,
        ):
            await ana.type("host classic round_time=10m", "Ana is hosting Classic")
            for player in (ana, bo, cy):
                await player.type(".join lucky socks", "You have joined")
            await ana.type("start", "form alliances")
            await ana.type("solo", "Your order: solo")
            for player, server in ((bo, "postgres"), (cy, "rabbitmq")):
                os.kill(Home(tmp_path / "home").read_json("pids.json")[server]["pid"], signal.SIGKILL)
                await player.type("solo", "Your order: solo")
            await ana.type("attack Bo", "Your order: attack Bo")
            await bo.type("attack Ana", "Your order: attack Ana")

            for process in family(up.process):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            await cy.type("attack Ana", "Your line is kept")

            async with terminal("up", env=env) as up:
                await up.shows("chat --as Ana")
                for player in (ana, bo, cy):
                    await player.shows("wins Classic!")
                everything = family(up.process)
                os.kill(up.process.pid, signal.SIGINT)
                assert await up.process.wait() == 0
                assert alive(everything) == []

    assert "missed" not in ana.screen
    assert "Your order: attack Bo" not in cy.screen
    code = re.search(r"hosting Classic \((\w+)\)", ana.screen)[1]
    head = re.findall(r"head is `(\w+)`", bo.screen)[-1]
    file = tmp_path / "game.json"
    assert (await command("export", code, "-o", file, env=env))[0] == 0
    assert (await command("verify", file, "--head", head, env=env))[0] == 0
    status, story = await command("replay", file, env=env)
    assert status == 0
    assert re.findall(r"(\w+) orders: attack", story) == ["Ana", "Bo", "Cy"]

    bundle = json.loads(file.read_text())
    roll = next(e["event"]["body"]["rolls"][-1] for e in bundle["events"] if "rolls" in e["event"]["body"])
    roll["face"] = roll["face"] % 100 + 1
    file.write_text(json.dumps(bundle))
    status, verdict = await command("verify", file, env=env)
    assert (status, "face" in verdict) == (1, True)


async def test_a_demo_starts_and_stops_a_stack_on_the_servers_that_it_is_given(env, servers, tmp_path):
    env |= {"ROLLKEEPER_DATABASE_URL": await servers.new_database(), "ROLLKEEPER_BROKER_URL": servers.broker_url}
    status, output = await command("demo", "classic", "--export", tmp_path / "demo.json", env=env)
    assert status == 0, output
    assert "wins Classic!" in output
    assert (await command(*re.search("`rollkeeper (check-roll .*)`", output)[1].split(), env=env))[0] == 0
    assert (await command("verify", tmp_path / "demo.json", env=env))[0] == 0
    assert not (tmp_path / "home" / "postgres").exists()
    assert not Home(tmp_path / "home").in_use()

    (tmp_path / "home" / "secrets" / "dice.key").write_text("ab" * 32)
    status, output = await command("up", env=env)
    assert (status, "dice.key is not the key that this database was set up with" in output) == (1, True)


DEMOS = [
    pytest.param(game.id, marks=() if game.id in ("classic", "ctf", "scheme", "scrolls") else pytest.mark.slow)
    for game in games().values()
    if game.hostable and not game.by_hand
]


@pytest.mark.parametrize("game", DEMOS)
async def test_each_games_demo_runs_to_its_end_on_the_stack_that_is_up_and_verifies(stack, game, tmp_path):
    status, output = await command("demo", game, "--export", tmp_path / "game.json", env=stack.env)
    assert (status, "Starting" in output, "verified" in output) == (0, False, True), output
    bundle = read_bundle((tmp_path / "game.json").read_bytes())
    report = verify(bundle)
    assert (report.over, report.rules_unchecked) == (True, "")
    if games()[game].board:
        async with Client(stack.settings.gateway, token_of(stack.home, DEMO)) as client:
            assert (await client.board(bundle.code, "text")).decode() in output
    assert "(forgotten)" not in output + str(list(replay(bundle, report)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
async def test_piped_lines_are_all_answered_whatever_is_among_them(stack, encoding):
    lines = ["host hunger-games", "", "x" * 2**20, "frobnicate", "join", "addbot", "start"]
    chat = ("chat", "--as", "Zoë", "--room", encoding)
    status, output = await command(*chat, env=stack.env, stdin="\r\n".join(lines).encode(encoding))
    assert status == 0
    assert re.search("Zoë is hosting.*too long.*I don't know.*Zoë joins.*wins Hunger Games", output, re.DOTALL)
    assert len(output) < 3000


async def test_someone_who_returns_is_told_what_they_missed_once(stack):
    async def visit(name, *lines):
        chat = ("chat", "--as", name, "--room", "returning")
        return (await command(*chat, env=stack.env, stdin="\n".join(lines).encode()))[1]

    await visit("Ana", "host classic")
    await visit("Bo", "join")
    assert re.fullmatch(r"\[room\] +Bo joins.*\n", await visit("ana"))
    assert await visit("Ana") == ""


@pytest.mark.slow
async def test_each_way_of_not_getting_through_has_its_own_message(stack, env):
    nowhere = f"127.0.0.1:{stack.home.port('nowhere')}"
    for arguments, environment, says in [
        (["chat", "--as", "Ana"], env, "Start it with `rollkeeper up`"),
        (["chat", "--as", "Ana"], stack.env | {"ROLLKEEPER_TOKEN": "wrong"}, "That token is wrong"),
        (["chat", "--as", "Ana"], stack.env | {"ROLLKEEPER_GATEWAY": nowhere}, f"not answering at {nowhere}"),
        (["chat", "--as", "Ana", "--community", "other"], stack.env, "This token is for local"),
        (["up"], stack.env, "already running"),
        (["up", "--broker-url", f"amqp://u:hunter2@{nowhere}"], env, "Cannot use the broker"),
        (["up", "--broker-url", "rabbit"], env, "not an AMQP URL"),
        (["up"], env | {"ROLLKEEPER_QUEUES": "many"}, "ROLLKEEPER_QUEUES must be a number"),
        (
            ["rebuild"],
            env | {"ROLLKEEPER_DATABASE_URL": f"postgresql://u:hunter2@{nowhere}"},
            "Cannot use the database",
        ),
        (["rebuild"], env, "There is no database in"),
        (["export", "ZZZZZ", "-o", "unwritten"], stack.env, "There is no game 'ZZZZZ'"),
        (["service", "timer"], env, "Set ROLLKEEPER_DATABASE_URL"),
    ]:
        status, output = await command(*arguments, env=environment)
        assert (status, says in output, "hunter2" in output) == (1, True, False), output

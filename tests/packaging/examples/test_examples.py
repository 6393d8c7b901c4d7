"""The packages in examples/, installed with pip and used as their guides say."""

import asyncio
import json
import os
import re
import shlex
import shutil
import sys
from contextlib import AsyncExitStack, closing
from pathlib import Path

import pytest

from tests.packaging.install.support import PIP, new_home, output_of, up
from tests.platforms.programs import free_port
from tests.support import ROOT
from tests.support.harness import ROLLKEEPER, clean_environment

GAME, ADAPTER = ROOT / "examples/updraft", ROOT / "examples/linechat"
GUIDES = {GAME: ROOT / "docs/adding-a-game.md", ADAPTER: ROOT / "docs/adapters.md"}


@pytest.fixture(scope="module")
async def installed(tmp_path_factory):
    """The variable that puts both beside Rollkeeper."""
    folder = tmp_path_factory.mktemp("examples")
    offline = ("--no-index", "--no-deps", "--no-build-isolation")
    await output_of(*PIP, "install", *offline, "--target", folder, GAME, ADAPTER)
    return {"PYTHONPATH": str(folder)}


def in_the_guide(example, start):
    (line,) = re.findall(f"^{re.escape(start)}[^#\n]*", GUIDES[example].read_text(), re.MULTILINE)
    return shlex.split(line)


class Netcat:
    def __init__(self, reader, writer):
        self.reader, self.writer, self.screen = reader, writer, ""

    async def type(self, line, answer=""):
        self.writer.write(f"{line}\r\n".encode(errors="surrogateescape"))
        return await self.shows(answer) if answer else None

    async def shows(self, pattern):
        while True:
            line = (await asyncio.wait_for(self.reader.readline(), 90)).decode()
            assert line, self.screen
            self.screen += line
            if found := re.search(pattern, line):
                return found


async def test_people_and_a_bot_play_the_outside_game_in_the_outside_chat_and_it_verifies(installed, servers, tmp_path):
    urls = {"ROLLKEEPER_DATABASE_URL": await servers.new_database(), "ROLLKEEPER_BROKER_URL": servers.broker_url}
    env = new_home(tmp_path, **installed, **urls)

    def rollkeeper(*arguments):
        return output_of(*ROLLKEEPER, *arguments, env=env, cwd=tmp_path)

    async def connect(name, answer="Welcome"):
        person = Netcat(*await asyncio.open_connection("127.0.0.1", port))
        held.enter_context(closing(person.writer))
        await person.type(name, answer)
        return person

    async with AsyncExitStack() as held:
        port = free_port(held)
        init = in_the_guide(ADAPTER, "rollkeeper init")[1:]
        assert f"nc 127.0.0.1 {port}" in await rollkeeper(*init, "--set", f"port={port}")
        await held.enter_async_context(up(*ROLLKEEPER, env=env, cwd=tmp_path))

        ana, bo = await connect("Ana"), await connect("Bo")
        await connect("ANA", "Connect again")
        await bo.type("hello\x1b[2J \udcff")
        await ana.shows(r"^<Bo> hello\[2J �$")

        await ana.type(".host updraft rounds=2 round_time=10m", "is hosting Updraft")
        await bo.type(".join", "You have joined")
        for line, answer in [(".join", "You have joined"), (".addbot", "3 players"), (".start", "Round 1 of 2")]:
            await ana.type(line, answer)
        await ana.type("/burn many", r"\(private\) Burn 1 to 5 dice")
        await ana.type("/burn 4", "You will roll 4d6")
        await bo.type("/status", "Updraft")
        await bo.type("/burn 1", r"^\* Ana rolls \d \+ \d \+ \d \+ \d\b")
        assert ("<Ana> burn" in bo.screen, "4d6" in bo.screen) == (False, False)
        await bo.type("/burn 2")
        await ana.type("/burn 2", "wins? Updraft")

        await rollkeeper(*in_the_guide(GAME, "rollkeeper export")[1:])
        assert "orders: burn 4" in await rollkeeper("replay", "game.json")
        assert "all follow from the rules" in await rollkeeper(*in_the_guide(GAME, "rollkeeper verify")[1:])


async def test_the_outside_game_has_scenarios_and_simulation(installed):
    env = clean_environment(**installed)
    await output_of(*ROLLKEEPER, *in_the_guide(GAME, "rollkeeper scenario")[1:], env=env, cwd=ROOT)
    simulate = in_the_guide(GAME, "rollkeeper simulate")[1:]
    assert json.loads(await output_of(*ROLLKEEPER, *simulate, "--games=10", "--json", env=env))["games"] == 10


@pytest.mark.slow
async def test_the_outside_game_has_a_demo(installed, servers, tmp_path):
    urls = {"ROLLKEEPER_DATABASE_URL": await servers.new_database(), "ROLLKEEPER_BROKER_URL": servers.broker_url}
    demo, env = in_the_guide(GAME, "rollkeeper demo")[1:], new_home(tmp_path, **installed, **urls)
    assert re.search("wins? Updraft", await output_of(*ROLLKEEPER, *demo, env=env, cwd=tmp_path))


@pytest.mark.slow
async def test_the_outside_game_passes_the_suite_that_ours_do(installed):
    ran = await output_of(sys.executable, "-m", *in_the_guide(GAME, "pytest"), env=os.environ | installed, cwd=ROOT)
    assert int(re.search(r"(\d+) passed", ran)[1]) > 30


async def test_the_guides_command_makes_the_generated_code(tmp_path):
    copy = shutil.copytree(GAME, tmp_path / "examples/updraft", ignore=shutil.ignore_patterns("*_pb2.*"))
    (tmp_path / "protos").symlink_to(ROOT / "protos")
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.defpath}"}
    await output_of(*in_the_guide(GAME, "python -m grpc_tools"), env=env, cwd=copy)
    for name in ("updraft/updraft_pb2.py", "updraft/updraft_pb2.pyi"):
        assert (copy / name).read_text() == (GAME / name).read_text()


@pytest.mark.parametrize(("example", "limit"), [(GAME, 150), (ADAPTER, 100)], ids=["game", "adapter"])
def test_an_example_is_as_short_as_its_guide_says_and_the_guide_quotes_it_exactly(example, limit):
    files = [file for file in example.rglob("*.*") if file.is_file() and "_pb2" not in file.name]
    package = [file for file in files if file.suffix in (".py", ".proto") or file.name == "pyproject.toml"]
    assert 0 < sum(len(file.read_text().splitlines()) for file in package) < limit

    guide, texts = GUIDES[example].read_text(), [f.read_text() for f in files if f.suffix in (".py", ".proto", ".toml")]
    quotes = re.findall(r"```(?:python|proto|toml)\n(.*?)```", guide, re.DOTALL)
    assert (f"under {limit} lines" in guide, bool(quotes)) == (True, True)
    assert [quote for quote in quotes if not any(quote in text for text in texts)] == []

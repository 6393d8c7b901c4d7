from contextlib import AsyncExitStack
from importlib import import_module

import pytest

from tests.platforms.driver import venue_in

REAL_SERVERS = ("irc", "matrix", "showdown")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Groups for `--dist loadgroup`, so that few workers start each real server. A stand-in's tests go to any."""
    for item in items:
        if item.get_closest_marker("platforms"):
            is_contract = item.path.name == "test_contract.py"
            platform = item.callspec.params["platform"] if is_contract else item.path.parent.name
            if platform in REAL_SERVERS:
                item.add_marker(pytest.mark.xdist_group(f"{platform}-{'contract' if is_contract else 'habits'}"))


@pytest.fixture(scope="session")
async def worlds(tmp_path_factory):
    """`await worlds("irc")` starts that platform's server, once."""
    started = {}
    async with AsyncExitStack() as running:

        async def get(platform):
            if platform not in started:
                world = import_module(f"tests.platforms.{platform}.world").world
                started[platform] = await running.enter_async_context(world(tmp_path_factory.mktemp(platform)))
            return started[platform]

        yield get


@pytest.fixture
async def venues(worlds, stack, tmp_path):
    """`await venues("irc")` gives a new room there, with its adapter running. See `venue_in` for the options."""
    async with AsyncExitStack() as running:

        async def get(platform, **options):
            return await running.enter_async_context(
                venue_in(await worlds(platform), platform, stack, tmp_path, **options)
            )

        yield get

"""An adapter whose account ids hold on only one server is not pointed at another by mistake."""

import asyncio

import pytest

from rollkeeper.runtime.service import race
from rollkeeper_adapters.discourse.platform import Discourse
from rollkeeper_adapters.irc.platform import Irc
from rollkeeper_adapters.kit import Config, SetupError
from rollkeeper_adapters.kit.runner import run_adapter
from rollkeeper_adapters.showdown.platform import Showdown
from tests.integration.kit.paper import paper_in
from tests.support.harness import until


@pytest.fixture
async def run(stack):
    """Gives a way to run a new adapter on some settings, until it has posted an answer."""
    async with paper_in(stack) as paper:
        await paper.stop()

        async def run(*, reachable=True, **values):
            tried = asyncio.Event()

            class OnOneServer(paper.kind()):
                server_setting = "server"

                async def listen(self, ears):
                    tried.set()
                    if reachable:
                        await super().listen(ears)

            async def answers():
                await until(lambda: paper.ears)
                await paper.say("Ana", ".rules")
                await until(lambda: paper.posts)

            paper.ears, paper.posts = None, []
            config = Config(name="paper", community=paper.community, rooms=[paper.room], values=values)
            await race(run_adapter(OnOneServer, config, paper.client), answers() if reachable else tried.wait())

        yield run
        paper.task = asyncio.create_task(asyncio.Event().wait())


async def test_another_server_is_refused_until_the_settings_say_that_it_is_the_same_one(run):
    await run(server="mistyped.example", reachable=False)
    await run(server="http://One.example:8000/")
    await run(server="https://one.example")
    with pytest.raises(SetupError, match=r'accounts are those of one\.example.*moved_from = "one\.example"'):
        await run(server="two.example")

    await run(server="two.example", moved_from="one.example")
    await run(server="two.example")
    with pytest.raises(SetupError, match=r"accounts are those of two\.example"):
        await run(server="three.example", moved_from="one.example")


@pytest.mark.parametrize("kind", [Irc, Showdown, Discourse])
def test_the_platforms_with_many_servers_name_theirs_and_can_move(kind):
    assert {kind.server_setting, "moved_from"} <= {each.name for each in kind.settings}

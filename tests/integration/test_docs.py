import asyncio
import re
import sys

from tests.support import ROOT

DOCS = ROOT / "docs"


async def test_the_api_pages_example_plays_a_game(stack):
    (example,) = re.findall(r"```python\n(.*?)```", (DOCS / "api.md").read_text(), re.DOTALL)
    env = stack.env | {"ROLLKEEPER_GATEWAY": stack.settings.gateway, "ROLLKEEPER_TOKEN": await stack.token()}
    process = await asyncio.create_subprocess_exec(sys.executable, "-c", example, env=env, stdout=-1)
    output, _ = await process.communicate()
    assert process.returncode == 0
    assert b"wins Hunger Games!" in output

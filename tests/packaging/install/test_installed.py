"""Into a clean virtual environment outside the checkout, with the newest libraries that the package allows."""

import re
import sys

import aiohttp
import pytest
from yarl import URL

from rollkeeper import __version__
from tests.packaging.install.debian import debians_servers
from tests.packaging.install.support import PIP, new_home, output_of, up
from tests.support import ROOT
from tests.support.harness import ROLLKEEPER

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1200)]


async def wheel(folder):
    await output_of(*PIP, "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    return next(folder.glob("rollkeeper-*.whl"))


async def git_url(_):
    """Of the last commit, so it lacks whatever is not committed."""
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
async def test_an_installed_package_plays_draws_and_serves_its_pages(source, tmp_path):
    await output_of(sys.executable, "-m", "venv", tmp_path / "venv")
    env, program = new_home(tmp_path, PYTHONPATH=""), tmp_path / "venv/bin/rollkeeper"
    await output_of(program.with_name("pip"), "install", await source(tmp_path), env=env, cwd=tmp_path)
    assert __version__ in await output_of(program, "--version", env=env, cwd=tmp_path)
    await put_through_its_paces([program], env, tmp_path)


async def test_it_runs_on_debians_own_servers(tmp_path):
    async with debians_servers(tmp_path / "servers") as servers:
        urls = {"ROLLKEEPER_DATABASE_URL": await servers.new_database(), "ROLLKEEPER_BROKER_URL": servers.broker_url}
        await put_through_its_paces(ROLLKEEPER, new_home(tmp_path, **urls), tmp_path)
    assert not (tmp_path / "home/postgres").exists()


async def put_through_its_paces(program, env, folder):
    def rollkeeper(*arguments):
        return output_of(*program, *arguments, env=env, cwd=folder)

    assert "wins Classic!" in await rollkeeper("demo", "classic", "--export", "game.json")
    await rollkeeper("verify", "game.json")
    assert "Warband" in await rollkeeper("simulate", "warband", "--games=1", "--option=max_turns=1", "--plot=plot.png")
    async with up(*program, env=env, cwd=folder) as link:
        # Its catalogue and maps are data files.
        assert "verified" in await rollkeeper("demo", "scrolls")
        await rollkeeper("doctor")
        await rollkeeper("backup", "backup.zip")
        assert await files_behind_the_pages(URL(link)) >= {"css", "js", "otf", "svg"}
    assert (folder / "plot.png").read_bytes().startswith(b"\x89PNG")


async def files_behind_the_pages(link):
    """Logs in, and fetches the main pages with all that they load. Gives the kinds of file."""
    async with aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True), raise_for_status=True) as browser:
        await browser.post(link, data={"name": "Ana"})
        waiting, seen = [link.with_path(path) for path in ("/", "/play", "/operator", "/verify")], set()
        while waiting:
            if (address := waiting.pop()) not in seen:
                seen.add(address)
                text = await (await browser.get(address)).text(errors="replace")
                loaded = re.findall(r"""["(]([\w./-]+\.(?:css|js|otf|svg))[")]""", text)
                waiting += [address.join(URL(each)) for each in loaded]
    return {address.suffix[1:] for address in seen}

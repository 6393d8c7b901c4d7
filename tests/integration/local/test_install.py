import asyncio
import socket

import pytest

from rollkeeper_local import install
from rollkeeper_local.errors import LocalError


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ROLLKEEPER_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def no_network(monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for name in ("https_proxy", "HTTPS_PROXY"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{deaf.getsockname()[1]}")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        yield


class FakeDownload:
    """Saves fetching 150 MB for each test. Every test of the servers uses the real download's result."""

    def __init__(self):
        self.count = 0
        self.has_written = asyncio.Event()
        self.may_finish = asyncio.Event()

    async def __call__(self, prefix, *_):
        self.count += 1
        for name in install.ESSENTIALS:
            (prefix / name).mkdir(parents=True)
        self.has_written.set()
        await self.may_finish.wait()


@pytest.fixture
def download(cache, monkeypatch):
    monkeypatch.setattr(install, "_download", fake := FakeDownload())
    return fake


async def test_callers_at_the_same_time_and_later_share_one_install(download, capsys):
    together = asyncio.gather(*(install.ensure_servers() for _ in range(3)))
    await download.has_written.wait()
    download.may_finish.set()
    assert set(await together) == {await install.ensure_servers()}
    assert download.count == 1
    assert capsys.readouterr().err.count("Installing PostgreSQL") == 1


async def test_an_interrupted_install_is_done_again(download):
    first = asyncio.create_task(install.ensure_servers())
    await download.has_written.wait()
    first.cancel()
    download.may_finish.set()
    await install.ensure_servers()
    assert download.count == 2


async def test_a_moved_cache_is_installed_again(download, cache, monkeypatch):
    download.may_finish.set()
    await install.ensure_servers()
    monkeypatch.setenv("ROLLKEEPER_CACHE", str(cache.rename(cache.with_name("moved"))))
    await install.ensure_servers()
    assert download.count == 2


async def test_a_failed_download_names_the_cure(cache, no_network):
    with pytest.raises(LocalError, match=r"(?s)Could not download.*Check the network.*HTTPS_PROXY"):
        await install.ensure_servers()


async def test_a_cache_that_is_a_file_is_refused(cache):
    cache.touch()
    with pytest.raises(LocalError, match="Set ROLLKEEPER_CACHE"):
        await install.ensure_servers()

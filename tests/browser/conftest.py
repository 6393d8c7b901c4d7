import pytest

from tests.browser.browsing import Console, chromium


@pytest.fixture(scope="session")
async def browser():
    async with chromium() as browser:
        yield browser


@pytest.fixture
async def console(stack):
    """The shared stack's console, for tests that need no browser."""
    async with Console(stack) as console:
        yield console


@pytest.fixture
async def browsed(stack, browser):
    """The same, with `page`. A test that uses it is marked `browser`."""
    async with Console(stack, browser) as console:
        yield console

import pytest

from rollkeeper.engine.registry import games


@pytest.fixture
def install(monkeypatch):
    """Puts a game in the registry, for what looks it up by id."""
    return lambda game: monkeypatch.setitem(games(), game.id, game)

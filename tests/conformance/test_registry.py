from importlib.metadata import entry_points

from rollkeeper.engine.registry import games


def test_every_registered_game_loads_so_that_none_escapes_this_suite():
    assert sorted(entry.name for entry in entry_points(group="rollkeeper.games")) == list(games())

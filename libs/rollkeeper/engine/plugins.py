"""Importing the packages that publish games."""

import logging
from functools import cache
from importlib.metadata import entry_points
from typing import Any


@cache
def load_games() -> dict[str, Any]:
    """Load each published game, by its id. One broken package must not stop every other game."""
    found = {}
    for entry in entry_points(group="rollkeeper.games"):
        try:
            game = entry.load()
            found[game.id] = game
        except Exception:
            logging.getLogger(__name__).exception("the game %s could not be loaded", entry.name)
    return dict(sorted(found.items()))

"""A game whose rules raise. It is installed as an outside package would be, and only in a drill's own home."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Final

from rollkeeper.engine.game import AnyGame, Step
from rollkeeper.engine.registry import rules_for
from rollkeeper.games.classic import HUNGER_GAMES
from rollkeeper.v1.table_pb2 import PhaseClosed
from rollkeeper_local.home import Home


def _resolve(step: Step[Any]) -> None:
    """Resolve a round, and raise if the host closed it: after the dice are rolled, so that there is much to undo."""
    HUNGER_GAMES.resolve(step)
    if any(event.body == PhaseClosed(cause=PhaseClosed.CAUSE_HOST) for event in step.events):
        raise ZeroDivisionError("broken on purpose")


BRITTLE: Final = replace(HUNGER_GAMES, id="brittle", title="Brittle", resolve=_resolve)


def install(home: Home) -> Path:
    """Install the game in the home, and return the folder to put on PYTHONPATH."""
    home.write_private("site/brittle-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: brittle\nVersion: 1\n")
    entry_points = f"[rollkeeper.games]\n{BRITTLE.id} = {__name__}:BRITTLE\n"
    return home.write_private("site/brittle-1.dist-info/entry_points.txt", entry_points).parents[1]


def rules_of(game_id: str) -> AnyGame:
    return BRITTLE if game_id == BRITTLE.id else rules_for(game_id)

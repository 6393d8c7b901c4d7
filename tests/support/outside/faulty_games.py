"""An outside package whose games are broken on purpose. The services find it on their PYTHONPATH."""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

from rollkeeper.games.classic import HUNGER_GAMES
from rollkeeper.v1.table_pb2 import BattleFought


def _fail(_step):
    raise ZeroDivisionError("broken on purpose")


def _stammer(table, event):
    return _fail(table) if isinstance(event, BattleFought) else HUNGER_GAMES.narrate(table, event)


def _dawdle(view, random):
    """Thinks for as long as a test keeps this file, and says in it that it has begun."""
    hold = Path(tempfile.gettempdir(), f"rollkeeper-hold-{view.code}")
    if hold.exists():
        hold.write_text("thinking")
    while hold.exists():
        time.sleep(0.02)
    return HUNGER_GAMES.bot(view, random)


BAD_RULES = replace(HUNGER_GAMES, id="bad-rules", title="Bad Rules", resolve=_fail)
BAD_WORDS = replace(HUNGER_GAMES, id="bad-words", title="Bad Words", narrate=_stammer)
SLOW_BOTS = replace(HUNGER_GAMES, id="slow-bots", title="Slow Bots", bot=_dawdle)

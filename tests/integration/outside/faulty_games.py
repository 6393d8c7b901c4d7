"""An outside package whose games are broken on purpose. The services find it on their PYTHONPATH."""

from dataclasses import replace

from rollkeeper.games.classic import HUNGER_GAMES
from rollkeeper.v1.table_pb2 import BattleFought


def _fail(_step):
    raise ZeroDivisionError("broken on purpose")


def _stammer(table, event):
    return _fail(table) if isinstance(event, BattleFought) else HUNGER_GAMES.narrate(table, event)


BAD_RULES = replace(HUNGER_GAMES, id="bad-rules", title="Bad Rules", resolve=_fail)
BAD_WORDS = replace(HUNGER_GAMES, id="bad-words", title="Bad Words", narrate=_stammer)

"""What a game is, and the rules that all games share. Nothing here does I/O or reads a clock.

`decide.decide` turns a command into events, `evolve.evolve` folds an event into a `table.Table`, and
`game.Game` is what a game supplies to both. The names here are for outside games: see docs/adding-a-game.md.
"""

from rollkeeper.dice.roller import Why
from rollkeeper.engine.audience import EVERYONE, SPECTATOR, Audience, only
from rollkeeper.engine.battle import cite
from rollkeeper.engine.data import Data, DataFile
from rollkeeper.engine.game import Board, Game, OrderForm, Step
from rollkeeper.engine.options import EARLY, Option, idle_limit
from rollkeeper.engine.reader import Reader
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.rulebook import Rulebook
from rollkeeper.engine.table import Table
from rollkeeper.engine.text.wording import within

__all__ = [
    "EARLY",
    "EVERYONE",
    "SPECTATOR",
    "Audience",
    "Board",
    "Data",
    "DataFile",
    "Game",
    "Option",
    "OrderForm",
    "Reader",
    "Refusal",
    "Rulebook",
    "Step",
    "Table",
    "Why",
    "cite",
    "idle_limit",
    "only",
    "within",
]

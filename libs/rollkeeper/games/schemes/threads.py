"""A thread for each front of a megascheme."""

from typing import Final

from google.protobuf.message import Message as Proto

from rollkeeper.engine import Threads, within
from rollkeeper.games.schemes.state import Scheme, SchemeTable
from rollkeeper.messages import Words, players


def _thread_of(table: SchemeTable, event: Proto) -> str:
    return _thread(table, getattr(event, "front", 0))


def _prompts(table: SchemeTable) -> dict[str, Words]:
    return {
        thread: [
            f"{thread}, round {table.phase.round}: ",
            players(battle.present()),
            ", act in private",
            within(table),
            ".",
        ]
        for battle in table.play.battles
        if not battle.over and (thread := _thread(table, battle.front))
    }


def _thread(table: SchemeTable, front: int) -> str:
    return f"Front {front}" if front and len(table.play.battles) > 1 else ""


FRONTS: Final[Threads[Scheme]] = Threads(of=_thread_of, prompts=_prompts)

"""Bringing dice chains into use, and committing the next before one runs out."""

from typing import Final

from rollkeeper.engine.game import Step
from rollkeeper.engine.table import S, Table
from rollkeeper.v1.dice_pb2 import ChainCommitted

MOST_LUCK: Final = 1024


def commit(step: Step[S], *, after_restore: bool = False) -> None:
    chain = ChainCommitted()
    chain.CopyFrom(step.dice.new_chain())
    chain.per_message, chain.after_restore = step.game.by_hand, after_restore
    step.announce(chain)


def wants_luck(table: Table[S]) -> bool:
    return table.dice.upcoming is not None and len(table.dice.luck) < MOST_LUCK


def renew(step: Step[S]) -> None:
    chain = step.table.dice.current
    if chain is None or step.table.over or not step.rolled:
        return
    # The last eighth of a chain gives the players time to salt the next.
    if step.table.dice.upcoming is None and chain.length - chain.used <= max(1, chain.length // 8):
        commit(step)
    if chain.used == chain.length and not chain.per_message:
        step.fix_salt()

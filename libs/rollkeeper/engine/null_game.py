"""A game without rules. It stands in for one that is missing or broken, so that its table can be aborted."""

from typing import Final, NoReturn

from google.protobuf.empty_pb2 import Empty

from rollkeeper.engine.game import Game
from rollkeeper.engine.rulebook import Rulebook


def _no_rules(*_: object) -> NoReturn:
    raise RuntimeError("this game's rules are missing or broken")


def _nothing(*_: object) -> tuple[()]:
    return ()


NULL_GAME: Final[Game[None]] = Game(
    id="",
    title="This game",
    summary="",
    credit="",
    rules_version=0,
    rulebook=Rulebook({}),
    players=range(0),
    options=(),
    orders=(),
    blank=None,
    evolve=lambda *_: None,
    take_order=lambda *_: None,
    begin=_no_rules,
    check_order=_no_rules,
    resolve=_no_rules,
    after_modkill=_no_rules,
    awaited=_nothing,
    eliminated=_nothing,
    missed=_no_rules,
    team=_nothing,
    read=_no_rules,
    spell=_nothing,
    acknowledge=_nothing,
    narrate=_nothing,
    prompt=_nothing,
    view=lambda *_: Empty(),
    describe=_nothing,
    given=_nothing,
    choices=_nothing,
    bot=_nothing,
    result=_no_rules,
)

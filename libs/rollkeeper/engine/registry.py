"""The games that are installed."""

import logging
from collections.abc import Mapping
from functools import cache
from importlib.metadata import entry_points

from rollkeeper.engine.campaign import Campaign
from rollkeeper.engine.game import AnyGame
from rollkeeper.engine.null_game import NULL_GAME
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.room_dice import ROOM_DICE
from rollkeeper.engine.text.names import fold
from rollkeeper.messages import code, listed, quote


@cache
def games() -> Mapping[str, AnyGame]:
    found = {}
    for entry in entry_points(group="rollkeeper.games"):
        try:
            game = entry.load()
            found[game.id] = game
        except Exception:
            # One broken package must not stop every other game.
            logging.getLogger(__name__).exception("the game %s could not be loaded", entry.name)
    return dict(sorted(found.items()))


@cache
def campaigns() -> Mapping[str, Campaign]:
    parts = (game.in_campaign for game in games().values())
    return {part.campaign.id: part.campaign for part in parts if part}


def rules_for(game_id: str) -> AnyGame:
    """What a stream's events are folded by. INERT if its game is not installed."""
    return ROOM_DICE if game_id == ROOM_DICE.id else games().get(game_id, NULL_GAME)


def game_named(typed: str) -> AnyGame | None:
    """By id or title, in any case."""
    return next((g for g in games().values() if fold(typed) in (fold(g.id), fold(g.title))), None)


def require_game(typed: str) -> AnyGame:
    if game := game_named(typed):
        return game
    known = listed([code(game_id) for game_id, game in games().items() if game.hostable], "or")
    raise Refusal("unknown_game", "There is no game called ", quote(typed), ". Try ", known, ".")

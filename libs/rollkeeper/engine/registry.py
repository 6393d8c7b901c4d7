"""The games that are installed."""

from collections.abc import Mapping
from functools import cache

from rollkeeper.engine.campaign import Campaign
from rollkeeper.engine.game import AnyGame
from rollkeeper.engine.names.matching import fold
from rollkeeper.engine.null_game import NULL_GAME
from rollkeeper.engine.plugins import load_games
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.room_dice import ROOM_DICE
from rollkeeper.messages import code, listed, quote


def games() -> Mapping[str, AnyGame]:
    return load_games()


def refereed_games() -> list[str]:
    """List the ids of the games that can be hosted and need no human referee, so that bots can play them."""
    return [game.id for game in games().values() if game.hostable and not game.by_hand]


@cache
def campaigns() -> Mapping[str, Campaign]:
    parts = (game.in_campaign for game in games().values())
    return {part.campaign.id: part.campaign for part in parts if part}


def rules_for(game_id: str) -> AnyGame:
    """Return the game that folds a stream's events, or NULL_GAME if it is not installed."""
    return ROOM_DICE if game_id == ROOM_DICE.id else games().get(game_id, NULL_GAME)


def game_named(typed: str) -> AnyGame | None:
    """Find a game by its id or title, in any case."""
    return next((g for g in games().values() if fold(typed) in (fold(g.id), fold(g.title))), None)


def require_game(typed: str) -> AnyGame:
    if game := game_named(typed):
        return game
    known = listed([code(game_id) for game_id, game in games().items() if game.hostable], "or")
    raise Refusal("unknown_game", "There is no game called ", quote(typed), ". Try ", known, ".")

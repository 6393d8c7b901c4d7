import pytest

from rollkeeper.games.warband import WARBAND
from rollkeeper.simulation.match import Match
from rollkeeper.simulation.plan import plan_for

GAMES = 15


@pytest.mark.slow
def test_a_bot_beats_a_random_player_in_four_games_of_five():
    plan, wins = plan_for(WARBAND, against_random=True), 0
    for seed in range(GAMES):
        match = Match(plan, seed)
        match.finish()
        wins += list(match.table.winners) == plan.bot_seats(seed)
    assert wins >= 0.8 * GAMES

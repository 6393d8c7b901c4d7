from collections import Counter
from dataclasses import replace
from itertools import count

import pytest

from rollkeeper.engine.registry import games
from rollkeeper.simulation import match, pool
from rollkeeper.simulation.match import play
from rollkeeper.simulation.plan import plan_for
from rollkeeper.v1.ctf_pb2 import CtfAttack

CTF = games()["ctf"]


@pytest.mark.parametrize("game", [game for game in games().values() if not game.by_hand], ids=lambda game: game.id)
def test_every_game_is_played_to_its_end(game):
    plan = plan_for(game)
    outcome = play(plan, 0)
    assert (outcome.error, len(outcome.things)) == ("", plan.players)


def test_the_cores_change_nothing_and_any_game_is_played_again_from_its_own_seed():
    plan = plan_for(CTF, 4, against_random=True)
    played = list(pool.outcomes(plan, 5, 12, cores=1))
    assert played == list(pool.outcomes(plan, 5, 12, cores=3))
    assert len({(outcome.rounds, outcome.winners) for outcome in played}) > 1
    assert list(pool.outcomes(plan, played[7].seed, 1, cores=1)) == [played[7]]


def test_runs_from_neighbouring_seeds_share_no_game():
    plan = plan_for(CTF)
    assert len({*plan.seeds(1, 100), *plan.seeds(2, 100), *plan.seeds(-1, 100)}) == 300


def test_against_random_players_the_one_bot_takes_each_seat_in_turn():
    asked = []

    def bot(view, random):
        asked.append(view.seat)
        return CTF.bot(view, random)

    plan, seats = plan_for(replace(CTF, bot=bot), 4, against_random=True), Counter()
    for seed in plan.seeds(3, 8):
        asked.clear()
        [seat] = [seat for seat, things in play(plan, seed).things.items() if ("player", "bot") in things]
        assert set(asked) == {seat}
        seats[seat] += 1
    assert seats == {1: 2, 2: 2, 3: 2, 4: 2}


def test_seats_are_known_by_what_they_played_with_and_by_the_size_of_uneven_teams():
    game = replace(CTF, played_with=lambda _, seat: {"item": ["Fez"] * (seat == 2)})
    things = play(plan_for(game, 3), 0).things
    assert [seat for seat in things if ("item", "Fez") in things[seat]] == [2]
    sizes = [name for seat in things for kind, name in things[seat] if kind == "team size"]
    assert sorted(sizes) == ["1 player", "2 players", "2 players"]


def test_options_reach_the_game():
    plan = plan_for(CTF, options=[("max_rounds", "1")])
    assert {play(plan, seed).rounds for seed in range(5)} == {1}


def another_round(step):
    step.open_phase("orders", round_number=step.table.phase.round + 1, seconds=60)


FAULTS = {
    "ZeroDivisionError at simulation/test_playing.py:": {"resolve": lambda _: 1 / 0},
    "CtfAttack was refused in round 1": {"bot": lambda *_: [CtfAttack(seat=99)]},
    "gave no order in round 1": {"bot": lambda *_: []},
    "had not ended after 50 moves": {"resolve": another_round},
}


@pytest.mark.parametrize("said", FAULTS)
def test_a_game_that_goes_wrong_is_an_error_with_its_seed(said, monkeypatch):
    monkeypatch.setattr(match, "MOST_MOVES", 50)
    outcome = play(plan_for(replace(CTF, **FAULTS[said])), 9)
    assert outcome.seed == 9
    assert said in outcome.error


def test_a_bot_that_never_returns_is_an_error_too(monkeypatch):
    monkeypatch.setattr(pool, "MOST_CPU_SECONDS", 0.05)
    plan = plan_for(replace(CTF, bot=lambda *_: [n for n in count() if n < 0]))
    assert ["seconds of CPU" in outcome.error for outcome in pool.outcomes(plan, 0, 2, cores=1)] == [True, True]

from itertools import product
from random import Random

import pytest

from rollkeeper.dice.luck import chance_of_run, chi_squared_tail, distribution, longest_streak
from rollkeeper_console.luck import RollRow, how_often, report_on


@pytest.mark.parametrize(
    ("freedom", "statistic", "tail"),
    [(1, 3.841, 0.05), (2, 5.991, 0.05), (5, 15.086, 0.01), (8, 7.344, 0.5), (9, 27.877, 0.001), (9, 0, 1)],
)
def test_the_chi_squared_tail_matches_the_published_tables(freedom, statistic, tail):
    assert chi_squared_tail(statistic, freedom) == pytest.approx(tail, rel=1e-3)


@pytest.mark.parametrize("length", range(1, 11))
def test_the_chance_of_a_run_matches_counting_every_outcome(length):
    outcomes = ["".join(flips) for flips in product("HT", repeat=10)]
    assert chance_of_run(length, 10) == pytest.approx(sum("H" * length in each for each in outcomes) / len(outcomes))


def test_the_longest_streak_is_found():
    assert longest_streak([True, False, True, True, True, False, True])[:2] == (3, 2)
    assert longest_streak([False, False]) is None


def test_fair_dice_look_unusual_about_one_time_in_twenty():
    random = Random(1)
    chances = [distribution(100, random.choices(range(1, 101), k=200)).chance for _ in range(600)]
    assert 15 <= sum(chance < 0.05 for chance in chances) <= 45


def test_a_loaded_die_stands_out_and_a_few_rolls_are_not_judged():
    assert distribution(6, Random(1).choices([1, 2, 3, 4, 5, 6, 6], k=600)).chance < 1e-6
    assert distribution(6, [6] * 29).chance is None
    assert distribution(1, [1] * 50).chance is None


def test_bands_of_unequal_width_expect_their_own_share():
    bands = distribution(13, list(range(1, 14)) * 10).bands
    assert [band.seen for band in bands] == pytest.approx([band.expected for band in bands])
    assert (bands[0].lowest, bands[-1].highest, sum(band.seen for band in bands)) == (1, 13, 130)


def test_a_streak_spans_dice_of_any_even_size_and_skips_the_odd():
    rolls = [RollRow("K7QF2", n, *die) for n, die in enumerate([(100, 51), (100, 50), (3, 3), (6, 3), (6, 4)], 1)]
    low, _ = report_on(rolls).runs
    assert ([roll.number for roll in low.rolls], low.among) == ([2, 4], 4)


def test_chances_are_put_in_words():
    assert [how_often(chance) for chance in (0.99, 0.42, 0.05, 0.00081, 0)] == [
        "nearly every time",
        "about 4 times in 10",
        "about 1 time in 20",
        "about 1 time in 1,200",
        "less than 1 time in a million",
    ]

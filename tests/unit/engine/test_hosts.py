"""Games that their hosts or players walk away from."""

import pytest

from rollkeeper.durations import DAY, MINUTE, SECOND
from rollkeeper.engine.table import Stage
from rollkeeper.scenario.sandbox import HOST
from tests.support.tables import do, signed_up, started, text, told


def wait(box, time):
    box.now += time


@pytest.mark.rules("G-16")
def test_anyone_may_abort_sign_ups_whose_host_has_been_away_for_a_quarter_of_an_hour():
    box = signed_up()
    wait(box, 14 * MINUTE)
    do(box, "Eve", "join")
    assert "If they do nothing for another 1:00, you can." in text(box, box.say("Zed", "abort").message)
    wait(box, MINUTE)
    do(box, "Zed", "abort")
    assert told(box) == "The host is away, so someone else aborts game SNDBX."


@pytest.mark.rules("G-16")
def test_only_its_players_may_start_an_abandoned_game():
    box = signed_up()
    assert box.say("Ana", "start").code == "not_host"
    wait(box, 15 * MINUTE)
    assert box.say("Zed", "start").code == box.say("Ana", "modkill Bo").code == "not_host"
    do(box, "Ana", "start")
    assert box.table.stage is Stage.PLAYING


@pytest.mark.rules("G-16")
@pytest.mark.parametrize(
    ("options", "line"), [({}, "addbot"), ({}, "autostart 8h"), ({"round_time": "24h"}, "")], ids=str
)
def test_sign_ups_are_held_by_a_command_an_autostart_or_slow_phases(options, line):
    box = signed_up(**options)
    wait(box, 10 * MINUTE)
    if line:
        do(box, HOST, line)
    wait(box, 10 * MINUTE if line == "addbot" else 300 * MINUTE)
    assert box.say("Zed", "abort").code == "not_host"


@pytest.mark.rules("G-16")
def test_a_game_in_play_is_abandoned_after_a_day_and_only_with_no_clock_running():
    running, paused, by_hand = started(), started(), started("manual")
    do(paused, HOST, "pause")
    for box in (running, paused, by_hand):
        wait(box, DAY - SECOND)
        assert box.say("Ana", "abort").code == "not_host"
        wait(box, SECOND)
    assert running.say("Ana", "abort").code == "not_host"
    do(paused, "Ana", "resume")
    assert told(paused).startswith("The host is away, so Ana resumes the game.")
    do(by_hand, "Zed", "abort")


def test_a_host_who_says_leave_is_told_how_to_give_the_game_up():
    box = signed_up()
    assert "subhost NAME" in text(box, box.say(HOST, "leave").message)


@pytest.mark.rules("G-17")
@pytest.mark.parametrize("ordered", [False, True])
def test_a_game_is_ranked_only_if_someone_gave_an_order(ordered):
    box = started(players=["Ana", "Bo", "Cy"])
    if ordered:
        do(box, "Ana", "attack Bo")
    do(box, "Bo", "leave")
    do(box, "Cy", "leave")
    assert (box.table.stage, box.table.ranked) == (Stage.FINISHED, ordered)
    assert ("Nobody gave an order, so it is unranked." in told(box)) != ordered

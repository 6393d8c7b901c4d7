import pytest

from rollkeeper.games import schemes
from rollkeeper.scenario.sandbox import HOST
from tests.support.tables import do, expire
from tests.unit.games.schemes.support import (
    HOUR,
    battle,
    event_battle,
    fight,
    held,
    hours_allowed,
    megascheme,
    names,
    opened,
    refusal,
    say_each,
    scheme,
    sheet,
    win,
)


def on_fronts(**settings):
    box = megascheme(4, 4, **settings)
    box.run_out_the_clock()
    return box


def downgraded(**settings):
    box = megascheme(1, 1, **settings)
    box.run_out_the_clock()
    return box


@pytest.mark.rules("SC-10", "SC-50", "SC-55")
@pytest.mark.parametrize("speed", [1, 1440])
@pytest.mark.parametrize(
    ("make", "hours"),
    [(scheme, 48), (megascheme, 72), (battle, 48), (fight, 48), (event_battle, 24), (on_fronts, 48), (downgraded, 48)],
)
def test_each_clock_runs_for_its_hours_divided_by_the_speed(make, hours, speed):
    assert hours_allowed(make(speed=speed)) == pytest.approx(hours / speed, abs=0.0001)


@pytest.mark.rules("SC-12", "SC-53", "SC-55")
@pytest.mark.parametrize(
    ("make", "early"), [(battle, True), (fight, True), (downgraded, True), (event_battle, False), (on_fronts, False)]
)
def test_event_battles_and_fronts_alone_wait_for_the_deadline(make, early):
    box = make()
    for seat in box.game.waiting_for(box.table):
        box.order(seat, box.game.choices(box.table, seat)[0])
    assert box.table.phase.round == (2 if early else 1)


@pytest.mark.rules("SC-10", "G-12")
@pytest.mark.parametrize("line", ["extend 1h", "pause", "close"])
def test_not_even_staff_can_move_a_deadline(line):
    assert "clocks are fixed" in refusal(battle(), HOST, line)


@pytest.mark.rules("SC-10", "G-9")
def test_a_deadline_that_fires_late_does_not_reopen_its_phase():
    box = scheme([], ["Bo"])
    expire(box, late=HOUR)
    expire(box, late=HOUR)
    assert box.table.phase.round == 2


@pytest.mark.rules("SC-13")
def test_idle_characters_stop_being_awaited_but_are_never_modkilled():
    box = battle()
    for awaited in (["Ana", "Bo"], ["Ana", "Bo"], ["Ana"]):
        assert names(box, box.game.waiting_for(box.table)) == awaited
        do(box, "Ana", "Action: Speed against Bo")
        if len(awaited) == 2:
            box.run_out_the_clock()
    assert (box.table.phase.round, box.table.modkilled) == (4, frozenset())


@pytest.mark.rules("SC-10")
def test_staff_start_an_event_battle_once_it_has_two_sides():
    box = opened(schemes.EVENT_BATTLE, "The Riot; goal: order", host=HOST)
    say_each(box, ["Ana", "Bo", "Cy"], "support")
    assert box.table.due_at is None
    assert "`OPPOSE`" in refusal(box, HOST, "start")
    do(box, "Dee", "oppose")
    assert "Staff" in refusal(box, "Ana", "start")
    do(box, HOST, "start")
    assert held(box) == ["Ana", "Bo", "Cy", "Dee"]
    win(box, "Dee", "Ana")
    assert names(box, box.table.winners) == ["Dee"]


@pytest.mark.rules("SC-12", "SC-13")
def test_someone_with_no_power_left_is_not_asked_to_act_but_keeps_their_two_rounds():
    box = battle(sheets={"Ana": sheet("Alteration 1"), "Bo": sheet("Subdual 1", traits="Gadgeteer")})
    do(box, "Bo", "Action: Subdual against Ana")
    do(box, "Ana", "Action: Alteration against Bo")
    do(box, "Bo", "Action: Subdual against Ana")
    do(box, "Ana", "Action: take opening; Action: Alteration against Bo")
    assert names(box, box.game.waiting_for(box.table)) == ["Ana"]
    assert "no power left" in refusal(box, "Bo", "Action: Subdual against Ana")
    do(box, "Ana", "Action: Alteration against Bo")
    assert box.table.phase.round == 3

from math import ceil
from random import Random

import pytest

from rollkeeper.v1 import schemes_pb2 as pb
from rollkeeper.v1.table_pb2 import StandingChanged
from tests.support.tables import do, logged, told
from tests.unit.games.schemes.support import fronts, held, megascheme, members, names, refusal, say_each, side


def started(*sizes, **settings):
    box = megascheme(*sizes, **settings)
    box.run_out_the_clock()
    return box


def sizes(box):
    return {number: len(side(box, number)) for number in box.table.play.standing()}


def together(box, *characters):
    return any(set(characters) <= set(front) for front in fronts(box))


def concede(box, front, *, to):
    """Everyone else on the front leaves."""
    say_each(box, [name for name in fronts(box)[front - 1] if name[0] != to], "leave")


@pytest.mark.rules("SC-50")
def test_the_starter_and_the_first_opposer_name_their_sides():
    box = megascheme(2, 2)
    assert "ask B01. (SC-50)" in refusal(box, "B02", "Name: The Watch")
    do(box, "B01", "Name: The Watch")
    do(box, "Ana", "Name: The Blackout")
    assert "SC-50" in refusal(box, "Ana", "Name: the watch")
    assert "SC-50" in refusal(box, "Ana", "Name: Opposing")
    do(box, "Zed", "Side: the watch")
    assert "The Blackout: Ana and A02.\nThe Watch: B01, B02 and Zed." in do(box, "Yan", "status")


@pytest.mark.rules("SC-51")
def test_choices_need_a_side_and_can_be_edited_until_the_start():
    box = megascheme(4, 4, 2)
    assert "SC-51" in refusal(box, "Zed", "Fallback: support")
    assert "support, oppose or Team C" in refusal(box, "C01", "Fallback: Nowhere")
    say_each(box, ["C01", "C02"], "Fallback: support")
    do(box, "C01", "Fallback: oppose")
    do(box, "C02", "Fallback: none")
    box.run_out_the_clock()
    assert sizes(box) == {1: 4, 2: 5}
    assert "`Arrive" in refusal(box, "C02", "Fallback: support")


@pytest.mark.rules("SC-52")
def test_one_player_cannot_use_up_the_founding_of_sides():
    box = megascheme(1)
    for number in range(40):
        do(box, "Zed", f"Found: Try {number}")
    do(box, "Yan", "Found: Mine")
    assert sizes(box) == {1: 1, 42: 1, 43: 1}


@pytest.mark.rules("SC-52")
@pytest.mark.parametrize(
    ("joined", "standing"),
    [
        ((4, 4, 4), [1, 2, 3]),
        ((4, 4, 3), [1, 2]),
        ((3, 4, 4), [2, 3]),
        ((6, 6, 6, 6), [1, 2, 3, 4]),
        ((6, 5, 6, 6), [1, 3, 4]),
        ((4, 4, 4, 4), [1, 2, 3]),
        ((6, 6, 6, 6, 7), [1, 2, 3, 5]),
        ((4, 0, 4), [1, 3]),
    ],
)
def test_the_smallest_and_latest_side_dissolves_until_the_rest_are_big_enough(joined, standing):
    box = started(*joined)
    assert list(sizes(box)) == standing
    assert not box.table.play.downgraded


@pytest.mark.rules("SC-52", "SC-5")
def test_members_go_to_their_first_fallback_still_standing_or_are_dropped_and_freed():
    box = megascheme(4, 4, 3, 2, 1)
    do(box, "D01", "Fallback: Team E, Team C, support")
    box.run_out_the_clock()
    assert side(box, 3) == ["C01", "C02", "C03", "D01"]
    assert set(names(box, box.table.numbers)) - set(held(box)) == {"D02", "E01"}


@pytest.mark.rules("SC-52", "SC-53")
def test_those_who_fall_back_come_after_a_sides_own_members():
    box = megascheme(2)
    do(box, "Zed", "Found: Early")
    do(box, "Zed", "Fallback: oppose")
    do(box, "Yan", "oppose")
    box.run_out_the_clock()
    assert side(box, 2) == ["Yan", "Zed"]


@pytest.mark.rules("SC-53")
@pytest.mark.parametrize(("joined", "achieving"), [((5, 3), 1), ((2, 4), 2), ((3, 3), 0)])
def test_with_a_side_under_four_the_first_three_of_each_fight_an_ordinary_scheme(joined, achieving):
    box = started(*joined)
    assert fronts(box) == [held(box)] == [members("A", joined[0])[:3] + members("B", joined[1])[:3]]
    assert logged(box, pb.SchemesDowngraded)[0].achieving_side == achieving
    assert ("whoever wins" in told(box)) == bool(achieving)
    concede(box, 1, to="B")
    assert [offer.size for offer in logged(box, pb.SchemesPrizeOffered)] == [pb.SchemesPrizeOffered.SIZE_SPOILS]


@pytest.mark.rules("SC-53", "SC-7")
def test_an_unopposed_megascheme_meets_its_goal():
    box = started(5)
    assert names(box, box.table.winners) == ["Ana", "A02", "A03"]
    assert [change.faction for change in logged(box, StandingChanged)] == ["=Villains"]


@pytest.mark.rules("SC-54")
@pytest.mark.parametrize("seed", range(25))
def test_fronts_are_as_few_as_hold_everyone_and_each_side_is_on_as_many_as_it_can_be(seed):
    random = Random(seed)
    count = random.randint(2, 4)
    joined = [random.randint(6 if count == 4 else 4, 14 if count == 2 else 8) for _ in range(count)]
    box = megascheme(*joined, seed=seed)
    sides = [side(box, number) for number in range(1, count + 1)]
    first_wishes = []
    for team in sides:
        wishes = [random.sample(team, random.randint(2, 3)) for _ in range(random.randrange(6))]
        wishes = list({wish[0]: wish for wish in wishes}.values())
        for who, *wished in wishes:
            do(box, who, f"Teammates: {', '.join(wished)}")
        first_wishes += [(team, wish[:2]) for wish in wishes[:1]]
    box.run_out_the_clock()

    placed = fronts(box)
    assert len(placed) == max(2, ceil(max(joined) / 3))
    for team in sides:
        shares = [len(set(team) & set(front)) for front in placed]
        assert (sum(shares), max(shares) <= 3) == (len(team), True)
        assert sum(map(bool, shares)) == min(len(team), len(placed))
    assert all(together(box, *pair) for team, pair in first_wishes if len(team) > len(placed))


@pytest.mark.rules("SC-54")
@pytest.mark.parametrize("seed", range(4))
def test_wishes_are_met_in_the_order_made(seed):
    box = megascheme(6, 4, seed=seed)
    do(box, "A02", "Teammates: A03")
    do(box, "A06", "Teammates: A05, A04")
    do(box, "A02", "Teammates: A06")
    do(box, "Ana", "Teammates: A04, B01")
    assert "one teammate or two. (SC-54)" in refusal(box, "A03", "Teammates: A04, A05, A06")
    box.run_out_the_clock()
    assert together(box, "A04", "A05", "A06")


@pytest.mark.rules("SC-54")
def test_the_rest_are_placed_by_the_dice():
    assert len({str(fronts(started(4, 4, seed=seed))) for seed in range(4)}) > 1


@pytest.mark.rules("SC-54", "SC-55")
def test_a_front_with_one_side_alone_is_won_at_once():
    box = started(13, 4)
    assert [each.winner for each in box.table.play.battles if each.over] == [1]
    assert len(held(box)) < 17


@pytest.mark.rules("SC-55")
def test_a_front_that_ends_frees_its_characters_but_not_for_its_sisters():
    box = started(4, 4)
    first, second = fronts(box)
    concede(box, 1, to="A")
    assert held(box) == second
    assert "SC-55" in refusal(box, first[0], "Arrive supporting")


@pytest.mark.rules("SC-14", "SC-55")
def test_an_outsider_arrives_on_the_front_that_has_room():
    box = started(6, 5)
    roomy = next(n for n, front in enumerate(fronts(box), 1) if len(front) == 5)
    assert f"room with oppose on front {roomy}." in refusal(box, "Zed", f"Arrive opposing on front {3 - roomy}")
    do(box, "Zed", "Arrive opposing")
    box.run_out_the_clock()
    assert "Zed" in fronts(box)[roomy - 1]


@pytest.mark.rules("SC-56")
def test_the_side_with_the_most_fronts_chooses_the_great_prize():
    box = started(7, 7, lists={"great_prizes": "The moon | The sun"})
    staying = [name for name in members("B", 7) if name not in fronts(box)[0]]
    for front, letter in enumerate("ABB", 1):
        concede(box, front, to=letter)
    assert "support 1 front, oppose 2 fronts" in told(box)
    do(box, staying[0], "vote 2")
    assert "the great prize for oppose: The sun" in told(box)
    assert names(box, box.table.winners) == staying


@pytest.mark.rules("SC-56")
def test_sides_tied_for_the_most_each_choose_a_smaller_prize():
    box = started(4, 4, 4)
    concede(box, 1, to="A")
    concede(box, 2, to="C")
    offers = logged(box, pb.SchemesPrizeOffered)
    assert [(offer.side, offer.size) for offer in offers] == [(n, pb.SchemesPrizeOffered.SIZE_SMALL) for n in (1, 3)]
    for offer, option in zip(offers, (3, 2), strict=True):
        do(box, names(box, [offer.decider])[0], f"vote {option}")
    assert [(each.side, each.option) for each in logged(box, pb.SchemesPrizeChosen)] == [(1, 3), (3, 2)]


@pytest.mark.rules("SC-54")
def test_a_wish_is_passed_over_when_no_front_could_hold_another_pair():
    box = megascheme(6, 4)
    for who, wished in (("A05", "A06"), ("A03", "A04"), ("Ana", "A02")):
        do(box, who, f"Teammates: {wished}")
    box.run_out_the_clock()
    assert [together(box, *pair) for pair in (("A05", "A06"), ("A03", "A04"), ("Ana", "A02"))] == [True, True, False]

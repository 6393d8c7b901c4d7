"""The advantage bars."""

from rollkeeper.games.schemes.board import BOARD
from rollkeeper.pictures.canvas import FAINT, series, to_png
from rollkeeper.v1.schemes_pb2 import SchemesView
from tests.unit.games.schemes.support import battle, scheme
from tests.unit.pictures.support import colour_at, drawing, view_of, words_in

NAMES = ("Ana", "Bo", "Cy", "Dee", "Eli")


def front(number, first, second, **fields):
    return {"number": number, "advantage": [{"side": 1, "score": first}, {"side": 2, "score": second}], **fields}


def fought_on(*fronts):
    sides = [{"name_id": "=The Blackout"}, {"name_id": "=The Watch"}]
    return view_of(SchemesView(sides=sides, fronts=fronts), NAMES, game="megascheme", round=3)


TWO_FRONTS = fought_on(
    front(
        1,
        45,
        99,
        fighters=[{"seat": 1, "side": 1, "injured": True}, {"seat": 2, "side": 2, "captured": True}],
        arriving=[{"seat": 5, "side": 2}],
    ),
    front(2, 115, 0, fighters=[{"seat": 3, "side": 1}, {"seat": 4, "side": 1}], over=True, winner=1),
)


def test_the_text_has_a_bar_for_each_side_of_each_front():
    assert BOARD.text(TWO_FRONTS, {}) == drawing("""
        Megascheme · Round 3 · first to 100
        Front 1
        [#########...........]  45 The Blackout: Ana (injured)
        [###################.]  99 The Watch: Bo (captured), Eli (arriving)
        Front 2
        [####################] 115 The Blackout (won): Cy, Dee
        [....................]   0 The Watch: nobody left
    """)


def test_the_picture_says_who_is_present_and_who_has_won():
    assert " | ".join(words_in(BOARD.svg(TWO_FRONTS, {}))[2:]) == (
        "Front 1 | The Blackout | 45 | Ana | (injured) | The Watch | 99 | Bo | (captured) | Eli | (arriving) | "
        "Front 2 | The Blackout | won | 115 | Cy | Dee | The Watch | 0 | nobody left"
    )


def test_a_bar_grows_with_advantage():
    colours = [colour_at(to_png(BOARD.svg(fought_on(front(1, score, 0)), {})), 400, 100) for score in (35, 45)]
    assert colours == [FAINT, series(1)]


def test_many_fronts_are_drawn_small_with_a_letter_for_each_side():
    words = words_in(BOARD.svg(fought_on(*(front(number, number, 70) for number in range(1, 35))), {}))
    assert words[2:4] == ["A: The Blackout", "B: The Watch"]
    assert words[-5:] == ["Front 34", "A", "34", "B", "70"]


def test_the_board_is_news_only_once_there_is_a_battle():
    assert not BOARD.is_news(scheme(oppose=["Bo"]).table)
    assert BOARD.is_news(battle().table)

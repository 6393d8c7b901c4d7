"""Right-to-left names and words, which would draw the numbers beside them into their own order."""

import re

import pytest

from rollkeeper.engine.room_dice import ROOM_DICE
from rollkeeper.messages import code, echo, plain, spans
from rollkeeper.v1.message_pb2 import Player, Span
from tests.support.tables import do, opened, started, told

DANA, OMAR = "דנה", "عمر 2"


def isolated(name):
    return f"\u200e\u2068{name}\u2069\u200e"


def outside_isolates(text):
    return re.sub("\u200e\u2068[^\u2068\u2069]*\u2069\u200e", "", text)


def test_a_battle_isolates_each_name_from_its_dice():
    box = started("hunger-games", [DANA, OMAR, "Cy"])
    for who, target in ((DANA, OMAR), (OMAR, DANA), ("Cy", DANA)):
        do(box, who, f"attack {target}")
    assert re.search(rf"attacks {isolated(DANA)}: \d+ against \d+", told(box))
    assert not re.search("[\u0590-\u06ff]", outside_isolates(told(box)))


def test_a_users_words_are_isolated_whole():
    box = opened(ROOM_DICE)
    do(box, "Ana", "pick 3 תפוחים!, pears")
    assert told(box).startswith(f"Ana picks from {isolated('3 תפוחים!')}, pears. ")
    assert echo(OMAR) == f'"{isolated(OMAR)}"'


def test_a_name_cannot_close_its_own_isolate():
    assert plain([Span(player=Player(name=f"\u2069\u202e{DANA}"))], 0) == isolated(DANA)


def test_the_names_that_a_data_file_gave_are_isolated_in_the_referees_words():
    told = plain(spans(["כדור אש, מגן: 5 damage. ", code("use מגן at C4")]), 0)
    assert told == f"{isolated('כדור אש')}, {isolated('מגן')}: 5 damage. `use {isolated('מגן')} at C4`"


@pytest.mark.parametrize("game", ["scrolls", "warband"])
def test_a_text_board_isolates_each_name_once(game):
    box = started(game, [DANA, OMAR])
    for _ in range(8):
        box.run_out_the_clock()
    board = do(box, DANA, "board")
    assert f" {isolated(DANA)}" in board
    assert f" {isolated(OMAR)}" in board
    assert not re.search("[\u0590-\u06ff\u2068\u2069]", outside_isolates(board))


def test_a_name_can_be_pasted_back():
    box = started("hunger-games", [DANA, OMAR, "Cy"])
    assert isolated(OMAR) in do(box, "Cy", f"attack {isolated(OMAR)}")


@pytest.mark.parametrize("words", ["Ana", "Дмитрий 2", "小明", "Zoë 🦊"])
def test_left_to_right_words_are_left_alone(words):
    parts = [Span(player=Player(name=words)), Span(quote=words), Span(text=words), Span(board_text=words)]
    assert plain(parts, 0) == words * 4

"""Every game's board, through seeded games."""

from functools import cache

import pytest

from rollkeeper.engine.audience import SPECTATOR
from rollkeeper.engine.registry import games
from rollkeeper.engine.view import view_for
from rollkeeper.pictures.canvas import to_png
from rollkeeper.scenario.sandbox import HOST
from tests.conformance.playthrough import NAME_MARK, Setup, bot_game, fork, sizes
from tests.unit.pictures.support import HOSTILE, size_of, words_in

WITH_BOARDS = [game for game in games().values() if game.board]
every_table = pytest.mark.parametrize(
    "setup", [Setup(game, size, 0) for game in WITH_BOARDS for size in (min(sizes(game)), max(sizes(game)))], ids=str
)


@cache
def stages(setup):
    """The first and the last table of each kind of phase, and the end."""
    history = bot_game(setup)
    firsts = {box.table.phase.name: box for box in reversed(history)}
    lasts = {box.table.phase.name: box for box in history[:-1]}
    return [*firsts.values(), *lasts.values(), history[-1]]


def drawn(box, labels=None):
    view, labels = view_for(box.game, box.table, SPECTATOR), labels or box.labels
    return box.game.board.svg(view, labels), box.game.board.text(view, labels)


@every_table
def test_a_board_is_drawn_from_the_first_phase_to_the_end(setup):
    for box in stages(setup):
        svg, text = drawn(box)
        assert words_in(svg)
        assert NAME_MARK in text or "No battle" in text
    assert min(size_of(to_png(svg))) > 0


@every_table
def test_a_board_is_drawn_after_each_modkill_and_after_an_abort(setup):
    history = bot_game(setup)
    for start in history[len(history) // 2], history[0]:
        aborted, box = fork(start), fork(start)
        aborted.say(HOST, "abort")
        assert words_in(drawn(aborted)[0])
        for seat in box.table.numbers:
            box.say(HOST, f"modkill #{seat}")
            assert words_in(drawn(box)[0])
    # Halfway, Schemes may be at its vote, when nobody can be removed.
    assert box.table.modkilled or start.table.over


@pytest.mark.parametrize("game", WITH_BOARDS, ids=lambda game: game.id)
def test_hostile_long_and_foreign_names_stay_text_and_leave_the_size_alone(game):
    box = bot_game(Setup(game, max(sizes(game)), 0))[0]
    usual_svg, _ = drawn(box)
    for name, expected in (HOSTILE, "<script>"), ("W" * 5000, "WWW"), ("日本語", "#1"):
        svg, text = drawn(box, dict.fromkeys(box.labels, name))
        assert any(expected in words for words in words_in(svg))
        assert svg.partition("\n")[0] == usual_svg.partition("\n")[0]
        assert "\x00" not in text

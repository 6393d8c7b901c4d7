import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rollkeeper.durations import MINUTE
from rollkeeper_adapters.kit import Piece
from rollkeeper_adapters.kit.splitting import pieces_at, split


def marked_up(pieces):
    """Escapes and code marks make a post longer than its words."""
    return "".join(f"`{each.text}`" if each.kind == "code" else each.text.replace("&", "&amp;") for each in pieces)


def cut(parts, size, line_breaks=True, now=0):
    posts = split(parts, lambda pieces: len(marked_up(pieces).encode()) <= size, line_breaks=line_breaks)
    return [marked_up(pieces_at(post, now)) for post in posts]


def text(words):
    return Piece("text", words)


def test_a_message_is_cut_between_lines_before_words():
    assert cut([text("one two three\nfour five six\nseven")], 22) == ["one two three", "four five six\nseven"]
    assert cut([text("one two three four five six")], 16) == ["one two three", "four five six"]


def test_a_name_and_a_command_are_never_cut():
    parts = [text("Say to "), Piece("name", "Gui Shark"), text(" this: "), Piece("code", "attack Bo Peep")]
    assert cut(parts, 16) == ["Say to Gui Shark", "this:", "`attack Bo Peep`"]


def test_without_line_breaks_lines_run_on_and_a_board_takes_a_post_for_each():
    parts = [text("Round 1.\n  Ana wins.\n"), Piece("block", "  A B\n1 x ."), text("Go.")]
    assert cut(parts, 100, line_breaks=False) == ["Round 1. | Ana wins.", "  A B", "1 x .", "Go."]


def test_a_message_splits_alike_whatever_the_time_left():
    parts = [text("Send it within "), 100 * MINUTE, text(" please")]
    assert cut(parts, 26) == ["Send it within 1h 40m", "please"]
    assert cut(parts, 26, now=99 * MINUTE) == ["Send it within 1:00", "please"]


def test_a_limit_that_fits_nothing_is_named():
    with pytest.raises(ValueError, match="no room for any text"):
        cut([text("&")], 4)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(
        st.builds(Piece, st.sampled_from(["text", "quote", "name", "code", "block"]), st.text("aé&😀 \n", max_size=80))
    ),
    st.integers(12, 200),
    st.booleans(),
)
def test_every_post_fits_and_only_white_space_is_lost(parts, size, line_breaks):
    posts = split(parts, lambda pieces: len(marked_up(pieces).encode()) <= size, line_breaks=line_breaks)

    def characters(pieces):
        return [(each.kind, char) for each in pieces for char in each.text if char not in " \n|"]

    assert all(0 < len(marked_up(pieces_at(post, 0)).encode()) <= size for post in posts)
    assert characters(piece for post in posts for piece in post) == characters(parts)


def test_right_to_left_words_are_isolated_in_each_post():
    parts = [Piece("name", "דנה"), Piece("text", " says "), Piece("quote", "אחת שתיים שלוש")]
    posts = split(parts, lambda pieces: sum(len(each.text) for each in pieces) <= 24, line_breaks=True)
    assert ["".join(each.text for each in pieces_at(post, 0)) for post in posts] == [
        "\u200e\u2068דנה\u2069\u200e says \u200e\u2068אחת\u2069\u200e",
        "\u200e\u2068שתיים שלוש\u2069\u200e",  # noqa: RUF001
    ]

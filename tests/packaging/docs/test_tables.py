"""scripts/docs.py, on a copy of the manual."""

import shutil

import pytest

from scripts import docs

END = "<!-- end generated -->\n"


@pytest.fixture
def manual(tmp_path):
    return shutil.copytree(docs.DOCS, tmp_path / "docs", ignore=shutil.ignore_patterns("pictures"))


def test_a_table_that_was_edited_fails_the_check_and_is_put_right(manual):
    docs.main(manual, check=False)
    page = manual / "games/classic.md"
    current = page.read_text()
    assert "| `round_time` | `2m` | 1s to 30d |" in current
    page.write_text(edited := current.replace("`2m`", "`3m`"))

    with pytest.raises(SystemExit, match=r"Out of date: classic\.md"):
        docs.main(manual, check=True)
    assert page.read_text() == edited
    docs.main(manual, check=False)
    assert page.read_text() == current


def test_a_built_in_game_with_no_tables_fails_the_check(manual):
    (manual / "games/ctf.md").unlink()
    with pytest.raises(SystemExit, match="orders ctf, options ctf"):
        docs.main(manual, check=True)


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (f"<!-- generated: orders ctf -->\nProse.\n<!-- generated: options ctf -->\n{END}", "needs its own"),
        (f"<!-- generated: recipes -->\n{END}", "no table called recipes"),
    ],
)
def test_a_bad_marker_is_named_and_swallows_no_prose(page, cause):
    with pytest.raises(SystemExit, match=cause):
        docs.filled(page)


def test_a_cell_stays_in_its_column():
    assert docs.table(["A"], [["on|off\n  again"]]) == "| A |\n|---|\n| on\\|off again |\n"

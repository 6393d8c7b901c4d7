"""What is common to every format of file is tested with characters, in tests/unit/community/characters."""

from dataclasses import replace
from decimal import Decimal

import pytest

from rollkeeper.files import BadFile, Layout, Rows

HATS = Layout(
    noun="hat",
    table="hats",
    columns=("name", "value", "maker", "town"),
    required=("name", "value"),
    fewest=1,
    most=5,
    shared=("maker", "town"),
    lists=("value",),
)
READERS = {
    "number": lambda row: row.number("value", range(-5, 2001)),
    "save": lambda row: row.number("value", range(2, 7), or_none=True),
    "inches": lambda row: row.inches("value", -2, 12),
    "flag": lambda row: row.flag("value"),
    "word": lambda row: row.word("value", ("troops", "fast-attack")),
    "colour": lambda row: row.colour("value"),
    "name": lambda row: row.name("value"),
}


def read(text, reader, layout=HATS):
    rows = Rows(text.encode(), layout)
    values = [reader(row) for row in rows]
    rows.check()
    return values


def faults(text, reader, layout=HATS):
    with pytest.raises(BadFile) as bad:
        read(text, reader, layout)
    return bad.value.faults


def one_cell(cell):
    return f"name\tvalue\nCap\t{cell}\n"


def origins(row):
    return row.raw("maker"), row.raw("town")


@pytest.mark.parametrize(
    ("reader", "cells", "value"),
    [
        ("number", ["4", "4.0", "4,00", "4+", "+4", "04", "\uff14", "4E+00"], 4),
        ("number", ["1,200", "1 200", "1200.00", "1.2E+03"], 1200),
        ("number", ["-3", "\u22123"], -3),
        ("save", ["None", "-", "0"], 0),
        ("inches", ["1.5", "1,5", '1.5"', "1.5in", "1.50 inches", "1,5 ″", "1.5E+00"], Decimal("1.5")),
        ("inches", ["-.5", "\u22120,5", "-5E-01"], Decimal("-0.5")),
        ("flag", ["TRUE", "yes", "x", "1", "WAHR"], True),
        ("flag", ["false", "No", "0", "-", ""], False),
        ("word", ["Fast Attack", "fast_attacks"], "fast-attack"),
        ("word", ["Troop"], "troops"),
        ("colour", ["#3366CC", "3366cc", "#36c"], "#3366cc"),
        ("colour", ["White"], "#ffffff"),
        ("name", ["Zoë\u2019s  top-hat 2", "Zoe\u0308's top-hat 2"], "Zoë's top-hat 2"),
    ],
)
def test_a_value_is_read_however_it_is_usually_written(reader, cells, value):
    assert [read(one_cell(cell), READERS[reader]) for cell in cells] == [[value]] * len(cells)


@pytest.mark.parametrize(
    ("reader", "cells"),
    [
        ("number", ["", "4.5", "1.000", "2001", "-6", "four", "4²", "9" * 5000]),
        ("save", ["", "1", "7+"]),
        ("inches", ["", "12.1", "3cm", "nan", "1½"]),
        ("flag", ["maybe", "2"]),
        ("word", ["", "elites"]),
        ("colour", ["", "#12345", "url(x)"]),
        ("name", ["", "<b>Cap</b>", "@everyone", "a_b", "-", "x" * 25]),
    ],
)
def test_a_bad_value_is_one_fault_with_its_place(reader, cells):
    for cell in cells:
        [fault] = faults(one_cell(cell), READERS[reader])
        assert fault.startswith("row 2, column B (value): ")


def test_toml_may_give_numbers_and_flags_as_its_own_types_and_have_no_break_spaces():
    assert read("[[hats]]\nvalue\xa0=\xa01.5", READERS["inches"]) == [Decimal("1.5")]
    assert read("hats = [{value = true}, {value = false}]", READERS["flag"]) == [True, False]


def test_every_mistake_is_told_and_a_clash_of_names_gives_both_places():
    text = 'hats = [\n{name = "Top hat", value = 9999},\n{name = "TOP-HAT", value = 1979-05-27},\n]'
    assert faults(text, lambda row: (row.name("name"), READERS["number"](row))) == [
        'line 2, hat 1 (value): "9999" is out of range. Write a whole number from -5 to 2,000.',
        'line 3, hat 2 (value): This must be text. Write it in quotes: value = "…".',
        'line 3, hat 2 (name): "TOP-HAT" cannot be told from "Top hat" at line 2, hat 1 (name). Rename or remove one.',
    ]


def test_a_missing_column_is_told_once_and_not_for_each_row():
    assert faults("name,maker\nCap,Ana\nFez,Bo", READERS["number"]) == ["row 1: No column is headed value. Add one."]


def test_a_file_must_have_from_the_fewest_to_the_most_records():
    assert "Give at least 1" in faults("name,value\n", origins)[0]
    assert len(read("name,value\n" + "Cap,1\n" * 5, origins)) == 5
    assert faults("name,value\n" + "Cap,1\n" * 6, origins) == ["row 7: A file may hold 5 hats. Remove some."]


@pytest.mark.parametrize(
    "text",
    [
        'name,value,remarks\nCap,"#.#\r\n. .",x',
        '[[hats]]\nvalue = """\n#.#\n. ."""',
        '[[hats]]\nvalue = ["#.#", ". ."]',
    ],
)
def test_a_drawn_map_keeps_its_lines(text):
    assert read(text, lambda row: row.raw("value")) == ["#.#\n. ."]


def test_a_blank_shared_cell_repeats_the_row_above_and_other_cells_do_not():
    text = "name,value,maker,town\nCap,1,Ana,Ely\nFez,,Bo,\nTam,,,"
    assert read(text, origins) == [("Ana", "Ely"), ("Bo", "Ely"), ("Bo", "Ely")]
    assert read(text, lambda row: row.raw("value")) == ["1", "", ""]


def test_a_top_level_key_serves_each_record_that_lacks_its_own():
    assert read('maker = "Ana"\n[[hats]]\nmaker = "Bo"\n[[hats]]', origins) == [("Bo", ""), ("Ana", "")]
    assert "Only maker, town may come before" in faults("value = 1\n[[hats]]", origins)[0]


@pytest.mark.parametrize(
    "text",
    [
        "name,value,maker,town\nCap,1,Ana,Ely\nFez,1,,\nTam,1,ANA,\nHood,1,Bo,",
        'hats = [{maker = "Ana", town = "Ely"}, {}, {maker = "ANA"}, {maker = "Bo"}]',
    ],
)
def test_a_group_continues_until_a_new_one_starts_afresh(text):
    found = read(text, origins, replace(HATS, group="maker"))
    assert found == [("Ana", "Ely"), ("Ana", "Ely"), ("ANA", "Ely"), ("Bo", "")]


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ('# Hats\ntown = "?"\n[[hats]]\n[[hats]]', "line 2 (town)"),
        ("name,value,town\nCap,1,?\nFez,1,", "row 2, column C (town)"),
    ],
)
def test_a_mistake_in_a_shared_value_is_told_once_where_it_was_written(text, place):
    [fault] = faults(text, lambda row: row.name("town", unique=False))
    assert fault.startswith(f"{place}: ")

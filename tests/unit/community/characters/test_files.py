import csv
import io
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rollkeeper.community.characters.files import MOST_SHEETS, CharacterRow, read_characters, write_csv, write_toml
from rollkeeper.files import MOST_BYTES, BadFile
from rollkeeper.files.toml_format import field_text
from rollkeeper.games.schemes.limits import random_sheet
from rollkeeper.games.schemes.sheets import write_sheet
from tests.unit.community.characters.support import CAMPAIGN, SAMPLES

CSV = (SAMPLES / "characters.csv").read_text("utf-8")
TOML = (SAMPLES / "characters.toml").read_text("utf-8")
ROWS = list(csv.reader(io.StringIO(CSV)))
HEADER = "name,owner,faction,powers\n"
MOTH = '[[characters]]\nname = "Moth"\nowner = "bo"\nfaction = "Heroes"\npowers = "Speed 1"\n'
FIELDS = {"powers": "Speed 1", "immunities": "", "traits": "", "invention": ""}


def read(file: str | bytes) -> list[CharacterRow]:
    return read_characters(file.encode() if isinstance(file, str) else file, CAMPAIGN)


def faults(file: str | bytes) -> list[str]:
    with pytest.raises(BadFile) as bad:
        read(file)
    return bad.value.faults


def places(file: str) -> list[str]:
    return [fault.partition(": ")[0] for fault in faults(file)]


def saved(rows, delimiter=",") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


@pytest.mark.rules("SC-1")
def test_both_samples_hold_the_same_characters_and_a_player_may_own_several():
    entries = read(CSV)
    assert entries == read(TOML)
    assert [entry.owner for entry in entries] == ["ana", "bo", "cy", "dee", "ana"]
    assert entries[2] == CharacterRow(
        "Señora Niebla",
        "cy",
        "Vigilantes",
        "pending",
        {"powers": "Obfuscation 4, Subdual 2", "immunities": "", "traits": "Omnipresence", "invention": ""},
    )


SPREADSHEETS = {
    **{encoding: CSV.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-be", "cp1252")},
    "carriage returns": CSV.replace("\n", "\r"),
    "semicolons": saved(ROWS, ";"),
    "tabs": saved(ROWS, "\t"),
    "a declared delimiter": "sep=;\r\n" + saved(ROWS, ";"),
    "other headings": saved([[" Character ", "PLAYER", *map(str.title, ROWS[0][2:])], *ROWS[1:]]),
    "another order": saved(row[::-1] for row in ROWS),
    "blank rows and columns": saved(part for row in ROWS for part in ([""] * 9, ["", *row[:2], "", *row[2:], ""], [])),
    "title rows": saved([["[Draft] Roster, spring"], ["Owner:", "ana"], [], *ROWS], ";"),
    "a repeated header": saved([*ROWS[:3], ROWS[0], *ROWS[3:]]),
    "notes": saved([[*ROWS[0], "Notes"], *([*row, 'a "b"\nc'] for row in ROWS[1:]), [""] * 8 + ["checked"]]),
    "notes like TOML": saved([[*ROWS[0], "Notes"], *([*row, "see\ncharacters = 5"] for row in ROWS[1:])]),
    "a code fence": f"```csv\n{CSV}```\n",
    "short rows": "\n".join(line.rstrip(",") for line in CSV.splitlines()),
    "other case": CSV.replace("Speed", "SPEED").replace("pending", "Pending").replace("approved", ""),
}


@pytest.mark.parametrize("how", SPREADSHEETS)
def test_a_file_saved_by_a_spreadsheet_reads_like_a_clean_one(how):
    assert read(SPREADSHEETS[how]) == read(CSV)


def test_toml_saved_on_windows_reads_like_a_clean_file_even_with_a_comment_like_a_header():
    assert read(("# name, owner, faction\n" + TOML).replace("\n", "\r\n").encode("utf-16")) == read(TOML)


def test_toml_may_be_fenced_and_end_its_lines_with_carriage_returns():
    assert read(f"```toml\n{TOML}```".replace("\n", "\r")) == read(TOML)


def test_checking_stops_after_ten_thousand_mistakes_and_says_where():
    found = faults(HEADER + "".join(f"Clone {n},bo,Heroes,{'?/' * 100}\n" for n in range(200)))
    assert len(found) == 10_001
    assert found[-1].startswith("row 102, column A (name): Checking stopped")


def test_every_mistake_in_a_spreadsheet_has_its_row_and_column():
    rows = [
        "sep=,",
        "Roster",
        "name,owner,faction,powers,status,colour",
        'Moth,bo,Heroes,"Speed 1\nFeild 2"',
        "",
        "MÖTH!,,Heroes,Speed 1,banned",
        f"{'x' * 33},1.23457E+17,,Speed 1,,,Field 2",
    ]
    assert places("\n".join(rows)) == [
        "row 3, column D (powers)",
        "row 5, column A (name)",
        "row 5, column E (status)",
        "row 6, column G",
        "row 6, column A (name)",
        "row 6, column B (owner)",
        "row 6, column C (faction)",
    ]


def test_every_mistake_in_toml_has_its_line_and_character():
    second = '[[characters]]\nnotes = """\nname = 1\n"""\nname = "moth"\nowner = true\ntrait = 1\n'
    second += "[characters.powers]\nSped = 1"
    assert places(MOTH + second) == [
        "line 11, character 2 (owner)",
        "line 12, character 2 (trait)",
        "line 10, character 2 (name)",
        "line 6, character 2 (faction)",
        "line 13, character 2 (powers)",
    ]


def test_an_approved_sheet_may_be_followed_by_one_that_awaits_approval_and_by_no_other():
    sheets = [CharacterRow("Moth", "bo", "Heroes", status, FIELDS) for status in ("approved", "pending")]
    assert read(write_csv(sheets, CAMPAIGN)) == sheets
    for wrong in (sheets[::-1], [*sheets, sheets[1]], [sheets[0], sheets[1]._replace(owner="cy")]):
        assert "cannot be told from" in faults(write_csv(wrong, CAMPAIGN))[0]


def test_an_entry_can_place_a_mistake_that_is_found_later():
    assert read(CSV)[2].place("powers") == "row 4, column E (powers)"
    assert read(TOML)[1].place("owner") == "line 12, character 2 (owner)"
    assert read(HEADER + "Moth,bo,Heroes,Speed 1")[0].place("traits") == "row 2 (traits)"


BAD_FILES = {
    "is empty": b"",
    "No row names the columns": "Moth,bo,Heroes,Speed 1",
    "No column is headed faction": "name,owner,powers\nMoth,bo,Speed 1\nBlaze,cy,Speed 1",
    "Column B already gives the owner": "name,owner,faction,player",
    "Did you mean immunities?": "name,owner,faction,immunites",
    "row 2: A cell here opens a quotation mark": HEADER + 'Moth,bo,Heroes,"Speed 1\nBlaze,cy,Heroes,Speed 1',
    "This is a zip archive": b"PK\x03\x04\x14\x00",
    "not text": b"\x01\x02\0\0\0\xff",
    "This is a picture": b"\x89PNG\r\n\x1a\n\0\0",
    "larger than 16 MB": b"\n" * (MOST_BYTES + 1),
    "over 100 columns": HEADER.strip() + ",x" * 100,
    "line 2, column 8: This is not valid TOML": MOTH.replace('"Moth"', "Moth"),
    'line 1: "character" is not part of': MOTH.replace("characters", "character"),
    "not a list of characters": MOTH.replace("[[characters]]", "[characters]"),
    "gives the owner a second time": MOTH + 'player = "cy"',
    "nested too deeply": MOTH + "traits = " + "[" * 5000,
    "far too long": MOTH + "traits = " + "9" * 5000,
    "joined by dots": MOTH + "a." * 5000 + "a = 1",
}


@pytest.mark.parametrize("said", BAD_FILES)
def test_a_file_that_cannot_be_read_is_told_why_once(said):
    [fault] = faults(BAD_FILES[said])
    assert said in fault


@pytest.mark.parametrize("write", [write_csv, write_toml])
def test_a_file_may_hold_from_none_to_the_most_characters(write):
    entries = [CharacterRow(f"Clone {n}", "bo", "Heroes", "approved", FIELDS) for n in range(MOST_SHEETS + 1)]
    assert read(write([], CAMPAIGN)) == []
    assert read(write(entries[1:], CAMPAIGN)) == entries[1:]
    assert "10,000 characters" in faults(write(entries, CAMPAIGN))[0]


@pytest.mark.parametrize("typed", ["=1+1", "+x", "-x", "@ana", "'=x", "123456789012345678", "007", "1/2", "TRUE"])
def test_what_a_spreadsheet_would_change_is_written_as_text_and_read_back(typed):
    entry = CharacterRow(typed, typed, typed, "waived", FIELDS)
    written = write_csv([entry], CAMPAIGN)
    assert list(csv.reader(io.StringIO(written.decode("utf-8-sig"))))[1][:3] == [f"'{typed}"] * 3
    assert read(written) == [entry]


TEXT = (
    st.text("aZé🦈09'\"=+-@,;|\\#[]. ", min_size=1, max_size=32).map(lambda text: " ".join(text.split())).filter(bool)
)


@pytest.mark.parametrize("write", [write_csv, write_toml])
@settings(max_examples=100, derandomize=True, deadline=None)
@given(TEXT, TEXT, TEXT, st.sampled_from(["approved", "pending", "waived"]), st.integers(0, 999))
def test_what_is_written_is_read_back_unchanged(write, name, owner, faction, status, seed):
    entries = [CharacterRow(name, owner, faction, status, write_sheet(random_sheet(Random(seed))))]
    assert read(write(entries, CAMPAIGN)) == entries


@pytest.mark.parametrize("sample", [CSV, TOML], ids=["csv", "toml"])
def test_a_damaged_file_is_read_or_refused_with_places(sample):
    random = Random(0)
    for _ in range(300):
        data = bytearray(sample.encode())
        for _ in range(3):
            at = random.randrange(len(data))
            data[at : at + random.randrange(4)] = random.choices(b"\"',;=[]{}.\n\r\0\xff9", k=random.randrange(3))
        try:
            assert all(entry.name and entry.owner and entry.faction for entry in read(bytes(data)))
        except BadFile:
            starts = ("row ", "line ", "character ", "the file: ")
            assert all(fault.startswith(starts) and fault.isprintable() for fault in faults(bytes(data)))


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("Speed 1", "Speed 1"),
        ({"Destruction": 3, "Speed": 1}, "Destruction 3, Speed 1"),
        ({"power": "Field", "level": 2}, "power Field level 2"),
        (["Omnipresence", "Gadgeteer"], "Omnipresence, Gadgeteer"),
        ({"Omnipresence": False, "Gadgeteer": True}, "Gadgeteer"),
        ({}, ""),
    ],
)
def test_a_table_or_a_list_is_flattened_to_a_fields_text(value, text):
    assert field_text(value) == text

"""Files as people bring them: in old encodings, with extra rows and columns, or of another kind altogether."""

import gzip
import io
import zipfile

import pytest
from click.testing import CliRunner

from rollkeeper.community.characters.files import read_characters
from rollkeeper.community.data_files import kinds
from rollkeeper.community.seasons.files import read_points
from rollkeeper.engine.data import built_in
from rollkeeper.engine.registry import campaigns
from rollkeeper.files import BadFile, collect_notices
from rollkeeper.runtime.settings import SetupError
from rollkeeper_adapters.settings_file import read_settings
from rollkeeper_cli.main import rollkeeper
from tests.support import ROOT
from tests.support.board_games import army

RELEASE = ROOT / "tests" / "compatibility" / "releases" / "1.0.0"
READERS = {
    "points": read_points,
    "characters": lambda data: read_characters(data, campaigns()["schemes"]),
    **{
        kind: lambda data, game=game, file=file: file.read(data, built_in(game.files))
        for kind, (game, file) in kinds().items()
    },
}


def points(file):
    """The points by name, and the notices."""
    with collect_notices() as notices:
        entries = read_points(file.encode() if isinstance(file, str) else file)
    return {entry.record.name or entry.record.account: entry.record.points for entry in entries}, notices


def faults(file, kind="points"):
    with pytest.raises(BadFile) as bad:
        READERS[kind](file.encode() if isinstance(file, str) else file)
    return bad.value.faults


def zipped(*names):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, "<a/>")
    return data.getvalue()


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1250", ["Łukasz", "Małgorzata Wójcik"]),
        ("cp1251", ["Дмитрий", "Ольга"]),
        ("cp1252", ["José", "Björn"]),
        ("cp1253", ["Νίκος", "Ελένη"]),
        ("cp932", ["太郎", "さくら"]),
        ("mac-roman", ["Zoë", "José"]),
        ("utf-16", ["Zoë", "Ольга"]),
    ],
)
def test_a_file_is_read_in_its_own_encoding_which_is_told_with_some_of_its_words(encoding, names):
    read, [notice] = points(f"name;points\r\n{names[0]};120\r\n{names[1]};80\r\n".encode(encoding))
    assert read == {names[0]: 120, names[1]: 80}
    assert f"read as {encoding}, which gives {names[0]}, " in notice


@pytest.mark.parametrize("name", ["Ana", "Zoë", "~{ab~}", "Ana\x0bBo"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_nothing_is_said_of_utf_8(name, encoding):
    assert points(f"name,points\n{name},1\n".encode(encoding)) == ({name.replace("\x0b", " "): 1}, [])


def test_a_file_in_two_encodings_is_refused_at_the_odd_line():
    [fault] = faults("name,points\nRenée,123\nBjörn,83\n".encode() + "André,50\n".encode("cp1252"))
    assert fault.startswith("line 4: This is not UTF-8")


@pytest.mark.parametrize(
    "rows",
    [
        "Ana,100\nBo,51\nAverage,75.5\nTotal,151",
        'Ana,100\nBo,51\nMittelwert,"75,5"\nSumme,151',
        "TOTAL:,151\nAna,100\nBo,51\nAverage score,76",
        "Ana,100\nSubtotal,100\nBo,51\nSubtotal,51\nGrand total,151",
        "Ana,100\nBo,51\nMedian,75.5\nMax,100\nMin,51\nCount,2",
        "Ana,100\nBo,51\nTotal,=SUM(B2:B3)\nAverage,#DIV/0!",
    ],
)
def test_rows_that_sum_up_the_others_are_ignored_with_a_word_for_each(rows):
    read, notices = points(f"name,points\n{rows}")
    assert read == {"Ana": 100, "Bo": 51}
    assert [notice.endswith("sums up other rows, and is ignored.") for notice in notices] == [True] * (
        rows.count("\n") - 1
    )


@pytest.mark.parametrize("header", ["rank,name,points", "account,name,points"])
def test_a_summarys_label_may_stand_in_any_first_column(header):
    assert points(f"{header}\n1,Ana,5\n2,Bo,3\nTotal,,8")[0] == {"Ana": 5, "Bo": 3}


@pytest.mark.parametrize(
    ("rows", "read"),
    [
        ("Sum,0", {"Sum": 0}),
        ("Ana,5\nMax,5", {"Ana": 5, "Max": 5}),
        ("Ana,5\nMax,7\nTotal,12", {"Ana": 5, "Max": 7}),
        ("Ana,5\nSum,2\nTotal Eclipse,1", {"Ana": 5, "Sum": 2, "Total Eclipse": 1}),
        ("Ana,5\nTotal,9,a player", {"Ana": 5, "Total": 9}),
    ],
)
def test_a_player_whose_name_is_such_a_word_is_kept(rows, read):
    assert points(f"name,points,notes\n{rows}")[0] == read


def test_a_total_that_does_not_add_up_is_neither_dropped_nor_made_a_player():
    [fault] = faults("name,points\nAna,5\nBo,3\nTotal,9")
    assert fault.startswith('row 4: "Total" may be a summary')


def test_an_army_may_end_with_its_total():
    assert READERS["army"](army("Moths") + b",,,,Total,3,60\n") == READERS["army"](army("Moths"))


def test_an_unknown_column_or_key_is_ignored_with_a_word():
    assert points("Team,name,points,Country\nRed,Ana,5,NZ") == (
        {"Ana": 5},
        [
            'row 1, column A: "Team" is not a column of players, and is ignored.',
            'row 1, column D: "Country" is not a column of players, and is ignored.',
        ],
    )
    read, notices = points('title = "Ladder"\n' + '[[players]]\nname = "{}"\npoints = 5\nteam = "Red"\n'.format("Ana"))
    assert (read, ["title" in notices[0], "team" in notices[1]]) == ({"Ana": 5}, [True, True])


@pytest.mark.parametrize(
    ("file", "says"),
    [
        ("name,pionts\nAna,5", "Did you mean points?"),
        ("name,points,wnis\nAna,5,1", "Did you mean wins?"),
        ('[[players]]\nname = "Ana"\npoints = 5\nwnis = 1', "Did you mean wins?"),
        ('[[players]]\nname = "Ana"\npoints = 5\n[[plyers]]\nname = "Bo"', "Put each player under"),
        ("name,elo\nAna,5", "No column is headed points."),
        ("Spieler,points\nAna,5\nBo,3", "No column is headed name or account."),
    ],
)
def test_a_misspelt_or_missing_column_is_one_fault(file, says):
    [fault] = faults(file)
    assert says in fault


@pytest.mark.parametrize(
    ("data", "what"),
    [
        (zipped("[Content_Types].xml", "xl/workbook.xml"), "a workbook"),
        (zipped("[Content_Types].xml", "word/document.xml"), "a word processor's document"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0\0\0", "a workbook or document of an older Office"),
        (b"%PDF-1.4\n1 0 obj\n", "a PDF"),
        ((RELEASE / "bundles" / "classic.json.gz").read_bytes(), "a compressed file"),
        (gzip.decompress((RELEASE / "bundles" / "classic.json.gz").read_bytes()), "a game's bundle"),
        (b'[{"name": "Ana", "points": 5}]', "JSON"),
        (b"<!DOCTYPE html><table>", "a web page"),
        ((RELEASE / "files" / "rollkeeper.toml").read_bytes(), "a settings file"),
        (min((RELEASE / "scenarios").rglob("*.toml")).read_bytes(), "a scenario"),
        (army("Moths").replace(b"model", b"name"), "a Warband list"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_of_another_kind_is_named_for_what_it_is(data, what):
    [fault] = faults(data)
    assert fault.startswith(f"the file: This is {what}")


@pytest.mark.parametrize(
    "path", [each for each in sorted(RELEASE.glob("files/*")) if each.stem in READERS], ids=lambda path: path.name
)
def test_a_file_given_as_another_kind_is_refused_with_the_command_that_takes_it(path):
    command = f"{path.stem} import" if path.stem in ("points", "characters") else f"data import {path.stem}"
    for kind in READERS.keys() - ({"army", "squads"} if path.stem in ("army", "squads") else {path.stem}):
        [fault] = faults(path.read_bytes(), kind)
        assert f"`{command}`" in fault, kind


def test_a_scenario_or_a_settings_file_says_its_encoding_and_names_a_file_of_another_kind(tmp_path, capsys):
    path = tmp_path / "file.toml"
    path.write_bytes('game = "classic"\nplayers = ["Дмитрий", "Ольга"]\n'.encode("cp1251"))
    assert (
        "read as cp1251, which gives Дмитрий, Ольга" in CliRunner().invoke(rollkeeper, ["scenario", str(path)]).stderr
    )
    with pytest.raises(SetupError, match="it is a scenario"):
        read_settings(path)
    path.write_bytes('# Дмитрий и Ольга\ncommunity = "club"\n'.encode("cp1251"))
    assert (read_settings(path).community, "read as cp1251" in capsys.readouterr().err) == ("club", True)
    path.write_bytes(b"name,points\nAna,5\n")
    assert "This is a file of points" in CliRunner().invoke(rollkeeper, ["scenario", str(path)]).stderr


def test_a_settings_file_may_be_pasted_from_a_chat_or_a_web_page(tmp_path):
    (path := tmp_path / "file.toml").write_text('```toml\ncommunity =\xa0"club"\n```\n', encoding="utf-8")
    assert read_settings(path).community == "club"


def test_a_number_that_could_be_thousands_or_decimals_is_said_to_be_so():
    assert "may mark thousands or decimals" in faults("name;points\nAna;1.250")[0]

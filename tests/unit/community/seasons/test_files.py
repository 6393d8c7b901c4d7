import hashlib
from pathlib import Path

import pytest

from rollkeeper.commands.draft import Draft
from rollkeeper.community.league_state import Tally
from rollkeeper.community.seasons.files import read_points, write_points, write_points_in_parts
from rollkeeper.community.seasons.importing import STAGED, ImportedName, SeasonSnapshot, apply_import, plan_import
from rollkeeper.community.seasons.importing import ImportRow as Row
from rollkeeper.engine.refusal import Refusal
from rollkeeper.files import BadFile
from rollkeeper.v1 import league_pb2 as pb
from rollkeeper.v1.bus_pb2 import Command
from rollkeeper.v1.gateway_pb2 import PointsRecord
from tests.support.features import facts_from
from tests.unit.community.seasons.support import after

SAMPLE = (Path(__file__).with_name("samples") / "points.csv").read_text(encoding="utf-8")


def read(data):
    return [entry.record for entry in read_points(data)]


class Ladder:
    """One season's totals and imported names. A kept name's id is the name itself."""

    def __init__(self, links=None, **totals):
        self.league, self.totals, self.names, self.links = after(), totals, {}, links or {}

    def put(self, *rows):
        before = SeasonSnapshot(self.league.season, self.totals, self.names, self.links)
        plan = plan_import(before, rows, lambda row: row.name)
        if staged := plan.staged:
            self.league = after(staged.imported, league=self.league)
            for name in staged.imported.names:
                self.names[name.lower()] = ImportedName(name, staged.claimed.claims.get(name, ""))
            for each in staged.imported.changes:
                change = Tally(each.points, each.wins, each.games)
                self.totals[each.holder] = self.totals.get(each.holder, Tally()).plus(change)
        return plan


def test_a_spreadsheets_file_reads_like_a_clean_one():
    saved = "Club ladder\r\n\r\n" + SAMPLE.replace(",", ";").replace("\n", "\r\n").replace("points", "POINTS")
    assert read(saved.encode("utf-8-sig")) == read(SAMPLE.encode())
    assert read(SAMPLE.encode())[1] == PointsRecord(
        name="Zoë Müller", platform="discord", account="80351110224678912", points=980, wins=22, games=70
    )


def test_an_old_bots_headings_are_understood():
    assert read(b'#,Username,Score\n1,Ana,"1,250"\n') == [PointsRecord(name="Ana", points=1250)]


def test_an_export_holds_no_formula_and_reads_back_whole():
    records = [PointsRecord(name="=1+1", platform="matrix", account="@a:b.org", points=-5, wins=0, games=2)]
    assert b""""'=1+1","matrix","'@a:b.org","-5",""" in write_points(records)
    assert read(write_points(records)) == records


def test_every_mistake_is_told_with_its_place():
    with pytest.raises(BadFile) as bad:
        read(b"name,account,points\nAna,,lots\n,,3\nANA,,1\nBo,8.03511E+16,1\n")
    places = [fault.partition(":")[0] for fault in bad.value.faults]
    assert places == [f"row {n}, column {c}" for n, c in enumerate(["C (points)", *["A (name)"] * 2, "B (account)"], 2)]


def test_namesakes_without_accounts_are_exported_so_that_they_import():
    records = [PointsRecord(name=name, points=1) for name in ("Ana", "ANA", "Ana 2", "Ana")]
    [file] = write_points_in_parts(records)
    assert [record.name for record in read(file)] == ["Ana", "ANA (3)", "Ana 2", "Ana (4)"]


def test_an_empty_table_and_players_named_like_summaries_are_exported_so_that_they_import():
    assert read(write_points([])) == []
    ranked = enumerate([("Total", 4), ("Ana", 2), ("Average", 2), ("Bo", 2)], 1)
    file = write_points(PointsRecord(rank=rank, name=name, points=points) for rank, (name, points) in ranked)
    assert [record.name for record in read(file)] == ["Total", "Ana", "Average", "Bo"]


def test_a_table_too_long_for_one_import_is_exported_as_several(monkeypatch):
    monkeypatch.setattr("rollkeeper.community.seasons.files.MOST_ROWS", 2)
    records = [PointsRecord(name=f"Player {n}", points=n, wins=0, games=0) for n in range(4)]
    assert list(map(read, write_points_in_parts(records))) == [records[:2], records[2:]]


def test_an_import_sets_totals_and_leaves_alone_what_the_file_does_not_give():
    ladder = Ladder(ana=Tally(4, 1, 1), bo=Tally(1, 0, 1))
    ladder.put(Row(person="ana", points=100))
    assert ladder.totals == {"ana": Tally(100, 1, 1), "bo": Tally(1, 0, 1)}


def test_the_same_file_again_changes_nothing_even_after_more_games():
    ladder, rows = Ladder(), [Row(person="ana", points=100), Row(name="Bo", points=50)]
    ladder.put(*rows)
    ladder.totals["ana"] = Tally(104, 1, 1)
    assert ladder.put(*reversed(rows)) == (None, 1)


def test_a_name_goes_on_meaning_whoever_first_had_its_points():
    ladder = Ladder()
    assert ladder.put(Row(name="Ana", person="ana", points=10), Row(name="Bo", points=5)).unclaimed == 1
    ladder.names["bo"], ladder.totals["bo"] = ImportedName("Bo", "bo"), ladder.totals.pop("Bo")
    assert ladder.put(Row(name="ANA", person="stranger", points=20), Row(name="Bo", points=6)).unclaimed == 0
    assert ladder.totals == {"ana": Tally(20), "bo": Tally(6)}


def test_the_rows_of_linked_accounts_add_up():
    ladder = Ladder(links={"old": "ana"})
    ladder.put(Row(person="ana", points=10), Row(person="old", points=5))
    assert ladder.totals == {"ana": Tally(15)}


STAGED_ANA = pb.StagedImport(imported=pb.PointsImported(season=1, digest=b"ana"))


def applied(league, staged=STAGED_ANA):
    asked = pb.LeagueCommand.ApplyImport(id="first", imports_seen=0, season=1, digest=b"ana")
    draft = Draft(Command(league=pb.LeagueCommand(apply_import=asked)), 0, 0, facts_from({STAGED: staged}), None)
    apply_import(draft, league)
    return draft.events


def test_a_staged_import_is_applied_once_whatever_staff_did_meanwhile():
    assert applied(after(pb.PointsAdjusted(person="bo", points=1))) == [STAGED_ANA.imported]
    assert applied(after(STAGED_ANA.imported), None) == []


@pytest.mark.parametrize(("league", "staged"), [(after(pb.PointsImported(season=1)), STAGED_ANA), (after(), None)])
def test_an_import_that_was_overtaken_or_has_expired_is_refused(league, staged):
    with pytest.raises(Refusal, match="unavailable"):
        applied(league, staged)


def test_a_files_digest_is_as_it_was_stored():
    ladder = Ladder()
    ladder.put(Row(person="ana", points=5, wins=0))
    assert ladder.league.season.last_import == hashlib.sha256(b"ana 5 0 False").digest()

import pytest

from rollkeeper.chat import league_grammar as grammar
from rollkeeper.chat import league_reports as reports
from rollkeeper.community.league.scores import Dice
from rollkeeper.engine.refusal import Refusal
from rollkeeper.v1 import league_pb2 as pb
from tests.unit.community.league.support import after, text

SEASONS = after(pb.SeasonStarted(name_id="s"), pb.SeasonStarted(name_id="y"))
LABELS = {"s": "Spring Cup", "y": "2027"}


@pytest.mark.parametrize(
    ("typed", "game", "seasons"),
    [
        ("", None, [3]),
        ("ALL", None, [1, 2, 3]),
        ("spring-cup", None, [2]),
        ("2027", None, [3]),
        ("2", None, [2]),
        ("ctf", "ctf", [3]),
        ("Capture the Flag season 1", "ctf", [1]),
        ("hunger games spring cup", "hunger-games", [2]),
    ],
)
def test_top_takes_a_game_a_season_or_both(typed, game, seasons):
    found, named = grammar.read_top(typed, SEASONS, LABELS)
    assert (found and found.id, [each.number for each in named]) == (game, seasons)


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("Ana +5", ("Ana", 5, "")),
        ("Agent 47 -12 late, -1 for each minute", ("Agent 47", -12, "late, -1 for each minute")),
        ("log +1", ("log", 1, "")),
        ("Ana 5", None),
    ],
)
def test_the_sign_parts_a_name_from_its_points(typed, read):
    assert grammar.read_adjustment(typed) == read


@pytest.mark.parametrize(
    ("read", "typed", "cure"),
    [
        (grammar.read_adjustment, "Ana +0", "from 1 to 1,000,000"),
        (grammar.read_adjustment, "Ana +" + "9" * 3000, "from 1 to 1,000,000"),
        (grammar.read_scoring, "win=1001", "each from 0 to 1,000"),
        (grammar.read_scoring, "lose=1", "`scoring win=3 play=1`"),
        (grammar.read_season_name, "spring", "`season new NAME`"),
        (grammar.read_season_name, "new All", "Pick another name"),
        (grammar.read_season_name, "new " + "x" * 33, "32 characters"),
        (lambda typed: grammar.read_top(typed, SEASONS, LABELS), "ctf autumn", 'no season "autumn"'),
    ],
)
def test_bad_words_are_refused_with_the_cure(read, typed, cure):
    with pytest.raises(Refusal) as refused:
        read(typed)
    assert cure in text(refused.value.words)


def test_the_mean_is_of_the_d100s_alone():
    assert "Dice rolled: 9. Mean d100: 40.5 over 2 rolls" in text(reports.tell_dice(Dice(9, 2, 81)))
    assert text(reports.tell_dice(Dice(9, 0, 0))) == "Dice rolled: 9."


def test_the_log_is_paged_with_the_newest_first():
    league = after(*(pb.PointsAdjusted(by="mod", person="gone", points=n) for n in range(1, 13)))
    first, second = (text(reports.tell_log(league, page, {"mod": "Mod"}, 0)).splitlines() for page in (1, 2))
    assert (first[0], first[-1]) == ("0m ago: Mod gave 12 points to (forgotten).", "`points log 2` goes further back.")
    assert [line.split()[4] for line in second] == ["2", "1"]

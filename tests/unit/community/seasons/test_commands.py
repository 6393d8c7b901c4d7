import pytest

from rollkeeper.commands import facts as shared
from rollkeeper.community.league_state import LEAGUE, Tally
from rollkeeper.community.seasons import calendar, gifts, leaderboard, points, scoring, stats
from rollkeeper.community.seasons.categories import Category, Titled, category_named
from rollkeeper.community.seasons.stats import DiceStats
from rollkeeper.engine.refusal import Refusal
from rollkeeper.v1 import league_pb2 as pb
from tests.support.features import decided, members
from tests.unit.community.seasons.support import after, text

SEASONS = after(pb.SeasonStarted(name_id="s"), pb.SeasonStarted(name_id="y"))
LABELS = {"s": "Spring Cup", "y": "2027"}
PLAYED = {
    "hiddentype": Titled("Hidden Type", Category(codes=("A",))),
    "hiddentype2": Titled("Hidden Type 2", Category(codes=("B",))),
    "hungergames": Titled("hunger games", Category(codes=("C",))),
}


def read_top(typed):
    return leaderboard.read_top(typed, SEASONS, LABELS, lambda words: category_named(words, PLAYED))


@pytest.mark.parametrize(
    ("typed", "game", "seasons"),
    [
        ("", Category(), [3]),
        ("ALL", Category(), [1, 2, 3]),
        ("spring-cup", Category(), [2]),
        ("2027", Category(), [3]),
        ("2", Category(), [2]),
        ("ctf", Category(game="ctf"), [3]),
        ("Capture the Flag season 1", Category(game="ctf"), [1]),
        ("hunger games spring cup", Category(game="hunger-games", codes=("C",)), [2]),
        ("Hosts all", Category(hosts=True), [1, 2, 3]),
        ("hiddenTYPE 1", Category(codes=("A",)), [1]),
        ("hidden type 2", Category(codes=("B",)), [3]),
    ],
)
def test_top_takes_a_game_a_season_or_both(typed, game, seasons):
    found, named = read_top(typed)
    assert (found.category, [each.number for each in named]) == (game, seasons)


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
    assert gifts.read_adjustment(typed) == read


@pytest.mark.parametrize(
    ("read", "typed", "cure"),
    [
        (gifts.read_adjustment, "Ana +0", "from 1 to 1,000,000"),
        (gifts.read_adjustment, "Ana +" + "9" * 3000, "from 1 to 1,000,000"),
        (scoring.read_scoring, "win=1001", "each from 0 to 1,000"),
        (scoring.read_scoring, "lose=1", "`scoring win=3 play=1`"),
        (calendar.read_season_name, "spring", "`season new NAME`"),
        (calendar.read_season_name, "new hosts", "Pick another name"),
        (read_top, "hidden", "no game of that theme has finished"),
        (calendar.read_season_name, "new All", "Pick another name"),
        (calendar.read_season_name, "new " + "x" * 33, "32 characters"),
        (read_top, "ctf autumn", 'no season "autumn"'),
    ],
)
def test_bad_words_are_refused_with_the_cure(read, typed, cure):
    with pytest.raises(Refusal) as refused:
        read(typed)
    assert cure in text(refused.value.words)


def test_the_mean_is_of_the_d100s_alone():
    assert "Dice rolled: 9. Mean d100: 40.5 over 2 rolls" in text(stats.tell_dice(DiceStats(9, 2, 81)))
    assert text(stats.tell_dice(DiceStats(9, 0, 0))) == "Dice rolled: 9."


def test_the_log_is_paged_with_the_newest_first():
    league = after(*(pb.PointsAdjusted(by="mod", person="gone", points=n) for n in range(1, 13)))
    first, second = (text(points.tell_log(league, page, {"mod": "Mod"}, 0)).splitlines() for page in (1, 2))
    assert (first[0], first[-1]) == ("0m ago: Mod gave 12 points to (forgotten).", "`points log 2` goes further back.")
    assert [line.split()[4] for line in second] == ["2", "1"]


def test_a_gift_of_points_names_its_person_and_keeps_the_reason_with_them():
    draft = decided(after(), "points bo +5 for hosting", staff=True, facts=members("Bo"))
    [given], [(_, name)], [(_, why)] = draft.events, draft.names, draft.texts
    assert (given.by, given.person, given.points, name.person, why.person) == ("Ana", "Bo", 5, "Bo", "Bo")
    assert text(draft.reply.message.spans[:], {name.id: name.label}) == "Bo gains 5 points in Season 1."


def test_a_claim_hands_over_in_one_decision_only_the_names_that_are_still_unclaimed():
    league = after(pb.PointsImported(season=1, names=["a", "b"]), pb.PointsClaimed(by="Mod", claims={"a": "Al"}))
    facts = {LEAGUE: league, points.CLAIMABLE: {"a": "Ana", "b": "Bo"}}
    draft = decided(league, "points claim all", staff=True, facts=facts)
    assert draft.events == [pb.PointsClaimed(by="Ana", claims={"b": "Bo"})]
    assert draft.effects == [(points.HAND_OVER, ({"b": "Bo"},), {})]
    with pytest.raises(Refusal, match="unknown_name"):
        decided(after(*draft.events, league=league), "points claim all", staff=True, facts=facts)


@pytest.mark.parametrize(("score", "told"), [(4, ". Bo wins it with 4 points!"), (0, ", with no winner.")])
def test_a_season_is_won_by_its_leaders_if_they_scored(score, told):
    facts = {shared.LABELS: {}, calendar.LEADERS: [leaderboard.LeaderboardRow(1, "bo", "Bo", Tally(score))]}
    draft = decided(after(), "season new Spring", staff=True, facts=facts)
    labels = {name.id: name.label for _, name in draft.names}
    assert text(draft.reply.message.spans[:], labels).startswith(f"Season 1 is over{told}")
    assert labels[after(*draft.events).season.name_id] == "Spring"

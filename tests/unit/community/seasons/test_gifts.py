from collections import Counter

import pytest

from rollkeeper.community.people import NAMES
from rollkeeper.engine.refusal import Refusal
from rollkeeper.v1 import league_pb2 as pb
from tests.support.features import decided, members
from tests.unit.community.seasons.support import after, text

CROWD = [f"P{number}" for number in range(31)]
FACTS = members("Bo", "Cy", "Gui Shark", "Salt and Pepper", "Doe,J", "undo", *CROWD) | {
    NAMES: lambda people: {person: person for person in people}
}


class Office:
    def __init__(self):
        self.league, self._given = after(), Counter()

    def say(self, line, who="Mod"):
        draft = decided(self.league, line, who, staff=True, facts=FACTS)
        self.league = after(*draft.events, league=self.league)
        for event in draft.events:
            if isinstance(event, pb.PointsAdjusted):
                self._given[event.person] += event.points
        return text(draft.reply.message.spans[:], {name.id: name.label for _, name in draft.names})

    @property
    def points(self):
        return {person: points for person, points in self._given.items() if points}


@pytest.mark.parametrize(
    ("typed", "people"),
    [
        ("bo, gui shark and Cy", ["Bo", "Gui Shark", "Cy"]),
        ("Bo,Cy", ["Bo", "Cy"]),
        ("Salt and Pepper, and Bo", ["Salt and Pepper", "Bo"]),
        ("Doe,J", ["Doe,J"]),
        ("undo", ["undo"]),
    ],
)
def test_each_person_in_a_list_gets_the_points(typed, people):
    office = Office()
    office.say(f"points {typed} +5 for the quiz, and more")
    assert office.points == dict.fromkeys(people, 5)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [("Bo, Zed", '"Zed"'), ("Bo Cy", "commas"), ("Bo, Cy, bo", "twice"), (", ".join(CROWD), "at most 30")],
)
def test_one_bad_name_refuses_the_whole_list(typed, cause):
    with pytest.raises(Refusal) as refused:
        Office().say(f"points {typed} +5")
    assert cause in text(refused.value.words)


def test_undo_takes_back_ones_own_commands_whole_and_latest_first():
    office = Office()
    office.say("points Bo -1")
    assert office.say("points Bo, Cy +5") == "Bo and Cy each gain 5 points in Season 1."
    office.say("points Cy +100", who="Other")
    assert office.say("points undo") == "Undone: Bo and Cy each lose 5 points in Season 1."
    assert office.points == {"Bo": -1, "Cy": 100}
    office.say("points undo")
    assert office.points == {"Cy": 100}
    with pytest.raises(Refusal, match="nothing_to_undo"):
        office.say("points undo")


@pytest.mark.parametrize("event", [pb.SeasonStarted(), pb.PointsImported(season=1)])
def test_undo_stops_at_a_new_season_and_at_an_import(event):
    office = Office()
    office.say("points Bo +5")
    office.league = after(event, league=office.league)
    with pytest.raises(Refusal, match="nothing_to_undo"):
        office.say("points undo")

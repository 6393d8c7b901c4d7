import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rollkeeper.engine.names.labels import label_for
from rollkeeper.engine.names.matching import Names
from rollkeeper.engine.refusal import Refusal
from rollkeeper.scenario.sandbox import HOST
from tests.support.tables import allied, do, labels, mention, send, signed_up, started, text

pytestmark = pytest.mark.rules("G-13")

TABLE = ["Ana", "Bo", "Dan", "Daniel", "Gui", "Gui Shark", "Zoë", "???", "3PO", "Anabolic", "Mr. Søren", "🦈", "Andy"]


def named(typed: str, table=TABLE) -> list[str]:
    return [table[seat - 1] for seat in Names(table).find_all(typed)]


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("ANA", "Ana"),
        ("@bo", "Bo"),
        ("zoe", "Zoë"),
        ("Zoe\u0308", "Zoë"),
        ("guishark", "Gui Shark"),
        ("d a n", "Dan"),
        ("mr soren!", "Mr. Søren"),
        ("dan", "Dan"),
        ("dani", "Daniel"),
        ("z", "Zoë"),
        ("???", "???"),
        ("@???", "???"),
        ("🦈", "🦈"),
        ("3", "3PO"),
        ("#3", "Dan"),
        ("#3.", "Dan"),
        ("@#3", "Dan"),
    ],
)
def test_a_typed_name_finds_its_seat(typed, name):
    assert TABLE[Names(TABLE).find(typed) - 1] == name


@pytest.mark.parametrize(
    ("typed", "code"),
    [
        ("da", "ambiguous_name"),
        ("Zed", "unknown_name"),
        ("!!!", "unknown_name"),
        ("@", "unknown_name"),
        ("#0", "unknown_name"),
        ("#14", "unknown_name"),
        ("Bo now", "unknown_name"),
        ("Bo Dan", "surplus_argument"),
        ("#1 #2", "surplus_argument"),
    ],
)
def test_words_that_are_not_one_name_are_refused(typed, code):
    with pytest.raises(Refusal, match=code):
        Names(TABLE).find(typed)


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("Bo, Dan", ["Bo", "Dan"]),
        ("Bo,Dan", ["Bo", "Dan"]),
        ("Bo Dan", ["Bo", "Dan"]),
        ("Bo, Dan, and Zoe", ["Bo", "Dan", "Zoë"]),
        ("Bo & z", ["Bo", "Zoë"]),
        ("Bo and Andy", ["Bo", "Andy"]),
        ("Bo, and, Dan", ["Bo", "Andy", "Dan"]),
        ("Gui Shark Bo", ["Gui Shark", "Bo"]),
        ("Gui Sh, Gui", ["Gui Shark", "Gui"]),
        ("Gui Bo", ["Gui", "Bo"]),
        ("Ana Bo", ["Ana", "Bo"]),
        ("Ana Bo z", ["Ana", "Bo", "Zoë"]),
        ("Bo ??? 🦈", ["Bo", "???", "🦈"]),
        ("??? Bo", ["???", "Bo"]),
        ("#2 Gui Shark and #9.", ["Bo", "Gui Shark", "3PO"]),
    ],
)
def test_a_list_is_read_by_its_longest_names(typed, names):
    assert named(typed) == names


def test_a_comma_parts_two_names_that_would_otherwise_be_one():
    table = ["Ana", "Bo", "Ana Bo"]
    assert (named("Ana Bo", table), named("Ana, Bo", table)) == (["Ana Bo"], ["Ana", "Bo"])


@pytest.mark.parametrize("impostor", ["#1 #2", "#1, #2", "#1 and #2", "#1 Gui Shark"])
def test_no_name_can_take_over_a_list_of_seat_numbers(impostor):
    assert named(impostor, ["Ana", "Gui Shark", impostor]) == ["Ana", "Gui Shark"]


@pytest.mark.parametrize("name", ["#1 Fan", ",_,", "Smith, John", "Salt and Pepper", "? !", "??? Cy"])
def test_a_name_that_looks_like_a_list_can_still_be_named(name):
    assert named(name, ["Ana", "Bo", name]) == [name]


@pytest.mark.parametrize(
    ("taken", "name"),
    [
        ("Ana", "Ana"),
        ("Ana", "a.n.a"),
        ("Zoë", "ZOE"),
        ("Ana", "\u0410na"),
        ("Ana", "Ana\u3164"),
        ("Ian", "lan"),
        ("🦈", "@🦈"),
        ("BOB", "B0B"),
        ("Sam", "Sarn"),
        ("???", "???\u200b"),
        ("\u2764", "\u2764\ufe0f"),
    ],
)
def test_a_name_that_reads_or_looks_like_another_gets_its_own_label(taken, name):
    assert label_for(name, [taken]) == f"{name} (2)"


@pytest.mark.parametrize(
    ("name", "label"),
    [("", "Player"), ("\u200b\u3164", "Player"), (",", "Player"), ("#2", "Player 2"), ("#2!", "Player 2")],
)
def test_a_name_that_could_not_be_seen_or_typed_is_replaced(name, label):
    assert label_for(name, []) == label


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.text("aAbé1#@?, \n\u200b\u0410🦈", max_size=5) | st.text(max_size=40), min_size=1, max_size=6))
def test_whatever_people_are_called_each_label_finds_its_own_seat(names):
    table: list[str] = []
    for name in names:
        table.append(label_for(name, table))
    seats = list(range(1, len(table) + 1))
    assert [Names(table).find(label) for label in table] == seats
    assert Names(table).find_all(" ".join(f"#{seat}" for seat in seats)) == seats


def test_a_seat_belongs_to_the_account_and_not_to_its_name():
    box = signed_up("hunger-games", ["Ana", "Bo", "Cy"])
    box.display_names = {"impostor": "Ana", "Bo": "Robert"}
    do(box, "impostor", "join")
    do(box, HOST, "start")
    do(box, "Bo", "attack ana (2)")
    assert labels(box) == ["Ana", "Bo", "Cy", "Ana (2)"]
    assert box.table.play.attacks == {2: 4}


def test_an_unclear_name_is_refused_with_the_candidates_and_the_order_that_stands():
    box = started(players=["Ana", "Bo", "Dan", "Daniel"])
    do(box, "Ana", "attack Bo")
    answer = text(box, box.say("Ana", "attack da").message)
    assert answer == '"da" could be Dan or Daniel. (G-13) Your order is still: attack Bo.'


def test_a_name_is_matched_among_all_seats_before_it_is_checked_as_a_target():
    box = started(players=["Ana", "Bo", "Dan", "Daniel"])
    do(box, HOST, "modkill Dan")
    assert box.say("Ana", "attack da").code == "ambiguous_name"
    assert box.say("Ana", "attack dan").code == "target_out"


@pytest.mark.parametrize(
    ("line", "mentions", "allies"),
    [
        ("ally <@7>", {"<@7>": "Al"}, "Al"),
        ("ally <@7><@8>.", {"<@7>": "Al", "<@8>": "Alan"}, "Al and Alan"),
        ("ally @Al, @Alan", {"@Al": "Al"}, "Al and Alan"),
        ("ally @Big Al!", {"Big Al": "Alan"}, "Alan"),
        ("ally ally", {"ally": "Al"}, "Al"),
        ("ally <@7> 2", {"<@7>": "Al", "2": "3PO"}, "Al and 3PO"),
    ],
)
def test_a_mention_names_its_account_whatever_it_looks_like(line, mentions, allies):
    box = started("classic", ["Ana", "Al", "Alan", "3PO"])
    answer = do(box, "Ana", line, mentions=[mention(*pair) for pair in mentions.items()])
    assert answer.startswith(f"Your order: ally with {allies}.")


def test_a_mention_of_someone_without_a_seat_is_not_read_as_a_name():
    assert send(started(), "Ana", "attack @Bo", mentions=[mention("@Bo", "another Bo")]).code == "unknown_name"


@pytest.mark.parametrize("line", ["betray Bo", "loyal now", "attack Cy Dee", "leave now", "status please"])
def test_a_surplus_argument_is_refused(line):
    assert allied().say("Ana", line).code == "surplus_argument"

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rollkeeper.engine.campaign import BadSheet, Fault
from rollkeeper.games.schemes.limits import LIMITS, most_games, over_limits, random_sheet
from rollkeeper.games.schemes.powers import ROLES, TYPES, Role
from rollkeeper.games.schemes.sheets import FIELDS, read_sheet, write_sheet
from rollkeeper.v1.schemes_pb2 import SchemesItem, SchemesSheet

DEFAULTS = {limit.name: limit.default for limit in LIMITS}


def sheet(**fields: str) -> SchemesSheet:
    return read_sheet({"powers": "Speed 1", **fields})


def faults(**fields: str) -> list[Fault]:
    with pytest.raises(BadSheet) as bad:
        sheet(**fields)
    return list(bad.value.faults)


@pytest.mark.rules("SC-1")
def test_the_examples_make_a_sheet_with_powers_immunities_a_trait_and_an_invention():
    assert read_sheet(FIELDS) == SchemesSheet(
        items=[
            SchemesItem(type="Destruction", level=3),
            SchemesItem(type="Speed", level=1),
            SchemesItem(immunity=True, type="Subdual", level=2),
        ],
        invention=SchemesItem(type="Field", level=2),
        gadgeteer=True,
    )
    assert write_sheet(read_sheet(FIELDS)) == FIELDS


@pytest.mark.parametrize(
    "typed",
    [
        "destruction: 3; speed=1",
        "Destruction (3) / Speed (1)",
        "Destruction level 3 and Speed lv 1.",
        "DESTRUCTION Lv.3, and speed L1",
        "3 Destruction\r\n1 Speed",
        "- Destruction - 3\n- Speed-1\n",
        "Destruction3 Speed1",
        "Destruction\u00a0\uff13,, Speed 01,",
    ],
)
def test_powers_are_read_as_people_write_them(typed):
    assert write_sheet(sheet(powers=typed))["powers"] == "Destruction 3, Speed 1"


@pytest.mark.parametrize("typed", ["", " ", "none", "None.", "-", "N/A"])
def test_an_empty_field_may_say_so(typed):
    written = write_sheet(sheet(immunities=typed, traits=typed, invention=typed))
    assert written == {"powers": "Speed 1", "immunities": "", "traits": "", "invention": ""}


@pytest.mark.parametrize(
    "typed", ["immunity Field 2", "Field 2 immunity", "Immunity to field, lv 2", "Field 2 (immunity)"]
)
def test_an_invention_names_its_kind_at_either_end(typed):
    assert sheet(invention=typed).invention == SchemesItem(immunity=True, type="Field", level=2)


@pytest.mark.parametrize(
    ("field", "typed", "said"),
    [
        ("powers", "none", "at least one power"),
        ("powers", "Destrction 3", "Did you mean Destruction?"),
        ("powers", "Lasers 3", "Choose from Obfuscation"),
        ("powers", "Speed", "has no level"),
        ("powers", "3", "not a type with a level"),
        ("powers", "???", "not a type with a level"),
        ("powers", "Speed 1, speed 2", "listed twice"),
        ("powers", "Speed 1, " * 100, "over 600"),
        *[("immunities", f"Speed {level}", "from 1 to 99") for level in ("0", "100", "-1", "1.5", ".5", "9" * 500)],
        ("traits", "Gadgeter", "Did you mean Gadgeteer?"),
        ("traits", "gadgeteer, Gadgeteer", "listed twice"),
        ("invention", "Field 2", "which kind"),
        ("invention", "power Field 2, Subdual 1", "one power or one immunity"),
        ("power", "Field 2", "Did you mean powers?"),
    ],
)
def test_a_mistake_is_placed_and_explained(field, typed, said):
    [fault] = faults(**{field: typed})
    assert fault.field == field
    assert said in fault.message


def test_every_mistake_is_reported():
    found = faults(powers="Sped 0, Field", immunities="Fire 1", traits="Tall", invention="power Field 2")
    assert [fault.field for fault in found] == ["powers"] * 3 + ["immunities", "traits", "invention"]


@pytest.mark.rules("SC-1")
def test_an_invention_is_of_a_type_that_its_owner_lacks():
    assert "SC-1" in faults(invention="power Speed 2")[0].message
    assert "SC-1" in faults(immunities="Field 1", invention="immunity Field 2")[0].message
    assert sheet(invention="immunity Speed 2").HasField("invention")
    assert sheet(immunities="Field 1", invention="power Field 2").HasField("invention")


@pytest.mark.rules("SC-1")
def test_only_omnipresence_allows_a_second_game():
    assert [most_games(sheet(traits=traits)) for traits in ("", "Gadgeteer", "omnipresence")] == [1, 1, 2]


@pytest.mark.rules("SC-2")
@pytest.mark.parametrize(
    ("fields", "broken"),
    [
        ({"powers": "Speed 4, Field 4, Subdual 4", "immunities": "Speed 1, Field 1, Subdual 1"}, []),
        ({"powers": "Speed 1, Field 1, Subdual 1, Reversion 1"}, ["powers"]),
        ({"immunities": "Speed 1, Field 1, Subdual 1, Reversion 1"}, ["immunities"]),
        ({"powers": "Speed 1, Field 1, Subdual 1", "invention": "power Reversion 1"}, []),
        ({"immunities": "Speed 1, Field 1, Subdual 1", "invention": "immunity Reversion 1"}, []),
        ({"powers": "Speed 5"}, ["powers"]),
        ({"invention": "power Field 5"}, ["invention"]),
        ({"immunities": "Field 9", "invention": "immunity Speed 5"}, []),
        ({"immunities": "Field 9", "invention": "immunity Speed 6"}, ["powers"]),
    ],
)
def test_a_new_character_is_held_to_the_default_limits(fields, broken):
    found = over_limits(sheet(**fields), DEFAULTS)
    assert [fault.field for fault in found] == broken
    assert all("SC-2" in fault.message for fault in found)


@pytest.mark.rules("SC-2")
def test_staff_may_change_each_limit():
    large = sheet(powers="Speed 9, Field 9", immunities="Speed 1")
    assert over_limits(large, {**DEFAULTS, "max_level": 9, "max_total": 19}) == []
    assert len(over_limits(large, {"max_powers": 1, "max_immunities": 0, "max_level": 8, "max_total": 18})) == 5


@pytest.mark.rules("SC-2")
def test_random_sheets_are_lawful_varied_and_able_to_win():
    made = [random_sheet(Random(seed)) for seed in range(500)]
    for one in made:
        assert over_limits(one, DEFAULTS) == []
        assert read_sheet(write_sheet(one)) == one
        assert any(ROLES[item.type] in (Role.MANEUVER, Role.AGGRESSION) for item in one.items if not item.immunity)
    assert {item.type for one in made for item in one.items} == set(TYPES)
    for field in ("immunities", "traits", "invention"):
        assert {bool(write_sheet(one)[field]) for one in made} == {True, False}


WORDS = st.sampled_from([*TYPES[:3], "power", "immunity", "Gadgeteer", "lv", *"0123, ;.-\n²٣"])


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.sampled_from(list(FIELDS)), st.lists(WORDS | st.text(max_size=2), max_size=8).map(" ".join))
def test_any_text_is_either_refused_in_its_own_field_or_read_and_written_back(field, typed):
    try:
        read = sheet(**{field: typed})
    except BadSheet:
        assert {fault.field for fault in faults(**{field: typed})} == {field}
    else:
        assert read_sheet(write_sheet(read)) == read

import pytest

from rollkeeper.chat import grammar, office_grammar, office_reports
from rollkeeper.community.office import Action, Office, Term
from rollkeeper.engine.refusal import Refusal
from rollkeeper.v1.office_pb2 import ROLE_HOST, ROLE_PLAYER, ROLE_STAFF, SANCTION_BAN, StaffActed


def read(typed, after_name=""):
    return office_grammar.office_command(grammar.parse(typed), after_name)


@pytest.mark.parametrize(
    ("after_name", "seconds", "reason"),
    [
        ("7d spam", 604800, "spam"),
        ("2 hours: 3 insults", 7200, "3 insults"),
        ("1h 30m **attack Bo**", 5400, "**attack Bo**"),
    ],
)
def test_a_sanction_is_a_time_and_then_a_reason(after_name, seconds, reason):
    command = read(f"ban Bo {after_name}", after_name)
    assert (command.seconds, command.words) == (seconds, reason)


@pytest.mark.parametrize("after_name", ["", "spam", "7 spam", "7d", "0s spam", "9999d spam"])
def test_a_sanction_without_a_usable_time_and_a_reason_is_refused(after_name):
    with pytest.raises(Refusal, match="bad_argument"):
        read(f"mute Bo {after_name}", after_name)


@pytest.mark.parametrize(
    "typed",
    [
        "prefix a",
        "prefix ..",
        "prefix /",
        "prefix @",
        "prefix !!!!",
        "role Bo king",
        "maprole staff",
        "public maybe",
        "hosting all",
        "forget Bo",
        "link me",
    ],
)
def test_a_setting_that_makes_no_sense_is_refused(typed):
    with pytest.raises(Refusal, match="bad_argument"):
        read(typed)


def test_a_sanction_binds_every_id_of_a_person_until_it_ends_and_never_staff():
    office = Office(sanctions={("old", SANCTION_BAN): Term(100, "")}, roles={"new": ROLE_HOST})
    assert office.standing(["new", "old"], ROLE_PLAYER, 99) == (ROLE_HOST, {SANCTION_BAN: Term(100, "")})
    assert office.standing(["new", "old"], ROLE_PLAYER, 100) == (ROLE_HOST, {})
    assert office.standing(["new", "old"], ROLE_STAFF, 99) == (ROLE_STAFF, {})


def test_the_modlog_is_paged_from_the_newest():
    actions = [Action(at, StaffActed()) for at in range(12)]
    assert [[each.at for each in office_reports.page_of(actions, page)] for page in (1, 2)] == [
        [*range(11, 1, -1)],
        [1, 0],
    ]
    with pytest.raises(Refusal):
        office_reports.page_of(actions, 3)

"""Settings, roles, sanctions and accounts: given some lines, when one more is said."""

from functools import reduce

import pytest

from rollkeeper.commands.declaration import Activity
from rollkeeper.community import accounts, moderation, people, roles, settings
from rollkeeper.community.admin_state import ADMIN_STATE, LAST_VOUCHED, AdminState, Term
from rollkeeper.community.features import NOTICES
from rollkeeper.durations import SECOND
from rollkeeper.engine.refusal import Refusal
from rollkeeper.messages import fill, plain, spans
from rollkeeper.v1.message_pb2 import Message
from rollkeeper.v1.office_pb2 import ROLE_HOST, ROLE_PLAYER, ROLE_STAFF, SANCTION_BAN, SANCTION_MUTE, StaffActed
from tests.support.features import NOW, decided, handled, members

FACTS = members("Ana", "Bo", "Mod") | {
    LAST_VOUCHED: lambda ids: ROLE_STAFF if "Mod" in ids else ROLE_PLAYER,
    people.NAMES: lambda ids: {each: each for each in ids},
    moderation.ROOM_NAMES: {"hall": "the hall"},
    settings.LIVE_GAMES: [],
    accounts.OWN_ACCOUNTS: lambda ids: [accounts.OwnAccount(f"{ids[0]}'s", "", "chat", b"mark")],
    accounts.SEATING_BOTH: [],
    accounts.LEFT_IN_LEAGUE: [],
}


class Club:
    def __init__(self, *lines):
        self.state, self.facts, self.now = AdminState(), dict(FACTS), NOW
        for line in lines:
            self.say(line)

    def say(self, line, who="Mod"):
        draft = decided(self.state, line, who, staff=who == "Mod", now=self.now, facts=self.facts)
        self.state = reduce(accounts.evolve, draft.stamped_events(), self.state)
        return draft

    def ask(self, line, who="Mod"):
        reply = handled(line, who, staff=who == "Mod", facts=self.facts | {ADMIN_STATE: self.state})
        return plain(fill(reply.message, {}, {}).spans, NOW).splitlines()

    def barred(self, who):
        permissions = self.state.permissions([who], ROLE_PLAYER, self.now)
        return {each.name: no.code for each in Activity if (no := moderation.refusal_of(each, self.state, permissions))}


def test_every_kind_of_staff_action_has_its_row():
    assert moderation._ACTIONS.keys() == {each.name for each in StaffActed.DESCRIPTOR.oneofs_by_name["action"].fields}


@pytest.mark.parametrize(
    ("line", "setting", "before", "after", "logged"),
    [
        ("public ON", settings.PUBLIC, False, True, "made the games public"),
        ("prefix !!", settings.PREFIX, ".", "!!", "set the prefix to `!!`"),
        ("hosting host", settings.HOSTING, ROLE_PLAYER, ROLE_HOST, "set hosting to host"),
    ],
)
def test_a_setting_is_changed_and_logged(line, setting, before, after, logged):
    club = Club(line)
    assert (setting.of(AdminState()), setting.of(club.state)) == (before, after)
    assert club.ask("modlog")[1] == f"0s ago: Mod {logged}."


def test_a_setting_can_be_switched_off_again():
    assert settings.PUBLIC.of(Club("public on", "public off").state) is False


@pytest.mark.parametrize(
    "typed",
    [
        *("prefix a", "prefix ..", "prefix /", "prefix @", "prefix !!!!", "role Bo king", "role Bo too host"),
        *("maprole staff", "public maybe", "hosting all", "forget Bo", "link me", "logout Bo now"),
        *(f"mute Bo {rest}" for rest in ("", "spam", "7 spam", "7d", "0s spam", "9999d spam")),
    ],
)
def test_an_argument_that_makes_no_sense_is_refused(typed):
    with pytest.raises(Refusal, match="bad_argument"):
        handled(typed, facts=FACTS)


def test_a_room_is_disabled_only_when_it_has_no_game():
    club = Club("disable")
    assert club.state.rooms == {"hall": False}
    club.facts[settings.LIVE_GAMES] = ["K7QF2"]
    club.say("enable")
    with pytest.raises(Refusal, match="room_busy"):
        club.say("disable")
    assert club.state.rooms == {"hall": True}


def test_the_lobby_takes_a_staff_action_only_from_staff():
    with pytest.raises(Refusal, match="not_staff"):
        Club().say("public on", "Ana")


def test_a_role_lets_its_holder_host_and_a_demotion_withdraws_what_was_vouched():
    club = Club("hosting host", "role Ana host")
    assert (club.barred("Ana"), club.barred("Bo")) == ({}, {"HOST": "may_not_host"})
    assert club.ask("roles")[2] == "Hosts: Ana."
    assert club.ask("roles", "Ana") == ["You are a host here. Only hosts and staff may host."]
    done = [effect[:2] for effect in club.say("role Ana player").effects]
    assert done == [(roles.WITHDRAW_RANKS, (["Ana"], ROLE_PLAYER)), (roles.WITHDRAW_GRANTS, (["Ana"],))]
    assert club.state.roles == {}


def test_a_rank_outlasts_whoever_mapped_it_and_a_reason_does_not():
    kept = [text for line in ("maprole @Mods staff", "ban Bo 1h spam") for _, text in Club().say(line).texts]
    assert [(text.body, text.person) for text in kept] == [("Mods", ""), ("spam", "Mod")]


@pytest.mark.parametrize(
    ("after_name", "seconds", "reason"),
    [
        ("7d spam", 604800, "spam"),
        ("2 hours: 3 insults", 7200, "3 insults"),
        ("1h 30m **attack Bo**", 5400, "**attack Bo**"),
    ],
)
def test_a_sanction_is_a_time_and_then_a_reason(after_name, seconds, reason):
    command = handled(f"ban Bo {after_name}", facts=FACTS).command.office
    assert (command.seconds, command.words) == (seconds, reason)


@pytest.mark.parametrize(
    ("sanction", "barred", "removes"),
    [
        ("ban", dict.fromkeys(("PLAY", "SPEAK", "HOST"), "banned"), True),
        ("hostban", {"HOST": "hostbanned"}, False),
        ("mute", {"SPEAK": "muted"}, False),
    ],
)
def test_a_sanction_bars_its_activities_until_it_is_lifted(sanction, barred, removes):
    club = Club()
    (imposed,) = club.say(f"{sanction} Bo 1h spam").events
    assert (club.barred("Bo"), club.barred("Ana"), moderation.removes_from_games(imposed)) == (barred, {}, removes)
    (lifted,) = club.say(f"un{sanction} Bo").events
    assert (club.barred("Bo"), moderation.removes_from_games(lifted)) == ({}, False)
    (notice,) = NOTICES[lifted.DESCRIPTOR.full_name](lifted, "office:club", None)
    assert notice.recipient == "Bo"
    assert plain(Message(spans=spans(notice.words)).spans, NOW).startswith("You are no longer ")
    for line, code in ((f"un{sanction} Bo", "not_sanctioned"), (f"{sanction} Mod 1h oops", "is_staff")):
        with pytest.raises(Refusal, match=code):
            club.say(line)


def test_a_sanction_binds_every_id_of_a_person_until_it_ends_and_never_staff():
    state = AdminState(sanctions={("old", SANCTION_BAN): Term(100, "")}, roles={"new": ROLE_HOST})
    assert state.permissions(["new", "old"], ROLE_PLAYER, 99) == (ROLE_HOST, {SANCTION_BAN: Term(100, "")})
    assert state.permissions(["new", "old"], ROLE_PLAYER, 100) == (ROLE_HOST, {})
    assert state.permissions(["new", "old"], ROLE_STAFF, 99) == (ROLE_STAFF, {})


def test_the_modlog_is_paged_from_the_newest():
    club = Club(*(f"mute Bo {n}s spam" for n in range(1, 13)))
    pages = [[line.split()[-2] for line in club.ask(f"modlog Bo {page}")[1:]] for page in (1, 2)]
    assert pages == [[f"{n}s:" for n in range(12, 2, -1)], ["2s:", "1s:"]]
    assert club.ask("modlog Ana") == ["The modlog has nothing on that."]
    with pytest.raises(Refusal, match="bad_argument"):
        club.ask("modlog 3")


def test_two_accounts_are_linked_by_a_code_and_then_a_pin():
    club = Club()
    (offered,) = club.say("link", "Ana").events
    (asked,) = club.say(f"link {offered.code}", "Bo").events
    for who, line, code in (
        ("Ana", f"link {offered.code}", "already_linked"),
        ("Ana", "link confirm BCDFG", "wrong_pin"),
        ("Bo", f"link confirm {asked.pin}", "no_offer"),
    ):
        with pytest.raises(Refusal, match=code):
            club.say(line, who)
    draft = club.say(f"link confirm {asked.pin}", "Ana")
    assert (club.state.merged, club.state.offers) == ({"Bo": "Ana"}, {})
    assert [effect[:2] for effect in draft.effects] == [(accounts.MERGE, ("Bo", "Ana"))]
    assert [each.stream for each in draft.alongside] == ["community:club"]


def test_forgetting_is_confirmed_in_time_and_hands_a_sanction_to_an_heir():
    club = Club("role Bo host", "mute Bo 1h spam")
    club.say("forget me", "Bo")
    club.now += accounts.TIME_TO_CONFIRM
    with pytest.raises(Refusal, match="not_asked"):
        club.say("forget me confirm", "Bo")
    club.say("forget me", "Bo")
    ((effect, (_, ids, others, (tombstone,)), _),) = club.say("forget me confirm", "Bo").effects
    assert (effect, ids) == (accounts.ERASE, ["Bo"])
    assert club.state.modlog[-1].act.reason.id in others
    assert club.state.roles == {}
    assert club.state.sanctions == {(tombstone.heir, SANCTION_MUTE): Term(NOW + 3600 * SECOND, "")}

import pytest

from rollkeeper.engine.table import Stage
from rollkeeper.scenario.sandbox import HOST
from rollkeeper.v1.bus_pb2 import Command, NamedPerson, Sender, SubstituteNames
from tests.support.tables import allied, do, expire, labels, signed_up, started, substitute, told


def test_leaving_or_a_modkill_during_sign_ups_frees_the_seat():
    box = signed_up()
    do(box, "Ana", "leave")
    do(box, HOST, "modkill Cy")
    do(box, "Ana", "join")
    assert do(box, "Zed", "pl") == "Classic (SNDBX), 3 players: #1 Bo, #2 Dee, #3 Ana."


@pytest.mark.rules("G-11")
def test_whoever_is_struck_from_the_sign_ups_stays_out_and_the_room_is_told_who_struck_them():
    box = signed_up()
    do(box, HOST, "modkill Cy")
    assert told(box) == "The host strikes Cy from the sign-ups. 3 players. (G-11)"
    assert box.say("Cy", "join").code == "out"
    linked = Command(join_words="", sender=Sender(person="Cy again", name="Cy", former=["Cy"]), sent_at_us=box.now)
    assert box.apply(linked).code == "out"


def test_nobody_joins_twice_or_after_the_start():
    assert signed_up().say("Ana", "join").code == "already_seated"
    assert started().say("Zed", "join").code == "already_started"


@pytest.mark.parametrize(("game", "fewest"), [("classic", 3), ("hunger-games", 2)])
def test_a_game_keeps_to_its_limits_on_players(game, fewest):
    box = signed_up(game, [])
    do(box, HOST, f"addbot {fewest - 1}")
    assert box.say(HOST, "start").code == "too_few_players"
    do(box, HOST, f"addbot {65 - fewest}")
    assert box.say("Ana", "join").code == box.say(HOST, "addbot").code == "full"
    assert len(set(labels(box))) == 64


@pytest.mark.rules("G-12")
@pytest.mark.parametrize(
    "line",
    ["start", "autostart 1m", "addbot", "modkill Bo", "sub Bo Zed", "extend 1m", "close", "pause", "resume", "abort"],
)
def test_only_the_host_gives_a_hosts_commands(line):
    assert started().say("Ana", line).code == "not_host"


@pytest.mark.rules("G-12")
@pytest.mark.parametrize("line", ["modkill Bo", "extend 1m", "close", "pause", "abort"])
def test_the_room_is_told_of_all_that_the_host_does(line):
    box = started()
    do(box, HOST, line)
    assert told(box).startswith("The host ")


@pytest.mark.rules("G-12")
@pytest.mark.parametrize("line", ["modkill Bo", "extend 1m", "close", "pause", "abort"])
def test_what_the_staff_do_is_not_told_as_the_hosts(line):
    box = started()
    do(box, HOST, "subhost Ana")
    do(box, HOST, line)
    assert told(box).startswith("A member of staff ")


@pytest.mark.rules("G-12")
def test_an_aborted_game_has_no_winner_and_takes_nothing_more():
    box = started()
    do(box, HOST, "abort")
    assert (box.table.stage, box.table.winners, box.table.due_at) == (Stage.ABORTED, (), None)
    assert box.say("Ana", "attack Bo").code == "game_over"


@pytest.mark.rules("G-12")
def test_a_substitute_takes_over_the_seat_with_its_allies_and_order_but_not_its_misses():
    box = allied()
    expire(box)
    do(box, "Bo", "attack Cy")
    substitute(box, "Bo", "Zed")
    assert told(box) == "Zed takes over from Bo. (G-12)"
    assert "Agree on a target with Ana" in told(box, "Zed")
    assert "Your order: attack Cy." in do(box, "Zed", "orders")
    assert box.table.seat(2).misses == 0
    assert box.say("Bo", "attack Dee").code == "not_seated"


@pytest.mark.rules("G-12")
def test_nobody_learns_a_second_seats_secrets_by_substitution():
    box = started()
    substitute(box, "Bo", "Zed")
    assert substitute(box, "Cy", "Ana").code == substitute(box, "Cy", "Bo").code == "already_seated"
    assert substitute(box, "Cy", HOST).code == "host_substitute"
    substitute(box, "Zed", "Bo")
    assert box.table.seat_of("Bo") == 2


@pytest.mark.rules("G-11")
def test_a_substitute_cannot_bring_a_modkilled_seat_back():
    box = started()
    do(box, "Bo", "leave")
    assert substitute(box, "Bo", "Zed").code == "target_out"


@pytest.mark.rules("G-12", "G-13")
def test_a_person_who_links_their_accounts_keeps_their_seat_and_gets_no_second():
    box, linked = signed_up("hunger-games"), Sender(person="Linked", name="Linked", former=["Ana"])
    assert box.apply(Command(sender=linked, join_words="", sent_at_us=box.now)).code == "already_seated"
    do(box, HOST, "start")
    assert box.apply(Command(sender=linked, order_words="attack Bo", sent_at_us=box.now)).code == ""
    assert "Your order: attack Bo" in do(box, "Ana", "orders")
    names = SubstituteNames(words="Bo Linked", candidates=[NamedPerson(typed="Linked", who=linked)])
    assert box.send(HOST, Command(substitute=names)).code == "already_seated"

from random import Random

from rollkeeper.engine.audience import SPECTATOR
from rollkeeper.engine.events import by_command
from rollkeeper.engine.text.narration import narrate
from rollkeeper.v1.message_pb2 import PRIORITY_PROMPT
from tests.support.tables import do, text
from tests.unit.games.schemes.support import battle, fronts, megascheme, play_out


def room_posts(box):
    """For each command."""
    table, told = box.game.new_table(), []
    for events in by_command(box.events):
        posts, table = narrate(box.game, table, events, b"head")
        told.append([post.message for post in posts if post.to == SPECTATOR])
    return told


def test_each_front_is_told_and_prompted_in_a_thread_of_its_own_and_the_seal_comes_last():
    box = megascheme(6, 6)
    box.run_out_the_clock()
    box.run_out_the_clock()
    names = [f"Front {number}" for number in range(1, len(fronts(box)) + 1)]
    assert len(names) > 1
    *_, began, round_one = room_posts(box)
    assert [each.thread for each in began if each.thread] == names * 2
    assert [each.thread for each in round_one] == ["", *names, "", "", *names]
    assert text(box, round_one[len(names) + 1]).startswith("The record's head is")
    prompts = [each for each in round_one if each.priority == PRIORITY_PROMPT]
    assert len({each.key for each in prompts}) == len(names) + 1
    assert all(name in text(box, prompts[1]) for name in fronts(box)[0])


def test_every_threaded_post_names_its_front_for_a_platform_without_threads():
    box = megascheme(5, 5)
    box.run_out_the_clock()
    do(box, "Zed", "Arrive: support")
    assert room_posts(box)[-1][-1].thread
    play_out(box, Random(0))
    for message in (each for posts in room_posts(box) for each in posts if each.thread):
        assert message.thread.lower() in text(box, message).lower()


def test_one_battle_alone_has_no_thread():
    downgraded = megascheme(2, 2)
    downgraded.run_out_the_clock()
    for box in (battle(), downgraded):
        box.run_out_the_clock()
        assert len(fronts(box)) == 1
        assert {each.thread for posts in room_posts(box) for each in posts} == {""}

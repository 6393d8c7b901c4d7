import asyncio
from dataclasses import replace

import pytest

from rollkeeper.client import Client, ClientError, Unreachable
from rollkeeper.durations import MINUTE
from rollkeeper.messages import spans
from rollkeeper.runtime.drain import Drain
from rollkeeper.v1.ctf_pb2 import CtfView
from rollkeeper.v1.gateway_pb2 import STAGE_FINISHED, Note
from rollkeeper.v1.message_pb2 import PRIORITY_PROMPT, Message
from rollkeeper_adapters.kit import PRIVATE_MESSAGES_CLOSED, Rate, SlowDown, Undeliverable, flood
from tests.integration.kit.paper import Channels, paper_in, words_of
from tests.support.harness import until

FOUR = ("Ana", "Bo", "Cy", "Dee")


@pytest.fixture
async def paper(stack):
    async with paper_in(stack) as paper:
        yield paper


def never(_):
    return asyncio.Future()


def refusing(error, when):
    async def before(post):
        if when(post):
            raise error

    return before


async def teammates(paper, code, players):
    members = CtfView.FromString((await paper.client.game(code)).detail.value).members
    return [players[each.seat - 1] for each in members if each.team == members[0].team]


async def feed_is_read(paper):
    """Until the adapter has read all of its feed."""
    end = await paper.client.feed_end()

    async def look():
        return any(f'"through":{end},' in note.value for note in await paper.client.notes())

    await until(look)


async def test_prompts_go_first_and_what_is_replaced_or_expired_never_goes(paper):
    for who in ("Ana", "Bo"):
        await paper.whisper(who, "status")
        await paper.shows("not in a game", who)
    paper.posts.clear()
    paper.limits = replace(paper.limits, rates=[Rate("slow", 0.001)])
    await paper.feed("Spends the burst.", to="Ana")
    await paper.shows("Spends", "Ana")
    await paper.feed("A notice.", to="Ana")
    await paper.feed(
        Message(spans=spans("Expired."), expires_at_us=1),
        Message(spans=spans("Replaced."), key="k", priority=PRIORITY_PROMPT),
        Message(spans=spans("A prompt."), key="k", priority=PRIORITY_PROMPT),
        to="Bo",
    )
    await feed_is_read(paper)
    paper.limits = replace(paper.limits, rates=[Rate("quicker", 5)])
    await paper.shows("A notice.", "Ana")
    assert [words_of(post) for post in paper.posts] == ["Spends the burst.", "A prompt.", "A notice."]


async def test_a_rooms_backlog_runs_in_the_order_that_it_was_said(paper):
    at = paper.client.now() - MINUTE
    backlog = [("Ana", ".host ctf"), *((who, ".join") for who in reversed(FOUR)), ("Ana", ".start")]
    await asyncio.gather(*(paper.say(who, line, at=at) for who, line in backlog))
    await paper.shows("starts with Dee, Cy, Bo and Ana.")


async def test_letters_that_were_merged_go_under_the_same_key_after_a_crash(paper):
    await paper.say("Ana", ".status")
    await paper.shows("no game here")
    paper.posts.clear()
    paper.after = never
    await paper.feed("One.", "Two.")
    await paper.shows("One.\nTwo.")
    await paper.stop()
    await paper.feed("Three.")

    paper.after = lambda _: asyncio.sleep(0)
    await paper.start()
    await paper.shows("Three.")
    assert paper.shown() == "One.\nTwo.\nThree."


async def test_a_restart_repeats_nothing_that_overtook_a_stuck_post_and_resumes_a_long_one(paper):
    await paper.say("Ana", ".status")
    await paper.shows("no game here")
    words = [f"word{number}" for number in range(300)]
    paper.before = refusing(SlowDown(3600), lambda post: "word150" in words_of(post))
    await paper.feed(" ".join(words))
    await paper.feed("Overtakes.", to="Ana")
    await paper.shows("Overtakes.", "Ana")
    await until(lambda: "word150" in "".join(map(words_of, paper.attempts)))
    await paper.stop()

    paper.attempts, paper.before = [], lambda _: asyncio.sleep(0)
    await paper.start()
    await paper.shows("word299")
    assert "word150" in words_of(paper.attempts[0])
    assert {post.to.kind for post in paper.attempts} == {"room"}
    assert paper.shown().split()[-300:] == words


async def test_a_reply_that_was_waiting_survives_a_restart(paper):
    paper.before = refusing(SlowDown(3600), bool)
    await paper.whisper("Ana", "rules G-1")

    async def stored():
        return [note for note in await paper.client.notes() if note.accounts == ["Ana"]]

    await until(stored)
    await paper.stop()
    paper.before = lambda _: asyncio.sleep(0)
    await paper.start()
    await paper.shows("fair die", "Ana")


async def test_a_line_that_is_heard_again_runs_once_even_after_a_restart(paper):
    await paper.say("Ana", ".host ctf")
    code = (await paper.shows("is hosting")).game
    await paper.say("Ana", ".addbot", id="again")
    await paper.say("Ana", ".addbot", id="again")
    await paper.stop()
    await paper.start()
    await paper.say("Ana", ".addbot", id="again")
    assert len((await paper.client.game(code)).seats) == 1


async def test_closed_private_messages_are_told_once_in_the_room_and_block_nobody(paper):
    paper.before = refusing(Undeliverable(PRIVATE_MESSAGES_CLOSED), lambda post: post.to.address == "Bo")
    await paper.begin("ctf", *FOUR)
    await paper.shows("round 1.", "Dee")
    await paper.shows("Bo, my private messages do not reach you. Open them.")
    adapter = (await paper.client.hello()).adapter
    await until(lambda: paper.stack.sql("SELECT FROM feed_messages WHERE adapter = $1 AND parked > ''", adapter))
    assert paper.shown().count("do not reach you") == 1


async def test_nobody_is_modkilled_for_a_prompt_that_a_rate_limit_kept_back(paper):
    await paper.say("Ana", ".host ctf idle_limit=1 round_time=6s")
    for who in FOUR:
        await paper.say(who, ".join")
    paper.before = refusing(SlowDown(3600), lambda post: post.to.kind == "account")
    await paper.say("Ana", ".start")
    await paper.shows("does not count because of an outage")
    assert "modkilled" not in paper.shown()


async def test_idle_players_are_modkilled_when_all_is_well(paper):
    await paper.begin("ctf idle_limit=1 round_time=2s", *FOUR)
    assert await paper.shows("modkilled for missing 1 round")


async def test_buttons_and_pictures_fall_back_to_text(paper):
    paper.limits = replace(paper.limits, size=4000, buttons=25, picture_bytes=10**7)
    paper.before = refusing(Undeliverable("no_permission"), lambda post: post.picture)
    code = await paper.begin("scrolls", "Ana", "Bo")
    await paper.whisper("Ana", "board")
    board = (await paper.client.board(code, "text")).decode().strip()
    await paper.shows(board, "Ana")
    await paper.say("Ana", ".abort")

    code = await paper.begin("ctf", *FOUR)
    prompt = await paper.shows("round 1. You are on", "Ana")
    (defend,) = (key for key in prompt.buttons if key.label.startswith("defend"))
    await paper.say("Ana", "", pressed=defend.data, private=True)
    assert (await paper.client.game(prompt.game, "Ana")).orders
    paper.limits = replace(paper.limits, button_bytes=8)
    await paper.whisper("Bo", "orders")
    assert not (await paper.shows("Choices: ", "Bo")).buttons


async def test_an_interaction_is_always_answered_and_a_join_still_tries_private_messages(paper):
    answers = []

    async def answer(post):
        answers.append(words_of(post))

    await paper.say("Ana", "host ctf", private=True, answer=answer)
    await paper.say("Ana", "join", private=True, answer=answer)
    await paper.shows("You have joined", "Ana")
    assert [each[:15] for each in answers] == ["Done.", "You have joined"]


async def test_a_long_answer_goes_in_private(paper):
    await paper.say("Ana", ".rules warband")
    await paper.shows("Ana: that is long")
    await paper.shows("has the rules that all games share", "Ana")
    assert len(paper.shown()) < 100


async def test_a_flood_is_held_back_then_dropped_and_keeps_nobody_waiting(paper, monkeypatch):
    monkeypatch.setattr(flood, "LONGEST_DELAY", flood.EACH)
    # All at one instant, or the allowance could come back just in time for the last.
    at = paper.client.now() | 1
    paper.ears.caught_up(at)
    for number in range(100):
        await paper.whisper("Flo", "status" if number < 99 else "rules G-2", at=at)
    paper.ears.caught_up()
    await paper.whisper("Ana", "rules G-1")
    await paper.shows("fair die", "Ana")
    began = paper.client.now()
    query = "SELECT FROM watermarks JOIN adapters ON adapter = name WHERE communities = $1 AND through > $2"
    await until(lambda: paper.stack.sql(query, [paper.community], began))
    await paper.shows("too fast", "Flo")
    assert "G-2" not in paper.shown("Flo")


async def test_the_answers_that_wait_for_one_person_stand_in_nobody_elses_way(paper):
    paper.limits = replace(paper.limits, rates=[Rate("slow", 0.001)])
    for _ in range(8):
        await paper.whisper("Flo", "rules common")
    await paper.shows("", "Flo")
    await paper.whisper("Ana", "rules G-1")
    paper.limits = replace(paper.limits, rates=[Rate("quicker", 5)])
    answer = await paper.shows("fair die", "Ana")
    assert paper.posts.index(answer) <= 2


async def test_a_name_arrives_as_one_piece_of_plain_text(paper):
    await paper.say("Ana", ".host ctf", name="/me\r\n>> `@everyone` <b>")
    hosting = await paper.shows("is hosting")
    assert [piece.text for piece in hosting.pieces if piece.kind == "name"] == ["/me >> `@everyone` <b>"]


async def test_half_a_surrogate_pair_in_a_name_stops_nothing(paper):
    await paper.say("Ana", ".start", name="Ana\ud83d")
    assert await paper.shows("Ana?: There is no game")


async def test_a_button_does_not_make_a_flood_of_the_backlog_behind_it(paper):
    await paper.whisper("Ana", "", pressed=":0:status")
    await paper.whisper("Ana", "rules G-1", at=paper.client.now() - 5 * MINUTE)
    assert await paper.shows("fair die", "Ana")


async def test_words_that_a_platform_refuses_take_no_other_message_with_them(paper):
    await paper.say("Ana", ".status")
    await paper.shows("no game here")
    paper.posts.clear()
    paper.before = refusing(Undeliverable("filtered"), lambda post: "Rude" in words_of(post))
    await paper.feed("One.", "Rude.", "Three.")
    await paper.shows("Three.")
    assert paper.shown() == "One.\nThree."
    assert any("One.\nRude." in words_of(post) for post in paper.attempts)


async def test_a_prompt_overtakes_a_flood_of_team_talk(paper):
    code = await paper.begin("ctf", *FOUR)
    speaker, mate = await teammates(paper, code, FOUR)
    await paper.shows("round 1.", mate)
    paper.limits = replace(paper.limits, rates=[Rate("slow", 0.001)])
    for number in range(6):
        await paper.whisper(speaker, f"team line{number} " + "blah " * 60)
    await paper.say("Ana", ".extend 1m")
    await feed_is_read(paper)
    paper.posts.clear()
    paper.limits = replace(paper.limits, rates=[Rate("quicker", 20)])
    await paper.shows("line5", mate)
    assert paper.shown(mate).index("round 1.") < paper.shown(mate).index("line2")


async def test_a_substitution_closes_the_channel_that_the_replaced_player_is_in(stack):
    async with paper_in(stack, teams=Channels()) as paper:
        await paper.whisper("Eli", "status")
        _, leaving = await teammates(paper, await paper.begin("ctf", *FOUR), FOUR)
        channel = await until(lambda: next((at for at, who in paper.teams.members.items() if leaving in who), None))
        await paper.say("Ana", f".sub {leaving} Eli")
        await until(lambda: any("Eli" in who for who in paper.teams.members.values()))
        assert paper.teams.closed == [channel]


async def test_a_substitute_whose_rank_could_read_the_other_teams_channel_closes_it(stack):
    async with paper_in(stack, teams=Channels()) as paper:
        paper.teams.moderators.add("Mo")
        await paper.whisper("Mo", "status")
        ours = await teammates(paper, await paper.begin("ctf", *FOUR), FOUR)
        speaker, listener = (each for each in FOUR if each not in ours)
        theirs = await until(lambda: next((at for at, who in paper.teams.members.items() if speaker in who), None))
        await paper.say("Ana", f".sub {ours[1]} Mo")
        await until(lambda: theirs in paper.teams.closed)
        await paper.whisper(speaker, "team go left")
        await paper.shows("go left", listener)
        assert "go left" not in paper.shown(theirs)


async def test_a_backlog_is_no_flood(paper):
    paper.limits = replace(paper.limits, size=10**5)
    for age in range(40, 0, -1):
        await paper.whisper("Ana", "rules G-1" if age > 1 else "rules G-2", at=paper.client.now() - age * MINUTE)
    await paper.shows("G-2", "Ana")
    assert "too fast" not in paper.shown("Ana")


async def test_team_talk_is_posted_once_in_the_channel_and_relayed_to_whoever_is_not_there(stack):
    six = (*FOUR, "Eli", "Fay")
    async with paper_in(stack, teams=Channels()) as paper:
        code = await paper.begin("ctf max_rounds=1", *six)
        speaker, mate, absent = await teammates(paper, code, six)
        channel = await until(lambda: next((at for at, who in paper.teams.members.items() if mate in who), None))
        await paper.shows("your team's channel", channel)
        await paper.whisper(speaker, "team all here")
        await paper.shows("all here", channel)

        paper.teams.members[channel].remove(absent)
        await paper.stop()
        await paper.start()
        await paper.say(speaker, "attack at dawn", room=channel)
        await paper.shows("attack at dawn", absent)
        await feed_is_read(paper)
        talk = [post.to.address for post in paper.posts if " to the team: " in words_of(post)]
        assert talk == [channel, absent]

        await paper.say("Ana", ".close")
        assert (await paper.client.game(code)).stage == STAGE_FINISHED
        await until(lambda: len(paper.teams.closed) == 2)


async def test_one_replica_holds_the_lease_and_notes_have_limits(room):
    assert await room.client.hold_lease("one")
    assert not await room.client.hold_lease("two")
    await room.client.hold_lease("two", release=True)
    assert not await room.client.hold_lease("two")
    await room.client.hold_lease("one", release=True)
    assert await room.client.hold_lease("two")

    await room.client.write_note(Note(key="a", value="1"))
    await room.client.write_note(Note(key="b", value="2"))
    await room.client.write_note(Note(key="a"))
    with pytest.raises(ClientError, match="65,536 bytes"):
        await room.client.write_note(Note(key="b", value="x" * 2**16))
    assert await room.client.notes() == [Note(key="b", value="2")]


async def test_whoever_waits_on_a_full_disk_is_told_so_and_is_answered_once_it_has_room(paper, monkeypatch):
    send, has_room = Client.send, asyncio.Event()

    async def while_full(client, request, *, timeout, on_retry):
        if timeout:
            raise Unreachable("The disk is full.", "disk_full")
        await has_room.wait()
        return await send(client, request)

    monkeypatch.setattr(Client, "send", while_full)
    asking = asyncio.create_task(paper.whisper("Ana", "rules G-1"))
    await paper.shows("My disk is full", "Ana")
    has_room.set()
    await asyncio.gather(asking, paper.shows("fair die", "Ana"))


async def test_an_adapter_that_is_told_to_stop_completes_the_post_under_way(paper):
    await paper.stop()
    drain, may_finish = Drain(), asyncio.Event()
    await paper.start()
    paper.before = lambda _: may_finish.wait()
    await paper.whisper("Ana", "rules G-1")
    await until(lambda: paper.attempts)

    drain.begun.set()
    finishing = asyncio.create_task(drain.finished())
    paper.before = lambda _: asyncio.sleep(0)
    await asyncio.wait([finishing], timeout=1)
    assert not finishing.done()
    may_finish.set()
    await finishing
    assert "fair die" in paper.shown("Ana")

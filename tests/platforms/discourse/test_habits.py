"""What a forum does that a chat does not."""

import asyncio
import signal
import time
from dataclasses import replace

import pytest

from rollkeeper.runtime.settings import SetupError
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper_adapters.discourse import Discourse, api
from rollkeeper_adapters.kit import Config, Disconnected, Notes, Piece, Post, SlowDown, To, Undeliverable
from tests.platforms.discourse.forum import Category, Invalid
from tests.platforms.discourse.world import World
from tests.platforms.driver import PATIENCE, saw, sees
from tests.support.harness import command, until

pytestmark = [pytest.mark.platforms, pytest.mark.timeout(1200)]

BRIEF = "Cinder studies the drains.\n\n**Goal:** empty the mint\n**How:** from below"


async def with_characters(venue, *names, speed):
    """Players whose characters have their names."""
    users, moderator = await venue.users(*names), await venue.place.user("Mo", staff=True)
    for name, user in zip(names, users, strict=True):
        await user.say(f"Here is my sheet.\n\n.character new {name}; faction Rogues; powers Subdual 3, Information 1")
    for name in names:
        await moderator.say(f".approve {name}")
    await moderator.say(f".defaults schemes speed={speed}")
    await sees(moderator, f"speed={speed}")
    return users


async def opened(venue):
    (venue.code,) = await until(venue.games, PATIENCE)


async def test_a_whole_scheme_is_played_under_a_forums_default_rules(venues):
    venue = await venues("discourse", quick=False)
    cinder, gale, quill = await with_characters(venue, "Cinder", "Gale", "Quill", speed=5760)
    topic = await cinder.begin("[Scheme] The Mint Job", BRIEF)
    await gale.reply(topic, "Gale hears the alarm from three streets away. **OPPOSE**")
    await quill.reply(topic, '[quote="Gale, post:2, topic:2"]\n**OPPOSE**\n[/quote]\nQuill stays in bed.')
    await opened(venue)

    for number in range(1, 5):
        await sees(cinder, f"round {number}.", "private")
        await gale.whisper(f"Gale takes notes, page {number}. [b]Action: Information against Speed[/b]")
        await cinder.whisper(f"Cinder swings, {number} times now.\n\n**Action: Subdual against Gale**")
    await venue.when(lambda view: view.phase_name == "spoils")
    await cinder.whisper("**vote 2**")
    assert (await sees(quill, "Cinder wins", "room")).post.topic is topic

    view = await venue.view()
    assert (view.stage, len(view.seats)) == (pb.STAGE_FINISHED, 2)
    assert [each for each in quill.seen if each.picture.startswith(b"\x89PNG") and each.post.topic is topic]
    assert len(cinder.conversations()) == len(gale.conversations()) == 1
    assert not [each.live for each in cinder.seen if each.live]


async def test_each_front_of_a_megascheme_gets_a_topic_that_outlasts_a_restart(venues):
    venue = await venues("discourse")
    first, *others, late = await with_characters(venue, *(f"Agent{letter}" for letter in "ABCDEFGHI"), speed=10_800)
    main = await first.begin("Lights out all over town", BRIEF, tags=["megascheme"])
    for user, side in zip(others, ["SUPPORT"] * 3 + ["OPPOSE"] * 4, strict=True):
        await user.reply(main, f"They have made up their mind. **{side}**")
    await opened(venue)

    def fronts():
        topics = venue.place.forum.topics.values()
        return sorted((each for each in topics if each.title.startswith("Front")), key=lambda each: each.title)

    await until(lambda: len(fronts()) == 2 and all(len(front.posts) > 1 for front in fronts()), PATIENCE)
    for number, front in enumerate(fronts(), 1):
        assert (front.title, front.category) == (f"Front {number} of {venue.code}: {main.title}", main.category)
        links = {(each.post.topic, link.rpartition("/")[2]) for each in late.seen for link in each.links}
        assert {(main, str(front.id)), (front, str(main.id))} <= links

    await venue.bot.stop(signal.SIGKILL)
    front = fronts()[1]
    asked = await late.reply(front, "How goes it over here?\n.status")
    await venue.start()
    (answer,) = await until(lambda: [each for each in late.seen if each.post.topic is front and each.post.reply_to])
    assert answer.post.reply_to == asked.number
    assert venue.code in answer.text
    since = len(late.seen)
    await until(lambda: {*fronts()} <= {each.post.topic for each in late.seen[since:] if not each.post.reply_to}, 90)
    assert len(fronts()) == 2


async def test_a_refused_scheme_is_tried_again_by_a_reply_and_edits_run_nothing(venues):
    venue = await venues("discourse")
    cinder, gale = await with_characters(venue, "Cinder", "Gale", speed=1)
    await gale.begin("[SCHEME] In the wrong category", BRIEF, category="general")
    topic = await cinder.begin("The Mint Job [SCHEME]", "Cinder has a plan, but no aim.")
    refusal = await sees(cinder, "has no goal", "room")
    assert (refusal.post.topic, refusal.post.reply_to) == (topic, 1)
    assert "To try again, reply" in refusal.text

    topic.posts[0].versions.append(BRIEF)
    await cinder.reply(topic, f"[SCHEME] The Mint Job, again\n{BRIEF}")
    await opened(venue)
    await sees(cinder, "The Mint Job, again", "room")

    await venue.bot.stop()
    edited = await gale.reply(topic, "Gale wonders whether to go.")
    edited.versions.append("Gale was there all along. **OPPOSE**")
    # More than a page of them.
    await gale.reply(topic, "Who is in this one, then?\n\n.pl")
    for number in range(60):
        await cinder.reply(topic, f"Cinder digs, for day {number} now.")
    since = len(gale.seen)
    await venue.start()
    await sees(gale, "1 player: ", "room", since)
    assert await venue.games() == [venue.code]
    assert len(saw(cinder, "To try again")) == 1


async def test_a_conversation_is_left_when_it_closes_or_a_third_person_can_read_it(venues):
    venue = await venues("discourse", auto_close_messages_post_count=3)
    ana, bo = await venue.users("Ana", "Bo")
    # A moderator's get through all the same.
    bo.member.allows_messages = False
    first = await ana.message("rules G-1, please?\n.rules G-1")
    assert (await sees(ana, "fair die", "private")).post.topic is first
    await ana.reply(first, "**Thanks**\n.rules G-13")
    second = (await sees(ana, "G-13", "private")).post.topic
    assert first.closed
    assert second is not first

    shared = await bo.message("Can you see this?\n.wallet", ana)
    assert (await sees(bo, "Others can read this")).post.topic is shared
    await bo.whisper("rules G-1")
    await sees(bo, "fair die", "private")
    assert len(shared.posts) == 2
    assert not saw(bo, "coins")


async def test_a_newcomer_who_cannot_start_a_message_always_has_one_to_answer(venues):
    venue = await venues("discourse")
    ana, new = await venue.place.user("Ana"), await venue.place.user("Newt", trust_level=0)
    with pytest.raises(Invalid, match="cannot send a personal message"):
        await new.whisper("help")
    await venue.host(ana, "ctf early=false")
    await venue.join(new)
    first = await sees(new, "You have joined", "private")
    await ana.say(".addbot 3")
    await venue.when(lambda view: len(view.seats) == 4)
    await ana.say(".start")
    await sees(new, "round 1.", "private")

    first.post.topic.allowed.append(ana.member)
    await new.reply(first.post.topic, ".capture\n\nWith Ana reading.")
    await until(new.conversations, 20)
    await new.whisper("defend")
    await sees(new, "Your order: defend", "private")
    assert not saw(new, "Your order: capture")
    assert "trust level 2" in first.text


class Ears:
    def __init__(self):
        self.heard, self.polls = [], 0
        self.hear = self.heard.append

    def connected(self):
        pass

    def caught_up(self, through):
        self.polls += 1

    async def settled(self):
        pass

    def now(self):
        return time.time_ns() // 1000


@pytest.fixture
async def place():
    async with World().place(personal_message_enabled_groups="1|2|10") as place:
        yield place
        assert not place.breaches


def platform_in(place, notes=None, **settings):
    values = {each.name: each.default for each in Discourse.settings} | place.settings | place.secrets | settings
    return Discourse(Config(name="forum", community="club", rooms=values["rooms"], values=values), notes or Notes())


@pytest.fixture
async def listening(place):
    """Starts the platform alone, in place of any that was started before. They share their notes."""
    tasks, notes = [], Notes()

    async def stop():
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def start(**settings):
        await stop()
        platform, ears = platform_in(place, notes, **settings), Ears()
        tasks.append(asyncio.create_task(platform.listen(ears)))
        await until(lambda: ears.polls)
        return platform, ears

    start.notes = notes
    yield start
    await stop()


def post_to(kind, address, number, text="Ok"):
    return Post(to=To(kind, address), key=f"{number:024x}", pieces=[Piece("text", text)])


async def test_a_post_whose_answer_is_lost_is_made_once_and_its_twin_is_made_too(place, listening):
    ana = await place.user("Ana")
    platform, _ = await listening()
    place.server.memo_seconds, place.server.answers_to_lose = 0, 1
    post = post_to("room", "t/1", 1)
    with pytest.raises(Disconnected):
        await platform.send(post)
    with pytest.raises(SlowDown):
        await platform.send(post)

    platform, _ = await listening()
    await platform.send(post)
    assert len(ana.seen) == 1
    await platform.send(post_to("room", "t/1", 2))
    assert [each.text for each in ana.seen] == ["Ok", "Ok"]

    for number in range(60):
        await ana.say(f"This pushes it off the page, {number}.")
    await listening()
    platform, _ = await listening()
    await platform.send(post)
    assert len(ana.seen) == 2


async def test_no_secret_is_posted_where_an_outsider_has_been_invited(place, listening):
    ana, bo, spy = [await place.user(name) for name in ("Ana", "Bo", "Spy")]
    platform, _ = await listening()
    await platform.send(post_to("account", ana.account, 1))
    ana.conversations()[0].allowed.append(spy.member)
    await platform.send(post_to("account", ana.account, 2))
    spy.member.groups.append("watchers")
    ana.conversations()[0].allowed_groups.append("watchers")
    await platform.send(post_to("account", ana.account, 3))

    address = await platform.teams.open("K7QF2 team 1", [ana.account, bo.account], "t/1")
    assert await platform.teams.present(address) == {ana.account, bo.account}
    (team := bo.seen[-1].post.topic).allowed.append(spy.member)
    with pytest.raises(Undeliverable):
        await platform.send(post_to("team", address, 4))
    await platform.teams.close(address)
    assert team.closed
    assert len(saw(ana, "Ok")) == 3
    assert not spy.seen

    place.forum.members.remove(bo.member)
    with pytest.raises(Undeliverable, match="private_messages_closed"):
        await platform.send(post_to("account", bo.account, 5))


async def test_groups_ranks_and_mentions_are_passed_on(place, listening):
    ana, bo, moderator = await place.user("Ana"), await place.user("Bo"), await place.user("Mo", staff=True)
    ana.member.groups.append("hosts")
    _, ears = await listening()
    await ana.say(".modkill @bo, or maybe @nobody")
    await moderator.say("Be nice to each other, everyone.")
    await bo.begin("Quite another matter", "It has nothing to do with @Ana.", category="general")
    await until(lambda: len(ears.heard) == 3)

    assert [(each.staff, each.listed, each.roles) for each in ears.heard] == [
        (False, True, ["hosts", "trust_level_0", "trust_level_1"]),
        (True, True, ["moderators", "trust_level_0", "trust_level_1"]),
        (False, False, ()),
    ]
    assert [(each.text, each.account) for heard in ears.heard for each in heard.mentions] == [("@bo", bo.account)]


async def polled(ears):
    polls = ears.polls
    await until(lambda: ears.polls > polls + 1)


@pytest.mark.parametrize("case", ["at once", "an hour later, and deleted", "with the first release's cursor"])
async def test_merging_topics_runs_no_command_again(place, listening, case):
    ana = await place.user("Ana")
    place.topic.posts[0].at -= 7200
    _, ears = await listening()
    topic = await ana.begin("Some dice, in the wrong place", ".roll 3d6\n\nFor my strength.")
    if case != "at once":
        topic.posts[0].at -= 3600
    await polled(ears)
    assert ears.heard[0].text == ".roll 3d6"

    place.forum.merge(topic, place.topic)
    topic.posts[0].deleted = "deleted" in case
    if "cursor" in case:
        for key in listening.notes.under("").keys() - {"cursor", "sent"}:
            await listening.notes.put(key, "")
    _, ears = await listening()
    # This bears the time at which it was written, not that of its arrival.
    mailed = await ana.reply(place.topic, "This came by slow mail.")
    mailed.at, mailed.via_email = mailed.at - 5000, True
    await polled(ears)
    assert [each.text for each in ears.heard] == ["This came by slow mail."]


async def test_an_edit_that_leaves_no_version_counts_from_when_it_was_made(place, listening):
    ana = await place.user("Ana")
    await listening()
    post = await ana.reply(place.topic, "Ana has not made up her mind.")
    post.at -= 30
    post.edit_within_grace("Ana was there all along. **OPPOSE**")
    _, ears = await listening()
    assert [each.at / 1e6 for each in ears.heard] == [pytest.approx(post.updated_at, abs=0.01)]


async def test_the_bots_own_post_never_closes_a_conversation(place, listening):
    new = await place.user("Newt", trust_level=0)
    platform, _ = await listening()
    await platform.send(post_to("account", new.account, 1))
    (topic,) = new.conversations()
    while len(topic.posts) < 499:
        place.forum.reply(place.bot, topic, "An earlier prompt.")
    await platform.send(post_to("account", new.account, 2, "Your move"))
    await new.reply(new.seen[-1].post.topic, ".defend\n\nAs ever.")


async def test_categories_are_found_where_they_load_lazily(place, listening):
    ana, forum = await place.user("Ana"), place.forum
    forum.site = replace(forum.site, lazy_load_categories=True)
    forum.categories += [Category(6, "duels", parent=forum.categories[1]), Category(7, "raids")]
    rooms = ["games", "games/duels", "7"]
    _, ears = await listening(rooms=rooms)
    for slug in ("games", "duels", "raids", "general"):
        await ana.begin(f"A topic that is in {slug}", f"Anyone for a game in {slug}?", category=slug)
    await polled(ears)
    assert [each.listed for each in ears.heard] == [True, True, True, False]
    assert not await cures(place, rooms=rooms)
    assert "subcategory" in await cures(place, rooms=["duels"])


async def test_requests_keep_within_a_forums_default_allowance(place, monkeypatch):
    """A minute lasts a second here."""
    place.forum.site, place.server.minute = replace(place.forum.site, max_admin_api_reqs_per_minute=60), 1
    monkeypatch.setattr(api, "_WINDOW_SECONDS", api._WINDOW_SECONDS / 60)
    defaults = {each.name: each.default for each in Discourse.settings if each.name in place.settings and each.default}
    client = platform_in(place, **defaults)._api
    async with client:
        for _ in range(130):
            await client.whoami()
    assert len(place.server.requests) == 130


@pytest.mark.parametrize(
    ("version", "too_old"),
    [("3.2.5", True), ("3.4.0.beta3-dev", True), ("3.4.0", False), ("3.5.0.beta1", False), ("2026.1.0-latest", False)],
)
async def test_the_check_refuses_a_forum_that_cannot_list_a_backlog(place, version, too_old):
    place.forum.site = replace(place.forum.site, version=version)
    assert ("Upgrade" in await cures(place)) == too_old


async def test_the_check_says_what_newcomers_need(place):
    place.forum.site = replace(place.forum.site, personal_message_enabled_groups="1|2|11")
    (finding,) = [each async for each in platform_in(place).check() if each.cure]
    assert (finding.optional, "trust_level_0" in finding.cure) == (True, True)


async def cures(place, **settings):
    return " ".join([finding.cure async for finding in platform_in(place, **settings).check() if finding.cure])


async def test_the_check_names_the_cure_for_each_fault(place):
    assert not await cures(place)
    assert "ROLLKEEPER_FORUM_API_KEY" in await cures(place, api_key="wrong")
    assert "Set `url`" in await cures(place, url=place.settings["url"] + "/c/games")
    assert "slug or number" in await cures(place, rooms=["gmaes"])
    place.forum.categories += [Category(6, "games"), Category(7, "archive", grants="reply")]
    assert "5 or 6" in await cures(place)
    assert "See, Reply and Create" in await cures(place, rooms=["7"])
    place.forum.site = replace(place.forum.site, max_post_length=5000, authorized_extensions="jpg")
    assert "max post length" in await cures(place)
    assert "add png" in await cures(place)
    place.bot.admin = True
    assert "Revoke Admin" in await cures(place)
    place.bot.admin, place.bot.moderator, place.bot.trust_level = False, False, 4
    assert "Grant Moderation" in await cures(place)
    with pytest.raises(SetupError, match="Grant Moderation"):
        await platform_in(place).listen(Ears())
    with pytest.raises(SetupError, match="Raise `poll_seconds`"):
        platform_in(place, requests_per_minute="60")
    await place.cut_bot_off()
    assert "that the forum is up" in await cures(place)
    assert len(place.forum.posts) == 1


async def test_a_wrong_key_stops_the_adapter_with_its_cure(venues):
    venue = await venues("discourse", start=False)
    venue.place.server.key = "another"
    replica = await venue.launch()
    assert await replica.process.wait()
    assert f"ROLLKEEPER_{venue.adapter.name}_API_KEY".upper().replace("-", "_") in replica.log.read_text()
    status, output = await command("doctor", env=venue.env)
    assert status
    assert "API keys" in output
    assert venue.place.secrets["api_key"] not in output + replica.log.read_text()

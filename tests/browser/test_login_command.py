import asyncio

from rollkeeper_adapters.kit import PRIVATE_MESSAGES_CLOSED, SlowDown, Undeliverable
from tests.integration.kit.paper import paper_in, words_of
from tests.support.harness import until


def secret_in(post):
    (address,) = (piece.text for piece in post.pieces if piece.kind == "link")
    return address.rpartition("/")[2]


async def test_login_in_a_room_is_answered_in_private_with_a_link_that_nothing_keeps(console, stack):
    async with paper_in(stack) as paper:
        is_held = True

        async def hold(_):
            if is_held:
                raise SlowDown(0.1)

        async def a_later_reply_is_stored():
            return any(note.accounts == ["Bo"] for note in await paper.client.notes())

        paper.before = hold
        await paper.say("Ana", ".login")
        await paper.whisper("Bo", "rules G-1")
        await until(a_later_reply_is_stored)
        assert not [note for note in await paper.client.notes() if note.accounts == ["Ana"]]
        is_held = False
        secret = secret_in(await paper.shows("Show it to nobody", "Ana"))
        assert not paper.shown()

    assert not await stack.tables_holding(secret)
    assert "<bdi>Ana</bdi>" in (await (await console.visitor(f"/login/{secret}")).get("/")).text
    logs = await asyncio.to_thread(lambda: [log.read_text() for log in stack.home.logs.glob("*.log")])
    assert (bool(logs), secret in "".join(logs)) == (True, False)


async def test_a_link_that_cannot_be_sent_in_private_is_not_shown_in_the_room(stack):
    async def closed(post):
        if post.to.kind == "account":
            raise Undeliverable(PRIVATE_MESSAGES_CLOSED)

    async with paper_in(stack) as paper:
        paper.before = closed
        await paper.say("Ana", ".login")
        await paper.shows("my private messages do not reach you")
        assert [post.to.kind for post in paper.attempts if "/login/" in words_of(post)] == ["account"]


async def test_a_stranger_who_can_only_write_in_private_gets_no_link(forum):
    assert (await forum.say("Eve", "login", room="")).code == "no_room"
    assert (await forum.say("Eve", "login", room="her own", unlisted=True)).code == "no_room"


async def test_a_session_cannot_renew_itself(stack):
    async with stack.room(platform="web") as web:
        assert (await web.say("Ana", "login")).code == "forbidden"

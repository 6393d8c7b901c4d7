import re

from tests.integration.kit.paper import paper_in
from tests.support.harness import until


async def test_every_adapter_loses_its_copy_of_the_notes_on_someone_who_is_forgotten(stack):
    async with paper_in(stack) as here, paper_in(stack, here.community, platform="slate") as there:
        await here.whisper("Ana", "link")
        await here.shows("another platform", "Ana")
        await there.whisper("Ana", re.search(r"link \w{8}", here.shown("Ana"))[0])
        await there.shows("link confirm", "Ana")
        await here.whisper("Ana", re.search(r"link confirm \w{8}", there.shown("Ana"))[0])
        for paper in (here, there):
            for who in ("Ana", "Bo"):
                await paper.notes.put(f"direct/{who}", "7", accounts=[who])

        # As a platform does that opens a conversation in order to send.
        here.after = lambda post: here.notes.put(f"sent/{post.to.address}", "8", accounts=[post.to.address])
        await here.whisper("Ana", "forget me")
        await here.shows("To go ahead", "Ana")
        await here.whisper("Ana", "forget me confirm")
        await here.shows("You are forgotten.", "Ana")

        async def all_gone():
            stored = [note for paper in (here, there) for note in await paper.client.notes() if "Ana" in note.accounts]
            return not (stored or here.notes.under("sent/") or there.notes.get("direct/Ana"))

        await until(all_gone)
        assert here.notes.under("direct/") == there.notes.under("direct/") == {"Bo": "7"}

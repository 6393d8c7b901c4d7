"""A roll's page, its proof and the verifier, for dice that waited for a beacon.

The records are written straight into the log, so that they can have quicknet's own rounds, or a forger's.
"""

import json
import re
import shlex
from random import SystemRandom

import pytest
from playwright.async_api import expect

from rollkeeper.audit.hashchain import digest_of, first_head, game_stream, next_head
from rollkeeper.commands.codes import new_code
from rollkeeper.dice.beacon import QUICKNET
from rollkeeper.engine.events import by_command, decode, encode
from rollkeeper.engine.room_dice import ROOM_DICE
from rollkeeper.store.eventlog import log
from rollkeeper.v1.table_pb2 import TableCommand
from tests.browser.browsing import PHONE, picture
from tests.browser.test_rolls import link_in
from tests.support.beacon_tables import BEACON, BeaconBox
from tests.support.harness import said, until
from tests.support.relay import PUBLISHED
from tests.support.tables import do
from tests.unit.audit import beacon_vectors
from tests.unit.audit.support import document_of
from tests.unit.audit.test_commands import run

pytestmark = [pytest.mark.browser, pytest.mark.beacon]


async def planted(stack, room, events):
    """Log a room's dice as this room's, under a new code, and wait until they are announced."""
    real = (await room.do("Ana", "roll")).game
    rows = await stack.sql("SELECT data FROM events WHERE stream = $1 ORDER BY version", game_stream(real))
    opening, *later = (body for (data,) in rows if isinstance(body := decode(data).body, TableCommand))
    code = opening.open.code = new_code(SystemRandom(), 8)
    opening.open.beacon.CopyFrom(events[0].body.open.beacon)
    events[0].body.CopyFrom(opening)
    for sent in (event.body for event in events if isinstance(event.body, TableCommand)):
        if sent.HasField("throw"):
            sent.throw.roller.CopyFrom(later[-1].throw.roller)
    stream = game_stream(code)
    partition, head = log.partition_of(stream), first_head(stream)
    async with stack.database.connection() as connection, connection.transaction():
        query = "SELECT position, fence FROM heads WHERE log = 'resolver' AND partition = $1 FOR UPDATE"
        (position, fence), stored = await connection.fetchrow(query, partition), []
        for group in by_command(events):
            for event in group:
                head, version = next_head(head, digest_of(bytes(16), data := encode(event))), len(stored) + 1
                kind, is_last = event.body.DESCRIPTOR.full_name, event is group[-1]
                stored.append(
                    log.Stored(partition, position + version, stream, version, kind, is_last, bytes(16), data, head)
                )
        heads = {partition: log.Head(position + len(stored), fence + 1)}
        await log.append(connection, "resolver", b"", heads, stored, {})
    await until(lambda: stack.sql("SELECT FROM views.rolls WHERE code = $1", code))
    return code


async def opened(browsed, room, roll):
    """Give a roll's page on a phone, and its proof in chat. The page may ask nothing of any other host."""
    reply, page = await room.do("Ana", f"proof {roll}"), await browsed.page(**PHONE)
    await page.route(lambda address: not address.startswith(browsed.url), lambda route: route.abort())
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    await page.goto(link_in(reply))
    assert all(address.startswith(browsed.url) for address in asked)
    return page, said(reply)


def checked(proof, *more):
    return run(*shlex.split(re.search(r"`rollkeeper (check-roll .*?)`", proof)[1]), *more)


async def test_a_rolls_round_is_checked_as_far_as_a_browser_can_and_the_rest_by_its_command(browsed, forum, stack):
    code = await planted(stack, forum, beacon_vectors.room().events)
    await until(lambda: stack.sql("SELECT FROM views.rolls WHERE code = $1 AND number = 7", code))
    first, second, *_ = re.findall(r".*waits for drand round.*", await forum.heard())
    page, proof = await opened(browsed, forum, f"{code}-3")
    verdict = page.locator("#verdict")
    assert ("The signature of drand round 1000" in proof, checked(proof).exit_code) == (True, 0)
    assert (await forum.client.proof(code, 3)).beacon.signature == PUBLISHED[1000]
    await expect(verdict).to_contain_text("Checked, except the beacon's signature")
    address = f"https://api.drand.sh/{QUICKNET.chain_hash.hex()}/public/1000"
    await expect(page.get_by_role("link", name="api.drand.sh")).to_have_attribute("href", address)
    await picture(page, "roll-with-a-round", full_page=True)

    for label, pasted, words in [
        ("that named the round", first, "Not compared with the chat.*another head"),
        ("that named the round", second.replace("round 1000", "round 999"), "not the dice that were posted.*999"),
        ("that named the round", second, "Checked, except the beacon's signature"),
        ("that the link shows", json.dumps({"round": 657413, "signature": PUBLISHED[657413].hex()}), "Not compared"),
        ("that the link shows", PUBLISHED[657413].hex(), "This is not the beacon's signature"),
        ("that the link shows", json.dumps({"round": 1000, "signature": PUBLISHED[1000].hex()}), "Verified in your"),
    ]:
        await page.get_by_label(label).fill(pasted)
        await expect(verdict).to_contain_text(re.compile(words))

    page, proof = await opened(browsed, forum, f"{code}-5")
    assert ("Staff chose to go on without the beacon" in proof, checked(proof).exit_code) == (True, 0)
    await expect(page.locator("#verdict")).to_contain_text("Verified, but rolled without the beacon")
    await picture(page, "roll-without-its-round", full_page=True)


@pytest.mark.parametrize(
    ("fraud", "words"),
    [
        ("a forged signature", "is forged"),
        ("another round", "it uses round 657413, but round 1000 was announced"),
        ("a round that was public", "round 1000 was already public at the close"),
    ],
)
async def test_a_fraud_is_named_on_the_page_in_chat_and_by_the_command(fraud, words, browsed, forum, stack):
    beacon_vectors.FRAUDS[fraud](events := beacon_vectors.room().events)
    page, proof = await opened(browsed, forum, f"{await planted(stack, forum, events)}-1")
    await expect(page.locator("#verdict")).to_contain_text(re.compile(f"This roll does not check out.*{words}"))
    await picture(page, f"roll-with-{fraud.replace(' ', '-')}", full_page=True)
    assert re.search(f"THIS DOES NOT CHECK OUT: .*{words}", proof)
    assert words in checked(proof).stderr


async def test_an_operators_own_beacon_is_never_shown_as_checked(browsed, forum, stack):
    box = BeaconBox(ROOM_DICE)
    box.now = QUICKNET.genesis
    do(box, "Ana", "roll", message_id="1")
    box.publish()
    bundles = [
        (document_of(box), "proves nothing"),
        (document_of(beacon_vectors.room()), "except the beacon's signatures"),
    ]
    page, proof = await opened(browsed, forum, f"{await planted(stack, forum, box.events)}-1")
    await expect(page.locator("#verdict")).to_contain_text("the operator's own choice, and not drand's public one")
    assert (checked(proof).exit_code, checked(proof, "--beacon", BEACON.beacon).exit_code) == (1, 0)

    await page.goto("/verify")
    for document, words in bundles:
        file = {"name": "game.json", "mimeType": "application/json", "buffer": json.dumps(document).encode()}
        await page.locator("#bundle").set_input_files(file)
        await expect(page.locator("#verdict")).to_contain_text(words)
    await expect(page.locator("#found-beacon")).to_contain_text(re.compile("Staff skipped it .* rolls 5 to 7"))
    await picture(page, "verifier-with-rounds", full_page=True)

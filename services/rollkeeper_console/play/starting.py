"""Starting a game with one click, by sending the lines that the player could have typed."""

import re
from collections.abc import Awaitable, Callable

from rollkeeper.client import Client
from rollkeeper.engine.game import AnyGame
from rollkeeper.engine.names.labels import LONGEST_NAME, label_for
from rollkeeper.engine.registry import games
from rollkeeper.v1.gateway_pb2 import STATUS_ACCEPTED, CharacterRecord, Reply
from rollkeeper.v1.message_pb2 import Button
from rollkeeper_console.viewer import Viewer

Say = Callable[[Button], Awaitable[Reply]]


def on_offer() -> dict[str, AnyGame]:
    return {game.id: game for game in games().values() if game.quick_start}


async def host(client: Client, viewer: Viewer, say: Say, game: AnyGame, *, with_bots: bool) -> Reply:
    """Host a game. Return the first refusal, or else the last reply."""
    offer = game.quick_start
    assert offer
    hosting = f"host {game.id} {offer.alone if with_bots else offer.together}".strip()
    if game.in_campaign:
        character = await _character(client, viewer, say, game.in_campaign.campaign.id, offer.sheet)
        if isinstance(character, Reply):
            return character
        hosting += f"; as {character}"
    return await say(Button(line=hosting))


def next_lines(game: AnyGame, *, with_bots: bool) -> list[str]:
    """Return the lines that the browser sends next, so that its `join` gets an id after the dice are committed."""
    assert game.quick_start
    joining = [] if game.in_campaign else ["join"]
    return [*joining, f"addbot {game.quick_start.bots}", "start"] if with_bots else joining


async def _character(client: Client, viewer: Viewer, say: Say, campaign: str, sheet: str) -> str | Reply:
    """Return the name of the viewer's character, making one if need be, or else the reply that prevents it."""
    everyones = await client.characters(viewer.community, campaign)
    own = [each for each in everyones if each.owner == viewer.account]
    if approved := [each.name for each in own if each.status != CharacterRecord.STATUS_PENDING]:
        return approved[0]
    if own:
        name = own[0].name
    else:
        wanted = re.sub("[;=]", " ", viewer.name)[: LONGEST_NAME - len(" (9999)")]
        name = label_for(wanted, (each.name for each in everyones))
        reply = await say(Button(line=f"character new {name}; {sheet}"))
        if reply.status != STATUS_ACCEPTED or not viewer.is_staff:
            return reply
    if viewer.is_staff and (reply := await say(Button(line=f"approve {name}"))).status != STATUS_ACCEPTED:
        return reply
    return name

"""Adding a player's own files to a prompt that asks for one. A game knows of none until it is chosen."""

from msgspec.structs import replace

from rollkeeper.community.armies import file_choice
from rollkeeper.engine.game import AnyGame
from rollkeeper.engine.view import MOST_BUTTONS
from rollkeeper.messages import listed, spans
from rollkeeper.store.database import Connection
from rollkeeper.store.eventlog.feeds import Outgoing
from rollkeeper.store.read_models.communities import Communities
from rollkeeper.v1.message_pb2 import Message


async def with_offers(connection: Connection, communities: Communities, game: AnyGame, sent: Outgoing) -> Outgoing:
    if sent.to_room:
        return sent
    message = Message.FromString(sent.message)
    if not (choice := file_choice(game, message.buttons)):
        return sent
    state = await communities.of(connection, sent.community)
    if own := choice.offers(state, sent.recipient)[:MOST_BUTTONS]:
        message.spans.extend(spans(["\nOr play your own: ", listed([button.label[:] for button in own], "or"), "."]))
        message.buttons.extend(own[: max(0, MOST_BUTTONS - len(message.buttons))])
    return replace(sent, message=message.SerializeToString())

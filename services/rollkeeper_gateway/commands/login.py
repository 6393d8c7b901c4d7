"""Answering `login` with a one-time link into the console."""

from rollkeeper.chat.intake import BOTS
from rollkeeper.engine.refusal import Refusal
from rollkeeper.messages import Words, command, link, spans
from rollkeeper.store.database import Connection
from rollkeeper.store.directory import logins
from rollkeeper.v1.gateway_pb2 import STATUS_ACCEPTED, Reply
from rollkeeper.v1.message_pb2 import Message
from rollkeeper_gateway.lookups.context import RequestContext


async def answer(connection: Connection, case: RequestContext, console_url: str) -> Reply:
    """It reaches no writer, so the link is in no receipt and no feed. A repeat makes a new one."""
    if not console_url:
        raise Refusal("no_console", "There is no console to log in to. The operator sets ROLLKEEPER_CONSOLE_URL.")
    if case.adapter.platform in (logins.WEB, BOTS):
        # Otherwise a session could renew itself for ever.
        raise Refusal("forbidden", "You are logged in already. For another browser, ask me on another platform.")
    if not case.origin.room:
        # Anyone on a platform can write to a bot in private.
        cure: Words = ["Say ", command("login"), " in a room where games are played, to show that you belong there."]
        raise Refusal("no_room", cure, " I will send you the link in private.")
    invitation = logins.Invitation(case.request.community, person=case.origin.sender.person)
    told: Words = [
        f"This logs you in to the console. It works once, within {logins.LINK_MINUTES} minutes. Show it to nobody: ",
        link(await logins.invite(connection, console_url, invitation)),
    ]
    return Reply(status=STATUS_ACCEPTED, message=Message(spans=spans(told), secret=True), private=True)

from types import SimpleNamespace

import pytest

from rollkeeper.chat.grammar import parse
from rollkeeper.commands.codes import entry_id
from rollkeeper.store.eventlog.wakeups import Wakeups
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper.v1.bus_pb2 import Outcome
from rollkeeper_gateway.command_client import CommandClient

ACCEPTED = Outcome(reply=pb.Reply(status=pb.STATUS_ACCEPTED))
GAME_OVER = Outcome(reply=pb.Reply(status=pb.STATUS_REFUSED, code="game_over"))


@pytest.mark.parametrize(("line", "answer"), [("support", GAME_OVER), ("abort", ACCEPTED)])
async def test_a_repeated_entry_gets_the_games_answer_and_not_the_lobbys_reservation(line, answer):
    """The game's receipt is written only after the first look for it."""
    receipts = {"1": iter([ACCEPTED]), entry_id("1"): iter([None, GAME_OVER])}

    class Scripted(CommandClient):
        async def receipt(self, _case, command_id):
            return next(receipts[command_id])

    case = SimpleNamespace(request=pb.Request(id="1"), line=parse(line))
    assert await Scripted(None, None, Wakeups(None, "projector", 0)).first_answer(case) == answer

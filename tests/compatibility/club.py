"""The community in the stored database, as a program sees it through the public client."""

import asyncio
from random import Random

from google.protobuf.json_format import MessageToDict

from rollkeeper.engine.events import pack
from rollkeeper.engine.registry import games
from rollkeeper.v1 import gateway_pb2 as pb
from tests.support.harness import said

COMMUNITY, STAFF = "club", "Mod"


class Club:
    """Each account is named after its person, or after their character."""

    def __init__(self, client, community=COMMUNITY):
        self.client, self.community = client, community

    async def say(self, who, line=None, room="hall", **fields):
        sender = {"community": self.community, "account": who, "name": who, "staff": who == STAFF, "private": True}
        return await self.client.send(pb.Request(line=line, room=room, **sender | fields), timeout=90)

    async def do(self, who, line, room="hall", **fields):
        reply = await self.say(who, line, room, **fields)
        assert reply.status == pb.STATUS_ACCEPTED, f"{who}: {line}: {said(reply)}"
        return reply

    async def do_all(self, room, *lines):
        """Each line is as `Ana: join`."""
        for each in lines:
            await self.do(*each.split(": ", 1), room)

    async def accepts(self, who, line, room="hall"):
        return (await self.say(who, line, room)).status == pb.STATUS_ACCEPTED

    async def is_late(self, code):
        return (await self.client.game(code)).beacon_wait.late

    async def play(self, code, until=lambda view: False):
        """Whoever is awaited plays as the bot would. Gives the number of orders that were accepted."""
        random, accepted = Random(0), 0
        while not (view := await self.client.game(code)).stage >= pb.STAGE_FINISHED and not until(view):
            awaited = [seat.player.name for seat in view.seats if seat.awaited]
            assert not view.quarantined
            # An overdue deadline fires first, and either reopens its phase or closes it.
            if not awaited or view.HasField("beacon_wait") or view.due_at_us < self.client.now():
                await asyncio.sleep(0.05)
                continue
            own = await self.client.game(code, awaited[0])
            for order in games()[view.game].bot(own, random) if own.phase == view.phase else ():
                reply = await self.say(awaited[0], room="", game=code, phase=view.phase, order=pack(order))
                assert reply.code in ("", "late", "game_over"), said(reply)
                accepted += reply.status == pb.STATUS_ACCEPTED
        return accepted

    async def records(self):
        listed = {
            "characters": await self.client.characters(self.community, "schemes"),
            "points": await self.client.points(self.community, "all"),
            "first season": await self.client.points(self.community, "1"),
            "second season": await self.client.points(self.community, "2"),
            "hosts": await self.client.points(self.community, "all", top="hosts"),
            "themes": await self.client.themes(self.community),
            "data files": await self.client.data_files(self.community),
            "notes": await self.client.notes(),
        }
        return {name: [MessageToDict(each) for each in records] for name, records in listed.items()}

    async def answers_lacking(self, questions):
        """Wording may change, so each question lists only the names and numbers that its answer must hold.

        One that lists none must be accepted.
        """
        lacking = []
        for who, line, words in questions:
            reply = await self.say(who, line, private=not line.startswith("!"))
            answer = f"{reply.code} {said(reply)}"
            lacking += [(line, word, answer) for word in words if word not in answer]
            lacking += [(line, "", answer)] if reply.code and not words else []
        return lacking

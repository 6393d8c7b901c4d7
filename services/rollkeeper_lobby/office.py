"""Deciding commands on the streams of communities' offices."""

from collections.abc import Collection
from dataclasses import replace
from functools import reduce

from rollkeeper.community.office import Office, evolve
from rollkeeper.engine.refusal import Refusal
from rollkeeper.store.database import Connection
from rollkeeper.store.directory.offices import Offices
from rollkeeper.store.eventlog.decider import Decided, Stream
from rollkeeper.streams import office_stream
from rollkeeper.v1.bus_pb2 import Command
from rollkeeper.v1.office_pb2 import OfficeCommand
from rollkeeper_lobby import forgetting, linking, staffing
from rollkeeper_lobby.draft import Draft, malformed

_STEPS = {
    OfficeCommand.STEP_OFFER_LINK: linking.offer,
    OfficeCommand.STEP_ASK_LINK: linking.ask,
    OfficeCommand.STEP_CONFIRM_LINK: linking.confirm,
    OfficeCommand.STEP_ASK_TO_FORGET: forgetting.ask,
    OfficeCommand.STEP_FORGET: forgetting.forget,
}


class Clerk:
    def __init__(self) -> None:
        self._offices = Offices()

    async def load(self, connection: Connection, streams: Collection[str]) -> dict[str, Stream[Office]]:
        return {name: Stream(*each) for name, each in (await self._offices.load_all(connection, streams)).items()}

    async def decide(
        self, connection: Connection, stream: Stream[Office], command: Command, now: int
    ) -> Decided[Office]:
        office, draft = stream.state, Draft(connection, command, now)
        handle = staffing.act if command.office.HasField("act") else _STEPS.get(command.office.step)
        try:
            if handle is None:
                raise malformed()
            await handle(draft, office, command.stream.removeprefix(office_stream("")))
        except Refusal as refusal:
            return Decided(office, refusal.reply())
        office = reduce(evolve, draft.stamped_events(), office)
        if ranks := {text.id: text.body for _, text in draft.texts if text.id in office.ranks}:
            office = replace(office, labels={**office.labels, **ranks})
        return draft.decided(office)

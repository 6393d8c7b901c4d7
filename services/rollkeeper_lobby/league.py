"""Deciding commands on leagues' streams."""

from collections.abc import Collection

from rollkeeper.community.league.state import League, fold_events
from rollkeeper.engine.refusal import Refusal
from rollkeeper.store.database import Connection
from rollkeeper.store.eventlog.decider import Decided, Stream
from rollkeeper.store.read_models.leagues import LeagueStates
from rollkeeper.v1.bus_pb2 import Command
from rollkeeper_lobby import disputes, points
from rollkeeper_lobby.draft import Draft, malformed


class Leagues:
    def __init__(self) -> None:
        self._states = LeagueStates()

    async def load(self, connection: Connection, streams: Collection[str]) -> dict[str, Stream[League]]:
        return {name: Stream(*each) for name, each in (await self._states.load_all(connection, streams)).items()}

    async def decide(
        self, connection: Connection, stream: Stream[League], command: Command, now: int
    ) -> Decided[League]:
        # Seasons and scorings are told apart by their times, which must stay in order.
        draft = Draft(connection, command, max(now, stream.state.now))
        try:
            await _decide_for(draft, stream.state)
        except Refusal as refusal:
            return Decided(stream.state, refusal.reply())
        return draft.decided(fold_events(stream.state, draft.stamped_events()))


async def _decide_for(draft: Draft, league: League) -> None:
    match draft.command.league.WhichOneof("action"):
        case "score":
            points.set_scoring(draft, league)
        case "adjust":
            points.adjust(draft, league)
        case "start_season":
            await points.start_season(draft, league)
        case "import_points":
            await points.import_points(draft, league)
        case "claim":
            points.claim(draft, league)
        case "dispute":
            await disputes.dispute(draft, league)
        case "rule":
            await disputes.rule(draft, league)
        case _:
            raise malformed()

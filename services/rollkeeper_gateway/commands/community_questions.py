"""Answering questions about a community's characters, standings, defaults and shop."""

from rollkeeper.chat import community_reports as reports
from rollkeeper.chat.grammar import Line, require_argument
from rollkeeper.chat.lobby_grammar import subject_named
from rollkeeper.messages import Words, spans
from rollkeeper.store.database import Connection, Database
from rollkeeper.store.eventlog import words
from rollkeeper.store.read_models import queries
from rollkeeper.store.read_models.communities import games_holding
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper.v1.message_pb2 import Message
from rollkeeper_gateway.lookups.communities import CommunityStates


class CommunityQuestions:
    def __init__(self, database: Database, communities: CommunityStates) -> None:
        self._database = database
        self._communities = communities

    async def answer(self, community: str, line: Line, person: str) -> pb.Reply:
        async with self._database.connection() as connection:
            message = Message(spans=spans(await self._tell(connection, community, line, person)))
            await words.fill_in(connection, [message])
        return pb.Reply(status=pb.STATUS_ACCEPTED, message=message)

    async def _tell(self, connection: Connection, community: str, line: Line, person: str) -> Words:
        state = await self._communities.load(connection, community)
        match line.verb:
            case "characters":
                return reports.tell_characters(state, person)
            case "standings":
                approved = {each.approved.faction for each in state.characters.values() if each.approved}
                founded = {faction: at for faction, at in state.factions.items() if faction in approved}
                return reports.tell_standings(await queries.standings(connection, community, founded), state.labels)
            case "defaults":
                return reports.tell_defaults(state, subject_named(require_argument(line)))
        character = state.require(require_argument(line))
        return reports.tell_character(character, await games_holding(connection, character))

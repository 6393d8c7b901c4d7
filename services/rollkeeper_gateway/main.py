import asyncio
from typing import Final

from rollkeeper.bus.sender import Sender
from rollkeeper.bus.topology import Topology
from rollkeeper.chat.vocabulary import verb_clash
from rollkeeper.commands.facts import CONSOLE_URL
from rollkeeper.community.armies import READ_OWN
from rollkeeper.community.hosting import VERB_CLASH
from rollkeeper.engine.registry import games
from rollkeeper.monitor.heartbeat import beat
from rollkeeper.monitor.survey import survey_broker, survey_database
from rollkeeper.runtime.drain import before_stopping
from rollkeeper.runtime.keys import marking_key, signing_key
from rollkeeper.runtime.logs import log
from rollkeeper.runtime.service import race, report_ready
from rollkeeper.runtime.settings import Settings
from rollkeeper.runtime.turns import Turns
from rollkeeper.store.directory.admin_states import AdminStates
from rollkeeper.store.eventlog.wakeups import Wakeups
from rollkeeper.store.facts.bindings import Caches, loads
from rollkeeper.store.facts.source import FactSource
from rollkeeper.store.operations.epochs import open_for_service
from rollkeeper.store.operations.schemas import require_compatible_games
from rollkeeper.store.read_models.communities import Communities
from rollkeeper.store.read_models.leagues import LeagueStates
from rollkeeper.store.read_models.wallets import Wallets
from rollkeeper_gateway.api.adapters import AdapterState
from rollkeeper_gateway.api.feeds import Feeds
from rollkeeper_gateway.api.files import Files
from rollkeeper_gateway.api.games import Games
from rollkeeper_gateway.api.requests import Requests
from rollkeeper_gateway.boards import Boards
from rollkeeper_gateway.command_client import CommandClient
from rollkeeper_gateway.disk import Disk
from rollkeeper_gateway.files.characters import CharacterFiles
from rollkeeper_gateway.files.data import DataFiles
from rollkeeper_gateway.files.points import PointsFiles
from rollkeeper_gateway.files.themes import ThemeFiles
from rollkeeper_gateway.intake.admission import AdmissionControl
from rollkeeper_gateway.intake.dispatch import Dispatcher
from rollkeeper_gateway.intake.reading import BatchReader
from rollkeeper_gateway.listener import Listener
from rollkeeper_gateway.lookups.names import Names
from rollkeeper_gateway.lookups.room_policies import RoomPolicies
from rollkeeper_gateway.lookups.senders import Senders
from rollkeeper_gateway.rpc import handlers
from rollkeeper_gateway.vouching import vouch_for_adapters

_CONNECTIONS: Final = 10
# Each holds a connection, and the rest are left for orders and feeds.
_QUESTIONS_AT_A_TIME: Final = 4


async def serve(settings: Settings) -> None:
    async with open_for_service(settings, size=_CONNECTIONS, for_lookups=True) as (database, installation):
        await database.run_with_retry(require_compatible_games)
        clashes = {game.id: clash for game in games().values() if (clash := verb_clash(game))}
        for clash in clashes.values():
            log.error("refused a game", cause=clash)
        key = signing_key(settings.required("keys"), installation.signer)
        topology = Topology.of(settings, installation.id)
        sender = Sender(topology, "lobby", "resolver")
        projected = Wakeups(database, "projector")
        client, disk = CommandClient(database, sender, projected), Disk(settings.disk)
        caches = Caches()
        names = Names(database, caches[AdminStates])
        communities, leagues, wallets = caches[Communities], caches[LeagueStates], caches[Wallets]
        boards = Boards(database, wallets)
        data_files = DataFiles(database, client, communities)
        facts = FactSource(
            caches,
            [
                loads(CONSOLE_URL, lambda _: asyncio.sleep(0, settings.console_url)),
                loads(READ_OWN, data_files.read_own),
                loads(VERB_CLASH, lambda _, game: asyncio.sleep(0, clashes.get(game.id, ""))),
            ],
        )
        turns = Turns(_QUESTIONS_AT_A_TIME)
        senders = Senders(database, marking_key(key))
        policies = RoomPolicies(database, senders, caches[AdminStates])
        reader = BatchReader(database, senders, policies, settings.rate_limit, disk)
        dispatcher = Dispatcher(database, reader, policies, client, names, boards, turns, facts)
        admission = AdmissionControl(database, dispatcher)
        closing = asyncio.Event()
        api = (
            Requests(database, admission, closing),
            Feeds(database, policies, names, projected, closing),
            AdapterState(database),
            Games(database, boards, wallets, leagues, turns, key),
            ThemeFiles(database, client, caches[AdminStates]),
            Files(
                CharacterFiles(database, client, communities),
                PointsFiles(database, client, leagues, caches[AdminStates]),
                data_files,
            ),
        )
        listener = Listener(settings, handlers(api, database), closing)
        async with listener.listening():
            vouching = vouch_for_adapters(database, sender, admission, lambda: closing.is_set() or disk.is_full)
            monitoring = (
                beat(database, "gateway"),
                survey_database(database),
                survey_broker(database, topology),
                disk.watch(),
            )
            working = sender.run(), projected.listen(), vouching, before_stopping(listener.drain)
            await race(*working, *monitoring, listener.shed_clients_when_unready(), report_ready(sender.connected))

from rollkeeper.bus.sender import Sender
from rollkeeper.bus.topology import Topology
from rollkeeper.runtime.service import race
from rollkeeper.runtime.settings import Settings
from rollkeeper.store.eventlog.wakeups import Wakeups
from rollkeeper.store.facts.bindings import Caches
from rollkeeper.store.facts.rooms import lobby_bindings
from rollkeeper.store.facts.source import FactSource
from rollkeeper.store.operations.epochs import open_for_service
from rollkeeper.writer_service import serve_commands
from rollkeeper_lobby import payouts
from rollkeeper_lobby.decider import LobbyDecider
from rollkeeper_lobby.handoff import hand_off
from rollkeeper_lobby.removals import remove_from_games


async def serve(settings: Settings) -> None:
    async with open_for_service(settings, for_lookups=True) as (database, installation):
        topology = Topology.of(settings, installation.id)
        sender, wakeups = Sender(topology, "resolver", "lobby"), Wakeups(database, "lobby")
        paid = Wakeups(database, "payouts", payouts.POLL_SECONDS)
        removals = Wakeups(database, "removals", payouts.POLL_SECONDS)
        caches = Caches()
        facts = FactSource(caches, lobby_bindings(installation.signer))
        await race(
            serve_commands(settings, database, topology, "lobby", LobbyDecider(caches, facts)),
            hand_off(database, wakeups, sender),
            payouts.pay_out(database, paid, sender),
            remove_from_games(database, removals, sender),
            sender.run(),
            wakeups.listen(paid, removals),
        )

"""Deciding commands on members' streams, which are their wallets."""

from collections.abc import Collection
from functools import reduce

from rollkeeper.community import wallet
from rollkeeper.community.wallet import Wallet
from rollkeeper.engine.refusal import Refusal
from rollkeeper.store.database import Connection
from rollkeeper.store.eventlog.decider import Decided, Stream
from rollkeeper.store.read_models.communities import Communities
from rollkeeper.store.read_models.wallets import Wallets
from rollkeeper.streams import community_stream, member_stream
from rollkeeper.v1.bus_pb2 import Command
from rollkeeper_lobby import shopping
from rollkeeper_lobby.draft import Draft, malformed


class Members:
    def __init__(self, communities: Communities) -> None:
        self._communities = communities
        self._wallets = Wallets()

    async def load(self, connection: Connection, streams: Collection[str]) -> dict[str, Stream[Wallet]]:
        return {stream: Stream(*each) for stream, each in (await self._wallets.load_all(connection, streams)).items()}

    async def decide(
        self, connection: Connection, stream: Stream[Wallet], command: Command, now: int
    ) -> Decided[Wallet]:
        draft = Draft(connection, command, now)
        try:
            await self._decide_for(stream.state, draft)
        except Refusal as refusal:
            return Decided(stream.state, refusal.reply())
        return draft.decided(reduce(wallet.evolve, draft.events, stream.state))

    async def _decide_for(self, state: Wallet, draft: Draft) -> None:
        command = draft.command
        person = command.stream.removeprefix(member_stream(""))
        linked = (await self._wallets.linked(draft.connection, [person]))[person]
        others = [each for stream, each in linked.items() if stream != command.stream]
        whole = wallet.pooled(state, *others)
        match command.league.WhichOneof("action") or command.WhichOneof("body"):
            case "credit":
                draft.events += wallet.credit(whole, command.credit)
            case "reverse":
                draft.events += wallet.reverse(whole, command.league.reverse)
            case "close_wallet":
                draft.events += [] if state.closed else [command.league.close_wallet]
            case "buy":
                wallet.require_sole_spender(state, others)
                loaded = await self._communities.load(draft.connection, community_stream(command.buy.community))
                await shopping.buy_clothing(draft, whole, loaded.state)
            case "wear_name":
                wallet.require_sole_spender(state, others)
                await shopping.wear_clothing(draft, whole)
            case _:
                raise malformed()

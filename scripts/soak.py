"""Offers a throwaway stack three times what it can handle, beside a quiet community. Exits with 1 on a miss."""

import asyncio
import sys
import time
import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import aclosing
from itertools import cycle
from statistics import median

import click
import grpc
import psutil

from rollkeeper.client import Client
from rollkeeper.client.conversation import Conversation
from rollkeeper.runtime.service import race
from rollkeeper.runtime.settings import Settings
from rollkeeper.store.directory.adapters import Adapter
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper.v1.gateway_pb2_grpc import GatewayServiceStub
from rollkeeper_local.output import note
from rollkeeper_local.throwaway import Throwaway, throwaway_stack

GAMES, PLAYERS = 20, 10
# Few enough in flight that none is turned away, which would understate what it can handle.
MEASURING_SECONDS, MEASURING_IN_FLIGHT = 15, 180
# Between the middle of the flood and its end, for any one process.
MOST_GROWTH = 1.15
SLOWEST_QUIET_SECONDS = 5


class Load:
    """One adapter's stream, which sends nothing twice, so that every RETRY is counted."""

    def __init__(self, client: Client, stream: Conversation) -> None:
        self.client, self.stream = client, stream
        self.answers: Counter[str] = Counter()
        self.seats: Iterator[tuple[str, str]] = iter(())
        self.quiet_game = ""

    async def set_tables(self) -> None:
        codes = await asyncio.gather(*(self._table("loud", f"room-{n}") for n in range(GAMES)))
        # The first player never orders, so no round closes.
        self.seats = cycle((code, f"room-{n}/{p}") for p in range(1, PLAYERS) for n, code in enumerate(codes))
        self.quiet_game = await self._table("quiet", "room")

    async def _table(self, community: str, room: str) -> str:
        lines = [(0, "host hunger-games round_time=1h"), *((p, "join") for p in range(PLAYERS)), (0, "start")]
        for player, line in lines:
            who = {"account": f"{room}/{player}", "name": f"Player {player}"}
            request = pb.Request(community=community, room=room, line=f".{line}", **who)  # type: ignore[arg-type]
            reply = await self.client.send(request, timeout=300)
        return reply.game

    async def ask(self, community: str, game: str, account: str, line: str) -> str:
        request = pb.Request(community=community, game=game, account=account, line=line, private=True)
        request.id, request.sent_at_us = uuid.uuid4().hex, self.client.now()
        reply = await self.stream.ask(request)
        return pb.Status.Name(reply.status).removeprefix("STATUS_").lower() + (reply.code and f" ({reply.code})")

    async def order(self) -> None:
        answer = await self.ask("loud", *next(self.seats), "attack #1")
        self.answers[answer] += 1

    async def capacity(self) -> float:
        """Orders accepted a second, when each sender waits for an answer."""
        self.answers, began = Counter(), time.monotonic()

        async def sender() -> None:
            while time.monotonic() < began + MEASURING_SECONDS:
                request = pb.Request(community="loud", line="attack #1", private=True)
                request.game, request.account = next(self.seats)
                accepted = (await self.client.send(request, timeout=None)).status == pb.STATUS_ACCEPTED
                self.answers["accepted"] += accepted

        await asyncio.gather(*(sender() for _ in range(MEASURING_IN_FLIGHT)))
        return self.answers["accepted"] / (time.monotonic() - began)

    async def flood(self, rate: float, seconds: int) -> None:
        self.answers, began, sent = Counter(), time.monotonic(), 0
        async with asyncio.TaskGroup() as orders:
            while (elapsed := time.monotonic() - began) < seconds:
                for _ in range(sent, sent := int(rate * elapsed)):
                    orders.create_task(self.order())
                await asyncio.sleep(0.02)

    async def play_quietly(self, answers: Counter[str], answered: list[float], heard: list[float]) -> None:
        """Times a command to its answer, and to its message in the feed."""
        async with aclosing(self.client.feed("quiet", skip_history=True)) as feed:
            await anext(feed)
            while True:
                began = time.monotonic()
                answers[answer := await self.ask("quiet", self.quiet_game, "room/0", "extend 1s")] += 1
                answered.append(time.monotonic() - began)
                if answer == "accepted":
                    while not any(each.community == "quiet" and each.room for each in (await anext(feed)).deliveries):
                        pass
                    heard.append(time.monotonic() - began)
                await asyncio.sleep(0.2)


async def watch_memory(stack: Throwaway, samples: dict[str, list[int]]) -> None:
    names = [*(replica.name for replica in stack.replicas), "rabbitmq"]
    processes = {name: psutil.Process(stack.supervisor.pid(name)) for name in names}
    while True:
        for name, process in processes.items():
            samples.setdefault(name, []).append(process.memory_info().rss // 2**20)
        await asyncio.sleep(1)


async def soak(stack: Throwaway, load: Load, seconds: int) -> list[str]:
    """Prints the figures, and gives the misses."""
    await load.set_tables()
    before = await load.capacity()
    click.echo(f"Capacity: {before:,.0f} orders a second. Offering {3 * before:,.0f} for {seconds} s.")
    await load.client.feed_end()
    quiet: Counter[str] = Counter()
    answered: list[float] = []
    heard: list[float] = []
    memory: dict[str, list[int]] = {}
    began = time.monotonic()
    await race(load.flood(3 * before, seconds), load.play_quietly(quiet, answered, heard), watch_memory(stack, memory))
    flood, lasted = load.answers, time.monotonic() - began
    click.echo(f"The flood: {dict(flood)}; {flood['accepted'] / lasted:,.0f} accepted a second.")
    click.echo(f"Its last answer came {lasted - seconds:.1f} s after its last order.")
    click.echo(f"The quiet community: {dict(quiet)}.")
    misses = [] if set(quiet) == {"accepted"} and heard else ["the quiet community was not served"]
    for what, times in (("answered", answered), ("heard in the room", heard)):
        click.echo(f"  {what} in {median(times or [0]):.2f} s at the median, and {max(times or [0]):.2f} s at worst")
        misses += [f"the quiet community was {what} slowly"] * (max(times or [0]) > SLOWEST_QUIET_SECONDS)
    click.echo("MB at the start, and at most in each half:")
    for name, sizes in memory.items():
        early, late = max(sizes[: len(sizes) // 2]), max(sizes[len(sizes) // 2 :])
        click.echo(f"  {name:<12} {sizes[0]:>4} {early:>4} {late:>4}")
        misses += [f"{name} kept growing"] * (late > MOST_GROWTH * early)
    after = await load.capacity()
    click.echo(f"Capacity afterwards: {after:,.0f} orders a second.")
    misses += ["it did not recover"] * (after < before / 2)
    misses += ["nothing was turned away"] * (not flood["retry (overloaded)"])
    return misses + [f"the flood was {answer}" for answer in flood if not answer.startswith(("accepted", "retry"))]


async def on_a_new_stack(seconds: int) -> list[str]:
    # Without the limit on each account, which would otherwise turn the flood away first.
    async with throwaway_stack(Settings(rate_limit=10**6, log_level="warning"), note) as stack:
        await stack.start_services()
        address, token = stack.gateways[0], await stack.token(Adapter("soak", "soak", None, reports_watermarks=False))
        channel = grpc.aio.insecure_channel(address, [("grpc.enable_http_proxy", 0)])
        async with Client(address, token) as client, channel:
            stub, metadata = GatewayServiceStub(channel), (("authorization", f"Bearer {token}"),)
            stream = Conversation(lambda: stub.Converse(metadata=metadata), address)
            try:
                return await soak(stack, Load(client, stream), seconds)
            finally:
                await stream.close()


@click.command(help=__doc__)
@click.option("--seconds", type=click.IntRange(10), default=120, show_default=True, help="How long the flood lasts.")
def main(seconds: int) -> None:
    misses = asyncio.run(on_a_new_stack(seconds))
    click.echo(f"Missed: {'; '.join(misses)}." if misses else "No misses.")
    sys.exit(bool(misses))


if __name__ == "__main__":
    main()

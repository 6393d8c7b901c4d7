"""Finding a working node of the broker, and making way for a replica that can work.

The nodes here are relays to one real broker. `drill --cluster` has real ones.
"""

import asyncio
import secrets
import ssl
from contextlib import asynccontextmanager
from dataclasses import replace

import grpc
import pytest
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub
from yarl import URL

from rollkeeper.bus import connection
from rollkeeper.bus import inbox as inbox_module
from rollkeeper.bus import sender as sender_module
from rollkeeper.bus.connection import check_broker, connect, nodes_of
from rollkeeper.bus.inbox import CommandConsumer
from rollkeeper.bus.sender import Sender
from rollkeeper.bus.topology import Topology
from rollkeeper.runtime import health, watchdog
from rollkeeper.runtime.service import race
from rollkeeper.runtime.settings import Settings, SetupError
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper.v1.bus_pb2 import Command, Outcome
from rollkeeper.writer_service import consume_while_able
from rollkeeper_cli.commands.doctor import check_stack
from rollkeeper_drill.cluster.proxy import FaultProxy
from rollkeeper_gateway import listener
from rollkeeper_local.home import Home
from tests.integration.test_bus import replica, running, sending
from tests.integration.test_tls import self_signed
from tests.support.harness import until


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(watchdog, "SILENT_SECONDS", 3)


@asynccontextmanager
async def relayed(url):
    async with FaultProxy((URL(url).host, URL(url).port)).listening() as proxy:
        yield proxy, str(URL(url).with_host("127.0.0.1").with_port(proxy.ports[0]))


@asynccontextmanager
async def meanwhile(work):
    task = asyncio.create_task(work)
    try:
        yield task
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)


async def served_by(sender, number):
    return (await sender.send("lobby", 1, Command(), seconds=1)).reply.code == number


def test_a_list_is_split_only_before_a_url():
    nodes = nodes_of("amqp://u:a,b@one/v, amqps://u:p@two:5671/?cafile=ca,amqp://three")
    assert [(node.host, node.password) for node in nodes] == [("one", "a,b"), ("two", "p"), ("three", None)]


async def test_one_wrong_url_in_a_list_is_refused_without_its_password(servers):
    with pytest.raises(SetupError, match="not an AMQP URL") as refusal:
        await check_broker(f"{servers.broker_url},http://u:hunter2@127.0.0.1/")
    assert "hunter2" not in str(refusal.value)


async def test_nodes_that_are_down_or_hang_at_the_start_are_passed_over(servers):
    async with relayed(servers.broker_url) as (down, first), relayed(servers.broker_url) as (hanging, second):
        with down.severed(), hanging.stalled():
            async with await connect(f"{first},{second},{servers.broker_url}") as connected:
                assert connected.url.port == URL(servers.broker_url).port


async def test_a_sender_leaves_a_node_that_hangs_with_no_help_from_heartbeats(servers, monkeypatch):
    monkeypatch.setattr(connection, "HEARTBEAT_SECONDS", 0)
    direct = Topology(servers.broker_url, secrets.token_hex(4), queues=2)
    async with relayed(direct.url) as (one, first), relayed(direct.url) as (other, second), replica(direct, 0, 1):
        sender = Sender(replace(direct, url=f"{first},{second}"), "lobby")
        async with meanwhile(sender.run()):
            with other.severed():
                await sender.connected.wait()
            connected_at = sender.connected_at
            with one.stalled():
                # With nothing sent, so that no publish of its own can time out.
                await until(lambda: sender.connected_at > connected_at)
                await until(lambda: served_by(sender, "0"))


@pytest.fixture
def sessions(monkeypatch):
    """The port of each connection on which a writer has consumed."""
    ports, session = [], CommandConsumer._session
    monkeypatch.setattr(CommandConsumer, "_session", lambda self, on: ports.append(on.url.port) or session(self, on))
    return ports


async def test_a_writer_that_is_delivered_nothing_moves_to_the_next_node(servers, sessions):
    direct = Topology(servers.broker_url, secrets.token_hex(4), queues=1)
    async with (
        relayed(direct.url) as (_, first),
        relayed(direct.url) as (_, second),
        replica(direct, 0, 1),
        # It waits behind that consumer, which to it is no different from a copy of the queue that lags.
        replica(replace(direct, url=f"{first},{second}"), 0, 1),
    ):
        await until(lambda: {URL(first).port, URL(second).port} <= set(sessions))


@pytest.mark.parametrize("is_busy", [False, True], ids=["idle", "owing answers"])
async def test_a_writer_whose_node_delivers_stays_on_it(servers, monkeypatch, sessions, is_busy):
    monkeypatch.setattr(inbox_module, "PREFETCH", 1)
    handled, go_on = [], asyncio.Event()

    async def handle(commands):
        handled.append(len(commands))
        await go_on.wait()
        return [Outcome(reply=pb.Reply(status=pb.STATUS_ACCEPTED)) for _ in commands]

    topology = Topology(f"{servers.broker_url},{servers.broker_url}", secrets.token_hex(4), queues=1)
    inbox = CommandConsumer(topology, "lobby", handle, 0, 1)
    async with running(inbox, inbox.consuming), sending(topology) as sender:
        early = [sender.send("lobby", 0, Command(), seconds=60)] if is_busy else []
        # Twice as long as a silence is borne.
        for _ in range(2):
            await watchdog.until_silent(asyncio.Event().wait)
        go_on.set()
        outcomes = await asyncio.gather(*early, sender.send("lobby", 0, Command(), seconds=60))
    assert {each.reply.status for each in outcomes} == {pb.STATUS_ACCEPTED}
    assert (len(sessions), handled) == (1, [1] * len(outcomes))


async def test_a_sender_whose_queue_of_replies_is_deleted_makes_another(servers, monkeypatch):
    watch, deleted = sender_module._until_deleted, []

    async def deleting_the_first(connected, queue):
        if not deleted:
            deleted.append(await (await connected.channel()).queue_delete(queue))
        await watch(connected, queue)

    monkeypatch.setattr(sender_module, "_until_deleted", deleting_the_first)
    topology = Topology(servers.broker_url, secrets.token_hex(4), queues=2)
    async with sending(topology) as sender, replica(topology, 0, 1):
        await until(lambda: deleted)
        await until(lambda: served_by(sender, "0"))


async def test_each_node_has_its_own_tls_settings(servers, tmp_path):
    broker, context = URL(servers.broker_url), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    for name, content in zip(("cert", "key"), self_signed(), strict=True):
        (tmp_path / name).write_bytes(content)
    context.load_cert_chain(tmp_path / "cert", tmp_path / "key")

    async def pump(source, sink):
        while chunk := await source.read(2**16):
            sink.write(chunk)

    async def carry(requests, near):
        replies, far = await asyncio.open_connection(broker.host, broker.port)
        try:
            await race(pump(requests, far), pump(replies, near))
        finally:
            near.close()
            far.close()

    async with await asyncio.start_server(carry, "127.0.0.1", 0, ssl=context) as server:
        distrusted = broker.with_scheme("amqps").with_host("127.0.0.1").with_port(server.sockets[0].getsockname()[1])
        async with await connect(f"{distrusted},{distrusted.with_query(cafile=str(tmp_path / 'cert'))}") as connected:
            assert "cafile" in connected.url.query


async def test_doctor_names_a_node_that_is_down_and_fails_only_if_all_are(servers):
    async def findings(*urls):
        return [each async for each in check_stack(Settings(broker_url=",".join(urls)))]

    async with relayed(servers.broker_url) as (proxy, url):
        assert (await findings(url, servers.broker_url))[-1].fact == "All 2 of RabbitMQ's nodes work."
        with proxy.severed():
            answers, note = await findings(url, servers.broker_url)
            (failure,) = await findings(url, url)
    assert (answers.cure, note.optional, failure.optional) == ("", True, False)
    assert note.fact.startswith(f"RabbitMQ's node 127.0.0.1:{proxy.ports[0]} does not work")
    assert failure.fact.startswith("Cannot use the broker")


async def test_a_writer_without_a_database_leaves_its_queue_to_the_other_and_later_takes_it_back(servers):
    async def handle(commands):
        return [Outcome(reply=pb.Reply(status=pb.STATUS_ACCEPTED, code="1")) for _ in commands]

    topology = Topology(servers.broker_url, secrets.token_hex(4), queues=2)
    inbox = CommandConsumer(topology, "lobby", handle, 1, 2)
    async with (
        relayed(await servers.new_database()) as (database, url),
        meanwhile(consume_while_able(inbox, url)),
        sending(topology) as sender,
        replica(topology, 0, 2),
    ):
        await until(lambda: served_by(sender, "1"))
        with database.stalled():
            await until(lambda: not inbox.consuming.is_set())
            await until(lambda: served_by(sender, "0"))
        await until(lambda: served_by(sender, "1"))


@asynccontextmanager
async def watched_gateway(port, replicas):
    """Gives the task that sheds its clients, its health service, and a call that lasts as long as its connection."""
    settings = Settings(listen=f"127.0.0.1:{port}", replicas=replicas)
    gateway = listener.Listener(settings, grpc.method_handlers_generic_handler("", {}), asyncio.Event())
    async with (
        gateway.listening(),
        meanwhile(gateway.shed_clients_when_unready()) as shedding,
        grpc.aio.insecure_channel(settings.listen, [("grpc.enable_http_proxy", 0)]) as channel,
    ):
        watch = HealthStub(channel).Watch(HealthCheckRequest(), timeout=120)
        await watch.wait_for_connection()
        yield shedding, HealthStub(channel), watch


async def test_an_unready_gateway_closes_its_connections_and_listens_again_unless_it_is_alone(tmp_path, monkeypatch):
    lacks, lookers, home = [""], set(), Home(tmp_path)
    monkeypatch.setattr(health, "lacking", lambda: lookers.add(asyncio.current_task()) or lacks[0])
    monkeypatch.setattr(listener, "UNREADY_SECONDS", 1)
    async with (
        watched_gateway(home.port("alone"), replicas=1) as (*_, kept),
        watched_gateway(home.port("gateway"), replicas=2) as (shedding, stub, watch),
    ):
        await until(lambda: shedding in lookers)
        lacks[0] = "no database"
        with pytest.raises(grpc.aio.AioRpcError) as ending:
            _ = [each async for each in watch]
        assert ending.value.code() in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED)
        answer = await stub.Check(HealthCheckRequest(), wait_for_ready=True, timeout=60)
        assert answer.status == HealthCheckResponse.NOT_SERVING
        assert not kept.done()

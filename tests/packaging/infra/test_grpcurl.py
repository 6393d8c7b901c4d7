"""The gateway's health and reflection."""

import asyncio
import json
import os
import re
from contextlib import suppress

import grpc
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

from rollkeeper.runtime import health
from rollkeeper_gateway.introspection import add_introspection
from tests.packaging.infra.tools import ROOT, outcome, output, tool


async def test_the_api_pages_grpcurl_commands_work(stack):
    (example,) = re.findall(r"```sh\n(grpcurl.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)
    env = {
        "PATH": f"{(await tool('grpcurl')).parent}:{os.defpath}",
        "ROLLKEEPER_GATEWAY": stack.settings.gateway,
        "ROLLKEEPER_TOKEN": await stack.token(),
    }
    commands = example.replace("\\\n", "").splitlines()
    checked, described, hello = [await output("sh", "-c", each, env=env) for each in commands]
    assert json.loads(checked) == {"status": "SERVING"}
    assert "rpc Converse ( stream .rollkeeper.v1.ConverseRequest )" in described
    assert json.loads(hello)["communities"] == ["club"]


async def test_grpcurl_lists_the_services_and_reads_a_games_own_messages(stack, room):
    async def grpcurl(*options, call):
        return await outcome(await tool("grpcurl"), "-plaintext", *options, stack.settings.gateway, call)

    assert (await grpcurl(call="list"))[1].split() == [
        "grpc.health.v1.Health",
        "grpc.reflection.v1alpha.ServerReflection",
        "rollkeeper.v1.GatewayService",
    ]
    assert (await grpcurl(call="grpc.health.v1.Health/List"))[1].count('"SERVING"') == 2
    assert "NotFound" in (await grpcurl("-d", '{"service": "other"}', call="grpc.health.v1.Health/Check"))[1]

    await room.start("classic", "Ana", "Bo", "Cy")
    asking, get_game = ("-d", json.dumps({"game": room.code})), "rollkeeper.v1.GatewayService/GetGame"
    assert "Unauthenticated" in (await grpcurl(*asking, call=get_game))[1]
    _, view = await grpcurl(*asking, "-H", f"authorization: Bearer {await stack.token()}", call=get_game)
    assert "rollkeeper.v1.ClassicView" in view
    assert "@error" not in view


async def test_a_watch_follows_readiness_and_ends_with_the_gateway():
    server, closing, needed = grpc.aio.server(), asyncio.Event(), asyncio.Event()
    add_introspection(server, closing)
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    told = []
    with health.serving(), health.needing("database", needed.is_set):
        async with grpc.aio.insecure_channel(f"127.0.0.1:{port}") as channel:
            changes = [needed.set, needed.clear, needed.set, closing.set]
            async for response in HealthStub(channel).Watch(HealthCheckRequest(), timeout=60):
                told.append(HealthCheckResponse.ServingStatus.Name(response.status))
                with suppress(IndexError):
                    changes.pop(0)()
    await server.stop(None)
    assert told == ["NOT_SERVING", "SERVING", "NOT_SERVING", "SERVING", "NOT_SERVING"]

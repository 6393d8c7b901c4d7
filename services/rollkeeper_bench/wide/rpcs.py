"""A call of each RPC, by the name that the script gives it."""

from collections.abc import Awaitable, Callable
from contextlib import aclosing
from typing import Final, NamedTuple

import grpc

from rollkeeper.client import Client
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper.v1.gateway_pb2_grpc import GatewayServiceStub
from rollkeeper_bench.players import COMMUNITY

_CAMPAIGN: Final = "schemes"
_SHOP: Final = b"name,price,shape,colour\n" + b"".join(b"Cap %d,1,cap,red\n" % number for number in range(30))


class Api(NamedTuple):
    client: Client
    address: str
    token: str
    # What the script's braces stand for.
    values: dict[str, str]


def _status(api: Api) -> pb.Request:
    return pb.Request(community=COMMUNITY, account="Guest", name="Guest", private=True, line="roles")


async def _send(api: Api) -> pb.Reply:
    """Call it as a simple program would, on a channel of its own, since the client only converses."""
    request = _status(api)
    request.id, request.sent_at_us = f"send-{api.values['n']}", api.client.now()
    async with grpc.aio.insecure_channel(api.address, [("grpc.enable_http_proxy", 0)]) as channel:
        bearer = (("authorization", f"Bearer {api.token}"),)
        return (await GatewayServiceStub(channel).Send(pb.SendRequest(request=request), metadata=bearer)).reply


async def _read_feed(api: Api) -> list[pb.Delivery]:
    """Read a new reader's first messages, which are the feed's oldest."""
    async with aclosing(api.client.feed(api.values["room"])) as feed:
        return list(await anext(batch.deliveries async for batch in feed if batch.deliveries))


async def _park_a_message(api: Api) -> None:
    end = await api.client.feed_end()
    await api.client.ack(end, undeliverable={end: "bench"})


def _points(api: Api) -> list[pb.PointsRecord]:
    """Make a file of new players, a tenth as many as the community has."""
    rows = range(int(api.values["players"]) // 10)
    return [pb.PointsRecord(name=f"New {api.values['n']} {row}", points=row % 50 + 1) for row in rows]


def _characters(api: Api) -> list[pb.CharacterRecord]:
    fields = {"powers": f"Speed {int(api.values['n']) % 3 + 1}"}
    return [pb.CharacterRecord(name=f"Import {row}", owner="Mod", faction="Heroes", fields=fields) for row in range(5)]


def _themes(api: Api) -> list[pb.ThemeRecord]:
    return [pb.ThemeRecord(name=f"Theme {row}", description=f"Edition {api.values['n']}.") for row in range(100)]


RPCS: Final[dict[str, Callable[[Api], Awaitable[object]]]] = {
    "Hello": lambda api: api.client.hello(),
    "Converse": lambda api: api.client.send(_status(api)),
    "Send": _send,
    "ReadFeed": _read_feed,
    "AckFeed": lambda api: api.client.ack(1, api.values["room"]),
    "AckFeed, with a message parked": _park_a_message,
    "GetFeedEnd": lambda api: api.client.feed_end(),
    "ReportWatermark": lambda api: api.client.report_watermark(api.client.now()),
    "HoldLease": lambda api: api.client.hold_lease("bench"),
    "WriteNote": lambda api: api.client.write_note(pb.Note(key=api.values["room"], value="kept")),
    "ReadNotes": lambda api: api.client.notes(),
    "GetGame": lambda api: api.client.game(api.values["code"]),
    "GetBoard, as SVG": lambda api: api.client.board(api.values["code"], "svg"),
    "GetBoard, as PNG": lambda api: api.client.board(api.values["code"], "png"),
    "GetProof": lambda api: api.client.proof(api.values["finished"], 1),
    "ExportGame": lambda api: api.client.export(api.values["finished"]),
    "ListCharacters": lambda api: api.client.characters(COMMUNITY, _CAMPAIGN),
    "ImportCharacters": lambda api: api.client.import_characters(COMMUNITY, _CAMPAIGN, _characters(api)),
    "ListPoints": lambda api: api.client.points(COMMUNITY, "all"),
    "ImportPoints": lambda api: api.client.import_points(COMMUNITY, _points(api)),
    "ListThemes": lambda api: api.client.themes(COMMUNITY),
    "ImportThemes": lambda api: api.client.import_themes(COMMUNITY, _themes(api)),
    "ListDataFiles": lambda api: api.client.data_files(COMMUNITY),
    "ImportDataFile": lambda api: api.client.import_data_file(COMMUNITY, "clothing", _SHOP),
    "RemoveDataFile": lambda api: api.client.remove_data_file(COMMUNITY, "clothing"),
}

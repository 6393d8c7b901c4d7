"""Which of the protos' messages a release's fixtures hold: events, and the commands, orders and data inside them."""

import base64
import pkgutil
import re
from collections.abc import Mapping
from importlib import import_module

from google.protobuf import any_pb2
from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet
from google.protobuf.message import Message

from rollkeeper import v1
from rollkeeper.audit.bundle import read_bundle
from rollkeeper.engine.events import decode, unpack
from tests.compatibility.releases import unzipped
from tests.support import ROOT

# Nothing of these is an event. They are what the services and the clients send each other.
NOT_LOGGED = ("bus.proto", "gateway.proto", "log.proto", "message.proto")
EXCEPTIONS = {
    r"\w+View|WarbandMark": "Views are worked out from the events.",
    r"(League|Office|Talk)Command": "Only a game logs its commands.",
    "StagedImport": "It waits outside the log, and only while an import is on its way.",
    "WarbandPosition|WarbandModel|SchemesPlace": "Only a scenario sets up a position.",
    "KitRevived": "Only an outside game gives it, and the fixtures must open with none installed.",
}


def todays_protos():
    names = (each.name for each in pkgutil.iter_modules(v1.__path__) if each.name.endswith("_pb2"))
    modules = (import_module(f"{v1.__name__}.{name}") for name in names)
    return [FileDescriptorProto.FromString(module.DESCRIPTOR.serialized_pb) for module in modules]


def released_protos():
    return FileDescriptorSet.FromString((ROOT / "protos/released.binpb").read_bytes()).file


def kinds_lacking(release, protos):
    return sorted(kind for kind in declared(protos) - kinds_in(events_of(release)) if not is_excepted(kind))


def events_of(release):
    """Those of its database's log, and of its rarities."""
    dump = unzipped(release / "database.sql.gz").decode()
    for rows in re.findall(r"^INSERT INTO public\.events VALUES\n(.*?);$", dump, re.MULTILINE | re.DOTALL):
        # Of a row's bytes, only the event's own name a type.
        values = map(bytes.fromhex, re.findall(r"'\\x(\w+)'", rows))
        yield from (decode(value) for value in values if b"type.googleapis.com/" in value)
    for file in release.glob("rarities/*"):
        yield from (decode(base64.b64decode(each.data)) for each in read_bundle(unzipped(file)).events)


def declared(files):
    logged = (file for file in files if file.package == "rollkeeper.v1" and not file.name.endswith(NOT_LOGGED))
    return {message.name for file in logged for message in file.message_type}


def is_excepted(kind):
    return any(re.fullmatch(pattern, kind) for pattern in EXCEPTIONS)


def messages_in(message):
    """Yield the message, and each one at any depth inside it."""
    yield (message := unpack(message) if isinstance(message, any_pb2.Any) else message)
    for field, value in message.ListFields():
        if field.message_type:
            parts = [value] if isinstance(value, Message) else value.values() if isinstance(value, Mapping) else value
            yield from (each for part in parts if isinstance(part, Message) for each in messages_in(part))


def kinds_in(events):
    return {each.DESCRIPTOR.name for event in events for each in messages_in(event.body)}

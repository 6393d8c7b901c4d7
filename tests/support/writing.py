"""Commands for a resolver's writer that has no broker or gateway in front of it."""

import secrets

from rollkeeper.engine.options import pin
from rollkeeper.engine.registry import rules_for
from rollkeeper.v1.bus_pb2 import Command, Sender
from rollkeeper.v1.table_pb2 import Open, Person, TableCommand

CODE, STREAM = "BCDFG", "game:BCDFG"


def opening(code=CODE, game="hunger-games", **options):
    host = Person(id="Host", name_id="host", adapter="chat")
    opened = Open(
        code=code, game=game, rules_version=1, options=pin(rules_for(game).options, options.items()), host=host
    )
    return Command(stream=f"game:{code}", table=TableCommand(open=opened))


def command(database, who, stream=STREAM, **body):
    sender = Sender(person=who, name=who, adapter="chat")
    return Command(stream=stream, sender=sender, id=secrets.token_hex(8), sent_at_us=database.now(), **body)

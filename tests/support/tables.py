"""Tables in memory, and what is said at them."""

from collections.abc import Sequence
from random import Random

from rollkeeper.audit.hashchain import game_stream
from rollkeeper.dice.keyed import KeyedDice
from rollkeeper.engine import options
from rollkeeper.engine.audience import SPECTATOR
from rollkeeper.engine.events import by_command
from rollkeeper.engine.game import AnyGame
from rollkeeper.engine.registry import games
from rollkeeper.engine.text.narration import Post, narrate
from rollkeeper.messages import fill, plain
from rollkeeper.scenario.sandbox import CODE, HOST, Sandbox
from rollkeeper.v1.bus_pb2 import Command, NamedPerson, Sender, SubstituteNames
from rollkeeper.v1.gateway_pb2 import STATUS_ACCEPTED, Reply
from rollkeeper.v1.message_pb2 import Message
from rollkeeper.v1.table_pb2 import Expire, Remind, TableCommand

PLAYERS = ("Ana", "Bo", "Cy", "Dee")


def keyed_dice(seed: int = 0, length: int = 64) -> KeyedDice:
    return KeyedDice(f"key {seed}".encode(), game_stream(CODE), Random(seed).randbytes, length)


def opened(game: str | AnyGame = "classic", *, seed=0, chain_length=64, signer=b"", **given) -> Sandbox:
    game = games()[game] if isinstance(game, str) else game
    return Sandbox(game, options.pin(game.options, given.items()), keyed_dice(seed, chain_length), signer)


def signed_up(game: str | AnyGame = "classic", players: Sequence[str] = PLAYERS, **settings) -> Sandbox:
    box = opened(game, **settings)
    for name in players:
        do(box, name, "join", message_id=f"join of {name}")
    return box


def started(game: str | AnyGame = "hunger-games", players: Sequence[str] = PLAYERS, **settings) -> Sandbox:
    box = signed_up(game, players, **settings)
    do(box, HOST, "start")
    return box


def allied(**settings) -> Sandbox:
    """Round 1 of Classic: [Ana, Bo], [Cy] and [Dee]."""
    box = started("classic", **settings)
    do(box, "Ana", "ally Bo")
    do(box, "Bo", "ally Ana")
    box.run_out_the_clock()
    return box


def send(box: Sandbox, who: str, line: str, **envelope) -> Reply:
    """A line with what an adapter would add to it, such as `sent_at_us`."""
    return box.say(who, line, Command(**envelope))


def do(box: Sandbox, who: str, line: str, **envelope) -> str:
    """A line that must be accepted, and the answer to it."""
    reply = send(box, who, line, **envelope) if envelope else box.say(who, line)
    assert reply.status == STATUS_ACCEPTED, text(box, reply.message)
    return text(box, reply.message)


def mention(typed: str, person: str) -> NamedPerson:
    return NamedPerson(typed=typed, who=Sender(person=person, name=person))


def substitute(box: Sandbox, old: str, new: str) -> Reply:
    candidate = NamedPerson(typed=new, who=Sender(person=new, name=box.display_names.get(new, new)))
    return box.send(HOST, Command(substitute=SubstituteNames(words=f"{old} {new}", candidates=[candidate])))


def expire(box: Sandbox, late: int = 0, **facts) -> Reply:
    due_at = box.table.phase.due_at
    box.now = due_at + late
    return box.apply(
        Command(table=TableCommand(phase=box.table.phase.number, expire=Expire(due_at_us=due_at, **facts)))
    )


def remind(box: Sandbox) -> Reply:
    phase = box.table.phase
    box.now = max(box.now, phase.remind_at or 0)
    return box.apply(Command(table=TableCommand(phase=phase.number, remind=Remind(due_at_us=phase.due_at))))


def text(box: Sandbox, message: Message) -> str:
    return plain(fill(message, box.labels, box.texts).spans, box.now)


def last_posts(box: Sandbox) -> list[Post]:
    """What the latest accepted command had posted."""
    table, posts = box.game.new_table(), []
    for events in by_command(box.events):
        posts, table = narrate(box.game, table, events)
    return posts


def told(box: Sandbox, who: str | None = None) -> str:
    """What the latest accepted command told a player, or the room."""
    seat = box.table.seat_of(who) if who else SPECTATOR
    return "\n".join(text(box, post.message) for post in last_posts(box) if post.to == seat)


def logged(box: Sandbox, kind: type) -> list:
    return [event.body for event in box.events if isinstance(event.body, kind)]


def labels(box: Sandbox) -> list[str]:
    return [box.labels[seat.member.name_id] for seat in box.table.seats]

"""Narrating a verified bundle in full detail, with the orders once they are public."""

from collections.abc import Iterator

from rollkeeper.audit.bundle import Bundle, Uncheckable
from rollkeeper.audit.verify import Verification
from rollkeeper.engine.events import Event
from rollkeeper.engine.registry import rules_for
from rollkeeper.engine.text.narration import narrate
from rollkeeper.messages import fill, plain, tidy
from rollkeeper.v1.table_pb2 import TableCommand


def replay(bundle: Bundle, report: Verification) -> Iterator[tuple[int, str]]:
    """Yield each message with its time."""
    game = rules_for(report.opening.game)
    table = game.new_table()
    names = {name_id: tidy(label) for name_id, label in bundle.names.items()}
    texts = {text_id: tidy(text) for text_id, text in bundle.texts.items()}
    for events, head in _commands(bundle, report):
        first = events[0].body
        if isinstance(first, TableCommand):
            texts[first.tell_team.text.id] = "(not in the record)"
        try:
            posts, table = narrate(game, table, events, head, game_over=report.over, full=True, room_only=True)
        except Exception:
            # Where the rulings went unchecked, a signature proves nothing about the events' sense.
            raise Uncheckable(
                "The next events cannot be told: the rules installed here make no sense of them."
            ) from None
        for post in posts:
            yield events[0].at, plain(fill(post.message, names, texts).spans, events[0].at)


def _commands(bundle: Bundle, report: Verification) -> Iterator[tuple[list[Event], bytes]]:
    """Group the events that are shown by command. A withheld one is taken to begin a command."""
    group: list[Event] = []
    first, head = 1, b""
    for number, (record, event) in enumerate(zip(bundle.events, report.events, strict=True), 1):
        if group and (event is None or isinstance(event.body, TableCommand)):
            yield report.reworded.get(first, group), head
            group, first = [], number
        group += [event] if event else []
        head = bytes.fromhex(record.head)
    if group:
        yield report.reworded.get(first, group), head

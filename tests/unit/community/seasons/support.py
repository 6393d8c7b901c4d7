from rollkeeper.community.league_state import League, fold_events
from rollkeeper.engine.audience import EVERYONE
from rollkeeper.engine.events import Event
from rollkeeper.messages import fill, plain, spans
from rollkeeper.v1.message_pb2 import Message


def after(*bodies, league=None):
    """Each event comes a microsecond after the last."""
    league = league or League("c")
    return fold_events(league, (Event(body, EVERYONE, at) for at, body in enumerate(bodies, league.now + 1)))


def text(words, labels=None, texts=None):
    return plain(fill(Message(spans=spans(words)), labels or {}, texts or {}).spans, 0)

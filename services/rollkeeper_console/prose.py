"""The referee's messages as HTML."""

from collections.abc import Iterable

from markupsafe import Markup, escape

from rollkeeper.messages import isolate_runs, plain
from rollkeeper.v1.message_pb2 import Span


def as_html(spans: Iterable[Span], code: str, now: int, *, ticking: bool = False) -> Markup:
    """Names must be filled in. Each die links to its proof in the game `code`. Show it with `white-space: pre-line`."""
    return Markup().join(_as_html(span, code, now, ticking) for span in spans)


def _as_html(span: Span, code: str, now: int, ticking: bool) -> Markup:
    text = plain([span], now)
    match span.WhichOneof("kind"):
        case "code" | "command":
            return Markup("<code>{}</code>").format(isolate_runs(span.code or span.command))
        case "player":
            return Markup("<b><bdi>{}</bdi></b>").format(text)
        case "quote":
            return Markup("<bdi>{}</bdi>").format(text)
        case "link":
            return Markup('<a href="{0}">{0}</a>').format(text)
        case "board_text":
            return Markup('<span class="block">{}</span>').format(text)
        case "die":
            link = Markup('<a class="die" href="/rolls/{0}-{1}" title="Roll {1}, a d{2}">{3}</a>')
            return link.format(code, span.die.number, span.die.sides, text)
        case "time_left_until_us" if ticking:
            return Markup('<span data-until="{}"></span>').format(span.time_left_until_us)
    return escape(text)

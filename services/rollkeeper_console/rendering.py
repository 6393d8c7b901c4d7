"""Rendering templates and messages as HTML. Everything is escaped unless a template says otherwise."""

import hashlib
import re
import secrets
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Final

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from rollkeeper import __version__
from rollkeeper.durations import SECOND
from rollkeeper.engine.places import ordinal
from rollkeeper.engine.registry import game_title, rules_for
from rollkeeper.messages import counted, isolate_runs, plain
from rollkeeper.v1.message_pb2 import Span
from rollkeeper_console.luck import how_often, verdict
from rollkeeper_console.viewer import Viewer

STATIC: Final = Path(__file__).with_name("static")
# As `cite` writes it.
_CITATION: Final = re.compile(r"\(rolls? ([0-9]{1,9})[0-9–, ]{0,200}\)")


def as_html(spans: Iterable[Span], code: str, now: int, *, ticking: bool = False) -> Markup:
    """Render a message whose names are filled in, for `white-space: pre-line`. Dice link to their proofs in `code`."""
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
        case "text" if code:
            link = Markup('<a class="cited" href="/rolls/{0}-{1}">{2}</a>')
            return Markup(_CITATION.sub(lambda cited: link.format(code, cited[1], cited[0]), escape(text)))
        case "time_left_until_us" if ticking:
            return Markup('<span data-until="{}"></span>').format(span.time_left_until_us)
    return escape(text)


def render(template: str, /, **context: object) -> str:
    return TEMPLATES.get_template(template).render(context)


@cache
def static_root() -> str:
    """Return the static files' path. It holds their hash, so that browsers can cache them and stay in step."""
    contents = b"".join(file.read_bytes() for file in sorted(STATIC.rglob("*.*")))
    return f"/static/{hashlib.sha256(contents).hexdigest()[:8]}"


def _static(name: str) -> str:
    return f"{static_root()}/{name}"


def _csrf_field(viewer: Viewer) -> Markup:
    return Markup('<input type="hidden" name="csrf" value="{}">').format(viewer.csrf)


def _id_field() -> Markup:
    """Return a random form id, which tells a resent form from a new one. A live region cannot have one."""
    return Markup('<input type="hidden" name="id" value="{}">').format(secrets.token_hex(16))


def _when(instant: int) -> Markup:
    """Render a time in UTC. console.js converts it to the reader's zone."""
    moment = datetime.fromtimestamp(instant // SECOND, UTC)
    return Markup('<time datetime="{}">{}</time>').format(moment.isoformat(), f"{moment:%d %b %Y, %H:%M} UTC")


def _with_code(text: str) -> Markup:
    """Render one of our own sentences, in which backticks mark code."""
    parts = text.split("`")
    return Markup().join(Markup("<code>{}</code>").format(p) if n % 2 else escape(p) for n, p in enumerate(parts))


TEMPLATES: Final = Environment(
    loader=PackageLoader("rollkeeper_console"),
    auto_reload=False,
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.globals |= {"static": _static, "counted": counted, "release": __version__}
TEMPLATES.globals |= {"csrf_field": _csrf_field, "id_field": _id_field}
TEMPLATES.filters["round_name"] = lambda game: rules_for(game).round_name.capitalize()
TEMPLATES.filters |= {"how_often": how_often, "verdict": verdict, "ordinal": ordinal}
TEMPLATES.filters |= {"when": _when, "with_code": _with_code, "game_title": game_title, "grouped": "{:,}".format}

"""Templates, and the filters that they share. Everything is escaped unless a template says otherwise."""

import hashlib
import secrets
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Final

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from rollkeeper import __version__
from rollkeeper.durations import SECOND
from rollkeeper.engine.registry import games
from rollkeeper.messages import counted
from rollkeeper_console.luck import how_often, verdict
from rollkeeper_console.viewer import Viewer

STATIC: Final = Path(__file__).with_name("static")


def render(template: str, /, **context: object) -> str:
    return TEMPLATES.get_template(template).render(context)


@cache
def static_root() -> str:
    """It changes with the files, so that browsers can keep them, and a script's imports stay in step with it."""
    contents = b"".join(file.read_bytes() for file in sorted(STATIC.rglob("*.*")))
    return f"/static/{hashlib.sha256(contents).hexdigest()[:8]}"


def _static(name: str) -> str:
    return f"{static_root()}/{name}"


def _csrf_field(viewer: Viewer) -> Markup:
    return Markup('<input type="hidden" name="csrf" value="{}">').format(viewer.csrf)


def _id_field() -> Markup:
    """Tells a form that is sent twice from two forms. It differs each time, so a live region cannot have one."""
    return Markup('<input type="hidden" name="id" value="{}">').format(secrets.token_hex(16))


def _when(instant: int) -> Markup:
    """In UTC, until console.js puts it in the reader's own time."""
    moment = datetime.fromtimestamp(instant // SECOND, UTC)
    return Markup('<time datetime="{}">{}</time>').format(moment.isoformat(), f"{moment:%d %b %Y, %H:%M} UTC")


def _with_code(text: str) -> Markup:
    """Our own sentences, in which backticks mark what is to be typed."""
    parts = text.split("`")
    return Markup().join(Markup("<code>{}</code>").format(p) if n % 2 else escape(p) for n, p in enumerate(parts))


def _game_title(game: str) -> str:
    return games()[game].title if game in games() else game.replace("-", " ").capitalize()


TEMPLATES: Final = Environment(
    loader=PackageLoader("rollkeeper_console"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.globals |= {"static": _static, "counted": counted, "release": __version__}
TEMPLATES.globals |= {"csrf_field": _csrf_field, "id_field": _id_field}
TEMPLATES.filters |= {"how_often": how_often, "verdict": verdict}
TEMPLATES.filters |= {"when": _when, "with_code": _with_code, "game_title": _game_title, "grouped": "{:,}".format}

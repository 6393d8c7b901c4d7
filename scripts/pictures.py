"""Redraws docs/pictures from seeded games between bots."""

import struct
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from rollkeeper.engine.audience import SPECTATOR
from rollkeeper.engine.data import built_in
from rollkeeper.engine.registry import games
from rollkeeper.engine.view import view_for
from rollkeeper.games.warband.board.scene import TableScene
from rollkeeper.pictures.canvas import to_png
from rollkeeper.simulation.match import Match
from rollkeeper.simulation.plan import plan_for
from rollkeeper.v1.gateway_pb2 import GameView
from rollkeeper.v1.schemes_pb2 import SchemesView
from rollkeeper.v1.scrolls_pb2 import ScrollsView
from rollkeeper.v1.shop_pb2 import Shop

FOLDER = Path(__file__).resolve().parent.parent / "docs" / "pictures"
PLAYERS = ("Ana", "Bo", "Cy", "Dee")
CHARACTERS = ("Cinder", "Gale", "Quill", "Bastion", "Murk", "Tinker")
SEEDS = range(200)


class Picture(NamedTuple):
    game: str
    names: Sequence[str]
    # The first position that passes is drawn, so a change to the rules needs no new seed.
    is_lively: Callable[[GameView], bool]
    options: Sequence[tuple[str, object]] = ()


def _lively_scheme(view: GameView) -> bool:
    [front] = SchemesView.FromString(view.detail.value).fronts
    return not front.over and len({each.score for each in front.advantage if each.score > 30}) == 2


def _lively_storm(view: GameView) -> bool:
    match = ScrollsView.FromString(view.detail.value)
    landing = {each.artifact.kind for each in match.lying if each.HasField("lands") and each.lands != each.cell}
    cells = [each.lands for each in match.lying if each.HasField("lands")]
    is_clear = sum(each.cell in cells for each in match.lying) <= 1
    return (
        is_clear
        and match.round > 2
        and match.moving
        and len(landing) == 4
        and all(player.hp for player in match.players)
    )


def _lively_skirmish(view: GameView) -> bool:
    scene = TableScene(view, {})
    carried = [flag for flag in scene.field.flags if flag.carrier]
    in_midfield = any(abs(2 * flag.at.x - scene.field.width) < scene.field.width // 2 for flag in carried)
    return in_midfield and bool(scene.fighting) and len(scene.standing) > 12


PICTURES = {
    "schemes": Picture("scheme", CHARACTERS, _lively_scheme),
    "scrolls": Picture("scrolls", PLAYERS, _lively_storm),
    "warband": Picture("warband", PLAYERS[:2], _lively_skirmish, [("layout", "crossroads")]),
}


def draw(picture: Picture) -> str:
    game = games()[picture.game]
    view, labels = _position(picture)
    if isinstance(shop := built_in(game.files).get("clothing"), Shop):
        for seat, clothing in zip(view.seats, shop.clothing[::-3], strict=False):
            seat.wearing.CopyFrom(clothing)
    names = {seat.player.name_id: name for seat, name in zip(view.seats, picture.names, strict=True)}
    assert game.board
    return game.board.svg(view, labels | names)


def _position(picture: Picture) -> tuple[GameView, dict[str, str]]:
    game = games()[picture.game]
    for seed in SEEDS:
        match = Match(plan_for(game, len(picture.names), picture.options), seed)
        while not match.table.over:
            if picture.is_lively(view := view_for(game, match.table, SPECTATOR)):
                return view, match.labels
            match.move()
    raise SystemExit(f"No game of {game.title} was lively enough to draw. Ask less of it, or try more seeds.")


def squeezed(png: bytes) -> bytes:
    """The same pixels, compressed as far as zlib goes."""
    chunks = list(_chunks(png))
    pixels = zlib.decompress(b"".join(body for kind, body in chunks if kind == b"IDAT"))
    kept = [chunks[0], (b"IDAT", zlib.compress(pixels, 9)), chunks[-1]]
    return png[:8] + b"".join(
        struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body)) for kind, body in kept
    )


def _chunks(png: bytes) -> Iterator[tuple[bytes, bytes]]:
    at = 8
    while at < len(png):
        length, kind = struct.unpack_from(">I4s", png, at)
        yield kind, png[at + 8 : at + 8 + length]
        at += length + 12


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name, picture in PICTURES.items():
        (FOLDER / f"{name}.png").write_bytes(squeezed(to_png(draw(picture))))

"""Rendering the parts of a room's page, as one person sees it."""

import asyncio
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

import msgspec

from rollkeeper.commands.declaration import Listing
from rollkeeper.community.disputes import tell_void
from rollkeeper.community.talk.lines import EVERYONE
from rollkeeper.engine.clicks import Box, Clicks
from rollkeeper.engine.game import AnyGame
from rollkeeper.engine.registry import rules_for
from rollkeeper.messages import players_in, spans
from rollkeeper.store.directory import talk, transcripts
from rollkeeper.store.eventlog import words
from rollkeeper.store.read_models import queries
from rollkeeper.store.read_models.titles import titles_of
from rollkeeper.v1.gateway_pb2 import STAGE_PLAYING, STAGE_SIGN_UP, GameView
from rollkeeper.v1.message_pb2 import Message
from rollkeeper_console.play import campaign
from rollkeeper_console.play.choices import beside_board, choices_in, clicks_in, given_in, grouped
from rollkeeper_console.play.news import asides_in, news_in, question_in
from rollkeeper_console.play.own_files import own_choices
from rollkeeper_console.play.rooms import WebRoom, first_free
from rollkeeper_console.play.starting import on_offer
from rollkeeper_console.rendering import as_html
from rollkeeper_console.visit import Visit

# What a page that shows the menu names as its game.
MENU: Final = "menu"
_DRAWN: Final = ("rooms", "heading", "how", "news", "order", "lines", "panel", "log", "listeners", "blocks")


class BoardData(msgspec.Struct):
    """The JSON that board.js reads."""

    picture: str
    game: str
    phase: int
    # The game is played on it, even if there is nothing to click just now.
    large: bool
    clicks: Clicks | None
    you: Sequence[Box]


@dataclass(frozen=True)
class RoomPage:
    # Each part's HTML, but for the board's JSON, the `game` that is shown and its `situation`.
    parts: dict[str, str]
    is_live: bool


async def scene_of(visit: Visit, rooms: list[WebRoom], room: WebRoom, wanted: str) -> RoomPage:
    """Render a room's parts. `wanted` is what the page has been showing: a game's code, MENU, or nothing yet."""
    viewer, site = visit.viewer, visit.site
    listing = await _shown(visit, room, wanted)
    view = await site.client.game(listing.code, viewer.account) if listing else GameView()
    game = rules_for(view.game)
    state = _described(game, view)
    async with site.database.connection() as connection:
        said = await transcripts.read(connection, viewer.account, viewer.ids, room.number, room.id)
        await words.fill_in(connection, [state])
        blocked = await talk.blocked_by(connection, viewer.person)
        blocked_names = await talk.blocked_names(connection, viewer.person) if blocked else []
        titles = await titles_of(connection, [each.code for one in rooms for each in one.games if each.live])
        is_void = (await site.leagues.of(connection, viewer.community)).case(view.code).void
        is_entered = bool(game.in_campaign and listing and listing.live)
        campaign_game = await campaign.game_for(connection, visit, game, view.code) if is_entered else None
        campaign_menus = {} if listing else await campaign.menus_for(connection, visit)
    library = [] if listing else await site.client.themes(viewer.community)
    choices = choices_in(game, view)
    # A crowded table has thousands of targets, some of which need a path found.
    clicks = await asyncio.to_thread(clicks_in, game, view, choices)
    board = _board(game, view, clicks)
    others = [each for each in room.games if each.live and each.code != view.code]
    unwatched = {each.code for each in others}
    context = {
        "rooms": rooms,
        "room": room,
        "titles": titles,
        "free": first_free(rooms),
        "menu": on_offer().values(),
        "campaign_menus": campaign_menus,
        "campaign_game": campaign_game,
        "library": [theme.name for theme in library],
        "listing": listing,
        "game": game,
        "view": view,
        "voided": tell_void(view.code) if is_void else "",
        "signing_up": view.stage == STAGE_SIGN_UP,
        "playing": view.stage == STAGE_PLAYING,
        "me": view.seats[view.seat - 1] if view.seat else None,
        "may_run": viewer.is_staff or bool(listing and not listing.shared and listing.host in viewer.ids),
        "state": state,
        "others": others,
        "news": news_in(said, view) if listing and not game.host_tools else [],
        "question": question_in(said, view),
        "asides": asides_in(said, view),
        "given": given_in(game, view),
        "groups": grouped(choices),
        "own": await own_choices(visit, game, view),
        "beside_board": beside_board(view, clicks, choices),
        "board": board,
        "said": [each for each in said if each.is_private or each.talk or each.game not in unwatched],
        "blocks_everyone": EVERYONE in blocked,
        "blocked": [name for _, name in blocked_names],
        "as_html": as_html,
    }
    parts = {part: visit.render(f"play/{part}.html", **context) for part in _DRAWN}
    parts["board"], parts["game"] = msgspec.json.encode(board).decode(), view.code or MENU
    parts["situation"] = f"{view.code} {view.stage} {view.phase} {len(view.seats)} {view.paused} {len(others)}"
    return RoomPage(parts, bool(listing and listing.live))


async def _shown(visit: Visit, room: WebRoom, wanted: str) -> Listing | None:
    """Keep to what the page shows. Only a game of the viewer's own may take the place of the menu or of a result."""
    kept = next((game for game in room.games if game.code == wanted), None)
    if kept and kept.live:
        return kept
    # Several schemes can be one's own at once, and the others must not hide the result of one.
    if room.games and (not wanted or (room.is_own and (wanted == MENU or not room.games[0].shared))):
        return room.games[0]
    if kept or wanted in ("", MENU):
        return kept
    earlier = await visit.site.database.run(lambda connection: queries.find_game(connection, wanted))
    return earlier if earlier and earlier.community == visit.viewer.community else None


def _described(game: AnyGame, view: GameView) -> Message:
    is_live = view.stage in (STAGE_SIGN_UP, STAGE_PLAYING) and view.HasField("detail")
    state = Message(spans=spans(game.describe(view) if is_live else ""))
    for player in players_in(state):
        if not player.name_id and 0 < player.seat <= len(view.seats):
            player.CopyFrom(view.seats[player.seat - 1].player)
    return state


def _board(game: AnyGame, view: GameView, clicks: Clicks | None) -> BoardData | None:
    if not game.board or not view.phase or view.quarantined:
        return None
    looks = b"".join([view.detail.value, *(seat.wearing.SerializeToString() for seat in view.seats)])
    names = [seat.player.name for seat in view.seats]
    version = zlib.crc32(repr((view.stage, view.phase, names, looks)).encode())
    picture = f"/play/boards/{view.code}?phase={view.phase}&v={version:x}"
    you = game.board.you(view) if view.seat and view.HasField("detail") else ()
    return BoardData(picture, view.code, view.phase, bool(game.board.clicks), clicks, you)

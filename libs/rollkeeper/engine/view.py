"""A game as one viewer may see it. Queries, buttons and bots all get their knowledge here."""

from collections.abc import Set
from typing import Final

from google.protobuf.message import Message as Proto

from rollkeeper.engine.audience import SPECTATOR
from rollkeeper.engine.composing import written
from rollkeeper.engine.events import pack
from rollkeeper.engine.game import AnyGame, AnyTable
from rollkeeper.engine.options import stored
from rollkeeper.engine.places import places_by_seat
from rollkeeper.engine.table import Stage
from rollkeeper.engine.titles import title_id
from rollkeeper.messages import flatten, spans
from rollkeeper.v1 import gateway_pb2
from rollkeeper.v1.gateway_pb2 import GameView
from rollkeeper.v1.message_pb2 import Button, Player

# The most that any platform shows on one message.
MOST_BUTTONS: Final = 25


def view_for(game: AnyGame, table: AnyTable, viewer: int) -> GameView:
    out, awaited = game.out(table), game.waiting_for(table)
    view = GameView(
        code=table.code,
        game=table.game,
        stage=gateway_pb2.Stage.Value(f"STAGE_{table.stage.name}"),
        host=Player(name_id=table.host.name_id),
        options=stored({**table.options, **table.words}),
        round=table.phase.round,
        phase=table.phase.number,
        phase_name=table.phase.name,
        due_at_us=table.due_at or 0,
        paused=table.paused_at is not None,
        quarantined=table.quarantined,
        seat=viewer,
        theme_id=title_id(game, table),
    )
    for number, seat in enumerate(table.seats, 1):
        view.seats.add(
            player=Player(seat=number, name_id=seat.member.name_id),
            bot=seat.member.bot,
            npc=seat.npc,
            out=number in out,
            modkilled=seat.modkilled,
            awaited=number in awaited,
            won=number in table.winners,
        )
    if table.beacon and table.held:
        view.beacon_wait.round, view.beacon_wait.late = table.held[0].round, table.beacon.late
        view.beacon_wait.due_at_us = table.beacon.chain.time_of(table.held[0].round)
    if table.winners:
        for number, place in places_by_seat(game, table).items():
            view.seats[number - 1].place = place
    for number, words in game.seat_details(table).items():
        view.seats[number - 1].details.extend(spans(words))
    if (table.phase.number or table.campaign) and not table.quarantined:
        view.detail.CopyFrom(pack(game.view(table, viewer)))
    if may_act(game, table, viewer):
        for order in game.given(table, viewer):
            view.orders.add(order=pack(order), button=_as_typed(game, table, order))
        for order in () if table.is_closing else game.choices(table, viewer):
            view.choices.add(order=pack(order), button=button_for(game, table, order))
            view.choices[-1].button.note = game.buttons.note(table, viewer, order)
    return view


def may_act(game: AnyGame, table: AnyTable, viewer: int) -> bool:
    return bool(acting(game, table, {viewer}))


def acting(game: AnyGame, table: AnyTable, seats: Set[int]) -> list[int]:
    """List those of these seats that may give orders."""
    if not seats or table.stage is not Stage.PLAYING or table.quarantined:
        return []
    return [seat for seat in seats - game.out(table) if seat != SPECTATOR and not table.seat(seat).npc]


def button_for(game: AnyGame, table: AnyTable, order: Proto) -> Button:
    button = _as_typed(game, table, order)
    if suffix := game.buttons.suffix(table, order):
        button.MergeFromString(written(suffix, table))
    return button


def _as_typed(game: AnyGame, table: AnyTable, order: Proto) -> Button:
    label = flatten(game.spell(order))
    # A label has the same field number as a message's spans.
    button = Button.FromString(written(label, table))
    button.line = "".join([part if isinstance(part, str) else part.text or f"#{part.player.seat}" for part in label])
    button.game, button.phase = table.code, table.phase.number
    return button

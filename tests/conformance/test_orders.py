from collections.abc import Iterator
from dataclasses import replace
from random import Random

from rollkeeper.engine.audience import EVERYONE
from rollkeeper.engine.events import Event, unpack
from rollkeeper.engine.text.prompting import prompts
from rollkeeper.engine.view import view_for
from rollkeeper.scenario.sandbox import HOST, Sandbox
from rollkeeper.v1.gateway_pb2 import STATUS_ACCEPTED, STATUS_REFUSED
from rollkeeper.v1.table_pb2 import Abort, PhaseClosed, Reminded
from tests.conformance.playthrough import Setup, actors, every_setup_with_play, fork, person, positions, typed
from tests.support.tables import send


def turns(setup: Setup) -> Iterator[tuple[Sandbox, int]]:
    for box in positions(setup, 6):
        seats = actors(box)
        yield from ((box, seat) for seat in Random(box.now).sample(seats, min(2, len(seats))))


@every_setup_with_play
def test_every_listed_choice_is_accepted_as_itself_whether_typed_or_pressed(setup):
    for box, seat in turns(setup):
        for choice in view_for(box.game, box.table, seat).choices:
            spoken = (typed(box, unpack(choice.order)), {})
            pressed = (choice.button.line, {"phase": choice.button.phase})
            for line, envelope in (spoken, pressed):
                twin = fork(box)
                reply = send(twin, person(box, seat), line, **envelope)
                assert (reply.status, reply.private) == (STATUS_ACCEPTED, True), line
                assert reply.message.spans
                assert twin.events[len(box.events)].body.order.body == choice.order


@every_setup_with_play
def test_an_accepted_order_that_closes_nothing_writes_exactly_one_event(setup):
    for box, seat in turns(setup):
        for order in box.game.choices(box.table, seat):
            twin = fork(box)
            twin.order(seat, order)
            written = twin.events[len(box.events) :]
            assert len(written) == 1 or isinstance(written[1].body, PhaseClosed)


@every_setup_with_play
def test_a_refusal_changes_nothing_and_uses_no_link(setup):
    for box, seat in turns(setup):
        twin, who = fork(box), person(box, seat)
        orders = box.game.choices(box.table, seat)[:3]
        lines = [typed(box, order) for order in orders]
        can_be_late = [typed(box, order) for order in orders if not box.game.form_of(order).any_phase]
        replies = [
            *(send(twin, who, line, phase=box.table.phase.number + 1) for line in can_be_late),
            *(send(twin, who, f"{line} #999") for line in lines),
            *(send(twin, "stranger", line) for line in lines),
            *(send(twin, who, line) for line in ("join", "close", "abort", "modkill #1")),
            *(send(twin, HOST, line) for line in ("start", "addbot", "modkill #999")),
            twin.order(seat, Abort()),
        ]
        assert {reply.status for reply in replies} == {STATUS_REFUSED}
        assert (twin.table, twin.events, twin.labels, twin.texts) == (box.table, box.events, box.labels, box.texts)


@every_setup_with_play
def test_seats_that_share_a_prompt_would_each_get_the_same_one_alone(setup):
    for box in positions(setup, 6):
        apart = replace(box.game, telling=replace(box.game.telling, asked_as=lambda _, seat: seat))
        reminder = [Event(Reminded(), EVERYONE, box.now)]
        shared, alone = (dict(prompts(game, box.table, box.table, reminder)) for game in (box.game, apart))
        assert shared == alone

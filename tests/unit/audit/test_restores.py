"""A game that is restored from a backup goes on with dice that nobody has seen."""

from random import Random

import pytest

from rollkeeper.dice import scheme
from rollkeeper.engine.room_dice import ROOM_DICE
from rollkeeper.engine.view import view_for
from rollkeeper.scenario.sandbox import HOST
from rollkeeper.v1.bus_pb2 import Command
from rollkeeper.v1.dice_pb2 import ChainCommitted, DiceRolled, SaltFixed
from rollkeeper.v1.gateway_pb2 import STATUS_ACCEPTED
from rollkeeper.v1.table_pb2 import Restore, TableCommand
from tests.conformance.playthrough import Setup, every_game, middling, seated
from tests.support.tables import do, logged, opened, signed_up, started, told
from tests.unit.audit.support import SIGNER, check, document_of, fault, forged


def restored(box, cause=Restore.CAUSE_UNSPECIFIED):
    """Gives the fresh commitment."""
    assert box.apply(Command(table=TableCommand(restore=Restore(cause=cause)))).status == STATUS_ACCEPTED
    return logged(box, ChainCommitted)[-1].commitment


def commitment_of(rolled):
    return scheme.walk(rolled.link, rolled.link_index)


def test_the_room_is_told_and_the_orders_that_follow_salt_the_fresh_chain():
    box = started(signer=SIGNER)
    do(box, "Ana", "attack Bo", message_id="before")
    fresh = restored(box)
    assert "has been restored from a backup" in told(box)
    assert fresh.hex() in told(box)
    assert "attack" in told(box, "Bo")

    do(box, "Bo", "attack Ana", message_id="after")
    box.run_out_the_clock()
    assert list(logged(box, SaltFixed)[-1].luck) == [scheme.sha256(fresh + b"after\n")]
    assert commitment_of(logged(box, DiceRolled)[-1]) == fresh
    assert len(check(document_of(box)).restores) == 1


def test_a_game_in_sign_ups_gives_up_its_commitment_too():
    box = signed_up("hunger-games", signer=SIGNER)
    restored(box)
    fresh = restored(box)
    do(box, "Eve", "join")
    do(box, HOST, "start")
    do(box, "Ana", "attack Bo")
    box.run_out_the_clock()
    do(box, HOST, "abort")
    assert commitment_of(logged(box, DiceRolled)[0]) == fresh
    assert check(document_of(box)).rules_unchecked == ""


@pytest.mark.parametrize("rolls_before", [0, 1, 7])
def test_a_rooms_dice_are_fresh_at_once(rolls_before):
    box = opened(ROOM_DICE, chain_length=8, signer=SIGNER)
    for _ in range(rolls_before):
        do(box, "Ana", "roll")
    fresh = restored(box)
    do(box, "Ana", "roll")
    assert commitment_of(logged(box, DiceRolled)[-1]) == fresh
    assert check(document_of(box)).rolls == rolls_before + 1


@every_game
def test_every_game_goes_on_with_the_fresh_chain_and_verifies(game):
    box, random = seated(Setup(game, middling(game), 0)), Random(0)
    rolled_before, fresh = len(logged(box, DiceRolled)), restored(box)
    while len(logged(box, DiceRolled)) == rolled_before and not box.table.over:
        if awaited := game.waiting_for(box.table):
            for order in game.bot(view_for(game, box.table, awaited[0]), random):
                box.order(awaited[0], order)
        else:
            box.run_out_the_clock()
    box.say(HOST, "abort")
    rolled = logged(box, DiceRolled)[rolled_before:]
    # A battle of Schemes can be fought without dice.
    assert [*map(commitment_of, rolled)] == [fresh] or (game.in_campaign and not rolled)
    assert check(document_of(box)).rules_unchecked == ""


def test_dice_cannot_be_swapped_without_saying_that_the_game_was_restored():
    box = started(signer=SIGNER)
    do(box, HOST, "extend 1m")
    restored(box)
    box.run_out_the_clock()
    disguised = forged(box, TableCommand, lambda command: command.pause.SetInParent(), which=-2)
    assert "wrong about whether the game was restored" in fault(disguised)

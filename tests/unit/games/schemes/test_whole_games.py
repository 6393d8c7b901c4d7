from random import Random

import pytest

from rollkeeper.engine.events import unpack
from rollkeeper.engine.evolve import fold
from rollkeeper.engine.table import Stage
from rollkeeper.engine.view import view_for
from rollkeeper.games import schemes
from rollkeeper.games.schemes.limits import random_sheet
from rollkeeper.games.schemes.powers import TYPES
from rollkeeper.messages import FORGOTTEN
from rollkeeper.scenario.sandbox import HOST
from rollkeeper.v1.schemes_pb2 import SchemesPrizeChosen
from tests.support.tables import do, logged
from tests.unit.games.schemes.support import (
    CAST,
    battle,
    demo,
    fight,
    held,
    megascheme,
    opened,
    play_out,
    sheet,
    transcript,
)

ENTRIES = ("support", "oppose", "accept", "leave", "Found: {}s", "Side: {}s", "Fallback: oppose", "Teammates: {}")
UPSETS = ("Arrive supporting", "Arrive opposing", "Arrive Team C", "accept", "accept", "decline", "leave", "vote 2")


def at_random(view, random):
    return [unpack(random.choice(view.choices).order)] if view.choices else []


def wild_sheet(random):
    """Many powers, so that every opening comes up."""

    def items(count):
        return ", ".join(f"{each} {random.randint(1, 3)}" for each in random.sample(TYPES, count))

    traits = random.choice(["", "Gadgeteer"])
    return random.choice([random_sheet(random), sheet(items(5), immunities=items(3), traits=traits)])


def wild_table(game, seed, random):
    everyone = [*CAST, *(f"{letter}{n:02}" for letter in "ABCD" for n in range(1, 8)), "Zed", "Yan"]
    settings = {"seed": seed, "sheets": {name: wild_sheet(random) for name in everyone}, "max_rounds": 10}
    if game is schemes.FIGHT:
        return fight("Ana, Bo vs Cy vs Dee", CAST[:4], **settings)
    if game is schemes.MEGASCHEME:
        box = megascheme(*(random.randint(2, 7) for _ in range(random.randint(2, 4))), **settings)
    else:
        box = opened(game, host="Ana" if game is schemes.SCHEME else HOST, **settings)
        do(box, "Ana", "support")
    cast = list(box.characters)
    for _ in range(15):
        box.say(random.choice(cast[1:]), random.choice(ENTRIES[: random.choice([2, 8])]).format(random.choice(cast)))
    box.say("Bo", "oppose")
    box.start()
    return box


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    "game",
    [schemes.SCHEME, schemes.MEGASCHEME, schemes.EVENT_BATTLE, schemes.FIGHT, schemes.SCHEME_BATTLE],
    ids=lambda game: game.id,
)
def test_a_game_full_of_upsets_ends_frees_everyone_and_can_be_told(game, seed):
    random = Random(f"{game.id} {seed}")
    box = wild_table(game, seed, random)
    while box.table.stage is Stage.PLAYING:
        phase, cast = box.table.phase.number, list(box.characters)
        for _ in range(3):
            box.say(random.choice(cast), random.choice(UPSETS))
        if random.random() < 0.2:
            box.say(HOST, f"modkill {random.choice(cast)}")
        for seat in box.table.numbers:
            view = view_for(game, box.table, seat)
            if view.choices and random.random() < 0.9:
                # The first choice is the opening, if there is one. Each is typed, as its button would type it.
                for choice in (view.choices[0], random.choice(view.choices)):
                    if box.table.phase.number == phase and not box.table.over:
                        do(box, box.table.seat(seat).member.person, choice.button.line)
        for verb in ("status", "orders"):
            assert FORGOTTEN not in do(box, random.choice(cast), verb)
        for each in box.table.play.battles:
            assert all(score >= 0 and len(each.present(side)) <= 3 for side, score in each.advantage.items())
        if box.table.phase.number == phase and not box.table.over:
            box.run_out_the_clock()

    assert box.table.stage is Stage.FINISHED
    assert not set(box.table.winners) & box.table.modkilled
    assert game is schemes.FIGHT or held(box) == []
    assert FORGOTTEN not in transcript(box)
    assert fold(game, game.new_table(), box.events) == box.table


@pytest.mark.parametrize(
    "game", [schemes.SCHEME, schemes.MEGASCHEME, schemes.EVENT_BATTLE, schemes.FIGHT], ids=lambda game: game.id
)
def test_bots_finish_each_demo_within_eight_rounds(game):
    for seed in range(4):
        box = demo(game, seed)
        assert play_out(box, Random(seed)) <= 8
        assert box.table.winners
        assert bool(logged(box, SchemesPrizeChosen)) == (game in (schemes.SCHEME, schemes.MEGASCHEME))


def test_the_bot_beats_a_random_chooser_who_has_the_same_sheets():
    wins = 0
    for seed in range(40):
        random = Random(seed)
        pair = [random_sheet(random), random_sheet(random)]
        box = battle(["Bo"], ["Cy", "Dee"], seed=seed, sheets=dict(zip(CAST, pair * 2, strict=False)))
        play_out(box, random, lambda view, random: (schemes.SCHEME.bot if view.seat <= 2 else at_random)(view, random))
        wins += bool({1, 2} & set(box.table.winners))
    assert wins >= 30

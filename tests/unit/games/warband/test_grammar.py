from random import Random

import pytest

from rollkeeper.chat.grammar import LONGEST_LINE
from rollkeeper.engine.events import unpack
from rollkeeper.v1 import warband_pb2 as pb
from rollkeeper.v1.gateway_pb2 import STATUS_ACCEPTED, STATUS_REFUSED
from rollkeeper.v1.table_pb2 import TableCommand
from tests.support.tables import do, last_posts, logged, text
from tests.unit.games.warband.support import GAME, armed, army, drawn, mustered, mustering, refusal

LINES = """
    R1 .  .  .  B1
    R2 .  .  .  B2
    R3 .  .  .  .
    R4 .  .  .  .
"""
JUNK = "all to at toward with once and the flag nearest level turned done r1 b1 1 2 18,16 - , ; . ( é ² ٣"
MOST = 2**31 - 1
Task, Point = pb.WarbandTask, pb.WarbandPoint


def at(step):
    if step == "armies":
        return mustering(early=False)
    if step in ("terrain", "deployment"):
        box = mustered(early=False, layout="none" if step == "terrain" else "yard")
        box.run_out_the_clock()
        return box
    weapons = armed("Long rifle: 24in S3 rapid fire", "Demo charge: 6in S8 assault 1", "Pistol: 12in S3 pistol")
    return drawn(LINES, step=step, all=weapons, early=False)


def understood(step, line):
    box = at(step)
    do(box, "Ana", line)
    return GAME.spell(unpack(logged(box, TableCommand)[-1].order.body))


TYPED = [
    ("armies", "army Pike Levy", ["ARMY pike  levy", "army levy", "army: Pike-Levy."]),
    ("terrain", "place ruin at 20,18", ["Place a Ruin at 20, 18.", "place ruins 20 18", "place the ru at (20,18)"]),
    ("terrain", "place wall 2 at 20.5,18 turned", ["place Wall 2 20.5,18, turned"]),
    ("deployment", "deploy 1-2 at 2,14", ["deploy r1, r2 to 2,14"]),
    ("deployment", "deploy all; done", ["Deploy"]),
    ("deployment", "deploy 2", ["deploy R2"]),
    (
        "movement",
        "move 1-4 to 18,16",
        ["MOVE  R1-R4  TO  18 , 16.", "move r1 - 4 to 18 16", "move 1–4 to (18,16)", "move 4,3, 1 and 2 to 18,16!"],
    ),
    ("movement", "move 1 to 18.5,16", ['move R 1 to 18.50", 16"', "move 1,1 to 18.5in,16in", "move 1 to 18.500000,16"]),
    ("movement", "move 1 toward 0.5,16 level 1", ["move 1 towards .5,16, on floor 1"]),
    (
        "movement",
        "move all toward blue flag",
        ["move toward flag", "move all to the enemy flag", "move everyone towards Blue\u2019s flag"],
    ),
    ("movement", "move all toward red base", ["move all to home", "move all toward my base"]),
    ("movement", "move 2 toward red flag", ["move 2 toward own flag"]),
    ("movement", "move 2 toward nearest", ["move 2 toward the closest enemy"]),
    ("movement", "move 2 toward B1", ["move r2 to b 1"]),
    (
        "movement",
        "move 1 to 18,16; hold 2; done",
        ["move 1 to 18,16\nhold 2\ndone", "move 1 to 18,16, hold 2 and done", "move 1 to 18,16;;hold 2;done;"],
    ),
    ("shooting", "shoot all at nearest", ["shoot", "shoot all", "shoot at the nearest enemy"]),
    ("shooting", "shoot 2 at B1", ["shoot 2 b1", "Shoot R2 at B 1"]),
    ("shooting", "shoot 2 at B1 with weapon 2", ["shoot 2 at b1 with the demo charge", "shoot 2 b1 with 2"]),
    ("shooting", "shoot 2 at B1 with weapon 3 once", ["shoot 2 at b1 once with pistol"]),
    ("assault", "charge 2 B1", ["charge r2 at b1", "charge 2 into B1", "charge 2, B1"]),
    ("assault", "charge 1-2 nearest", ["charge R1 R2", "charge r1 - r2", "charge 1-2"]),
    ("assault", "charge all B2", ["charge B2"]),
]


@pytest.mark.rules("G-13")
@pytest.mark.parametrize(("step", "plain", "variants"), TYPED, ids=[plain for _, plain, _ in TYPED])
def test_an_order_is_understood_as_people_type_it(step, plain, variants):
    assert {line: understood(step, line) for line in (plain, *variants)} == dict.fromkeys((plain, *variants), plain)


@pytest.mark.rules("G-13")
@pytest.mark.parametrize(
    ("step", "line", "words"),
    [
        ("terrain", "place ruin", 'I cannot read "place ruin". Say `place TERRAIN at X,Y [turned]`.'),
        ("terrain", "place castle at 9,9", "Try ruin, rock, wall 2 or fence."),
        ("terrain", "pass it", "takes nothing after it"),
        ("movement", "move 1", 'I cannot read "move 1"'),
        ("movement", "move 1 to 18,5,16,5", "is not a point. Give inches from the left and the top"),
        ("movement", "move 1 to 1e3,nan", "is not a point"),
        ("movement", "move 1 toward victory", "is nothing to move toward"),
        ("movement", "move 1 toward green flag", "Nobody plays Green"),
        ("movement", "move B1 to 18,16", '"b1" is none of your models'),
        ("movement", "move 1-B2 to 18,16", "is none of your models"),
        ("movement", "move 4-1 to 18,16", "is none of your models"),
        ("movement", "move , to 18,16", "is none of your models"),
        ("movement", "hold and", "is none of your models"),
        ("movement", "hold 0", "You have no model 0: your squad has 4 models."),
        ("movement", "hold 3-5", "You have no model 5"),
        ("movement", "done now", "takes nothing after it"),
        ("movement", "hold 1; dance", '"dance" is not one of'),
        ("movement", "shoot 1 at B1", "This is the movement step, which takes `move all toward flag`"),
        ("movement", "hold 1;" * 49, "at most 48 orders"),
        ("shooting", "shoot 1 at B3", "There is no model B3"),
        ("shooting", "shoot 1 at Bo", '"bo" is not a model'),
        ("shooting", "shoot 1 at B1 with spoon", "Try Long rifle, Demo charge or Pistol."),
        ("assault", "move 1 to 18,16", "This is the assault step"),
    ],
)
def test_an_unclear_order_is_refused_with_the_cure(step, line, words):
    assert words in refusal(at(step), "Ana", line)


@pytest.mark.parametrize("step", ["armies", "terrain", "deployment", "movement", "shooting", "assault"])
def test_junk_and_the_longest_lines_are_answered_briefly_and_never_raise(step):
    box, random = at(step), Random(step)
    for verb in ("army", "place", "deploy", "move", "shoot", "charge", "hold"):
        lines = [" ".join(random.choices(JUNK.split(), k=random.randrange(6))) for _ in range(40)]
        lines += [f"{unit * LONGEST_LINE}"[: LONGEST_LINE - 9] + "x" for unit in ("1 ", "1-99,", "at ", "9", "with ")]
        for line in lines:
            reply = box.say("Ana", f"{verb} {line}")
            assert reply.status in (STATUS_ACCEPTED, STATUS_REFUSED)
            assert 0 < len(text(box, reply.message)) < 800


def tasks(**fields):
    return pb.WarbandTasks(tasks=[Task(**fields)])


@pytest.mark.parametrize(
    ("step", "order"),
    [
        ("armies", pb.WarbandChooseSquad()),
        ("armies", pb.WarbandChooseSquad(number=MOST, name="Wolves")),
        ("armies", pb.WarbandChooseSquad(number=1, name="Wolves")),
        ("armies", pb.WarbandChooseArmy(army=army())),
        ("armies", pb.WarbandTasks(done=True)),
        ("terrain", pb.WarbandPlace()),
        ("terrain", pb.WarbandPlace(terrain="ruin")),
        ("terrain", pb.WarbandPlace(terrain="ruin", at=Point(x=MOST, y=-MOST))),
        ("deployment", tasks(verb=Task.VERB_DEPLOY, point=Point(x=500, y=3500, level=MOST))),
        ("deployment", tasks(verb=Task.VERB_DEPLOY, flag=1)),
        ("deployment", tasks(verb=Task.VERB_HOLD)),
        ("movement", pb.WarbandPass()),
        ("movement", pb.WarbandTasks()),
        ("movement", pb.WarbandTasks(tasks=[Task(verb=Task.VERB_HOLD)] * 49)),
        ("movement", tasks()),
        ("movement", tasks(verb=99)),
        ("movement", tasks(verb=Task.VERB_MOVE_TO)),
        ("movement", tasks(verb=Task.VERB_MOVE_TO, point=Point(x=-MOST, y=MOST))),
        ("movement", tasks(verb=Task.VERB_MOVE_TOWARD, point=Point(x=500, y=500, level=MOST))),
        ("movement", tasks(verb=Task.VERB_MOVE_TOWARD, flag=0)),
        ("movement", tasks(verb=Task.VERB_MOVE_TOWARD, base=MOST)),
        ("movement", tasks(verb=Task.VERB_MOVE_TOWARD, model=MOST)),
        ("movement", tasks(verb=Task.VERB_MOVE_TOWARD, once=True)),
        ("movement", tasks(verb=Task.VERB_HOLD, models=[101])),
        ("movement", tasks(verb=Task.VERB_HOLD, models=[1] * 10_000)),
        ("shooting", tasks(verb=Task.VERB_SHOOT, model=0)),
        ("shooting", tasks(verb=Task.VERB_SHOOT, weapon=MOST)),
        ("shooting", tasks(verb=Task.VERB_SHOOT, point=Point(x=500, y=500))),
        ("assault", tasks(verb=Task.VERB_CHARGE, model=102)),
        ("assault", tasks(verb=Task.VERB_CHARGE, weapon=1)),
    ],
)
def test_a_ready_made_order_with_absurd_or_missing_fields_is_refused(step, order):
    box = at(step)
    before = box.table
    assert box.order(1, order).status == STATUS_REFUSED
    assert box.table == before


@pytest.mark.parametrize("step", ["armies", "terrain", "deployment", "movement", "shooting", "assault"])
def test_every_button_of_a_prompt_is_a_legal_order(step):
    (prompt,) = (post.message for post in last_posts(at(step)) if post.to == 1)
    assert len(prompt.buttons) >= 2
    for button in prompt.buttons:
        do(at(step), "Ana", button.line)

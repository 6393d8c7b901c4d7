"""Updraft, a balloon race. rules.md has the rules."""

from dataclasses import dataclass, field, replace

from google.protobuf.message import Message

from rollkeeper import engine
from rollkeeper.engine import Audience, Board, Game, Option, OrderForm, Reader, Refusal, Rulebook, Step, Table, Why
from rollkeeper.messages import Words, code, die, joined, player
from rollkeeper.v1.table_pb2 import PhaseOpened
from updraft import board
from updraft.landmarks import LANDMARKS
from updraft.updraft_pb2 import Burn, Flown, Landmarks, Scene

DICE = range(1, 6)


@dataclass(frozen=True)
class Sky:
    heights: dict[int, int] = field(default_factory=dict)
    burns: dict[int, int] = field(default_factory=dict)  # This round's secret orders, by seat.
    landmarks: dict[str, int] = field(default_factory=dict)


def evolve(table: Table[Sky], event: Message) -> Sky:
    sky = table.play
    if isinstance(event, Landmarks):
        return replace(sky, landmarks={each.name: each.height for each in event.landmarks})
    if isinstance(event, Flown):
        return replace(sky, heights=sky.heights | {event.seat: height(table, event.seat) + event.climb})
    return replace(sky, burns={}) if isinstance(event, PhaseOpened) else sky


def height(table: Table[Sky], seat: int) -> int:
    return table.play.heights.get(seat, 0)


def flying(table: Table[Sky]) -> list[int]:
    return [seat for seat in table.numbers if seat not in table.modkilled]


def awaited(table: Table[Sky]) -> frozenset[int]:
    return frozenset(flying(table)).difference(table.play.burns)


def read(form: OrderForm, words: str, reader: Reader) -> Burn:
    return Burn(dice=int(words) if words in map(str, DICE) else 0)


def check_order(table: Table[Sky], seat: int, order: Burn) -> Audience:
    if order.dice not in DICE:
        raise Refusal("illegal_order", "Burn 1 to 5 dice, as in ", code("burn 3"), ".", rule="UP-1")
    return engine.only([seat])


def resolve(step: Step[Sky]) -> None:
    burns = {seat: dice for seat, dice in step.table.play.burns.items() if seat in flying(step.table)}
    for seat, dice in sorted(burns.items()):
        rolls = [step.roll(6, Why("burn", "UP-1"), seat) for _ in range(dice)]
        faces, sharers = [roll.face for roll in rolls], list(burns.values()).count(dice)
        step.announce(Flown(seat=seat, rolls=rolls, sharers=sharers, climb=0 if 1 in faces else sum(faces) // sharers))
    go_on(step)


def go_on(step: Step[Sky]) -> None:
    table = step.table
    if table.phase.round < table.options["rounds"]:
        step.open_phase("burning", round_number=table.phase.round + 1, seconds=table.options["round_time"])
    else:
        finish(step)


def finish(step: Step[Sky]) -> None:
    heights = {seat: height(step.table, seat) for seat in flying(step.table)}
    step.end(seat for seat in heights if heights[seat] == max(heights.values()))


def narrate(table: Table[Sky], event: Message) -> Words:
    if not isinstance(event, Flown):
        return ()
    shared = f", shared by {event.sharers}" if event.sharers > 1 else ""
    climbed = f"{shared}: up {event.climb} to {height(table, event.seat) + event.climb}"
    outcome = ": the flame goes out" if any(roll.face == 1 for roll in event.rolls) else climbed
    dice = joined(map(die, event.rolls), " + ")
    return [player(event.seat), " rolls ", dice, outcome, ". ", engine.cite(event.rolls)]


def prompt(table: Table[Sky], viewer: int) -> Words:
    heights = joined(([player(seat), f" {height(table, seat)}"] for seat in flying(table)), ", ")
    ask: Words = ["Send me ", code("burn 1"), " to ", code("burn 5"), " in private", engine.within(table), "."]
    return [f"Round {table.phase.round} of {table.options['rounds']}. Heights: ", heights, ". ", ask]


def view(table: Table[Sky], viewer: int) -> Scene:
    landmarks = [Landmarks.Landmark(name=name, height=at) for name, at in table.play.landmarks.items()]
    return Scene(heights=[height(table, seat) for seat in table.numbers], landmarks=landmarks)


UPDRAFT: Game[Sky] = Game(
    id="updraft",
    title="Updraft",
    summary="Race balloons. More dice climb higher, but a 1 spoils them, and those who choose alike must share.",
    rules_version=1,
    rulebook=Rulebook.of(__name__),
    players=range(2, 9),
    options=(
        Option("rounds", "number", 5, "the length of the race", range(1, 51)),
        Option("round_time", "seconds", 60, "the time for each round's orders"),
        engine.idle_limit(),
    ),
    orders=(OrderForm(Burn, ("burn",), "burn DICE", "secretly choose how many dice to roll, from 1 to 5"),),
    blank=Sky(),
    evolve=evolve,
    take_order=lambda table, seat, order: replace(table.play, burns=table.play.burns | {seat: order.dice}),
    begin=go_on,
    check_order=check_order,
    resolve=resolve,
    after_modkill=lambda step: finish(step) if len(flying(step.table)) < 2 else None,
    awaited=awaited,
    missed=awaited,
    read=read,
    spell=lambda order: f"burn {order.dice}",
    acknowledge=lambda table, seat, order: f"You will roll {order.dice}d6.",
    narrate=narrate,
    prompt=prompt,
    given=lambda table, seat: [Burn(dice=table.play.burns[seat])] if seat in table.play.burns else [],
    choices=lambda table, seat: [Burn(dice=dice) for dice in DICE],
    bot=lambda view, random: [Burn(dice=random.choice(DICE[1:]))],
    result=lambda table, name: {"heights": {name(seat): height(table, seat) for seat in table.numbers}},
    view=view,
    board=Board(svg=board.draw, text=board.write),
    files=(LANDMARKS,),
)

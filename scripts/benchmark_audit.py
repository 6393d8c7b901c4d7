"""Times `verify` and `replay` on a long game of Warband. If FILE does not exist, it only makes that bundle.

Four seeded bots play, with squads of riflemen. Whoever picks up a flag stands still, so nobody wins early.
"""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random

import click
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from rollkeeper.audit.bundle import write_bundle
from rollkeeper.audit.export import make_bundle
from rollkeeper.audit.hashchain import Entry, digest_of, first_head, game_stream, next_head
from rollkeeper.dice.keyed import KeyedDice
from rollkeeper.engine.events import Event, encode
from rollkeeper.engine.registry import games
from rollkeeper.engine.view import view_for
from rollkeeper.games.warband.armies import MOST_MODELS
from rollkeeper.games.warband.pieces import number_of, side_of
from rollkeeper.scenario.sandbox import CODE, Sandbox
from rollkeeper.simulation.plan import plan_for
from rollkeeper.v1.gateway_pb2 import STATUS_ACCEPTED
from rollkeeper.v1.warband_pb2 import WarbandTask, WarbandTasks

KEY = Ed25519PrivateKey.from_private_bytes(bytes(32))
SQUAD = """
[[models]]
army = "Riflemen"
list = "house"
min_size = 1
max_size = {models}
model = "Rifleman"
count = {models}
points = 6
ws = 3
bs = 3
s = 3
t = 3
w = 1
i = 3
a = 1
ld = 7
save = 5
weapons = ["Rifle: 24in S3 AP6 rapid fire"]
"""


def play(turns: int, models: int) -> Sandbox:
    game, random = games()["warband"], Random(0)
    options = [("max_turns", turns), ("layout", "crossroads")]
    plan = plan_for(game, 4, options, {"squads": SQUAD.format(models=models).encode()})
    dice = KeyedDice(b"benchmark", game_stream(CODE), random.randbytes)
    box = Sandbox(game, plan.options, dice, KEY.public_key().public_bytes_raw(), data=plan.data)
    for name in ("Ana", "Bo", "Cy", "Dee"):
        box.say(name, "join")
    box.start()
    unspelt = replace(game, spell=lambda _: ())
    while not box.table.over:
        seat = game.waiting_for(box.table)[0]
        for order in game.bot(view_for(unspelt, box.table, seat), random):
            if isinstance(order, WarbandTasks):
                _hold_carriers(box, order)
            assert box.order(seat, order).status == STATUS_ACCEPTED
    return box


def _hold_carriers(box: Sandbox, order: WarbandTasks) -> None:
    state = box.table.play
    carriers = {number_of(flag.carrier) for flag in state.field.flags.values() if side_of(flag.carrier) == state.side}
    if carriers and state.turn:
        order.tasks.add(verb=WarbandTask.VERB_HOLD, models=sorted(carriers))


def stored(events: list[Event]) -> Iterator[Entry]:
    head, random = first_head(game_stream(CODE)), Random(0)
    for version, event in enumerate(events, 1):
        nonce, data = random.randbytes(16), encode(event)
        head = next_head(head, digest_of(nonce, data))
        yield Entry(version, nonce, data, head)


@click.command(help=__doc__)
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--turns", type=click.IntRange(1, 200), default=200, show_default=True)
@click.option("--models", type=click.IntRange(1, MOST_MODELS), default=30, show_default=True, help="A squad.")
def main(file: Path, turns: int, models: int) -> None:
    if not file.exists():
        box = play(turns, models)
        file.write_bytes(write_bundle(make_bundle(CODE, list(stored(box.events)), box.labels, box.texts, KEY)))
        click.echo(f"Made {len(box.events):,} events, with {box.table.dice.rolls:,} rolls. Run this again to time it.")
        return
    click.echo(f"A bundle of {file.stat().st_size / 1e6:.0f} MB")
    for command in ("verify", "replay"):
        began = time.monotonic()
        process = subprocess.Popen([sys.executable, "-m", "rollkeeper_cli", command, file], stdout=subprocess.DEVNULL)
        _, status, used = os.wait4(process.pid, 0)
        if status:
            raise click.ClickException(f"`{command}` failed.")
        seconds, cpu = time.monotonic() - began, used.ru_utime + used.ru_stime
        click.echo(f"{command}: {seconds:.1f} s, {cpu:.1f} s of CPU, {used.ru_maxrss // 1024} MB in one process")


if __name__ == "__main__":
    main()

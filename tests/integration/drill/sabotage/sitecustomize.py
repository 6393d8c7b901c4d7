"""Breaks the real code of any service that has this folder on its PYTHONPATH, while a file of that name exists."""

import os
import sys
from pathlib import Path


def is_broken(what):
    return "SABOTAGE" in os.environ and (Path(os.environ["SABOTAGE"]) / what).exists()


def break_secrecy():
    from rollkeeper.engine import audience

    may_see = audience.may_see

    def any_seat_may_see(viewer, to, **options):
        return may_see(viewer, to, **options) or (viewer != audience.SPECTATOR and is_broken("secrecy"))

    audience.may_see = any_seat_may_see


def break_deduplication():
    from rollkeeper.store.eventlog import receipts

    keep = receipts.keep

    async def keep_none(connection, answers):
        if not (is_broken("deduplication") and "resolver" in sys.argv):
            await keep(connection, answers)

    receipts.keep = keep_none


def break_fencing():
    """A stale writer appends at the end of the log, whatever has been written since it last looked.

    Skipping the fence is not enough: the events' unique positions and versions would still stop it.
    """
    from rollkeeper.store.eventlog import log

    append = log.append

    async def append_regardless(connection, name, epoch, heads, events):
        if name != "resolver" or not is_broken("fencing"):
            return await append(connection, name, epoch, heads, events)
        await connection.execute("SELECT FROM heads WHERE log = $1 ORDER BY partition FOR UPDATE", name)
        stored = await log.read_heads(connection, name)
        ends = {partition: log.Head(stored[partition].position, stored[partition].fence + 1) for partition in heads}
        last = await log.read_last(connection, {event.stream for event in events})
        moved = []
        for event in events:
            end = ends[event.partition] = ends[event.partition]._replace(position=ends[event.partition].position + 1)
            version = last[event.stream].version + 1 if event.stream in last else 1
            last[event.stream] = event._replace(position=end.position, version=version)
            moved.append(last[event.stream])
        return await append(connection, name, epoch, ends, moved)

    log.append = append_regardless


def break_epochs():
    """Dice outlive a break in the database's running."""
    from rollkeeper_resolver.games import Games

    Games._epoch = property(
        lambda games: b"" if is_broken("epochs") else games.true_epoch,
        lambda games, epoch: setattr(games, "true_epoch", epoch),
    )


# First, because other modules import the filter by name.
break_secrecy()
break_deduplication()
break_fencing()
if "resolver" in sys.argv:
    break_epochs()

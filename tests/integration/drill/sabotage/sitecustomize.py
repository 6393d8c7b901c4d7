"""Breaks the real code of any service that has this folder on its PYTHONPATH, while a file of that name exists.

The simulation has every service in one process, and breaks the same code.
"""

import os
import sys
from contextlib import nullcontext
from pathlib import Path

IS_SIMULATED = "rollkeeper_drill.simulation.worker" in sys.orig_argv


def is_resolver():
    if not IS_SIMULATED:
        return "resolver" in sys.argv
    from rollkeeper_drill.simulation.loop import CURRENT

    return CURRENT.get().service == "resolver"


def is_broken(what):
    return "SABOTAGE" in os.environ and (Path(os.environ["SABOTAGE"]) / what).exists()


def break_secrecy():
    from rollkeeper.engine import audience

    may_see = audience.may_see

    def any_seat_may_see(viewer, to, **options):
        return may_see(viewer, to, **options) or (viewer != audience.SPECTATOR and is_broken("secrecy"))

    audience.may_see = any_seat_may_see


def break_deduplication():
    from rollkeeper.store.eventlog import log

    append = log.append

    async def keep_no_receipts(connection, name, epoch, heads, events, receipts):
        kept = {} if is_broken("deduplication") and is_resolver() else receipts
        await append(connection, name, epoch, heads, events, kept)

    log.append = keep_no_receipts


def break_fencing():
    """A stale writer appends at the end of the log, whatever has been written since it last looked.

    Skipping the fence is not enough: the events' unique positions and versions would still stop it.
    """
    from rollkeeper.store.eventlog import log

    append = log.append

    async def append_regardless(connection, name, epoch, heads, events, receipts):
        if name != "resolver" or not is_broken("fencing"):
            return await append(connection, name, epoch, heads, events, receipts)
        async with connection.transaction():
            return await append_at_the_end(connection, name, epoch, heads, events, receipts)

    async def append_at_the_end(connection, name, epoch, heads, events, receipts):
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
        return await append(connection, name, epoch, ends, moved, receipts)

    log.append = append_regardless


def break_epochs():
    """Dice outlive a break in the database's running."""
    from rollkeeper_resolver.games import Games

    Games._epoch = property(
        lambda games: b"" if is_broken("epochs") else games.true_epoch,
        lambda games, epoch: setattr(games, "true_epoch", epoch),
    )


def break_watermarks():
    """The timer waits for no adapter."""
    from rollkeeper.store.eventlog import deadlines

    claim_due = deadlines.claim_due

    async def claim_at_once(connection, limit):
        if is_broken("watermarks"):
            await connection.execute("UPDATE watermarks SET through = now() + interval '1 h', resumed_at = NULL")
        return await claim_due(connection, limit)

    deadlines.claim_due = claim_at_once


def break_checkpoints():
    """The projector commits its checkpoint before its work."""
    from rollkeeper.store.eventlog import checkpoints

    take_unread = checkpoints.take_unread

    async def take_and_move_on(connection, *arguments):
        taken = await take_unread(connection, *arguments)
        if is_broken("checkpoints"):
            await connection.execute("COMMIT AND CHAIN")
        return taken

    checkpoints.take_unread = take_and_move_on


def break_payouts():
    """A wallet forgets which games have paid it."""
    from dataclasses import replace

    from rollkeeper.community import wallets

    credit = wallets.credit
    wallets.credit = lambda own, share: credit(replace(own, winnings={}) if is_broken("payouts") else own, share)


def break_replication():
    """A commit counts although no standby has it."""
    from rollkeeper.store.eventlog import batch

    replicated = batch.replicated
    batch.replicated = lambda on: nullcontext() if is_broken("replication") else replicated(on)


# First, because other modules import the filter by name.
break_secrecy()
break_deduplication()
break_fencing()
if IS_SIMULATED or is_resolver():
    break_epochs()
if IS_SIMULATED:
    break_watermarks()
    break_checkpoints()
    break_payouts()
    break_replication()

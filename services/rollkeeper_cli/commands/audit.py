import re
import sys
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Final

import click

from rollkeeper.audit import replay as replaying
from rollkeeper.audit import verify as verifying
from rollkeeper.audit.bundle import LARGEST_BUNDLE, Bundle, Uncheckable, Unsound, VerificationError, read_bundle
from rollkeeper.audit.check_dice import weakly_salted
from rollkeeper.audit.posted import hashes_in, lone_hash
from rollkeeper.dice.beacon import LAST_ROUND, SIGNATURE_BYTES, Beacon
from rollkeeper.dice.proof import fault_in
from rollkeeper.dice.salting import WARNINGS, Salting, is_blank_salt
from rollkeeper.dice.scheme import MOST_SIDES
from rollkeeper.engine.handlers.chains import MOST_LUCK
from rollkeeper.engine.registry import rules_for
from rollkeeper.engine.text.wording import SHORT_HASH
from rollkeeper.forks import map_in_forks, usable_cores
from rollkeeper.messages import counted, tidy
from rollkeeper.v1.dice_pb2 import BeaconRound, Roll
from rollkeeper.v1.gateway_pb2 import Proof, RoundAnnounced
from rollkeeper.v1.table_pb2 import Restore
from rollkeeper_cli.beacon_report import beacon_option, closed_at_option, in_utc, name_of, tell_beacon, tell_publication
from rollkeeper_local.output import read_file

_MIB: Final = 2**20
_LONGEST_CHAIN: Final = 1_000_000
# In events: a second's work or more.
_LONG_BUNDLE: Final = 4000
_MOST_WORKERS: Final = 8


class _Hex(click.ParamType[str]):
    name = "hex"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        if (digits := lone_hash(value)) is None or len(digits) != 64:
            self.fail("give 64 hex digits, as they were posted.", param, ctx)
        return digits


def _signature(pasted: str) -> bytes:
    if not (found := re.fullmatch(rf"[\W_]*([0-9a-fA-F]{{{2 * SIGNATURE_BYTES}}})[\W_]*", pasted)):
        raise ValueError(f"give {2 * SIGNATURE_BYTES} hex digits.")
    return bytes.fromhex(found[1])


def _require_hash(_: click.Context, param: click.Parameter, pasted: str | None) -> str:
    if pasted is not None and not hashes_in(pasted, str(param.name)):
        raise click.BadParameter(f"give {SHORT_HASH} to 64 hex digits, or the message that posted the {param.name}.")
    return pasted or ""


_max_size = click.option(
    "--max-size",
    type=click.IntRange(1, 2**16),
    default=LARGEST_BUNDLE // _MIB,
    show_default=True,
    metavar="MIB",
    help="The largest file to read.",
)


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--signer", callback=_require_hash, help="The signer that was posted in chat, or its whole message.")
@click.option("--commitment", callback=_require_hash, help="A commitment that was posted in chat, or its message.")
@click.option("--head", callback=_require_hash, help="Any head that was posted in chat, or its whole message.")
@closed_at_option
@beacon_option
@_max_size
def verify(
    file: Path, signer: str, commitment: str, head: str, closed_at: int | None, beacon: Beacon, max_size: int
) -> None:
    """Check a bundle, offline.

    Exits with 0 if it holds, and with 1 if it is not sound or cannot be checked. It says which. A game whose rules
    are unknown here exits with 2, unless a posted value is given. So does one whose beacon is not the trusted one.
    """
    if closed_at and not head:
        raise click.UsageError("Give --head too, with the message that announced the round at that time.")
    bundle, report = _verified(
        file, max_size, signer=signer, commitment=commitment, head=head, closed_at=closed_at or 0
    )
    rulings = f"not checked: {report.rules_unchecked}" if report.rules_unchecked else "all follow from the rules"
    lines = [
        ("Events", f"{len(report.events)}, of which {report.events.count(None)} withheld; the hashes hold"),
        ("Dice", f"{counted(report.rolls, 'roll')}; every face follows from its commitment"),
        *(("Luck", text) for text in _tell_luck(bundle, report)),
        *(("Beacon", text) for text in tell_beacon(report, beacon)),
        ("Rulings", rulings),
        ("Commitment", ", ".join(report.commitments)),
        ("Head", bundle.events[-1].head),
        ("Signer", bundle.signer),
        *_tell_restores(report),
    ]
    title = bundle.texts.get(report.theme_id, report.opening.game)
    game = f"{title} {bundle.code}, {'over' if report.over else 'still in play'}."
    doubts = ["its rulings were not checked"] if report.rules_unchecked else []
    doubts += [f"its beacon is not {name_of(beacon)}"] if report.untrusted(beacon) else []
    partly = f"Partly checked: {game} Its dice and its record hold, but {', and '.join(doubts)}."
    click.echo(tidy(partly if doubts else f"Sound: {game}"))
    for label, text in lines:
        click.echo(f"  {label:<11} {tidy(text)}")
    if not head:
        click.echo("To tie this to the game that you saw, pass --head with the last head posted in chat.")
    if report.untrusted(beacon) or (report.is_foreign and not (signer or commitment or head)):
        raise SystemExit(2)


def _tell_luck(bundle: Bundle, report: verifying.Verification) -> Iterator[str]:
    weak = weakly_salted(report.events, bundle.luck)
    for salting, rolls in weak.items():
        yield f"{len(rolls)} of {counted(report.rolls, 'roll')}, starting at roll {rolls[0]}: {WARNINGS[salting]}"
    if report.rolls > len(report.beacon.signed) and not weak:
        yield f"every salt {'without a round ' if report.beacon.signed else ''}has luck from a player's message"


def _tell_restores(report: verifying.Verification) -> Iterator[tuple[str, str]]:
    events: dict[bool, list[str]] = {False: [], True: []}
    for number, restore in report.restores.items():
        events[restore.cause == Restore.CAUSE_INTERRUPTION].append(str(number))
    if events[False]:
        yield "Restored", f"from a backup, with fresh dice, at event {', '.join(events[False])}"
    if events[True]:
        why = "as after any restart of the database, in case play was undone"
        yield "Interrupted", f"fresh dice at event {', '.join(events[True])}, {why}"


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@beacon_option
@_max_size
def replay(file: Path, beacon: Beacon, max_size: int) -> None:
    """Verify a bundle, and tell its game."""
    bundle, report = _verified(file, max_size)
    day = None
    with _exit_unless_verified():
        for at, message in replaying.replay(bundle, report):
            time = in_utc(at)
            if day != time.date():
                click.echo(f"{(day := time.date())}, in UTC")
            for line in message.splitlines():
                click.echo(f"{time:%H:%M:%S}  {tidy(line)}")
    if report.rules_unchecked:
        click.echo(tidy(f"The rulings were not checked: {report.rules_unchecked}."))
    if not report.over and not rules_for(report.opening.game).by_hand:
        click.echo("The game was still in play here, so its orders are withheld.")
    if report.untrusted(beacon):
        click.echo(f"The beacon was not checked: it is not {name_of(beacon)}. `rollkeeper verify` says more.")
    if report.is_foreign or report.untrusted(beacon):
        raise SystemExit(2)


@click.command("check-roll")
@click.argument("commitment", type=_Hex())
@click.argument("salt", type=_Hex())
@click.argument("link", type=_Hex())
@click.argument("link_index", type=click.IntRange(1, _LONGEST_CHAIN))
@click.argument("number", type=click.IntRange(1, 2**32 - 1))
@click.argument("result", metavar="dSIDES=FACE")
@click.option(
    "--round", "used", type=click.IntRange(1, LAST_ROUND), metavar="N", help="The beacon's round that the roll used."
)
@click.option("--signature", type=_signature, metavar="HEX", help="That round's signature.")
@click.option(
    "--announced",
    type=click.IntRange(1, LAST_ROUND),
    metavar="N",
    help="The round that the chat announced, if it was not that one.",
)
@closed_at_option
@beacon_option
def check_roll(
    commitment: str,
    salt: str,
    link: str,
    link_index: int,
    number: int,
    result: str,
    used: int | None,
    signature: bytes | None,
    announced: int | None,
    closed_at: int | None,
    beacon: Beacon,
) -> None:
    """Check one roll, offline.

    `proof ROLL` in chat gives the whole command.
    """
    match = re.fullmatch("[dD]([0-9]{1,7})=([0-9]{1,7})", result)
    if not match or not 1 <= int(match[1]) <= MOST_SIDES:
        raise click.BadParameter(f"give a die of up to {MOST_SIDES} sides and its face, such as d100=91.")
    proof = Proof(
        commitment=bytes.fromhex(commitment),
        salt=bytes.fromhex(salt),
        link=bytes.fromhex(link),
        link_index=link_index,
        roll=Roll(number=number, sides=int(match[1]), face=int(match[2])),
    )
    if used and signature:
        proof.beacon_chain.CopyFrom(beacon.chain)
        proof.beacon.CopyFrom(BeaconRound(round=used, signature=signature))
        proof.announced.CopyFrom(RoundAnnounced(round=announced or used, at_us=closed_at or 0))
    elif used or signature or announced or closed_at:
        raise click.UsageError("A roll that waited for a beacon needs both --round and --signature.")
    if fault := fault_in(proof):
        raise click.ClickException(f"Roll {number} does not verify: {fault}.")
    verified = f"Roll {number} verified: {match[2]} on a d{match[1]} follows from that commitment and salt"
    if used:
        click.echo(f"{verified}, and from round {used}, which {name_of(beacon)} signed.")
        click.echo(f"See that the chat announced that round, and in time: {tell_publication(beacon, used)}.")
        return
    click.echo(f"{verified}.")
    if is_blank_salt(proof.commitment, proof.salt, MOST_LUCK):
        click.echo(WARNINGS[Salting.NONE])


def _verified(file: Path, max_size: int, **posted: Any) -> tuple[Bundle, verifying.Verification]:
    with _exit_unless_verified():
        try:
            bundle = read_bundle(read_file(file, max_size * _MIB), max_size * _MIB)
        except OSError as error:
            raise click.ClickException(f"Cannot read {file}: {error.strerror}. Check the path.") from None
        return bundle, _verify(bundle, **posted)


def _verify(bundle: Bundle, **posted: Any) -> verifying.Verification:
    """Verify a bundle and, if it is long, use several cores and show the progress."""
    is_long, workers = len(bundle.events) >= _LONG_BUNDLE, min(usable_cores(), _MOST_WORKERS)
    spread = partial(map_in_forks, workers=workers) if is_long and workers > 1 else None
    steps, hidden = verifying.STEPS_FOR_AN_EVENT * len(bundle.events), not (is_long and sys.stderr.isatty())
    # The rulings take longer than the reading, so an estimate of the time left would only grow.
    with click.progressbar(length=steps, label="Checking", file=sys.stderr, hidden=hidden, show_eta=False) as bar:
        try:
            report = verifying.verify(bundle, advance=bar.update, spread=spread, **posted)
        except BrokenExecutor:
            raise Uncheckable("A worker was killed, perhaps for lack of memory. Try again.") from None
        # Rulings that cannot be checked take no steps.
        bar.update(steps)
    return report


@contextmanager
def _exit_unless_verified() -> Iterator[None]:
    try:
        yield
    except VerificationError as fault:
        click.echo(f"{'Not sound' if isinstance(fault, Unsound) else 'Cannot check'}. {tidy(str(fault))}")
        raise SystemExit(1) from None

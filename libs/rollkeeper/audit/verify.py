"""Verifying a bundle."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Final

from google.protobuf.any_pb2 import Any

from rollkeeper.audit.announced import check_announced
from rollkeeper.audit.bundle import Bundle, Uncheckable, Unsound, is_signed
from rollkeeper.audit.check_beacon import BeaconUse, check_beacon
from rollkeeper.audit.check_dice import check_dice
from rollkeeper.audit.check_record import check_hashes, read_events
from rollkeeper.audit.check_rules import check_rules
from rollkeeper.audit.posted import check_posted
from rollkeeper.audit.spreading import Spread
from rollkeeper.dice.beacon import Beacon
from rollkeeper.engine.events import Event, unpack
from rollkeeper.engine.null_game import NULL_GAME
from rollkeeper.engine.registry import rules_for
from rollkeeper.engine.schema import schema_conflict
from rollkeeper.v1.dice_pb2 import ChainCommitted, SaltFixed
from rollkeeper.v1.kit_pb2 import SchemaPinned
from rollkeeper.v1.table_pb2 import Ended, Open, Restore, TableCommand

# Each event is read, and then decided again.
STEPS_FOR_AN_EVENT: Final = 2


@dataclass(frozen=True)
class Verification:
    opening: Open
    # None stands for a withheld event.
    events: list[Event | None]
    rolls: int
    commitments: list[str]
    over: bool
    # Why the rulings could not be checked, if they were not.
    rules_unchecked: str
    # It names rules or events that this installation never had, as a forger could to escape the rules.
    is_foreign: bool
    # By a command's number: the events to tell in place of those logged, whose own words are not checked.
    reworded: dict[int, list[Event]]
    beacon: BeaconUse

    def untrusted(self, trusted: Beacon) -> list[Beacon]:
        """Return the game's other beacons. Whoever made their keys could foresee their rounds."""
        return [each for each in self.beacon.beacons if each != trusted]

    @property
    def theme_id(self) -> str:
        """The id of the text that last named the game's theme, or nothing."""
        sent = (event.body for event in reversed(self.events) if event and isinstance(event.body, TableCommand))
        return next((each.set_theme.id for each in sent if each.set_theme.id), self.opening.theme.id)

    @property
    def restores(self) -> dict[int, Restore]:
        """The restores that replaced the game's dice, by event number."""
        bodies = enumerate((event and event.body for event in self.events), 1)
        return {n: body.restore for n, body in bodies if isinstance(body, TableCommand) and body.HasField("restore")}


def verify(
    bundle: Bundle,
    *,
    signer: str = "",
    commitment: str = "",
    head: str = "",
    closed_at: int = 0,
    advance: Callable[[int], object] = lambda _: None,
    spread: Spread | None = None,
) -> Verification:
    """Verify a bundle, or raise Unsound or Uncheckable.

    The keywords are hashes or messages posted in chat, and the time at which the chat showed that head.
    `advance` is called with a number of steps whenever those are done, and `spread` shares out the work.
    """
    try:
        report = _check(bundle, advance, spread)
    except Uncheckable:
        # What cannot be understood can still be shown to have been changed.
        _check_signature(bundle)
        raise
    recorded = {
        "signer": [bundle.signer],
        "commitment": report.commitments,
        "head": [record.head for record in bundle.events],
        "salt": [event.body.salt.hex() for event in report.events if event and isinstance(event.body, SaltFixed)],
    }
    posted = {"signer": signer, "commitment": commitment, "head": head}
    check_announced(report.beacon, recorded["head"], head, closed_at, restored=bool(report.restores))
    check_posted(posted, recorded, over=report.over, restored=bool(report.restores))
    return report


def _check(bundle: Bundle, advance: Callable[[int], object], spread: Spread | None) -> Verification:
    # Any change breaks the hashes and the signature, so the checks that can say what changed go first.
    events = read_events(bundle, advance, spread)
    opening = _opening(bundle, events)
    end = next((n for n, event in enumerate(events, 1) if event and isinstance(event.body, Ended)), 0)
    if 0 < end < len(events):
        raise Unsound(f"An event has been added: the game ended at event {end}.")
    beacon = check_beacon(events)
    rolls = check_dice(events, bundle.luck, bundle.texts)
    check_hashes(bundle)
    shown = [event for event in events if event]
    if end and None in events:
        raise Unsound(f"The game is over, but event {events.index(None) + 1} is still withheld.")
    lacking = _why_rules_are_lacking(opening, shown)
    unchecked = lacking or ("orders are withheld until the game ends" if None in events else "")
    reworded = {} if unchecked else check_rules(rules_for(opening.game), shown, advance, spread)
    _check_signature(bundle)
    if bundle.signer != opening.signer.hex():
        raise Unsound("The signer is not the one that the game named when it opened.")
    commitments = [event.body.commitment.hex() for event in shown if isinstance(event.body, ChainCommitted)]
    is_older = 0 < opening.rules_version < rules_for(opening.game).rules_version
    is_foreign = bool(lacking) and not is_older
    return Verification(opening, events, rolls, commitments, bool(end), unchecked, is_foreign, reworded, beacon)


def _opening(bundle: Bundle, events: list[Event | None]) -> Open:
    first = events[0].body if events and events[0] else None
    if not isinstance(first, TableCommand) or first.open.code != bundle.code or not first.HasField("open"):
        raise Unsound("The first event does not open the game that the bundle names.")
    return first.open


def _why_rules_are_lacking(opening: Open, shown: list[Event]) -> str:
    game = rules_for(opening.game)
    if game is NULL_GAME:
        return f"the game {opening.game!r} is not installed here"
    if not game.has_rules(opening.rules_version):
        return f"it was played under rules version {opening.rules_version}, which release {opening.release} has"
    bodies = [event.body for event in shown]
    pinned = next((body for body in bodies if isinstance(body, SchemaPinned)), None)
    if pinned and game.schema and (conflict := schema_conflict(game, pinned.types, pinned.rules_version)):
        return conflict
    orders = [body.order.body for body in bodies if isinstance(body, TableCommand) and body.order.HasField("body")]
    # Emptied, since only its kind matters here. An unknown kind stays in its envelope.
    bodies += [unpack(Any(type_url=order.type_url)) for order in orders]
    is_newer = any(isinstance(body, Any) for body in bodies)
    return "it has a kind of event or order that this release does not know" if is_newer else ""


def _check_signature(bundle: Bundle) -> None:
    if not is_signed(bundle):
        raise Unsound("The signature does not match: the bundle was changed or cut after signing.")

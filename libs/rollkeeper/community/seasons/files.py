"""A leaderboard as a CSV file."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from itertools import count
from typing import Final, NamedTuple

from rollkeeper.engine.names.labels import LONGEST_NAME
from rollkeeper.engine.names.matching import fold
from rollkeeper.files import MOST_BYTES, Layout, Place, Row, Rows, csv_format
from rollkeeper.files.csv_format import ROUNDED_ID
from rollkeeper.messages import echo
from rollkeeper.v1.gateway_pb2 import PointsRecord

MOST_ROWS: Final = 100_000
POINTS: Final = range(-100_000_000, 100_000_001)
COUNTS: Final = range(POINTS.stop)
LONGEST_ACCOUNT: Final = 256

LAYOUT: Final = Layout(
    noun="player",
    table="players",
    # The rank is never read, since the points decide it.
    columns=("rank", "name", "platform", "account", "points", "wins", "games"),
    required=("points",),
    one_of=("name", "account"),
    unread=("rank",),
    aliases={
        **dict.fromkeys(("#", "place", "position", "pos", "no"), "rank"),
        **dict.fromkeys(("player", "player name", "user", "username", "nick", "nickname", "display name"), "name"),
        **dict.fromkeys(("id", "user id", "account id"), "account"),
        **dict.fromkeys(("score", "pts", "total", "total points"), "points"),
        "won": "wins",
        **dict.fromkeys(("played", "games played"), "games"),
    },
    most=MOST_ROWS,
    if_too_many="Split it into several.",
    text_only=("name", "platform", "account"),
)


class PointsEntry(NamedTuple):
    record: PointsRecord
    place: Place


def read_points(data: bytes) -> list[PointsEntry]:
    """Read a file's records, or raise BadFile with every mistake."""
    rows = Rows(data, LAYOUT)
    entries: list[PointsEntry] = []
    firsts: dict[tuple[str, str], Row] = {}
    for row in rows:
        record = _record(row)
        field = "account" if record.account else "name"
        if row.is_sound(field) and (first := firsts.setdefault(key_of(record), row)) is not row:
            cause = f"{echo(row.raw(field))} cannot be told from {echo(first.raw(field))}"
            row.fault(field, f"{cause} at {first.record.place(field)}. Give each player one row.")
        entries.append(PointsEntry(record, row.record.place))
    rows.check()
    return entries


def key_of(record: PointsRecord) -> tuple[str, str]:
    """Return a key that records share if they are about the same player."""
    return (f"{record.platform}:", record.account) if record.account else ("", fold(record.name))


def write_points(records: Iterable[PointsRecord]) -> bytes:
    return csv_format.write_csv(([getattr(each, name) for name in LAYOUT.columns] for each in records), LAYOUT)


def write_points_in_parts(records: Sequence[PointsRecord]) -> Iterator[bytes]:
    """Write as few files as can each be imported."""
    return _parts(list(_told_apart(records)))


def _parts(records: Sequence[PointsRecord]) -> Iterator[bytes]:
    if len(records) <= MOST_ROWS and len(whole := write_points(records)) <= MOST_BYTES:
        yield whole
        return
    yield from _parts(records[: len(records) // 2])
    yield from _parts(records[len(records) // 2 :])


def _told_apart(records: Sequence[PointsRecord]) -> Iterator[PointsRecord]:
    """Number namesakes who have no account, or an import would take them for one player given twice."""
    taken = {fold(record.name) for record in records if not record.account}
    seen: set[tuple[str, str]] = set()
    for record in records:
        if (key := key_of(record)) in seen:
            names = (record.name[: LONGEST_NAME - len(f" ({n})")] + f" ({n})" for n in count(2))
            record = copy(record)
            record.name = next(name for name in names if fold(name) not in taken)
            taken.add(fold(record.name))
        seen.add(key)
        yield record


def _record(row: Row) -> PointsRecord:
    record = PointsRecord(
        # As a platform's long names are cut everywhere else.
        name=row.text("name", LONGEST_ACCOUNT, "")[:LONGEST_NAME].strip(),
        platform=row.text("platform", LONGEST_ACCOUNT, "").lower(),
        account=row.text("account", LONGEST_ACCOUNT, ""),
        points=row.number("points", POINTS),
        wins=row.number("wins", COUNTS) if row.raw("wins") else None,
        games=row.number("games", COUNTS) if row.raw("games") else None,
    )
    if not record.name and not record.account and row.is_sound("name"):
        row.fault("name", "This is missing. Give the player's name, or their account.")
    if ROUNDED_ID.fullmatch(record.account):
        row.fault(
            "account", f"A spreadsheet has rounded {echo(record.account)}. Format the column as text, and retype."
        )
    return record

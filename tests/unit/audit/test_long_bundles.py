"""What only a long bundle gets: several cores, and a progress bar."""

import json
import os
import pty
import subprocess
import sys
from contextlib import suppress
from functools import partial

import pytest

from rollkeeper.audit import check_record, check_rules
from rollkeeper.audit.bundle import Unsound, read_bundle
from rollkeeper.audit.verify import STEPS_FOR_AN_EVENT, verify
from rollkeeper.forks import map_in_forks
from rollkeeper.v1.classic_pb2 import ClassicPartiesFormed
from rollkeeper.v1.table_pb2 import PhaseOpened
from tests.support.tables import logged
from tests.unit.audit.support import bundle_of, document_of, fault, finished, forged, in_turn, mid_game, signed

GAME = finished()
# The command, with its limit on a short bundle taken from the first argument.
PROGRAM = """
import sys
from rollkeeper_cli.commands import audit
audit._LONG_BUNDLE = int(sys.argv.pop(1))
audit.verify()
"""


@pytest.fixture(autouse=True)
def short_stretches(monkeypatch):
    for module in (check_record, check_rules):
        monkeypatch.setattr(module, "EVENTS_IN_A_STRETCH", 5)


# Other tests leave threads in this process, which the command does not have.
@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_what_the_workers_confirm_is_not_decided_again(monkeypatch):
    bundle, steps = bundle_of(GAME), []
    expected, decide, deciders = verify(bundle), check_rules.decide, []
    monkeypatch.setattr(check_rules, "decide", lambda *given: deciders.append(os.getpid()) or decide(*given))
    assert verify(bundle, advance=steps.append, spread=partial(map_in_forks, workers=2)) == expected
    assert (deciders, sum(steps)) == ([], STEPS_FOR_AN_EVENT * len(GAME.events))


FORGERIES = [
    *((PhaseOpened, lambda it: setattr(it, "due_at_us", 5), n) for n in range(len(logged(GAME, PhaseOpened)))),
    (ClassicPartiesFormed, lambda formed: formed.parties[0].seats.append(99), 0),
]


@pytest.mark.parametrize(("kind", "change", "which"), FORGERIES)
def test_a_forged_ruling_is_named_alike_however_the_work_is_shared(kind, change, which):
    document = forged(GAME, kind, change, which)
    with pytest.raises(Unsound, match="does not follow from the rules") as shared:
        verify(read_bundle(json.dumps(document).encode()), spread=in_turn)
    assert str(shared.value) == fault(document)


@pytest.mark.parametrize("index", [0, 4, 5, -1])
def test_a_changed_readable_form_is_named_alike_however_the_work_is_shared(index):
    document = document_of(GAME)
    document["events"][index]["event"]["at_us"] = "77"
    with pytest.raises(Unsound, match="at_us reads") as shared:
        verify(read_bundle(json.dumps(signed(document)).encode()), spread=in_turn)
    assert str(shared.value) == fault(document)


def test_withheld_events_are_read_alike_however_the_work_is_shared():
    bundle = bundle_of(mid_game())
    report = verify(bundle)
    assert None in report.events
    assert verify(bundle, spread=in_turn) == report


def test_a_record_that_cannot_be_folded_is_decided_in_turn(monkeypatch):
    monkeypatch.setattr(check_rules, "fold", lambda *_: 1 / 0)
    document = forged(GAME, *FORGERIES[-2])
    with pytest.raises(Unsound, match="a different PhaseOpened"):
        verify(read_bundle(json.dumps(document).encode()), spread=in_turn)


def test_a_forged_event_is_named_before_it_is_folded(monkeypatch):
    # Folding one may never end, as with an army of a billion models.
    folded, fold = [], check_rules.fold
    monkeypatch.setattr(check_rules, "fold", lambda *given: folded.extend(given[-1]) or fold(*given))
    document = forged(GAME, *FORGERIES[-1])
    with pytest.raises(Unsound, match="a different ClassicPartiesFormed"):
        verify(read_bundle(json.dumps(document).encode()), spread=in_turn)
    assert folded
    assert [event for event in folded if event not in GAME.events] == []


@pytest.mark.parametrize("doubted", [0, 1, 3])
def test_the_rest_is_decided_in_turn_after_a_stretch_that_is_not_confirmed(doubted):
    def doubting(function, items):
        yield from (item != doubted and function(item) for item in items)

    bundle, steps = bundle_of(GAME), []
    assert verify(bundle, advance=steps.append, spread=doubting) == verify(bundle)
    assert sum(steps) == STEPS_FOR_AN_EVENT * len(GAME.events)


def test_progress_is_shown_only_for_a_long_bundle_and_only_on_a_terminal(tmp_path):
    (file := tmp_path / "game.json").write_text(json.dumps(document_of(GAME)))

    def run(long_from: int, stderr: int):
        line = [sys.executable, "-c", PROGRAM, str(long_from), file]
        return subprocess.run(line, stdout=subprocess.PIPE, stderr=stderr, check=True)

    def on_a_terminal(long_from: int) -> tuple[bytes, bytes]:
        screen, terminal = pty.openpty()
        printed, shown = run(long_from, terminal).stdout, b""
        os.close(terminal)
        with os.fdopen(screen, "rb", buffering=0) as reader, suppress(OSError):
            while more := reader.read(4096):
                shown += more
        return printed, shown

    piped = run(1, subprocess.PIPE)
    assert (piped.stdout[:6], piped.stderr) == (b"Sound:", b"")
    assert on_a_terminal(len(GAME.events) + 1) == (piped.stdout, b"")
    printed, shown = on_a_terminal(len(GAME.events))
    assert (printed, b"Checking" in shown, b"100%" in shown) == (piped.stdout, True, True)

import re
from pathlib import Path

import pytest

from rollkeeper.files import BadFile
from rollkeeper.games.warband.files import FILES
from tests.support import ROOT

_PAGE = (ROOT / "docs" / "data-files.md").read_text("utf-8")
TERRAIN, LAYOUTS, ARMY_CSV = re.findall(r"```csv\n(.*?)```", _PAGE, re.DOTALL)
ARMY_TOML = Path(__file__).with_name("lamplighters.toml").read_text("utf-8")

_READERS = {file.id: file.read for file in FILES}


def read(kind: str, text: str | bytes):
    data = {"terrain": _READERS["terrain"](TERRAIN.encode(), {})}
    return _READERS[kind](text.encode() if isinstance(text, str) else text, data)


def faults(kind: str, text: str | bytes) -> list[str]:
    with pytest.raises(BadFile) as bad:
        read(kind, text)
    return bad.value.faults


def places(kind: str, text: str) -> list[str]:
    return [fault.partition(": ")[0] for fault in faults(kind, text)]

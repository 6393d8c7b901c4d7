import re

import pytest

from rollkeeper.games.scrolls import SCROLLS
from tests.support import ROOT

MANUAL = (ROOT / "docs/data-files.md").read_text("utf-8")
EXAMPLES = dict(re.findall(r"```csv (.+)\n([^`]+)```", MANUAL))


@pytest.mark.parametrize("file", SCROLLS.files, ids=lambda file: file.id)
def test_every_row_of_an_example_file_is_read(file):
    example = EXAMPLES[file.id]
    [(_, records)] = file.read(example.encode(), {}).ListFields()
    assert [each.name for each in records] == [line.split(",")[0] for line in example.splitlines()[1:]]

"""A program written against a release keeps working in every later one."""

import ast
import re
from importlib import import_module

import pytest

from rollkeeper import __version__
from tests.compatibility.releases import RELEASES, every_release
from tests.compatibility.surface import ADDRESSES, CLASSES, MODULES, UNPROMISED, described, platform_settings, surface
from tests.support import ROOT

CURE = "See `Keeping the promises` in docs/compatibility.md."


def promised(release):
    return (release / "surface.txt").read_text(encoding="utf-8").splitlines()


@pytest.fixture(scope="module")
def today():
    return surface()


def test_this_version_has_its_folder():
    assert __version__ in [release.name for release in RELEASES], "Run python -m tests.compatibility.make"


@every_release
def test_every_name_that_a_release_had_is_still_there_and_is_called_alike(release, today):
    assert [line for line in promised(release) if line not in today and not line.startswith("platform ")] == [], CURE


@pytest.mark.slow
@every_release
def test_every_platform_still_has_its_settings_and_needs_no_new_one(release):
    assert {line for line in promised(release) if line.startswith("platform ")} - platform_settings() == set(), CURE


def test_the_page_lists_what_the_packages_export_and_nothing_that_they_lack(today):
    for module in MODULES.keys() - {"rollkeeper", "rollkeeper.messages"}:
        assert sorted(MODULES[module] + UNPROMISED.get(module, [])) == sorted(import_module(module).__all__)
    only = [(name, re.findall("`(.+?)`", cell)) for name, cell in CLASSES.items() if cell.startswith("Only")]
    for member in (f".{name}.{member}" for name, members in only for member in members):
        assert any(re.search(rf"{member}\b", line) for line in today), member
    assert {f"page {path}" for path in ADDRESSES} <= today


def test_the_api_page_names_no_refusal_code_that_is_never_given(today):
    table = (ROOT / "docs/api.md").read_text().partition("| Refusal codes |")[2].partition("\n\n")[0]
    named = {f"code {code}" for row in table.splitlines() for code in re.findall(r"`(\w+)`", row.partition(" | ")[0])}
    assert (named - today, len(named) > 50) == (set(), True)


def test_the_examples_import_only_public_names():
    sources = [file.read_text() for file in ROOT.glob("examples/**/*.py") if "_pb2" not in file.name]
    sources += re.findall(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)
    used = set()
    for node in (node for source in sources for node in ast.walk(ast.parse(source))):
        if isinstance(node, ast.ImportFrom | ast.Import):
            used |= {".".join(filter(None, [getattr(node, "module", ""), each.name])) for each in node.names}
    public = {*MODULES, *(f"{module}.{name}" for module, names in MODULES.items() for name in names)}
    ours = {name for name in used if name.startswith("rollkeeper") and not re.match(r"rollkeeper\.v1\.(?!bus_)", name)}
    assert (ours - public, len(ours) > 10) == (set(), True)


FUNCTION = "def f(a: int, b: int = 1) -> int: ..."
RECORD = "class R(NamedTuple):\n a: int\n b: int = 0\n"
BASE = "class P(ABC):\n def m(self) -> None: ...\n"


@pytest.mark.parametrize(
    ("old", "new", "breaks"),
    [
        (FUNCTION, FUNCTION.replace("= 1", "= 1, c: int = 2"), False),
        (FUNCTION, FUNCTION.replace("b:", "c: int = 2, b:"), True),
        (FUNCTION, FUNCTION.replace("= 1", "= 1, *, c: int"), True),
        (FUNCTION, FUNCTION.replace("a:", "z:"), True),
        ("def f(a: int) -> int: ...", "def f(*, a: int) -> int: ...", True),
        (FUNCTION, FUNCTION.replace("-> int", "-> str"), True),
        (FUNCTION, f"async {FUNCTION}", True),
        (RECORD, f"{RECORD} c: int = 0", False),
        (RECORD, RECORD.replace(" b:", " c: int = 0\n b:"), True),
        (RECORD, RECORD.replace(" = 0", ""), True),
        (BASE, f"{BASE} def n(self) -> None: ...", False),
        (BASE, f"{BASE} @abstractmethod\n def n(self) -> None: ...", True),
    ],
)
def test_an_addition_keeps_every_line_and_a_break_does_not(old, new, breaks):
    assert bool(described("it", old) - described("it", new)) == breaks

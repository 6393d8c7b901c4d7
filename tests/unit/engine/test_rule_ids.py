import ast
import re
import tomllib
from importlib import resources
from pathlib import Path

from rollkeeper.engine.registry import games
from rollkeeper.engine.rulebook import COMMON
from tests.support import ROOT

TESTS = ROOT / "tests"


def rule_ids() -> set[str]:
    return set(COMMON.rules).union(*(game.rulebook.rules for game in games().values()))


def named_ids() -> set[str]:
    """Read from the files, so that it holds however few tests were selected."""
    nodes = (node for path in TESTS.rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes())))
    marks = (node for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func) == "pytest.mark.rules")
    scenarios = (tomllib.loads(path.read_text("utf-8")) for path in (TESTS / "scenarios").rglob("*.toml"))
    by_tests = {ast.literal_eval(argument) for mark in marks for argument in mark.args}
    return by_tests.union(*(scenario.get("rules", ()) for scenario in scenarios))


def test_every_rule_is_named_by_a_test_or_a_scenario():
    assert rule_ids() - named_ids() == set()


def test_no_test_or_scenario_names_a_rule_that_does_not_exist():
    assert named_ids() - rule_ids() == set()


def test_every_id_on_a_rules_page_can_be_looked_up():
    pages = Path(str(resources.files("rollkeeper"))).rglob("rules.md")
    assert {rule for page in pages for rule in re.findall(r"\b[A-Z]+-\d+\b", page.read_text("utf-8"))} == rule_ids()

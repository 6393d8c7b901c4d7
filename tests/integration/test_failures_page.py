"""docs/observability.md#failures quotes what is really logged and shown."""

import ast
import re

from tests.support import ROOT

PAGE = (ROOT / "docs" / "observability.md").read_text().partition("\n## Failures\n")[2]
ROWS = [line.split(" | ") for line in PAGE.splitlines() if line.startswith("| ") and "In the log" not in line]


def logged():
    """Each call such as `log.warning("overloaded", limit=1)`, as its level, event and fields."""
    for path in (*ROOT.glob("libs/**/*.py"), *ROOT.glob("services/**/*.py")):
        if "runtime.logs import" in (source := path.read_text()):
            for call in ast.walk(ast.parse(source)):
                match call:
                    case ast.Call(ast.Attribute(ast.Name("log"), level), [ast.Constant(event)], fields):
                        yield level, event, {field.arg for field in fields}


def test_every_log_line_and_field_that_the_page_quotes_is_logged():
    fields = {}
    for _, event, names in logged():
        fields.setdefault(event, set()).update(names)
    assert len(ROWS) > 20
    for failure, in_the_log, *_ in ROWS:
        quoted = set(re.findall("`(.+?)`", in_the_log)) - {"up", "member:"}
        known = {name for event in quoted & fields.keys() for name in (event, *fields[event])}
        assert quoted <= known, failure


def test_every_error_that_a_service_logs_is_on_the_page():
    errors = {event for level, event, _ in logged() if level in ("error", "exception")}
    assert {event for event in errors if f"`{event}`" not in PAGE} == set()


def test_every_label_that_the_page_puts_in_bold_is_in_the_console():
    files = [path for kind in ("py", "html") for path in ROOT.glob(f"services/rollkeeper_console/**/*.{kind}")]
    console = "".join(path.read_text() for path in files)
    labels = set(re.findall(r"\*\*(.+?)\*\*", PAGE))
    assert labels
    assert {label for label in labels if not re.search(f'[">]{label}["<]', console)} == set()

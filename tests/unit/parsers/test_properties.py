"""Whatever a parser is given, it reads it or refuses it with a reason. `scripts/fuzz.py` looks further."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rollkeeper.chat import grammar
from rollkeeper.engine.refusal import Refusal
from rollkeeper.messages import as_text
from scripts.parsers import AWKWARD, TARGETS, parsers_of

EDITS = st.lists(
    st.tuples(st.integers(0, 2**20), st.integers(0, 12), st.sampled_from(AWKWARD) | st.binary(max_size=4)),
    min_size=1,
    max_size=4,
)

every_target = pytest.mark.parametrize("target", TARGETS)


@every_target
@settings(derandomize=True, max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(picks=st.tuples(st.integers(0, 999), st.integers(0, 999)), edits=EDITS)
def test_a_damaged_input_is_read_or_refused_and_the_same_way_twice(target, picks, edits):
    parser = (parsers := parsers_of(target))[picks[0] % len(parsers)]
    data = parser.samples[picks[1] % len(parser.samples)]
    for place, cut, added in edits:
        at = place % (len(data) + 1)
        data = data[:at] + added + data[at + cut :]
    assert parser.read(data) == parser.read(data)


@every_target
def test_each_parser_has_a_sample_that_it_accepts(target):
    for parser in parsers_of(target):
        assert any(parser.read(sample) == "" for sample in parser.samples), parser.name


@every_target
def test_an_input_past_the_limit_is_refused_for_its_size(target):
    for parser in (parser for parser in parsers_of(target) if parser.limit):
        assert parser.too_large in parser.read(b"a" * (parser.limit + 1)), parser.name


def test_a_post_is_read_up_to_its_limit_of_marks_and_refused_past_it():
    post = "**SUPPORT** " + "and so on\n" * (grammar.MOST_MARKS - 4)
    assert grammar.parse(post).verb == "support"
    with pytest.raises(Refusal) as refused:
        grammar.parse(post + "\n")
    assert "2,000 marks" in as_text(refused.value.words)


def test_a_squad_of_too_many_rows_is_refused_before_they_are_compared():
    squads = next(parser for parser in parsers_of("files") if parser.name == "squads")
    csv = next(sample for sample in squads.samples if sample.startswith(b"army,"))
    assert "A squad may have 40 models" in squads.read(csv + csv.splitlines(keepends=True)[-1] * 500)

"""Loading the facts that a feature asks for."""

import pytest

from rollkeeper.commands.facts import Fact
from rollkeeper.store.facts.bindings import Caches, loads
from rollkeeper.store.facts.source import FactSource


def giving(value):
    async def load(connection):
        return value

    return load


async def test_two_facts_with_one_description_keep_their_own_loaders():
    first, second = Fact("Copied."), Fact("Copied.")
    source = FactSource(Caches(), [loads(first, giving(1)), loads(second, giving(2))])
    assert await source.run(lambda facts: (facts(first), facts(second)), lambda load: load(None)) == (1, 2)


async def test_a_fact_with_no_loader_is_named_with_the_cure():
    with pytest.raises(LookupError, match=r"The motto.*store/facts"):
        await FactSource(Caches()).run(lambda facts: facts(Fact("The motto.")), lambda load: load(None))

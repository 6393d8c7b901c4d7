"""The facts and effects of games."""

from rollkeeper.store.facts.bindings import Binding, Caches


def bindings(caches: Caches) -> list[Binding]:
    return []

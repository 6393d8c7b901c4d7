"""The facts and effects of roles, sanctions and accounts."""

from rollkeeper.store.facts.bindings import Binding, Caches


def bindings(caches: Caches) -> list[Binding]:
    return []

"""The facts and effects of seasons, disputes and wallets."""

from rollkeeper.store.facts.bindings import Binding, Caches


def bindings(caches: Caches) -> list[Binding]:
    return []

"""Finding the thing, such as an item or a squad, that a player names in part (G-13). `names` finds the players."""

from collections.abc import Sequence

from rollkeeper.engine.names.matching import fold


def meant_by(typed: str, names: Sequence[str]) -> list[int]:
    """Return the indices of the names that match exactly or, if none does, of those with a word that begins so."""
    key = fold(typed)
    whole = [n for n, name in enumerate(names) if fold(name) == key]
    return whole or [n for n, name in enumerate(names) if any(fold(w).startswith(key) for w in (name, *name.split()))]

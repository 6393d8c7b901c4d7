"""Finding the thing, such as an item or a squad, that a player names in part (G-13). `names` finds the players."""

from collections.abc import Sequence

from rollkeeper.engine.names.matching import fold


def meant_by(typed: str, names: Sequence[str]) -> list[int]:
    """The indices of the names that are as typed or, with none, of those that begin so or have a word that does."""
    key = fold(typed)
    whole = [n for n, name in enumerate(names) if fold(name) == key]
    return whole or [n for n, name in enumerate(names) if any(fold(w).startswith(key) for w in (name, *name.split()))]

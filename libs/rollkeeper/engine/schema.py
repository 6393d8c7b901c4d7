"""Comparing what a game stores now with what it pinned when a table started."""

from collections.abc import Mapping

from rollkeeper.engine.game import AnyGame


def schema_conflict(game: AnyGame, pinned: Mapping[str, str], rules_version: int) -> str:
    """Say why the installed game cannot go on with a table that pinned these types, or "" if it can."""
    if pinned == game.schema:
        return ""
    changes = [
        f"{name} was ({was}), and is now ({game.schema[name]})"
        if name in game.schema
        else f"{name} has been renamed or removed"
        for name, was in sorted(pinned.items())
        if game.schema.get(name) != was
    ]
    if not changes and rules_version == game.rules_version:
        added = ", ".join(sorted(game.schema.keys() - pinned.keys()))
        changes = [f"it has gained {added} without a higher `rules_version`"]
    return f"{game.title} has changed since it was started: {'; '.join(changes)}" if changes else ""

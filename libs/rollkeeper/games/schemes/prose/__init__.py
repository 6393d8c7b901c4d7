"""Finding the commands in a forum post (SC-0)."""

from rollkeeper.games.schemes.prose.commands import commands_in
from rollkeeper.games.schemes.prose.markup import render
from rollkeeper.games.schemes.prose.titles import hosting_line

__all__ = ["find_commands"]


def find_commands(post: str) -> str:
    """Return the post's commands as one chat line, or nothing if it has none."""
    page = render(post)
    return hosting_line(page.text) or "; ".join(dict.fromkeys(commands_in(page)))

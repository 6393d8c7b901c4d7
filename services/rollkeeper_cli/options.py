"""Options that mean the same in every command that has them."""

import click

from rollkeeper.engine.names.labels import LONGEST_NAME
from rollkeeper.messages import tidy

community_option = click.option("--community", metavar="NAME", type=str.lower, help="Needed only if there are several.")


def checked_name(_context: click.Context, _parameter: click.Parameter, typed: str | None) -> str:
    """A callback for a person's or a room's name. Empty if the option is not given."""
    if typed is not None and not 0 < len(tidy(typed)) <= LONGEST_NAME:
        raise click.BadParameter(f"give a name of 1 to {LONGEST_NAME} characters.")
    return tidy(typed or "")

from typing import Final

import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

# With this set, the program answers the shell in place of running a command.
VARIABLE: Final = "_ROLLKEEPER_COMPLETE"
_SHELLS: Final = {shell.name: shell for shell in (BashComplete, ZshComplete, FishComplete)}


@click.command()
@click.argument("shell", type=click.Choice(list(_SHELLS)))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that makes Tab complete in a shell.

    \b
    In ~/.bashrc:                   eval "$(rollkeeper completion bash)"
    In ~/.zshrc, after compinit:    eval "$(rollkeeper completion zsh)"
    In ~/.config/fish/config.fish:  rollkeeper completion fish | source
    """
    click.echo(_SHELLS[shell](context.find_root().command, {}, "rollkeeper", VARIABLE).source())


def complete_game(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
    """Complete the name of a game that bots can play."""
    # Not at the top, since every start imports this module.
    from rollkeeper.engine.registry import refereed_games

    return [name for name in refereed_games() if name.startswith(typed)]

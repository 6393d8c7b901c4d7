"""The entry point. Commands are imported on demand, so that each starts without the others' libraries."""

import ast
import atexit
import gc
import os
import sys
from importlib import import_module, resources
from typing import Final

import click
from click.shell_completion import CompletionItem

from rollkeeper import __version__
from rollkeeper_cli.commands.completion import VARIABLE
from rollkeeper_local.output import PROGRAM

_OBJECTS_BETWEEN_COLLECTIONS: Final = 50_000
# Each command's module in `commands`, in the order of the help page.
_COMMANDS: Final = {
    "up": "up",
    "init": "init",
    "doctor": "doctor",
    "login": "login",
    "chat": "chat",
    "demo": "demo",
    "scenario": "scenario",
    "simulate": "simulate",
    "drill": "drill",
    "bench": "bench",
    "board": "board",
    "export": "export",
    "verify": "audit",
    "replay": "audit",
    "check-roll": "audit",
    "characters": "characters",
    "points": "points",
    "themes": "themes",
    "data": "data",
    "token": "token",
    "backup": "backup",
    "restore": "backup",
    "rebuild": "database",
    "migrate": "database",
    "service": "service",
    "adapter": "adapter",
    "completion": "completion",
}


class _InOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)


class _Commands(_InOrder):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module = import_module(f"rollkeeper_cli.commands.{_COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name.replace("-", "_"))
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        _outline().format_commands(ctx, formatter)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        outline = _outline()
        outline.params = self.params
        return outline.shell_complete(click.Context(outline, **self.context_settings), incomplete)


def _outline() -> click.Group:
    """Build a group of each command's name and help from its source, because importing them all takes seconds."""
    outline = _InOrder()
    for name, module in _COMMANDS.items():
        source = (resources.files("rollkeeper_cli.commands") / f"{module}.py").read_text(encoding="utf-8")
        body = ast.parse(source).body
        functions = {each.name: each for each in body if isinstance(each, ast.FunctionDef | ast.AsyncFunctionDef)}
        outline.add_command(click.Command(name, help=ast.get_docstring(functions[name.replace("-", "_")])))
    return outline


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="rollkeeper")
def rollkeeper() -> None:
    """A referee for dice and turn games played in chat."""


def main() -> None:
    # Imports and a service's batches make thousands of objects, and no cycles worth searching for. Nor does the exit.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    # gRPC's C core logs to standard error, and its fork handlers are of no use to a process that only execs.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
    for stream in (sys.stdout, sys.stderr):
        # A name that this terminal cannot show must not end the game.
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    rollkeeper(prog_name=PROGRAM, complete_var=VARIABLE)

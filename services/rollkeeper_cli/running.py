"""Running a command's coroutine, with foreseeable failures as one line each."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Concatenate, Final, ParamSpec

import asyncpg
import click

from rollkeeper.client import ClientError
from rollkeeper.runtime.logs import configure_logs
from rollkeeper.runtime.service import until_signalled
from rollkeeper.runtime.settings import Settings, SetupError
from rollkeeper.runtime.tracing import configure_tracing
from rollkeeper.store.database import OUTAGES, describe
from rollkeeper_local.errors import LocalError

P = ParamSpec("P")

INTERRUPTED: Final = 130


def async_command(work: Callable[Concatenate[Settings, P], Awaitable[None]]) -> Callable[P, None]:
    """Make a click callback of a coroutine function whose first argument is the settings."""

    @wraps(work)
    def callback(*arguments: P.args, **options: P.kwargs) -> None:
        run(lambda settings: work(settings, *arguments, **options))

    return callback


def run(work: Callable[[Settings], Awaitable[None]], *, ends_by_signal: bool = False) -> None:
    async def main() -> None:
        await work(Settings.from_environment())

    configure_logs("cli", "error")
    configure_tracing("cli")
    try:
        finished = asyncio.run(until_signalled(main()))
    except (SetupError, LocalError, ClientError) as error:
        raise click.ClickException(str(error)) from None
    except BrokenPipeError:
        raise
    except (*OUTAGES, asyncpg.PostgresError) as error:
        raise click.ClickException(f"The database failed: {describe(error)}. See to that, and try again.") from None
    if not finished and not ends_by_signal:
        raise SystemExit(INTERRUPTED)

import json

import click

from rollkeeper.runtime.settings import Settings
from rollkeeper_bench import report
from rollkeeper_bench.runner import Results, Sizes, run_bench
from rollkeeper_bench.wide import report as wide_report
from rollkeeper_bench.wide.runner import run_wide
from rollkeeper_cli.running import run


@click.command()
@click.option("--peer", is_flag=True, help="Measure boardgame.io too, on the same PostgreSQL. Needs Node.js and npm.")
@click.option(
    "--all",
    "everything",
    is_flag=True,
    help="Also measure waiting games, deadlines, a restart, rebuilds, a long log and an idle stack. "
    "Takes about 20 minutes, and 7 GB of disk.",
)
@click.option(
    "--wide",
    is_flag=True,
    help="Instead, time every chat command, command, RPC and page, on a usual installation and on one ten times as "
    "large. Takes about 5 minutes.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")
def bench(peer: bool, everything: bool, wide: bool, as_json: bool) -> None:
    """Measure a throwaway stack while it plays 200 games at once.

    It touches no installation. A missed target is reported, and does not change the exit status.
    """
    if wide and (peer or everything):
        raise click.UsageError("--wide is a run of its own. Leave out --peer and --all.")
    results: Results = {}

    async def work(_: Settings) -> None:
        results.update(await (run_wide() if wide else run_bench(Sizes(), with_peer=peer, everything=everything)))

    run(work)
    shown = wide_report if wide else report
    click.echo(json.dumps(shown.as_json(results)) if as_json else shown.as_text(results))

import json

import click

from rollkeeper.runtime.settings import Settings
from rollkeeper_bench import report
from rollkeeper_bench.runner import Results, Sizes, run_bench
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
@click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")
def bench(peer: bool, everything: bool, as_json: bool) -> None:
    """Measure a throwaway stack while it plays 200 games at once.

    It touches no installation. A missed target is reported, and does not change the exit status.
    """
    results: Results = {}

    async def work(_: Settings) -> None:
        results.update(await run_bench(Sizes(), with_peer=peer, everything=everything))

    run(work)
    click.echo(json.dumps(report.as_json(results)) if as_json else report.as_text(results))

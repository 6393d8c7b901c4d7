"""infra/'s scrape config, rules and dashboards, against a real Prometheus."""

import json
import re
import shutil
from contextlib import ExitStack
from importlib.metadata import entry_points
from pathlib import Path
from urllib.parse import urlencode

import pytest
import yaml

from rollkeeper_local.program import SERVICES
from tests.platforms import programs
from tests.platforms.discourse.world import world
from tests.platforms.driver import venue_in
from tests.support import ROOT
from tests.support.harness import until
from tests.support.probes import address_of, get

INFRA = ROOT / "infra"
CONFIG = INFRA / "prometheus/prometheus.yml"
ALERTS = [r for g in yaml.safe_load(CONFIG.with_name("alerts.yml").read_text())["groups"] for r in g["rules"]]
DASHBOARDS = [json.loads(file.read_text()) for file in sorted(INFRA.glob("grafana/dashboards/*.json"))]
PANELS = [panel for dashboard in DASHBOARDS for panel in dashboard["panels"]]
QUERIES = [target["expr"].replace("$__rate_interval", "1m") for panel in PANELS for target in panel["targets"]]
_OWN_FILES = ("--config.file=prometheus.yml", "--storage.tsdb.path=data")
SELECTOR = re.compile(r"\b(?:rollkeeper|process)_\w+(?:\{[^}]*\})?")


@pytest.fixture(scope="session")
async def bin_folder():
    """The machine's own Prometheus, or else Debian's, unpacked into the cache. conda-forge's has no promtool."""
    if (own := shutil.which("promtool")) and shutil.which("prometheus", path=Path(own).parent):
        return Path(own).parent

    async def install(folder):
        async with programs.debian(folder, "Or install Prometheus, with promtool, in one folder on PATH.") as unpack:
            await unpack("prometheus")
            # Later releases of Debian package the two apart.
            if not (folder / "usr/bin/promtool").exists():
                await unpack("promtool")

    return await programs.installed("prometheus", install) / "usr/bin"


@pytest.mark.parametrize("arguments", ["check config prometheus.yml", "test rules alerts.test.yml"])
async def test_promtool_passes(bin_folder, arguments):
    await programs.run(bin_folder / "promtool", *arguments.split(), folder=CONFIG.parent, cure="")


def test_every_service_and_platform_is_scraped():
    (job,) = yaml.safe_load(CONFIG.read_text())["scrape_configs"]
    platforms = entry_points(group="rollkeeper.platforms").names
    assert {name for found in job["dns_sd_configs"] for name in found["names"]} == {*SERVICES, *platforms}


def test_every_alert_is_documented_and_tested():
    manual, cases = (ROOT / "docs/observability.md").read_text(), CONFIG.with_name("alerts.test.yml").read_text()
    alerts = {rule["alert"] for rule in ALERTS}
    assert set(re.findall(r"`(Rollkeeper\w+)`", manual)) == set(re.findall(r"'\{alertname=\"(\w+)", cases)) == alerts


def test_every_panel_names_a_data_source_that_is_provisioned():
    sources = yaml.safe_load((INFRA / "grafana/provisioning/datasources/rollkeeper.yml").read_text())["datasources"]
    assert {panel["datasource"]["uid"] for panel in PANELS} == {s["uid"] for s in sources if s["type"] == "prometheus"}


def configured_for(targets, folder):
    """The shipped file, but with the addresses that DNS would have given, and in more of a hurry."""
    config = yaml.safe_load(CONFIG.read_text())
    (job,) = config["scrape_configs"]
    del job["dns_sd_configs"]
    job["static_configs"] = [{"targets": [at], "labels": {"__meta_dns_name": name}} for name, at in targets.items()]
    config["global"] = {"scrape_interval": "2s", "evaluation_interval": "2s"}
    config["rule_files"] = [str(CONFIG.with_name(name)) for name in config["rule_files"]]
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config))


async def test_prometheus_finds_all_that_the_dashboards_and_rules_ask_of_a_running_stack(stack, bin_folder, tmp_path):
    async def ask(path, **parameters):
        status, text = await get(address, f"/api/v1/{path}?{urlencode(parameters)}")
        assert status == 200, text
        return json.loads(text)["data"]

    async def all_answer():
        """With a number: a quantile of nothing is NaN."""
        await room.do("Host", "host classic")
        await room.do("Host", "abort")
        for query in list(unanswered):
            if any(each["value"][1] != "NaN" for each in (await ask("query", query=query))["result"]):
                unanswered.remove(query)
        return not unanswered

    async def rules_evaluated():
        rules = [rule for group in (await ask("rules"))["groups"] for rule in group["rules"]]
        return all(rule["health"] != "unknown" for rule in rules) and rules

    unanswered = {*QUERIES, *(found for rule in ALERTS for found in SELECTOR.findall(rule["expr"]))}
    async with (
        world(tmp_path) as forum,
        venue_in(forum, "discourse", stack, tmp_path, start=False) as venue,
        stack.room() as room,
    ):
        venue.env["ROLLKEEPER_METRICS_LISTEN"] = "127.0.0.1:0"
        await venue.start()
        adapter = venue.bot.logged("serving metrics")[0]["address"]
        configured_for({"discourse": adapter} | {name: address_of(stack, name) for name in SERVICES}, tmp_path)
        with ExitStack() as ports:
            address = f"127.0.0.1:{programs.free_port(ports)}"
            program = (bin_folder / "prometheus", f"--web.listen-address={address}", *_OWN_FILES)
            async with programs.running(*program, log=tmp_path / "prometheus.log", ready="Server is ready"):
                try:
                    await until(all_answer, 120)
                except TimeoutError:
                    pytest.fail(f"Prometheus has nothing for {unanswered}")
                rules = await until(rules_evaluated)
                connected = await ask("query", query='rollkeeper_platform_connected{service="discourse"}')

    assert {rule["name"]: rule["health"] for rule in rules} == {rule["alert"]: "ok" for rule in ALERTS}
    assert [each["value"][1] for each in connected["result"]] == ["1"]

"""The Dockerfile's build stage, with no engine: its steps run here, on what .dockerignore lets through."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from rollkeeper_adapters.settings_file import platforms
from tests.packaging.install.support import new_home, output_of
from tests.support import ROOT

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1200)]

PREFIX = "/opt/rollkeeper"
STAGE = (ROOT / "infra/Dockerfile").read_text().replace("\\\n", "").partition(" AS build\n")[2].partition("\nFROM ")[0]
LOAD_EVERY_PLUG_IN = """
from importlib.metadata import entry_points
for kind in ("games", "platforms"):
    print(*(each.name for each in entry_points(group=f"rollkeeper.{kind}") if each.load()))
"""


def copy_context(folder):
    for pattern in re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE):
        for source in ROOT.glob(pattern):
            (target := folder / source.relative_to(ROOT)).parent.mkdir(parents=True, exist_ok=True)
            (shutil.copytree if source.is_dir() else shutil.copy)(source, target)


async def test_what_it_builds_has_every_platform_and_no_installer_and_plays_a_game(servers, tmp_path):
    source, prefix = tmp_path / "source", tmp_path / "prefix"
    copy_context(source)
    path = os.pathsep.join([f"{prefix}/bin", str(Path(sys.executable).parent), os.defpath])
    urls = {"ROLLKEEPER_DATABASE_URL": await servers.new_database(), "ROLLKEEPER_BROKER_URL": servers.broker_url}
    env = new_home(tmp_path, PATH=path, PYTHONPATH="", **urls)
    for step in re.findall(r"^RUN (.+)", STAGE, re.MULTILINE):
        await output_of("sh", "-c", step.replace(PREFIX, str(prefix)), env=env, cwd=source)
    shutil.rmtree(source)

    assert list(prefix.glob("bin/pip*")) == []
    loaded = await output_of(prefix / "bin/python", "-c", LOAD_EVERY_PLUG_IN, env=env, cwd=tmp_path)
    assert {*loaded.split()} > {*platforms()}
    assert "wins Classic!" in await output_of(prefix / "bin/rollkeeper", "demo", "classic", env=env, cwd=tmp_path)

import asyncio
import os
import subprocess
import sys
from pathlib import Path

import click
import pytest

from rollkeeper_cli.commands.completion import VARIABLE
from rollkeeper_cli.main import rollkeeper
from tests.packaging.install.support import output_of
from tests.platforms import programs
from tests.support.harness import clean_environment

ENV = clean_environment(PATH=f"{Path(sys.executable).parent}:{os.defpath}", TERM="xterm")
# Each line, and what Tab makes of it.
CASES = {
    "rollkeeper simu": "simulate",
    "rollkeeper demo warb": "warband",
    "rollkeeper token create --water": "--watermarks",
    "rollkeeper verify my-g": "my-game.json",
}


async def debians_shells():
    async def install(folder):
        async with programs.debian(folder, "They run on Debian 12.") as unpack:
            await unpack("zsh", "zsh-common", "fish", "fish-common", "libpcre2-32-0")

    root = await programs.installed("debian-shells", install)
    return root, next(root.glob("usr/lib/*-linux-gnu"))


async def test_tab_completes_commands_games_options_and_files_in_bash(tmp_path):
    await press_tab(["bash", "--norc", "-i"], 'eval "$(rollkeeper completion bash)"', tmp_path)


@pytest.mark.slow
async def test_and_in_zsh(tmp_path):
    root, libraries = await debians_shells()
    (tmp_path / ".zshenv").write_text(f"module_path=({libraries}/zsh/*); fpath=({root}/usr/share/zsh/**/*(/))")
    (tmp_path / ".zshrc").write_text("autoload compinit; compinit -u")
    await press_tab([root / "bin/zsh", "-i"], 'eval "$(rollkeeper completion zsh)"', tmp_path)


@pytest.mark.slow
async def test_and_in_fish(tmp_path):
    root, libraries = await debians_shells()
    (tmp_path / "my-game.json").touch()
    script = [f"set fish_function_path {root}/usr/share/fish/functions", "rollkeeper completion fish | source"]
    script += [f"complete --do-complete '{line}'" for line in CASES]
    env = ENV | {"HOME": str(tmp_path), "LD_LIBRARY_PATH": str(libraries)}
    offered = await output_of(root / "usr/bin/fish", "-c", "\n".join(script), env=env, cwd=tmp_path)
    assert [line.split()[0] for line in offered.splitlines()] == [*CASES.values()]


async def press_tab(argv, set_up, tmp_path):
    keyboard, terminal = os.openpty()
    (tmp_path / "my-game.json").touch()
    ends = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    process = await asyncio.create_subprocess_exec(
        "setsid", "--ctty", *argv, env=ENV | {"HOME": str(tmp_path)}, cwd=tmp_path, **ends
    )
    screen = bytearray()
    asyncio.get_running_loop().add_reader(keyboard, lambda: screen.extend(os.read(keyboard, 4096)))
    # Ctrl-A goes to the start of the completed line, which is then written down and not run.
    lines = [set_up, *(f"{line}\t >> typed\x01echo " for line in CASES), "exit"]
    os.write(keyboard, "".join(f"{line}\n" for line in lines).encode())
    try:
        await asyncio.wait_for(process.wait(), 120)
    finally:
        asyncio.get_running_loop().remove_reader(keyboard)
        os.close(keyboard)
        os.close(terminal)
    assert [line.split()[-1] for line in (tmp_path / "typed").read_text().splitlines()] == [*CASES.values()], screen


def test_the_commands_are_listed_without_importing_them():
    asking = {VARIABLE: "zsh_complete", "COMP_WORDS": "rollkeeper ", "COMP_CWORD": "1", "PYTHONPROFILEIMPORTTIME": "1"}
    ran = subprocess.run(["rollkeeper"], env=ENV | asking, capture_output=True, text=True, check=True)
    assert ("click" in ran.stderr, "grpc" in ran.stderr, "protobuf" in ran.stderr) == (True, False, False)

    context = click.Context(rollkeeper)
    commands = {name: rollkeeper.get_command(context, name) for name in rollkeeper.list_commands(context)}
    expected = [line for name, command in commands.items() for line in ("plain", name, command.get_short_help_str())]
    assert ran.stdout.splitlines() == expected

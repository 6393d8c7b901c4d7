"""Waiting, and looking at processes from the outside."""

import asyncio
import json
import sys
from collections.abc import Callable, Iterable
from typing import Any

import asyncpg
import psutil

from rollkeeper_local.home import Home
from rollkeeper_local.program import Program


async def until(condition: Callable[[], object], timeout: float = 60) -> None:
    async with asyncio.timeout(timeout):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.02)


def python_program(name: str, setup: str = "", **options: Any) -> Program:
    """Runs `setup`, says that it is up, and waits for a signal."""
    code = f"import os, signal, subprocess, sys\n{setup}\nprint('is up')\nwhile True: signal.pause()"
    return Program(name, [sys.executable, "-u", "-c", code], **{"ready_line": "is up", **options})


def recorded_pids(home: Home) -> dict[str, int]:
    return {name: entry["pid"] for name, entry in json.loads((home.path / "pids.json").read_text()).items()}


def family(*pids: int) -> list[psutil.Process]:
    heads = [psutil.Process(pid) for pid in pids]
    return heads + [descendant for head in heads for descendant in head.children(recursive=True)]


def survivors(processes: Iterable[psutil.Process]) -> list[psutil.Process]:
    return [process for process in processes if _is_alive(process)]


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


async def query(url: str, statement: str) -> Any:
    connection = await asyncpg.connect(url)
    try:
        return await connection.fetchval(statement)
    finally:
        await connection.close()

"""Settings, from the environment. docs/operating.md lists them."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Final

from rollkeeper.files.text import decode_text

DEFAULT_PORT: Final = 7655
DEFAULT_CONSOLE_PORT: Final = 7656
# Each may instead be read from the file that ROLLKEEPER_<NAME>_FILE names.
SECRETS: Final = ("database_url", "broker_url", "token")
LARGEST_SECRET: Final = 4096


class SetupError(Exception):
    """Something that the operator must put right. The message names the cause and the cure."""


@dataclass(frozen=True)
class Settings:
    """Each field is read from ROLLKEEPER_<NAME>."""

    database_url: str = field(default="", repr=False)
    broker_url: str = field(default="", repr=False)
    keys: str = ""
    disk: str = ""
    listen: str = ""
    console_listen: str = ""
    console_url: str = ""
    metrics_listen: str = ""
    tls_cert: str = ""
    tls_key: str = ""
    gateway: str = ""
    token: str = field(default="", repr=False)
    tls_ca: str = ""
    queues: int = field(default=1, metadata={"allowed": range(1, 65)})
    replicas: int = field(default=1, metadata={"allowed": range(1, 65)})
    replica: int = field(default=0, metadata={"allowed": range(64)})
    cached_streams: int = field(default=10_000, metadata={"allowed": range(1, 10**7 + 1)})
    rate_limit: int = field(default=20, metadata={"allowed": range(1, 10**6 + 1)})
    log_level: str = "info"

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> "Settings":
        values: dict[str, Any] = {}
        for setting in fields(cls):
            if text := environment.get(variable(setting.name), "").strip():
                allowed = setting.metadata.get("allowed")
                values[setting.name] = _number(setting.name, text, allowed) if allowed else text
        for name in SECRETS:
            named_by = variable(f"{name}_file")
            if name not in values and (file := environment.get(named_by, "").strip()):
                values[name] = read_secret(Path(file), f"Check {named_by}.")
        if url := values.get("console_url"):
            values["console_url"] = _origin(url)
        settings = cls(**values)
        if settings.replica >= settings.replicas:
            raise SetupError("ROLLKEEPER_REPLICA counts from 0, so it must be below ROLLKEEPER_REPLICAS.")
        if settings.log_level.lower() not in ("debug", "info", "warning", "error"):
            raise SetupError("ROLLKEEPER_LOG_LEVEL must be debug, info, warning or error.")
        if settings.metrics_listen:
            host_and_port("metrics_listen", settings.metrics_listen)
        return settings

    def required(self, name: str) -> str:
        value: str = getattr(self, name)
        if not value:
            raise SetupError(f"Set {variable(name)}, or let `rollkeeper up` start this service.")
        return value


def variable(name: str) -> str:
    return f"ROLLKEEPER_{name.upper()}"


def read_secret(path: Path, cure: str) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_SECRET + 1)
        text = decode_text(data).strip()
    except OSError as error:
        raise SetupError(f"Cannot read {path}: {error.strerror}. {cure}") from None
    except ValueError:
        text = ""
    if not (text and text.isprintable() and len(data) <= LARGEST_SECRET):
        raise SetupError(f"{path} must hold one line, of at most {LARGEST_SECRET:,} bytes. {cure}")
    return text


def _origin(url: str) -> str:
    if re.fullmatch(r"https?://[\w.:\[\]-]+/?", url):
        return url.removesuffix("/")
    raise SetupError(f"ROLLKEEPER_CONSOLE_URL must be like https://dice.example.org, with no path, not {url!r}.")


def host_and_port(name: str, address: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    if host and "/" not in host and port.isdecimal() and len(port) < 6 and int(port) < 2**16:
        return host, int(port)
    raise SetupError(f"{variable(name)} must be HOST:PORT, such as 127.0.0.1:9464, not {address!r}.")


def _number(name: str, text: str, allowed: range) -> int:
    if text.isdecimal() and len(text) < 12 and int(text) in allowed:
        return int(text)
    raise SetupError(f"{variable(name)} must be a number from {allowed[0]} to {allowed[-1]}, not {text!r}.")

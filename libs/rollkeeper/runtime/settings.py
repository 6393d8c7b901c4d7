"""Settings, read from the environment. The manual's table is generated from the fields of `Settings`."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any, Final

import msgspec

from rollkeeper.dice.beacon import QUICKNET, QUICKNET_RELAYS, Beacon

DEFAULT_COMMUNITY: Final = "local"
DEFAULT_PORT: Final = 7655
DEFAULT_CONSOLE_PORT: Final = 7656
# Each may instead be read from the file that ROLLKEEPER_<NAME>_FILE names.
SECRETS: Final = ("database_url", "broker_url", "token")
LARGEST_SECRET: Final = 4096
_LEVELS: Final = "debug, info, warning or error"
# The allowed names of adapters, platforms and communities.
SLUG: Final = re.compile("[a-z0-9][a-z0-9_-]{0,63}")
SLUG_IN_WORDS: Final = "1 to 64 letters, digits, hyphens or underscores"


class SetupError(Exception):
    """Something that the operator must put right. The message names the cause and the cure."""


def _text(meaning: str, unset: str = "none", default: str = "", must_be: str = "", pattern: str | None = None) -> str:
    """Declare a setting. `unset` describes what happens without it."""
    form = Annotated[str, msgspec.Meta(pattern=pattern)]
    return field(default=default, metadata={"meaning": meaning, "unset": unset, "must_be": must_be, "form": form})


def _number(meaning: str, default: int, least: int, most: int) -> int:
    form, must_be = Annotated[int, msgspec.Meta(ge=least, le=most)], f"a number from {least} to {most}"
    return field(default=default, metadata={"meaning": meaning, "unset": default, "must_be": must_be, "form": form})


# No repr, since some fields are secrets.
@dataclass(frozen=True, repr=False)
class Settings:
    """The process's settings. Each field is read from ROLLKEEPER_<NAME>."""

    database_url: str = _text(
        "`postgresql://USER:PASSWORD@HOST/NAME`. For a primary and standbys, every HOST, with commas between. "
        "Add `?sslmode=verify-full` for TLS.",
        "embedded",
    )
    broker_url: str = _text(
        "`amqp://USER:PASSWORD@HOST/VHOST`, or `amqps://`. For a cluster, each node's URL, with commas between. "
        "It can be shared.",
        "embedded",
    )
    keys: str = _text("The folder with `dice.key` and `signing.key`.", "the home's `secrets/`")
    disk: str = _text("A folder on the servers' disk. With under 100 MB free, commands wait.", "the home, if embedded")
    listen: str = _text("The gateway's address.", f"`127.0.0.1:{DEFAULT_PORT}`, or a free port")
    console_listen: str = _text("The console's address.", f"`127.0.0.1:{DEFAULT_CONSOLE_PORT}`, or a free port")
    console_url: str = _text(
        "Where players reach the console, such as `https://dice.example.org`. Links in chat begin with it.",
        "from `CONSOLE_LISTEN`",
        must_be="like https://dice.example.org, with no path",
        pattern=r"^https?://[\w.:\[\]-]+/?$",
    )
    metrics_listen: str = _text("`HOST:PORT` on which a service or adapter serves its metrics and health.", "off")
    tls_cert: str = _text("The PEM certificate with which the gateway and the console serve TLS.")
    tls_key: str = _text("That certificate's PEM key.")
    gateway: str = _text("`HOST:PORT` at which commands, adapters and bots reach a gateway.", "the home's stack")
    token: str = _text("The token that they use.", "the home's stack")
    tls_ca: str = _text("The PEM certificate that they trust.")
    beacon: str = _text("`quicknet` makes dice wait for [drand's beacon](dice.md#beacon-dice). Or `off`.", "off")
    beacon_relays: str = _text(
        "The URLs from which the timer fetches its rounds, with commas between.",
        "drand's public relays",
        must_be="http or https URLs, with commas between",
        pattern=r"^https?://[^\s,@?#]+(\s*,\s*https?://[^\s,@?#]+)*$",
    )
    queues: int = _number("Queues for each of the lobby and the resolver. The same in every service.", 1, 1, 64)
    replicas: int = _number("How many lobbies or resolvers share the queues.", 1, 1, 64)
    replica: int = _number("Which of those this is, from 0.", 0, 0, 63)
    cached_streams: int = _number("Games or rooms that a service keeps in memory.", 10_000, 1, 10**7)
    rate_limit: int = _number("Commands a second from one account, at each gateway. The burst is 3 s.", 20, 1, 10**6)
    log_level: str = _text(f"One of {_LEVELS}.", "`info`", "info", _LEVELS, "(?i)^(debug|info|warning|error)$")

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> "Settings":
        values: dict[str, Any] = {}
        for setting in fields(cls):
            name, about = variable(setting.name), setting.metadata
            if text := environment.get(name, "").strip():
                try:
                    values[setting.name] = msgspec.convert(int(text) if setting.type is int else text, about["form"])
                except ValueError:
                    raise SetupError(f"{name} must be {about['must_be']}, not {text!r}.") from None
            elif setting.name in SECRETS and (file := environment.get(f"{name}_FILE", "").strip()):
                values[setting.name] = read_secret(Path(file), f"Check {name}_FILE.")
        values["console_url"] = values.get("console_url", "").removesuffix("/")
        settings = cls(**values)
        if settings.replica >= settings.replicas:
            raise SetupError("ROLLKEEPER_REPLICA counts from 0, so it must be below ROLLKEEPER_REPLICAS.")
        if settings.metrics_listen:
            host_and_port("metrics_listen", settings.metrics_listen)
        if settings.beacon_chain and not settings.relays:
            raise SetupError("Set ROLLKEEPER_BEACON_RELAYS, since this beacon is not quicknet.")
        return settings

    @property
    def beacon_chain(self) -> Beacon | None:
        try:
            return None if self.beacon.lower() in ("", "off") else Beacon.parse(self.beacon)
        except ValueError as error:
            raise SetupError(f"ROLLKEEPER_BEACON must be off or a beacon, not {self.beacon!r}: {error}.") from None

    @property
    def relays(self) -> tuple[str, ...]:
        given = tuple(self.beacon_relays.replace(",", " ").split())
        return given or (QUICKNET_RELAYS if self.beacon_chain == QUICKNET else ())

    def required(self, name: str) -> str:
        value: str = getattr(self, name)
        if not value:
            raise SetupError(f"Set {variable(name)}, or let `rollkeeper up` start this service.")
        return value


def variable(name: str) -> str:
    return f"ROLLKEEPER_{name.upper()}"


def read_secret(path: Path, cure: str) -> str:
    # Imported here, since every process imports this module and few read a secret from a file.
    from rollkeeper.files.text import decode

    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_SECRET + 1)
        text = decode(data).text.strip()
    except OSError as error:
        raise SetupError(f"Cannot read {path}: {error.strerror}. {cure}") from None
    except ValueError:
        text = ""
    if not (text and text.isprintable() and len(data) <= LARGEST_SECRET):
        raise SetupError(f"{path} must hold one line, of at most {LARGEST_SECRET:,} bytes. {cure}")
    return text


def host_and_port(name: str, address: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    if host and "/" not in host and port.isdecimal() and len(port) < 6 and int(port) < 2**16:
        return host, int(port)
    raise SetupError(f"{variable(name)} must be HOST:PORT, such as 127.0.0.1:9464, not {address!r}.")

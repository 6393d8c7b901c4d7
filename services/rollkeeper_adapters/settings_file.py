"""The one settings file, which names a community's adapters. Their secrets are in the environment."""

import difflib
import os
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, Final

from rollkeeper.files import BadFile
from rollkeeper.files.kinds import kind_of_binary, kind_of_text
from rollkeeper.files.text import HARD_SPACES, NotText, decode
from rollkeeper.files.toml_format import parse_toml
from rollkeeper.messages import echo
from rollkeeper.runtime.settings import DEFAULT_COMMUNITY, SLUG, SLUG_IN_WORDS, Settings, SetupError
from rollkeeper_adapters.kit import Config, Platform

LARGEST_FILE: Final = 2**16
_GROUP: Final = "rollkeeper.platforms"
_COMMON: Final = ("platform", "community", "rooms", "staff")
# The platforms whose account ids are unique only within one network, and the key that names the network.
_NETWORKS: Final = {"discourse": "url", "irc": "server", "showdown": "server"}
# The adapters that `up` makes for itself.
_RESERVED: Final = ("terminal", "demo", "bots", "web")


@dataclass(frozen=True)
class Section:
    """One adapter, as the file has it."""

    path: Path
    name: str
    platform: str
    community: str
    table: Mapping[str, Any]

    def load(self, environment: Mapping[str, str] = os.environ) -> tuple[type[Platform], Config]:
        kind = platform_named(self.platform)
        known = [*_COMMON, *(setting.name for setting in kind.settings)]
        for key in self.table.keys() - set(known):
            guess = difflib.get_close_matches(key, known, n=1)
            cure = f"Did you mean {guess[0]}?" if guess else f"It has {', '.join(known)}."
            raise self._fault(f"{kind.title} has no setting {echo(key)}. {cure}")
        config = Config(name=self.name, community=self.community, rooms=self._list("rooms"), staff=self._list("staff"))
        values = {}
        for name, question, default, secret, _ in kind.settings:
            if secret and name in self.table:
                raise self._fault(f"{name} is a secret. Take it out, and set {config.variable(name)} in its place.")
            given = environment.get(config.variable(name), "").strip() if secret else self._text(name)
            if not given and default is None:
                cure = f"Set {config.variable(name)}" if secret else f'Add {name} = "..."'
                raise self._fault(f"{name} is missing. {cure}: {question.rstrip('.')}.")
            values[name] = given or default or ""
        return kind, replace(config, values=values)

    def _text(self, key: str) -> str:
        value = self.table.get(key, "")
        if isinstance(value, list | dict):
            raise self._fault(f'{key} takes one value, such as {key} = "...".')
        return str(value).lower() if isinstance(value, bool) else str(value).strip()

    def _list(self, key: str) -> list[str]:
        value = self.table.get(key, [])
        items = value if isinstance(value, list) else [value]
        if not all(isinstance(item, str | int) for item in items):
            raise self._fault(f'{key} takes a list, such as {key} = ["one", "two"].')
        return [str(item).strip() for item in items if str(item).strip()]

    def _fault(self, cause: str) -> SetupError:
        return SetupError(f"{self.path}, [adapters.{self.name}]: {cause}")


@dataclass(frozen=True)
class SettingsFile:
    path: Path
    community: str
    adapters: Mapping[str, Section]
    # Whether dice wait for drand's quicknet. None until the operator has chosen.
    beacon: bool | None

    def applied_to(self, settings: Settings) -> Settings:
        """Turn the beacon on if the file does, unless the environment has chosen."""
        return replace(settings, beacon="quicknet") if self.beacon and not settings.beacon else settings

    def adapter(self, name: str) -> Section:
        if name.lower() not in self.adapters:
            has = f"It has {', '.join(self.adapters)}, and " if self.adapters else ""
            raise SetupError(f"{self.path} has no adapter {echo(name)}. {has}`rollkeeper init` adds one.")
        return self.adapters[name.lower()]

    def communities(self) -> list[str]:
        return sorted({self.community, *(section.community for section in self.adapters.values())})


def platforms() -> list[str]:
    return sorted(entry_points(group=_GROUP).names)


def platform_named(name: str) -> type[Platform]:
    if name not in platforms():
        raise SetupError(f"There is no platform {echo(name)}. There are {', '.join(platforms())}.")
    try:
        kind: type[Platform] = entry_points(group=_GROUP)[name].load()
    except ImportError as error:
        cure = f"Install Rollkeeper again with its `{name}` extra: see docs/operating.md#installing."
        raise SetupError(f"The library for {name} is missing ({error.name}). {cure}") from None
    return kind


def read_text(path: Path) -> str:
    """Read the settings file's text, or "" if there is no such file."""
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
        if len(data) > LARGEST_FILE:
            raise SetupError(f"{path} is over {LARGEST_FILE:,} bytes, so it is no settings file. Name the right one.")
        decoded = decode(data)
    except FileNotFoundError:
        return ""
    except (OSError, NotText) as error:
        cause = error.strerror if isinstance(error, OSError) else f"it is {kind_of_binary(data, error.media_type)}"
        raise SetupError(f"Cannot read {path}: {cause}. Check ROLLKEEPER_SETTINGS.") from None
    if other := kind_of_text(decoded.text, "settings"):
        raise SetupError(f"Cannot read {path}: it is {other}. Check ROLLKEEPER_SETTINGS.")
    if guess := decoded.notice():
        print(f"{path}: {guess} If that is wrong, save it as UTF-8.", file=sys.stderr)
    return decoded.as_lines().translate(HARD_SPACES)


def read_settings(path: Path) -> SettingsFile:
    return parse_settings(read_text(path), path)


def parse_settings(text: str, path: Path) -> SettingsFile:
    try:
        document = _lowered(parse_toml(text, 'rooms = ["#games"]'))
    except BadFile as bad:
        raise SetupError(f"{path}, {bad.faults[0]}") from None
    community = _slug(document.pop("community", DEFAULT_COMMUNITY), f"{path}: the community")
    if not isinstance(beacon := document.pop("beacon", None), bool | None):
        raise SetupError(f"{path}: beacon must be true or false, with no quotes.")
    tables = document.pop("adapters", {})
    if document or not isinstance(tables, dict) or not all(isinstance(each, dict) for each in tables.values()):
        stray = echo(next(iter(document), "adapters"))
        raise SetupError(f"{path}: {stray} is out of place. Put each adapter under a line such as [adapters.irc].")
    adapters = {}
    for name, table in _lowered(tables).items():
        place, table = f"{path}, [adapters.{name[:70]}]:", _lowered(table)
        if _slug(name, f"{place} the name") in _RESERVED:
            raise SetupError(f"{place} that name is Rollkeeper's own. Choose another.")
        platform = _slug(table.get("platform", name), f"{place} the platform")
        adapters[name] = Section(
            path, name, platform, _slug(table.get("community", community), f"{place} the community"), table
        )
    _check_one_network_each(adapters.values())
    return SettingsFile(path, community, adapters, beacon)


def _check_one_network_each(sections: Iterable[Section]) -> None:
    """Refuse two networks of one platform in a community, where their accounts would be confused."""
    first: dict[tuple[str, str], Section] = {}
    for section in sections:
        other, key = first.setdefault((section.community, section.platform), section), _NETWORKS.get(section.platform)
        if key and section.table.get(key) != other.table.get(key):
            cause = f"its {key} is not that of [adapters.{other.name}], so their accounts would be taken for each other"
            raise SetupError(f'{section.path}, [adapters.{section.name}]: {cause}. Give it its own community = "...".')


def _lowered(table: Mapping[str, Any]) -> dict[str, Any]:
    return {key.lower(): value for key, value in table.items()}


def _slug(value: object, what: str) -> str:
    if not (isinstance(value, str) and SLUG.fullmatch(value.lower())):
        raise SetupError(f"{what} must be {SLUG_IN_WORDS}, in quotes.")
    return value.lower()

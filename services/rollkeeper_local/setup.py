"""Making a database ready: its schema, and the keys and tokens that belong with it."""

import secrets
from pathlib import Path
from typing import Final

from rollkeeper.dice.keyed import key_id
from rollkeeper.runtime import keys
from rollkeeper.runtime.settings import Settings, SetupError, read_secret
from rollkeeper.store.database import Connection
from rollkeeper.store.directory import adapters
from rollkeeper.store.operations.installation import find_installation, install, migrate, require_installation
from rollkeeper_local.errors import explained
from rollkeeper_local.files import make_folders, write_atomically
from rollkeeper_local.home import Home
from rollkeeper_local.output import note

# Only a quick hash of a token is stored, so it must be too long to guess.
SHORTEST_TOKEN: Final = 32


def keys_folder(home: Home, settings: Settings) -> Path:
    return Path(settings.keys).absolute() if settings.keys else home.path / "secrets"


async def set_up(connection: Connection, folder: Path) -> list[str]:
    """Migrate the database, and return the migrations applied. Keys are made only for a new database."""
    applied = await migrate(connection)
    if await find_installation(connection) is None:
        dice, signing = (_read_or_make(folder, name) for name in (keys.DICE_KEY, keys.SIGNING_KEY))
        await install(connection, key_id(dice), keys.signer_of(signing))
    installation = await require_installation(connection)
    keys.dice_key(folder, installation.dice_key_id)
    keys.signing_key(folder, installation.signer)
    return applied


async def declare_from_file(connection: Connection, adapter: adapters.Adapter, folder: Path) -> None:
    """Register an adapter with the token in NAME-token, which is made if there is none."""
    path, cure = folder / f"{adapter.name}-token", "Put the output of `openssl rand -hex 32` there."
    with explained(f"Cannot make {path}", cure):
        if not path.exists():
            make_folders(folder)
            write_atomically(path, adapters.new_token() + "\n")
    token = read_secret(path, cure)
    if len(token) < SHORTEST_TOKEN or not token.isascii():
        raise SetupError(f"The token in {path} must be {SHORTEST_TOKEN} or more ASCII characters. {cure}")
    if await adapters.is_revoked(connection, token):
        # Not replaced, since whoever was shut out may be able to read the file.
        note(f"The token in {path} has been revoked. To let {adapter.name} in again, replace that file and migrate.")
        return
    async with connection.transaction():
        if not await adapters.declare(connection, adapter, token):
            raise SetupError(f"An adapter called {adapter.name} has served another platform. Rename this one.")
        if await adapters.holder_of(connection, token) != adapter:
            raise SetupError(f"The token in {path} is another adapter's. {cure}")


def _read_or_make(folder: Path, name: str) -> bytes:
    with explained(f"Cannot keep keys in {folder}", "Set ROLLKEEPER_KEYS to a folder that you can write to."):
        if not (folder / name).exists():
            make_folders(folder)
            write_atomically(folder / name, secrets.token_hex(keys.KEY_BYTES) + "\n")
    return keys.read_key(folder, name)

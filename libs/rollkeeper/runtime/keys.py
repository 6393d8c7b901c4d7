"""The installation's two secret keys. They are files, and never enter the database."""

import hmac
from pathlib import Path
from typing import Final

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from rollkeeper.dice.keyed import key_id
from rollkeeper.runtime.settings import SetupError

# Separate, so that the gateway can sign bundles without being able to foresee rolls.
DICE_KEY: Final = "dice.key"
SIGNING_KEY: Final = "signing.key"
KEY_BYTES: Final = 32


def read_key(folder: str | Path, name: str) -> bytes:
    path = Path(folder, name)
    try:
        key = bytes.fromhex(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise SetupError(f"Cannot read the key {path}: {error.strerror}. Put back the original.") from None
    except ValueError:
        key = b""
    if len(key) != KEY_BYTES:
        raise SetupError(f"The key {path} is not {2 * KEY_BYTES} hex digits. Put back the original.")
    return key


def dice_key(folder: str | Path, expected_id: str) -> bytes:
    key = read_key(folder, DICE_KEY)
    if key_id(key) != expected_id:
        raise _not_this_databases(Path(folder, DICE_KEY))
    return key


def signing_key(folder: str | Path, expected_signer: bytes) -> Ed25519PrivateKey:
    key = read_key(folder, SIGNING_KEY)
    if signer_of(key) != expected_signer:
        raise _not_this_databases(Path(folder, SIGNING_KEY))
    return Ed25519PrivateKey.from_private_bytes(key)


def marking_key(signing: Ed25519PrivateKey) -> bytes:
    """Derive the key that hashes accounts. Chat ids are few enough to guess, so a plain hash hides nothing."""
    return hmac.digest(signing.private_bytes_raw(), b"rollkeeper account marks", "sha256")


def signer_of(key: bytes) -> bytes:
    return Ed25519PrivateKey.from_private_bytes(key).public_key().public_bytes_raw()


def _not_this_databases(path: Path) -> SetupError:
    return SetupError(f"{path} is not the key that this database was set up with. Put back the original.")

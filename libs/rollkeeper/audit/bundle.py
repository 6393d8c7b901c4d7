"""The audit bundle as JSON: its shape, and what its signature covers."""

import json
from typing import Annotated, Any, Final

import msgspec
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from google.protobuf import json_format

from rollkeeper.files.kinds import kind_of_text
from rollkeeper.v1 import log_pb2

FORMAT: Final = "rollkeeper-bundle"
VERSION: Final = 1
LARGEST_BUNDLE: Final = 256 * 2**20
# Nobody reads a longer one by eye, and indenting adds two thirds.
_LARGEST_INDENTED: Final = 4 * 2**20
_DEEPEST_EVENT: Final = 64
NO_EVENT: Final = msgspec.Raw()

Hash = Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{64}\Z")]


class VerificationError(Exception):
    """A bundle failed verification."""


class Unsound(VerificationError):
    """Something in the bundle is provably false."""


class Uncheckable(VerificationError):
    """The check could not be finished, which says nothing for or against the game."""


class EventRecord(msgspec.Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """One event. A withheld one has a digest in place of its nonce, data and readable form."""

    number: int
    # Canonical JSON, which takes a fifth of the memory of its objects, and is signed as it stands.
    event: msgspec.Raw = NO_EVENT
    nonce: Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{32}\Z")] | None = None
    data: str | None = None
    digest: Hash | None = None
    head: Hash

    def shown(self) -> Any:
        """Return the readable form, which the record must have."""
        return _unpacked(self.event)


class Bundle(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    format: str
    version: int
    code: str
    names: dict[str, str]
    luck: dict[str, str]
    texts: dict[str, str]
    events: list[EventRecord]
    signer: Hash
    signature: Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{128}\Z")]


def readable(data: bytes) -> dict[str, Any] | None:
    """Return an event in protobuf's JSON form, or None if its game is not installed."""
    try:
        return json_format.MessageToDict(log_pb2.Event.FromString(data), preserving_proto_field_name=True)
    except (TypeError, json_format.Error):
        return None


def _unpacked(event: msgspec.Raw) -> Any:
    return json.loads(str(event, "utf-8"))


_CANONICAL: Final = json.JSONEncoder(sort_keys=True, separators=(",", ":"), ensure_ascii=False, default=_unpacked)


def packed(event: dict[str, Any]) -> msgspec.Raw:
    """Return an event's readable form as canonical JSON. msgspec would write a fraction differently."""
    return msgspec.Raw(_CANONICAL.encode(event).encode())


def signed_bytes(bundle: Bundle) -> bytes:
    """Return all but the signature as canonical JSON, so that reformatting a file does not break it."""
    document = msgspec.structs.asdict(bundle)
    del document["signature"]
    return msgspec.json.encode(document, order="sorted")


def is_signed(bundle: Bundle) -> bool:
    try:
        key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(bundle.signer))
        key.verify(bytes.fromhex(bundle.signature), signed_bytes(bundle))
    except InvalidSignature:
        return False
    return True


def write_bundle(bundle: Bundle) -> bytes:
    data = msgspec.json.encode(bundle)
    return (data if len(data) > _LARGEST_INDENTED else msgspec.json.format(data, indent=1)) + b"\n"


def read_bundle(data: bytes, limit: int = LARGEST_BUNDLE) -> Bundle:
    """Parse a bundle, or raise Uncheckable."""
    if len(data) > limit:
        cure = "`rollkeeper verify --max-size` reads a larger one."
        raise Uncheckable(f"The file is over the limit of {limit // 2**20} MiB. {cure}")
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        # Saved again as what Windows calls ANSI. Only the signature can confirm the code page.
        bundle = _parse(data.decode("cp1252", errors="replace"))
        if not is_signed(bundle):
            raise Uncheckable("The file has been saved again in an unknown encoding. Export it again.") from None
        return bundle
    return _parse(text)


def _parse(text: str) -> Bundle:
    try:
        document = json.loads(text, object_pairs_hook=_object)
        # It raises on a lone surrogate.
        msgspec.json.encode(document)
    except (ValueError, RecursionError) as error:
        if (kind := kind_of_text(text, "bundle")) not in ("", "JSON"):
            raise Uncheckable(f"The file is not a bundle, but {kind}.") from None
        raise Uncheckable(f"The file is not JSON, or is cut short ({error}). Export it again.") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise Uncheckable("The file is not a Rollkeeper bundle. `rollkeeper export` writes one.")
    if document.get("version") != VERSION:
        raise Uncheckable(f"The bundle is not of version {VERSION}. A newer release of Rollkeeper may read it.")
    try:
        bundle = msgspec.convert(document, Bundle)
    except msgspec.ValidationError as error:
        raise Uncheckable(f"The bundle is malformed: {error}.".replace("`raw`", "`object`")) from None
    for record in document["events"]:
        # A null reads as an absent key, so the signature would not cover it.
        if None in record.values():
            raise Uncheckable(f"The bundle is malformed: event {record['number']} has a null.")
    return bundle


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build an object as it is parsed, packing its event at once so that only one is ever held whole."""
    # A reader could see one value while the other is checked.
    if len(unique := dict(pairs)) < len(pairs):
        raise Uncheckable("The bundle is malformed: an object has the same key twice.")
    if "event" in unique and isinstance(event := unique["event"], dict):
        if _is_deeper_than(_DEEPEST_EVENT, unique):
            raise Uncheckable(f"The bundle is malformed: event {unique.get('number')!r:.20} is nested too deeply.")
        unique["event"] = packed(event)
    return unique


def _is_deeper_than(levels: int, value: object) -> bool:
    values = [value]
    for _ in range(levels + 1):
        inside: list[object] = []
        for each in values:
            if isinstance(each, dict):
                inside += each.values()
            elif isinstance(each, list):
                inside += each
            elif isinstance(each, msgspec.Raw):
                # A game's own field may be called `event` too.
                inside += _unpacked(each).values()
        if not (values := inside):
            return False
    return True

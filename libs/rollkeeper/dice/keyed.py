"""Live dice, derived from the installation's secret key."""

import hmac
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, repeat
from typing import Final

from rollkeeper.dice import scheme
from rollkeeper.dice.roller import Roller
from rollkeeper.dice.state import Chain
from rollkeeper.v1.dice_pb2 import ChainCommitted, SecretDrawn

_STRIDE: Final = 16


@lru_cache(maxsize=8)
def key_id(key: bytes) -> str:
    return hmac.digest(key, b"rollkeeper key id", "sha256")[:8].hex()


@dataclass(slots=True)
class KeyedDice:
    key: bytes = field(repr=False)
    stream: str
    random_bytes: Callable[[int], bytes]
    length: int = 256
    epoch: bytes = b""

    def new_chain(self) -> ChainCommitted:
        chain_id = self.random_bytes(16)
        return ChainCommitted(
            scheme=scheme.SCHEME,
            key_id=key_id(self.key),
            chain_id=chain_id,
            length=self.length,
            commitment=_link(self._seed(chain_id), self.length, self.length),
            epoch=self.epoch,
        )

    def new_secret(self) -> SecretDrawn:
        return SecretDrawn(secret=self.random_bytes(32))

    def roller(self, chain: Chain, rolls_before: int) -> Roller:
        if chain.key_id != key_id(self.key):
            raise ValueError(f"this chain grew from key {chain.key_id}, not {key_id(self.key)}")
        if chain.epoch != self.epoch:
            raise ValueError("this chain is from another epoch, in which its links may have been shown")
        return Roller(chain, _link(self._seed(chain.id), chain.length, chain.length - chain.used - 1), rolls_before)

    def _seed(self, chain_id: bytes) -> bytes:
        return hmac.digest(self.key, b"rollkeeper chain " + chain_id + self.stream.encode(), "sha256")


def _link(seed: bytes, length: int, steps: int) -> bytes:
    return scheme.walk(_milestones(seed, length)[steps // _STRIDE], steps % _STRIDE)


@lru_cache(maxsize=4096)
def _milestones(seed: bytes, length: int) -> tuple[bytes, ...]:
    """Cache every few links of a chain. They are used from the far end, so each would otherwise cost a full walk."""
    return tuple(accumulate(repeat(_STRIDE, length // _STRIDE), scheme.walk, initial=seed))

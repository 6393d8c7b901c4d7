"""A game's position in its dice chains."""

from google.protobuf.message import Message as Proto
from msgspec import Struct
from msgspec.structs import replace

from rollkeeper.v1.dice_pb2 import ChainCommitted, DiceRolled, SaltFixed


class Chain(Struct, frozen=True, array_like=True):
    id: bytes
    key_id: str
    length: int
    commitment: bytes
    salt: bytes = b""
    used: int = 0
    per_message: bool = False
    epoch: bytes = b""


class DiceState(Struct, frozen=True, array_like=True):
    current: Chain | None = None
    # Committed, and still gathering luck.
    upcoming: Chain | None = None
    luck: tuple[bytes, ...] = ()
    rolls: int = 0

    def with_luck(self, digest: bytes) -> "DiceState":
        return replace(self, luck=(*self.luck, digest)) if digest else self


def evolve_dice(state: DiceState, event: Proto) -> DiceState:
    match event:
        case ChainCommitted():
            chain = Chain(event.chain_id, event.key_id, event.length, event.commitment)
            chain = replace(chain, per_message=event.per_message, epoch=event.epoch)
            if event.after_restore:
                spent = state.current and replace(state.current, used=state.current.length)
                state = DiceState(current=spent, rolls=state.rolls)
            if chain.per_message and (state.current is None or state.current.used == state.current.length):
                return replace(state, current=chain)
            return replace(state, upcoming=chain, luck=())
        case SaltFixed() if state.upcoming:
            return DiceState(current=replace(state.upcoming, salt=event.salt), rolls=state.rolls)
        case DiceRolled() if state.current:
            current = replace(state.current, used=event.link_index)
            if current.per_message and current.used == current.length and state.upcoming:
                return DiceState(current=state.upcoming, rolls=state.rolls + len(event.rolls))
            return replace(state, current=current, rolls=state.rolls + len(event.rolls))
    raise ValueError(f"{type(event).__name__} comes before its chain")

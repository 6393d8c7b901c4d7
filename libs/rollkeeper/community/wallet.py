"""The state of a member: the coins that they have won, and the clothing that they have bought (SS-21, SS-22)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Final

from google.protobuf.message import Message as Proto

from rollkeeper.engine.names.abbreviations import meant_by
from rollkeeper.engine.names.matching import fold
from rollkeeper.engine.refusal import Refusal
from rollkeeper.messages import Words, command, counted, listed, quote
from rollkeeper.placeholders import spelt
from rollkeeper.v1 import lobby_pb2 as pb
from rollkeeper.v1.league_pb2 import WalletClosed, WinningsReversed
from rollkeeper.v1.shop_pb2 import Clothing, Shop

NOTHING: Final = "nothing"


@dataclass(frozen=True, slots=True)
class Wallet:
    # Below 0 if winnings were reversed after they had been spent.
    coins: int = 0
    # What each game paid, by its code. A void game has paid 0.
    winnings: Mapping[str, int] = field(default_factory=dict)
    owned: tuple[Clothing, ...] = ()
    # The name last chosen, which is empty for nothing.
    worn: str | None = None
    closed: bool = False

    @property
    def wearing(self) -> Clothing | None:
        return next((each for each in self.owned if fold(each.name) == fold(self.worn or "")), None)

    def owns(self, piece: Clothing) -> bool:
        return any(fold(each.name) == fold(piece.name) for each in self.owned)


def evolve(wallet: Wallet, event: Proto) -> Wallet:
    match event:
        case pb.WinningsCredited():
            winnings = {**wallet.winnings, event.code: event.coins}
            return replace(wallet, coins=wallet.coins + event.coins, winnings=winnings)
        case pb.ClothingBought():
            return replace(wallet, coins=wallet.coins - event.clothing.price, owned=(*wallet.owned, event.clothing))
        case pb.ClothingWorn():
            return replace(wallet, worn=event.name)
        case WinningsReversed():
            return replace(wallet, coins=wallet.coins - event.coins, winnings={**wallet.winnings, event.code: 0})
        case WalletClosed():
            return replace(wallet, closed=True)
    return wallet


def pooled(own: Wallet, *others: Wallet) -> Wallet:
    """One balance and one wardrobe for linked people. The winnings stay `own`'s, as each stream takes its own."""
    every = (own, *others)
    pieces = {fold(piece.name): piece for each in every for piece in each.owned}
    worn = next((each.worn for each in every if each.worn is not None), None)
    return replace(own, coins=sum(each.coins for each in every), owned=tuple(pieces.values()), worn=worn)


def require_sole_spender(own: Wallet, others: Sequence[Wallet]) -> None:
    """Only one stream's purchases are decided one after another, so the others must be closed."""
    if own.closed or not all(each.closed for each in others):
        raise Refusal("just_linked", "Your accounts were linked just then, so nothing changed. Say that again.")


def credit(wallet: Wallet, share: pb.WinningsCredited) -> list[Proto]:
    """Nothing, if that game has paid already or is void."""
    credited = pb.WinningsCredited(balance=wallet.coins + share.coins)
    credited.MergeFrom(share)
    return [] if share.code in wallet.winnings else [credited]


def reverse(wallet: Wallet, share: WinningsReversed) -> list[Proto]:
    """Takes back what a game paid, even into debt. If it has not paid yet, it never will."""
    paid = wallet.winnings.get(share.code)
    taken = WinningsReversed(coins=paid or 0, balance=wallet.coins - (paid or 0))
    taken.MergeFrom(share)
    return [] if paid == 0 else [taken]


def buy(wallet: Wallet, shop: Shop, typed: str, labels: Mapping[str, str] = {}) -> pb.ClothingBought:
    piece = _find(typed, shop.clothing, labels)
    if piece is None:
        raise Refusal("unknown_name", "The shop has no ", quote(typed), ". ", command("shop"), " lists what it has.")
    if wallet.owns(piece):
        raise Refusal(
            "already_owned", f"You own the {piece.name} already. ", command(f"wear {piece.name}"), " to show it."
        )
    if piece.price > wallet.coins:
        cause = f"The {piece.name} costs {counted(piece.price, 'coin')}, and you have {wallet.coins}. "
        raise Refusal("too_few_coins", cause, f"Win {piece.price - wallet.coins} more.")
    return pb.ClothingBought(clothing=piece)


def wear(wallet: Wallet, typed: str, labels: Mapping[str, str] = {}) -> pb.ClothingWorn:
    if fold(typed) == NOTHING:
        return pb.ClothingWorn()
    if piece := _find(typed, wallet.owned, labels):
        return pb.ClothingWorn(name=piece.name)
    cure: Words = [command("wallet"), " lists what you own, and ", command("shop"), " what you can buy."]
    raise Refusal("unknown_name", "You own no ", quote(typed), ". ", cure)


def _find(typed: str, pieces: Sequence[Clothing], labels: Mapping[str, str]) -> Clothing | None:
    found = [pieces[n] for n in meant_by(typed, [spelt(each.name, labels) for each in pieces])]
    if len(found) > 1:
        names = listed([each.name for each in found], "or")
        raise Refusal("ambiguous_name", quote(typed), " could be ", names, ".", rule="G-13")
    return found[0] if found else None

"""The answers to `wallet` and `shop`."""

from rollkeeper.community.wallet import Wallet
from rollkeeper.messages import Words, command, counted, joined, lines
from rollkeeper.v1.league_pb2 import WinningsReversed
from rollkeeper.v1.shop_pb2 import Clothing, Shop


def tell_wallet(wallet: Wallet) -> Words:
    pieces = joined((each.name + " (worn)" * (each == wallet.wearing) for each in wallet.owned), ", ")
    clothing: Words = [" Your clothing: ", pieces, ". ", command("wear NAME"), " changes what you wear."]
    return [_balance(wallet), clothing if pieces else [" ", command("shop"), " lists what coins buy."]]


def tell_shop(shop: Shop, wallet: Wallet) -> Words:
    def offer(piece: Clothing) -> str:
        return f"{piece.name} ({'yours' if wallet.owns(piece) else piece.price})"

    if not shop.clothing:
        return "No game here has a shop."
    offers = joined(map(offer, sorted(shop.clothing, key=lambda piece: piece.price)), ", ")
    return lines(
        [["For sale, in coins: ", offers, "."], [_balance(wallet), " ", command("buy NAME"), " buys a piece."]]
    )


def tell_reversal(reversed_: WinningsReversed) -> Words:
    taken = f"Game {reversed_.code} is void, so I have taken back the {counted(reversed_.coins, 'coin')} that it paid. "
    return [taken, _balance(Wallet(reversed_.balance))]


def _balance(wallet: Wallet) -> str:
    if wallet.coins < 0:
        return f"You owe {counted(-wallet.coins, 'coin')} from a void game, which your next winnings will repay."
    return f"You have {counted(wallet.coins, 'coin')}."

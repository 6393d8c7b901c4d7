"""Buying and wearing clothing. A wallet is one stream, so racing purchases are decided one after another."""

from rollkeeper.community.state import Community
from rollkeeper.community.wallet import Wallet, buy, wear
from rollkeeper.messages import command, counted
from rollkeeper.placeholders import placeholders_in
from rollkeeper.store.eventlog import words
from rollkeeper.v1.shop_pb2 import Shop
from rollkeeper_lobby.draft import Draft


async def buy_clothing(draft: Draft, wallet: Wallet, community: Community) -> None:
    shop = community.shop()
    bought = buy(
        wallet, shop, draft.command.buy.name, await words.labels_by_id(draft.connection, placeholders_in(shop))
    )
    name, left = bought.clothing.name, counted(wallet.coins - bought.clothing.price, "coin")
    draft.events.append(bought)
    draft.say(f"The {name} is yours, and you have {left} left. ", command(f"wear {name}"), " puts it on.")


async def wear_clothing(draft: Draft, wallet: Wallet) -> None:
    labels = await words.labels_by_id(draft.connection, placeholders_in(Shop(clothing=wallet.owned)))
    worn = wear(wallet, draft.command.wear_name, labels)
    if worn.name != (wallet.wearing.name if wallet.wearing else ""):
        draft.events.append(worn)
    draft.say(f"Boards now show you in the {worn.name}." if worn.name else "Boards now show you as you came.")

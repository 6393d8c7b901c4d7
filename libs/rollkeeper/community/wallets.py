"""Wallets and the shop."""

from typing import Final

from rollkeeper.commands.declaration import Activity, ChatCommand
from rollkeeper.commands.draft import Feature

FEATURE: Final = Feature(
    commands=[
        ChatCommand("wallet", "show, in private, your winnings and your clothing", activity=Activity.READ),
        ChatCommand("shop", "list the clothing that winnings buy", activity=Activity.READ),
        ChatCommand("buy NAME", "buy a piece of clothing from the shop"),
        ChatCommand("wear NAME|nothing", "choose the piece of your clothing that shows on boards", keywords="nothing"),
    ]
)

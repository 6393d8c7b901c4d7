"""Logging in to the console, linking accounts, and being forgotten."""

from typing import Final

from rollkeeper.commands.declaration import Activity, ChatCommand
from rollkeeper.commands.draft import Feature

FEATURE: Final = Feature(
    commands=[
        ChatCommand("login", "say it in a room, and get in private a link that logs you in to the web console"),
        ChatCommand("link [CODE|confirm PIN]", "make your accounts on two platforms one person", keywords=".*"),
        ChatCommand(
            "forget me",
            "erase your names, accounts and words; it asks first",
            activity=Activity.WITHDRAW,
            keywords=".*",
            final=True,
        ),
    ]
)

"""Disputing a roll, and ruling on its game."""

from typing import Final

from rollkeeper.commands.declaration import Activity, ChatCommand
from rollkeeper.commands.draft import Feature

FEATURE: Final = Feature(
    commands=[
        ChatCommand(
            "dispute ROLL [why]",
            "see a roll's proof, and ask the staff to look at its game",
            public=True,
            activity=Activity.SPEAK,
            free_text="any case",
            room_dice=True,
            reserved=True,
        ),
        ChatCommand(
            "disputes [CODE]", "list the open disputes, or show one game's", who="staff", keywords=".*", room_dice=True
        ),
        ChatCommand(
            "uphold CODE [why]",
            "let a disputed game stand",
            who="staff",
            public=True,
            free_text="lower case",
            room_dice=True,
        ),
        ChatCommand(
            "void CODE why",
            "reverse a game's points and winnings",
            who="staff",
            public=True,
            free_text="lower case",
            room_dice=True,
        ),
    ]
)

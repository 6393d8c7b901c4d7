"""A community's settings: its rooms, its prefix, who may host, and whether its games are public."""

from typing import Final

from rollkeeper.commands.declaration import ChatCommand
from rollkeeper.commands.draft import Feature

FEATURE: Final = Feature(
    commands=[
        ChatCommand(
            "enable", "let games be played in this room", who="staff", public=True, room="needs", when_disabled="works"
        ),
        ChatCommand("disable", "have me ignore this room", who="staff", public=True, room="needs"),
        ChatCommand(
            "hosting player|host|staff", "set the least role that may host", who="staff", public=True, keywords=".*"
        ),
        ChatCommand("prefix SIGN", "change what a command begins with in rooms", who="staff", public=True),
        ChatCommand(
            "public on|off",
            "let anyone see the community's games in the web console, or not",
            who="staff",
            public=True,
            keywords=".*",
        ),
    ]
)

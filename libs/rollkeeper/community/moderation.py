"""Sanctions and the modlog."""

from typing import Final

from rollkeeper.commands.declaration import ChatCommand
from rollkeeper.commands.draft import Feature

FEATURE: Final = Feature(
    commands=[
        ChatCommand(
            "ban NAME TIME why",
            "put someone out of their games, and keep them from playing",
            who="staff",
            public=True,
            free_text="any case",
        ),
        ChatCommand(
            "hostban NAME TIME why", "keep someone from hosting", who="staff", public=True, free_text="any case"
        ),
        ChatCommand(
            "mute NAME TIME why",
            "stop someone's team talk, rolls, picks and disputes",
            who="staff",
            public=True,
            free_text="any case",
        ),
        ChatCommand("unban NAME", "lift a ban", who="staff", public=True),
        ChatCommand("unhostban NAME", "lift a hostban", who="staff", public=True),
        ChatCommand("unmute NAME", "lift a mute", who="staff", public=True),
        ChatCommand("modlog [NAME] [PAGE]", "show, in private, what staff have done", who="staff", keywords="[0-9]*"),
    ]
)

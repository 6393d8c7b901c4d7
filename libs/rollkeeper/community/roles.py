"""Roles, and the platforms' ranks that give them."""

from typing import Final

from rollkeeper.commands.declaration import Activity, ChatCommand
from rollkeeper.commands.draft import Feature

FEATURE: Final = Feature(
    commands=[
        ChatCommand("roles", "show your role and who may host; staff also see everyone's", activity=Activity.READ),
        ChatCommand("role NAME player|host|staff", "give someone a role", who="staff", public=True),
        ChatCommand(
            "maprole RANK player|host|staff",
            "give a role to all who have a rank on this platform",
            who="staff",
            public=True,
        ),
        ChatCommand("logout NAME", "end someone's sessions in the web console", who="staff", public=True),
    ]
)

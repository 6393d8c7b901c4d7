"""A community's default options for its games."""

from typing import Final

from rollkeeper.commands.declaration import Activity, ChatCommand, Variant
from rollkeeper.commands.draft import Feature

FEATURE: Final = Feature(
    commands=[
        ChatCommand(
            "defaults GAME [option=value ...]",
            "show or set the community's options for a game or campaign",
            who="staff",
            public=True,
            variants=(Variant("[^=]*", Activity.READ, "anyone"),),
        ),
    ]
)

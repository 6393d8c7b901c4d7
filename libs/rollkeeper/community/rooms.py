"""Hosting a game in a room, following another room's, and a room's own dice."""

from typing import Final

from rollkeeper.commands.declaration import Activity, ChatCommand, Variant
from rollkeeper.commands.draft import Feature

FEATURE: Final = Feature(
    commands=[
        ChatCommand(
            "host GAME [option=value ...]",
            "open sign-ups in this room, with you as the host",
            who="hosting",
            public=True,
            activity=Activity.HOST,
            room="uses",
            free_text="lower case",
            when_disabled="refused",
        ),
        ChatCommand(
            "share [CODE]",
            "as the host, let other rooms follow your game; with a code, make this room follow one",
            public=True,
            room="uses",
            keywords=".*",
            variants=(Variant(".+", Activity.HOST),),
        ),
        ChatCommand("unshare", "stop this room following another's game", public=True),
        ChatCommand(
            "roll [XdY+Z]",
            "roll dice that anyone can check: a d100, or such as 20 or 2d6+1",
            public=True,
            activity=Activity.SPEAK,
            room="needs",
        ),
        ChatCommand(
            "pick A, B, C",
            "have those dice choose among options",
            public=True,
            activity=Activity.SPEAK,
            room="needs",
            free_text="any case",
        ),
    ]
)

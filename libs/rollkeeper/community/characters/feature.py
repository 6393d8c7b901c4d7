"""Lasting characters: making, reviewing and retiring them."""

from typing import Final

from rollkeeper.commands.declaration import Activity, ChatCommand, Variant
from rollkeeper.commands.draft import Feature

FEATURE: Final = Feature(
    commands=[
        ChatCommand(
            "character [new|edit|retire] NAME",
            "show a lasting character, or make, change or retire your own",
            public=True,
            activity=Activity.READ,
            free_text="lower case",
            variants=(Variant("(new|edit|retire)( .*)?", Activity.PLAY),),
        ),
        ChatCommand("characters", "list the community's characters", public=True, activity=Activity.READ),
        ChatCommand("standings", "show the factions' standings", public=True, activity=Activity.READ),
        ChatCommand("approve NAME", "approve a character's sheet", who="staff", public=True),
        ChatCommand("waive NAME", "approve a sheet that is over the limits", who="staff", public=True),
        ChatCommand("reject NAME", "turn a sheet down", who="staff", public=True),
    ]
)

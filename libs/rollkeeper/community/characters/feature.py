"""Lasting characters: making, reviewing and retiring them."""

from typing import Final

from rollkeeper.commands.declaration import Activity, ChatCommand, Variant
from rollkeeper.commands.draft import Feature
from rollkeeper.engine.registry import campaigns


def character_example() -> str:
    """Return a line that makes a character, or nothing if no campaign is installed."""
    for campaign in campaigns().values():
        fields = (f"{name} {example}" for name, example in campaign.fields.items())
        return "; ".join(["character new Blaze", "faction Heroes", *fields])
    return ""


FEATURE: Final = Feature(
    commands=[
        ChatCommand(
            "character [new|edit|retire] NAME",
            "show a lasting character, or make, change or retire your own",
            public=True,
            activity=Activity.READ,
            free_text="lower case",
            example=character_example,
            variants=(Variant("(new|edit|retire)( .*)?", Activity.PLAY),),
        ),
        ChatCommand("characters", "list the community's characters", public=True, activity=Activity.READ),
        ChatCommand("standings", "show the factions' standings", public=True, activity=Activity.READ),
        ChatCommand("approve NAME", "approve a character's sheet", who="staff", public=True),
        ChatCommand("waive NAME", "approve a sheet that is over the limits", who="staff", public=True),
        ChatCommand("reject NAME", "turn a sheet down", who="staff", public=True),
    ]
)

"""The names of a file's columns, which are also the keys of its TOML tables."""

from typing import Final

from rollkeeper.community.characters.entries import MOST_SHEETS, Entry
from rollkeeper.engine.campaign import Campaign
from rollkeeper.files import Layout

REQUIRED: Final = ("name", "owner", "faction")


def layout_for(campaign: Campaign) -> Layout:
    return Layout(
        noun="character",
        table="characters",
        columns=(*REQUIRED, "status", *campaign.fields, "platform"),
        required=REQUIRED,
        aliases={"character": "name", "character name": "name", "player": "owner", "account": "owner"},
        most=MOST_SHEETS,
        text_only=(*REQUIRED, "status", "platform"),
    )


def values_of(entry: Entry, campaign: Campaign) -> list[str]:
    fields = (entry.fields.get(name, "") for name in campaign.fields)
    return [entry.name, entry.owner, entry.faction, entry.status, *fields, entry.platform]

"""The answers to `character NAME`, `characters`, `standings` and `defaults GAME`."""

from collections.abc import Mapping, Sequence
from typing import Final

from rollkeeper.community.state import CharacterState, Community
from rollkeeper.engine import options
from rollkeeper.engine.events import unpack
from rollkeeper.engine.registry import campaigns
from rollkeeper.messages import Words, code, command, joined, kept, lines, listed, named
from rollkeeper.v1.table_pb2 import Character

MOST_LISTED: Final = 100


def sheet_of(character: Character, campaign: str) -> Words:
    fields = campaigns()[campaign].write_sheet(unpack(character.sheet))
    written = "; ".join(f"{name} {text}" for name, text in fields.items() if text)
    return [named(character.name_id), " (", named(character.faction), f"): {written}."]


def tell_character(character: CharacterState, games: Sequence[str]) -> Words:
    return lines(
        [
            sheet_of(character.approved, character.campaign) if character.approved else "",
            ["Awaiting approval: ", sheet_of(character.pending, character.campaign)] if character.pending else "",
            ["In ", listed([code(game) for game in games]), "."] if games else "",
        ]
    )


def tell_characters(community: Community, person: str) -> Words:
    everyone = sorted(community.characters.values(), key=community.name)
    groups = {
        "Yours": [each for each in everyone if each.owner == person and each.approved],
        "Others": [each for each in everyone if each.owner != person and each.approved],
        "Awaiting approval": [each for each in everyone if each.pending],
    }
    told: list[Words] = [[f"{title}: ", _some(group), "."] for title, group in groups.items() if group]
    return lines(
        [*told, [command("character NAME"), " shows one, and ", command("help character"), " how to make one."]]
    )


def tell_standings(standings: Mapping[str, int], labels: Mapping[str, str]) -> Words:
    ranked = sorted(standings, key=lambda faction: (-standings[faction], labels.get(faction, "")))[:MOST_LISTED]
    told: list[Words] = [[named(faction), f" {standings[faction]:+}"] for faction in ranked]
    return (
        ["Standings: ", joined(told, ", "), "."]
        if told
        else "There is no faction yet. A character's approval makes one."
    )


def tell_defaults(community: Community, subject: str) -> Words:
    known = community.options_of(subject)
    pinned = options.pin(known, (), community.defaults_for(subject))
    values, words, lists = options.values_of(pinned), options.words_of(pinned), options.lists_of(pinned)

    def shown(option: options.Option) -> Words:
        if option.kind == "word":
            return word_option(option, words[option.name])
        if option.kind != "list":
            return code(f"{option.name}={option.show(values[option.name])}")
        return [code(f"{option.name}="), joined(map(kept, lists.get(option.name, ())), " | ") or "the game's own"]

    return [f"The defaults for {subject}: ", joined(map(shown, known), ", "), "."]


def word_option(option: options.Option, chosen: str) -> Words:
    others = joined((code(word) for word in option.words if word != chosen), ", ")
    return [code(f"{option.name}={chosen}"), [" (or ", others, ")"] if others else ""]


def _some(characters: Sequence[CharacterState]) -> Words:
    more = len(characters) - MOST_LISTED
    return [
        joined((named(each.latest.name_id) for each in characters[:MOST_LISTED]), ", "),
        f" and {more} more" * (more > 0),
    ]

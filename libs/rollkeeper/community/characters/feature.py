"""The commands for lasting characters: showing, reviewing and retiring them, and the factions' standings."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Final

from rollkeeper.commands.declaration import Activity, ChatCommand, Handler, Invocation, Send, Variant, answer
from rollkeeper.commands.draft import Draft, Feature, Notice
from rollkeeper.commands.facts import Fact, Facts
from rollkeeper.community.characters import entering, writing
from rollkeeper.community.characters.entering import games_holding
from rollkeeper.community.characters.writing import sheet_of, tell_faults
from rollkeeper.community.state import COMMUNITY, CharacterState, Community
from rollkeeper.engine.events import unpack
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.registry import campaigns
from rollkeeper.engine.text.parsing import split_verb
from rollkeeper.messages import Words, code, command, joined, lines, listed, named
from rollkeeper.streams import community_stream
from rollkeeper.v1 import lobby_pb2 as pb
from rollkeeper.v1.bus_pb2 import Command, ReviewCharacter
from rollkeeper.v1.gateway_pb2 import Reply
from rollkeeper.v1.table_pb2 import Person

MOST_LISTED: Final = 100
STANDINGS: Final = Fact[[str, Mapping[str, int]], Mapping[str, int]]("Of factions, given when each first appeared.")


def _show(call: Invocation) -> Reply:
    typed = call.require_argument()
    character = call.facts(COMMUNITY, call.request.community).require(typed)
    games = games_holding(call.facts, character)
    told: list[Words] = [
        sheet_of(character.approved, character.campaign) if character.approved else "",
        ["Awaiting approval: ", sheet_of(character.pending, character.campaign)] if character.pending else "",
        ["In ", listed([code(game) for game in games]), "."] if games else "",
    ]
    return answer(lines(told))


def _list(call: Invocation) -> Reply:
    community, person = call.facts(COMMUNITY, call.request.community), call.sender.person
    everyone = sorted(community.characters.values(), key=community.name)
    groups = {
        "Yours": [each for each in everyone if each.owner == person and each.approved],
        "Others": [each for each in everyone if each.owner != person and each.approved],
        "Awaiting approval": [each for each in everyone if each.pending],
    }
    told: list[Words] = [[f"{title}: ", _some(group), "."] for title, group in groups.items() if group]
    how: Words = [command("character NAME"), " shows one, and ", command("help character"), " how to make one."]
    return answer(lines([*told, how]))


def _some(characters: Sequence[CharacterState]) -> Words:
    more = len(characters) - MOST_LISTED
    return [
        joined((named(each.latest.name_id) for each in characters[:MOST_LISTED]), ", "),
        f" and {more} more" * (more > 0),
    ]


def _standings(call: Invocation) -> Reply:
    community = call.facts(COMMUNITY, call.request.community)
    approved = {each.approved.faction for each in community.characters.values() if each.approved}
    founded = {faction: at for faction, at in community.factions.items() if faction in approved}
    if not founded:
        return answer("There is no faction yet. A character's approval makes one.")
    standings = call.facts(STANDINGS, call.request.community, founded)
    ranked = sorted(standings, key=lambda each: (-standings[each], community.labels.get(each, "")))[:MOST_LISTED]
    return answer("Standings: ", joined(([named(each), f" {standings[each]:+}"] for each in ranked), ", "), ".")


def _reviewing(verdict: ReviewCharacter.Verdict.ValueType) -> Handler:
    def handle(call: Invocation) -> Send:
        words = call.require_argument()
        name = split_verb(words)[1] if verdict == ReviewCharacter.VERDICT_RETIRE else words
        review = ReviewCharacter(name=name, verdict=verdict)
        return Send(community_stream(call.request.community), Command(review_character=review))

    return handle


def _review(draft: Draft, community: Community) -> None:
    request = draft.command.review_character
    character = community.require(request.name)
    if request.verdict == ReviewCharacter.VERDICT_RETIRE:
        _retire(draft, character)
        return
    draft.require_staff("rule on a character")
    name = named(character.latest.name_id)
    if character.pending is None:
        raise Refusal("not_pending", name, " has no sheet awaiting approval.")
    owner = Person(id=character.owner, name_id=character.pending.name_id, adapter=character.adapter)
    if request.verdict == ReviewCharacter.VERDICT_REJECT:
        draft.events.append(pb.CharacterRejected(id=character.pending.id, owner=owner))
        draft.say("The sheet for ", name, " is turned down.", " The approved one stands." if character.approved else "")
        return
    campaign, waived = campaigns()[character.campaign], request.verdict == ReviewCharacter.VERDICT_WAIVE
    over = campaign.over_limits(unpack(character.pending.sheet), community.limits(campaign))
    if over and not waived and not character.approved:
        raise Refusal("over_limits", tell_faults(over), " ", command("waive NAME"), " approves it anyway.")
    draft.events.append(pb.CharacterApproved(id=character.pending.id, waived=bool(over), owner=owner))
    draft.say("Approved: ", sheet_of(character.pending, character.campaign))


def _retire(draft: Draft, character: CharacterState) -> None:
    name = named(character.latest.name_id)
    if character.owner != draft.command.sender.person:
        draft.require_staff("retire another player's character")
    if holding := games_holding(draft.facts, character):
        raise Refusal("character_busy", name, " is still in ", listed([code(each) for each in holding]), ".")
    draft.events.append(pb.CharacterRetired(id=character.latest.id))
    draft.say(name, " is retired.")


def _notify_room(written: pb.CharacterWritten, _stream: str, _: Facts) -> Iterator[Notice]:
    if written.room:
        how: Words = [command("character NAME"), " shows the sheet."]
        words: Words = [named(written.character.name_id), " awaits the staff's approval: ", how]
        yield Notice(written.room, written.adapter, words, to_room=True)


def _notify_owner(ruled: pb.CharacterApproved | pb.CharacterRejected, _stream: str, _: Facts) -> Iterator[Notice]:
    if ruled.owner.adapter:
        verdict = "approved" if isinstance(ruled, pb.CharacterApproved) else "turned down the sheet for"
        yield Notice(ruled.owner.id, ruled.owner.adapter, [f"Staff have {verdict} ", named(ruled.owner.name_id), "."])


FEATURE: Final = Feature(
    commands=[
        ChatCommand(
            "character [new|edit|retire] NAME",
            "show a lasting character, or make, change or retire your own",
            _show,
            public=True,
            activity=Activity.READ,
            free_text="lower case",
            example=writing.character_example,
            variants=(
                Variant("(new|edit)( .*)?", Activity.PLAY, handler=writing.read),
                Variant("retire( .*)?", Activity.PLAY, handler=_reviewing(ReviewCharacter.VERDICT_RETIRE)),
            ),
        ),
        ChatCommand("characters", "list the community's characters", _list, public=True, activity=Activity.READ),
        ChatCommand("standings", "show the factions' standings", _standings, public=True, activity=Activity.READ),
        ChatCommand(
            "approve NAME",
            "approve a character's sheet",
            _reviewing(ReviewCharacter.VERDICT_APPROVE),
            who="staff",
            public=True,
        ),
        ChatCommand(
            "waive NAME",
            "approve a sheet that is over the limits",
            _reviewing(ReviewCharacter.VERDICT_WAIVE),
            who="staff",
            public=True,
        ),
        ChatCommand(
            "reject NAME", "turn a sheet down", _reviewing(ReviewCharacter.VERDICT_REJECT), who="staff", public=True
        ),
    ],
    deciders={
        "community.put_characters": writing.decide,
        "community.review_character": _review,
        "community.enter_game": entering.decide_entry,
        "community.settle_entry": entering.settle,
    },
    notices={
        pb.CharacterWritten: _notify_room,
        pb.CharacterApproved: _notify_owner,
        pb.CharacterRejected: _notify_owner,
    },
)

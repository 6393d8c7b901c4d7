"""Making, changing, approving and retiring characters."""

from collections.abc import Iterator, Sequence
from typing import Final

from rollkeeper.chat.community_reports import sheet_of
from rollkeeper.community.characters.entries import MOST_CHARACTERS
from rollkeeper.community.state import Community, Lasting
from rollkeeper.engine.campaign import BadSheet, Campaign, Fault
from rollkeeper.engine.events import pack, unpack
from rollkeeper.engine.names.labels import LONGEST_NAME, label_for
from rollkeeper.engine.names.matching import fold
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.registry import campaigns
from rollkeeper.messages import Words, code, command, listed, named
from rollkeeper.store.directory.accounts import new_id
from rollkeeper.store.read_models.communities import games_holding
from rollkeeper.v1 import lobby_pb2 as pb
from rollkeeper.v1.bus_pb2 import PutCharacters, ReviewCharacter
from rollkeeper.v1.gateway_pb2 import CharacterFault, CharacterRecord
from rollkeeper.v1.message_pb2 import Span
from rollkeeper.v1.table_pb2 import Character, Person
from rollkeeper_lobby.draft import Draft

MOST_EACH: Final = 20
_FAULTS_SAID: Final = 10


def put(draft: Draft, community: Community) -> None:
    """All of the characters, or none."""
    request = draft.command.put_characters
    writing = _Writing(draft, community, campaigns()[request.campaign])
    for index, each in enumerate(request.puts):
        faults = writing.write(each.record, each.owner or draft.command.sender.person, request.source)
        draft.faults += [CharacterFault(index=index, field=field, message=message) for field, message in faults]
    if draft.faults:
        # A fault repeats what was typed, so it is quoted, and its receipt keeps only the field's name.
        told: list[Words] = [[f" In the {f.field}: ", Span(quote=f.message)] for f in draft.faults[:_FAULTS_SAID]]
        raise Refusal("bad_character", "That character is not saved.", told)
    if request.check_only:
        draft.events, draft.names = [], []


class _Writing:
    def __init__(self, draft: Draft, community: Community, campaign: Campaign) -> None:
        self._draft = draft
        self._campaign = campaign
        self._limits = community.limits(campaign)
        self._by_name = community.by_name()
        self._factions = {fold(community.labels.get(faction, "")): faction for faction in community.factions}
        self._owners = [each.owner for each in community.characters.values()]
        # The status that each was last given with.
        self._written: dict[str, int] = {}

    def write(self, record: CharacterRecord, owner: str, source: PutCharacters.Source.ValueType) -> list[Fault]:
        known = self._by_name.get(fold(record.name))
        editing = known is not None and source == PutCharacters.SOURCE_EDIT
        faults = list(self._mistakes(record, owner, known, source))
        base = self._campaign.write_sheet(unpack(known.latest.sheet)) if known and editing else {}
        try:
            sheet = self._campaign.read_sheet({**base, **record.fields})
        except BadSheet as bad:
            return [*faults, *bad.faults]
        over = [] if known and known.approved else self._campaign.over_limits(sheet, self._limits)
        if record.status == record.STATUS_APPROVED:
            faults += [Fault(field, f"{message} Or give the status waived.") for field, message in over]
        if faults:
            return faults

        character = Character(sheet=pack(sheet), faction=self._faction(record.faction, owner))
        if known:
            character.id, character.name_id = known.latest.id, known.latest.name_id
            character.faction = character.faction or known.latest.faction
        else:
            character.id = new_id()
            character.name_id = self._draft.keep_name(self._draft.command.stream, owner, record.name)
            self._owners.append(owner)
        if self._record(character, owner, record.status, known) and _is_approved(record.status):
            self._by_name[fold(record.name)] = Lasting(self._campaign.id, owner, approved=character)
        if source:
            self._draft.say(sheet_of(character, self._campaign.id), " It awaits the staff's approval.")
            self._draft.say(
                [[" It is over the limits, so they would have to waive them. "], _told(over)] if over else ""
            )
        return []

    def _record(self, character: Character, owner: str, status: int, known: Lasting | None) -> bool:
        """False if it is already as given, so that importing the same file twice writes nothing."""
        approving = _is_approved(status)
        if known and character == (known.approved if approving else known.pending):
            return False
        sent = self._draft.command
        self._draft.events.append(
            pb.CharacterWritten(
                character=character,
                campaign=self._campaign.id,
                owner=owner,
                adapter=sent.sender.adapter,
                room=sent.put_characters.room,
            )
        )
        if approving:
            self._draft.events.append(
                pb.CharacterApproved(id=character.id, waived=status == CharacterRecord.STATUS_WAIVED)
            )
        return True

    def _mistakes(self, record: CharacterRecord, owner: str, known: Lasting | None, source: int) -> Iterator[Fault]:
        if not record.name or label_for(record.name, ()) != record.name:
            yield Fault("name", f"A name is 1 to {LONGEST_NAME} characters, and not a seat's number or an NPC's name.")
        elif (before := self._written.get(fold(record.name))) is not None and not _is_edit(before, record.status):
            yield Fault("name", "That name is given twice. Keep one.")
        elif known and (known.owner, known.campaign) != (owner, self._campaign.id):
            yield Fault("name", "Another player has a character of that name. Pick another.")
        elif known and source == PutCharacters.SOURCE_NEW:
            yield Fault("name", "You have a character of that name. Change it with: character edit NAME; ...")
        elif not known and source == PutCharacters.SOURCE_EDIT:
            yield Fault("name", "You have no character of that name. Make one with: character new NAME; ...")
        elif not known and (
            len(self._owners) >= MOST_CHARACTERS or (source and self._owners.count(owner) >= MOST_EACH)
        ):
            limits = f"A player can make {MOST_EACH} characters, and a community have {MOST_CHARACTERS}."
            yield Fault("name", f"{limits} Retire one.")
        self._written[fold(record.name)] = record.status
        if len(record.faction) > LONGEST_NAME or not (record.faction or source == PutCharacters.SOURCE_EDIT):
            yield Fault("faction", f"Give a faction of 1 to {LONGEST_NAME} characters, such as: faction Heroes.")
        for field in sorted(set(record.fields) - self._campaign.fields.keys()):
            yield Fault(field, f"A sheet has only {', '.join(self._campaign.fields)}.")

    def _faction(self, typed: str, founder: str) -> str:
        if not typed:
            return ""
        if fold(typed) not in self._factions:
            self._factions[fold(typed)] = self._draft.keep_name(self._draft.command.stream, founder, typed)
        return self._factions[fold(typed)]


def _is_approved(status: int) -> bool:
    return status in (CharacterRecord.STATUS_APPROVED, CharacterRecord.STATUS_WAIVED)


def _is_edit(first_status: int, second_status: int) -> bool:
    """A character's sheet in use may be followed by one that awaits approval."""
    return _is_approved(first_status) and not _is_approved(second_status)


async def review(draft: Draft, community: Community) -> None:
    request = draft.command.review_character
    character = community.require(request.name)
    if request.verdict == ReviewCharacter.VERDICT_RETIRE:
        await _retire(draft, character)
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
        raise Refusal("over_limits", _told(over), " ", command("waive NAME"), " approves it anyway.")
    draft.events.append(pb.CharacterApproved(id=character.pending.id, waived=bool(over), owner=owner))
    draft.say("Approved: ", sheet_of(character.pending, character.campaign))


async def _retire(draft: Draft, character: Lasting) -> None:
    name = named(character.latest.name_id)
    if character.owner != draft.command.sender.person:
        draft.require_staff("retire another player's character")
    if holding := await games_holding(draft.connection, character):
        raise Refusal("character_busy", name, " is still in ", listed([code(each) for each in holding]), ".")
    draft.events.append(pb.CharacterRetired(id=character.latest.id))
    draft.say(name, " is retired.")


def _told(over: Sequence[Fault]) -> Words:
    return " ".join(fault.message for fault in over)

"""The state of a community's office: its rooms, roles, prefix and sanctions, and what is waiting to be confirmed."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from operator import itemgetter
from typing import Final, NamedTuple, TypeAlias, TypeVar

from rollkeeper.durations import MINUTE
from rollkeeper.engine.events import Event
from rollkeeper.v1 import office_pb2 as pb
from rollkeeper.v1.bus_pb2 import Sender

K = TypeVar("K")
V = TypeVar("V")
Role: TypeAlias = "pb.Role.ValueType"
Sanction: TypeAlias = "pb.Sanction.ValueType"

ROLES: Final = {pb.ROLE_PLAYER: "player", pb.ROLE_HOST: "host", pb.ROLE_STAFF: "staff"}
SANCTIONS: Final = {pb.SANCTION_BAN: "ban", pb.SANCTION_HOSTBAN: "hostban", pb.SANCTION_MUTE: "mute"}
# For a link, and for forgetting.
TIME_TO_CONFIRM: Final = 10 * MINUTE
# How long a platform's word that someone is staff counts anywhere else. A platform does not say when a rank is lost.
RANK_LASTS: Final = 10 * MINUTE


class Term(NamedTuple):
    until: int
    # A text's id, or empty.
    reason: str


class Standing(NamedTuple):
    role: Role
    # The sanctions that are running. None binds staff.
    terms: Mapping[Sanction, Term]


class Offer(NamedTuple):
    offered: pb.LinkOffered
    until: int
    asks: tuple[pb.LinkAsked, ...] = ()


class Action(NamedTuple):
    at: int
    act: pb.StaffActed


@dataclass(frozen=True, slots=True)
class Office:
    # Whether each room that staff have switched is enabled.
    rooms: Mapping[str, bool] = field(default_factory=dict)
    roles: Mapping[str, Role] = field(default_factory=dict)
    # By the id of the rank's text.
    ranks: Mapping[str, pb.StaffActed.MapRank] = field(default_factory=dict)
    least_to_host: Role = pb.ROLE_PLAYER
    prefix: str = "."
    # Whether anyone may see its games in the console.
    public: bool = False
    # By person.
    sanctions: Mapping[tuple[str, Sanction], Term] = field(default_factory=dict)
    modlog: tuple[Action, ...] = ()
    # Who each merged person now is.
    merged: Mapping[str, str] = field(default_factory=dict)
    # By the person who made it.
    offers: Mapping[str, Offer] = field(default_factory=dict)
    # Until when each person who asked to be forgotten can confirm it.
    forgetting: Mapping[str, int] = field(default_factory=dict)
    # Not from the log: the erasable text of each rank.
    labels: Mapping[str, str] = field(default_factory=dict)

    def roles_now(self) -> dict[str, Role]:
        """By who each holder now is. One who had two has the higher."""
        return {self.merged.get(person, person): role for person, role in sorted(self.roles.items(), key=itemgetter(1))}

    def ids_of(self, who: Sender) -> list[str]:
        """The person's id, then their former ones, with any link that is newer than `who`."""
        person = self.merged.get(who.person, who.person)
        return [person, *sorted({*who.former, *(old for old, new in self.merged.items() if new == person)} - {person})]

    def role_of(self, ids: Iterable[str], vouched: Role = pb.ROLE_PLAYER) -> Role:
        return max(vouched, *(self.roles.get(each, pb.ROLE_PLAYER) for each in ids))

    def mapping_of(self, platform: str, rank: str) -> pb.StaffActed.MapRank | None:
        ranks = (each for each in self.ranks.values() if each.platform == platform)
        return next((each for each in ranks if self.labels.get(each.rank.id, "").casefold() == rank.casefold()), None)

    def vouched_role(self, platform: str, ranks: Iterable[str], *, staff: bool) -> Role:
        """What the platform's own word makes someone."""
        mapped = [each.role for rank in ranks if (each := self.mapping_of(platform, rank))]
        return max([pb.ROLE_STAFF if staff else pb.ROLE_PLAYER, *mapped])

    def term(self, ids: Iterable[str], sanction: Sanction, now: int) -> Term | None:
        """The longest that is running."""
        terms = (self.sanctions.get((each, sanction)) for each in ids)
        return max((term for term in terms if term and term.until > now), default=None)

    def may_forget(self, person: str, sent_at: int) -> bool:
        """By when it was sent, so that one who has left their games for it is not then refused."""
        return sent_at < self.forgetting.get(person, 0)

    def standing(self, ids: Collection[str], vouched: Role, now: int) -> Standing:
        role = self.role_of(ids, vouched)
        binding = SANCTIONS if role < pb.ROLE_STAFF and self.sanctions else ()
        return Standing(role, {each: term for each in binding if (term := self.term(ids, each, now))})


def evolve(state: Office, event: Event) -> Office:
    now = event.at
    match body := event.body:
        case pb.StaffActed():
            return replace(_acted(state, body, now), modlog=(*state.modlog, Action(now, body)))
        case pb.LinkOffered():
            offers = {person: offer for person, offer in state.offers.items() if offer.until > now}
            return replace(state, offers={**offers, body.person.id: Offer(body, now + TIME_TO_CONFIRM)})
        case pb.LinkAsked():
            offer = state.offers[body.offerer.id]
            return replace(state, offers={**state.offers, body.offerer.id: offer._replace(asks=(*offer.asks, body))})
        case pb.PeopleLinked():
            merged = {old: body.person if new == body.merged else new for old, new in state.merged.items()}
            return replace(_reshuffled(state, (body.merged, body.person)), merged={**merged, body.merged: body.person})
        case pb.ForgettingAsked():
            waiting = {person: until for person, until in state.forgetting.items() if until > now}
            return replace(state, forgetting={**waiting, body.person: now + TIME_TO_CONFIRM})
        case pb.PersonForgotten():
            others = {key: term for key, term in state.sanctions.items() if key[0] not in body.people}
            return replace(
                _reshuffled(state, body.people),
                roles=_without(state.roles, body.people),
                merged=_without(state.merged, body.people),
                sanctions=others | {(each.heir, each.sanction): Term(each.until_us, "") for each in body.kept},
            )
    return state


def _acted(state: Office, act: pb.StaffActed, now: int) -> Office:
    ids = [act.to.id, *act.former]
    match act.WhichOneof("action"):
        case "switch_room":
            return replace(state, rooms={**state.rooms, act.switch_room.room: act.switch_room.enabled})
        case "give_role":
            given = {act.to.id: act.give_role} if act.give_role > pb.ROLE_PLAYER else {}
            return replace(state, roles=_without(state.roles, ids) | given)
        case "map_rank":
            mapped = {act.map_rank.rank.id: act.map_rank} if act.map_rank.role > pb.ROLE_PLAYER else {}
            return replace(state, ranks=_without(state.ranks, [act.map_rank.replaces]) | mapped)
        case "let_host":
            return replace(state, least_to_host=act.let_host)
        case "set_prefix":
            return replace(state, prefix=act.set_prefix)
        case "set_public":
            return replace(state, public=act.set_public)
        case "log_out":
            return state
    sanction = act.lift or act.impose.sanction
    running = {key: term for key, term in state.sanctions.items() if term.until > now}
    imposed = {} if act.lift else {(act.to.id, sanction): Term(act.impose.until_us, act.reason.id)}
    return replace(state, sanctions=_without(running, [(each, sanction) for each in ids]) | imposed)


def _reshuffled(state: Office, people: Collection[str]) -> Office:
    """Nothing that these people began can be confirmed any more, since they are no longer who they were."""
    offers = {
        person: offer._replace(asks=tuple(ask for ask in offer.asks if ask.asker.id not in people))
        for person, offer in _without(state.offers, people).items()
    }
    return replace(state, offers=offers, forgetting=_without(state.forgetting, people))


def _without(mapping: Mapping[K, V], keys: Collection[K]) -> dict[K, V]:
    return {key: value for key, value in mapping.items() if key not in keys}

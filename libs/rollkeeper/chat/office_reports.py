"""Putting roles, sanctions and the modlog into words."""

from collections.abc import Mapping, Sequence
from typing import Final

from rollkeeper.community.office import ROLES, SANCTIONS, Action, Office, Role, Sanction, Term
from rollkeeper.durations import SECOND, show_seconds
from rollkeeper.engine.refusal import Refusal
from rollkeeper.messages import FORGOTTEN, Words, code, command, counted, kept, lines, listed, time_left
from rollkeeper.v1 import office_pb2 as pb
from rollkeeper.v1.message_pb2 import Span

ACTIONS_PER_PAGE: Final = 10
FAREWELL: Final = "You are forgotten. If you speak to me again, it will be as a newcomer."

AS_A: Final = {pb.ROLE_PLAYER: "a player", pb.ROLE_HOST: "a host", pb.ROLE_STAFF: "staff"}
UNDER: Final = {pb.SANCTION_BAN: "banned", pb.SANCTION_HOSTBAN: "banned from hosting", pb.SANCTION_MUTE: "muted"}
WHO_HOSTS: Final = {
    pb.ROLE_PLAYER: "Anyone may host",
    pb.ROLE_HOST: "Only hosts and staff may host",
    pb.ROLE_STAFF: "Only staff may host",
}


def tell_term(sanction: Sanction, term: Term) -> Words:
    reason: Words = [': "', kept(term.reason), '".'] if term.reason else "."
    return [f"You are {UNDER[sanction]} here for another ", time_left(term.until), reason]


def tell_roles(office: Office, own: Role, ranks: Sequence[str], names: Mapping[str, str]) -> Words:
    """`names` are those of the people who have roles."""
    told: list[Words] = [f"You are {AS_A[own]} here. {WHO_HOSTS[office.least_to_host]}."]
    if own < pb.ROLE_STAFF:
        return told
    for role, title in ((pb.ROLE_STAFF, "Staff"), (pb.ROLE_HOST, "Hosts")):
        people = sorted(
            names[person] for person, held in office.roles_now().items() if held == role and person in names
        )
        holders: list[Words] = [Span(quote=name) for name in people]
        holders += [_rank(each) for each in office.ranks.values() if each.role == role]
        holders += ["whoever a platform vouches for"] if role == pb.ROLE_STAFF else []
        told.append([f"{title}: ", listed(holders) or "none", "."])
    if ranks:
        told.append(["Your ranks, for ", command("maprole"), ": ", listed([Span(quote=each) for each in ranks]), "."])
    return lines(told)


def page_of(actions: Sequence[Action], page: int) -> list[Action]:
    """Newest first."""
    if page > (pages := _pages(len(actions))):
        raise Refusal("bad_argument", f"That log has {counted(pages, 'page')}.")
    return list(reversed(actions))[(page - 1) * ACTIONS_PER_PAGE : page * ACTIONS_PER_PAGE]


def tell_modlog(actions: Sequence[Action], page: int, names: Mapping[str, str], now: int) -> Words:
    """`names` are those of people and of rooms."""
    if not actions:
        return "The modlog has nothing on that."
    heading = f"The modlog, page {page} of {_pages(len(actions))}:"
    return lines([heading, *(_entry(each, names, now) for each in page_of(actions, page))])


def _pages(actions: int) -> int:
    return max(1, -(-actions // ACTIONS_PER_PAGE))


def _entry(action: Action, names: Mapping[str, str], now: int) -> Words:
    at, act = action
    by, about = (Span(quote=names.get(each, FORGOTTEN)) for each in (act.by, act.to.id or act.switch_room.room))
    reason: Words = [": ", kept(act.reason.id)] if act.reason.id else "."
    age = max(0, now - at) // SECOND
    return [f"{show_seconds(age - age % 60 or age)} ago: ", by, " ", _deed(action, about), reason]


def _deed(action: Action, about: Span) -> Words:
    at, act = action
    seconds = max(0, act.impose.until_us - at) // SECOND
    deeds: dict[str | None, Words] = {
        "switch_room": ["enabled " if act.switch_room.enabled else "disabled ", about],
        "give_role": ["made ", about, f" {AS_A.get(act.give_role)}"],
        "log_out": ["logged ", about, " out of the console"],
        "map_rank": ["mapped ", _rank(act.map_rank), f" to {ROLES.get(act.map_rank.role)}"],
        "let_host": f"set hosting to {ROLES.get(act.let_host)}",
        "set_prefix": ["set the prefix to ", code(act.set_prefix)],
        "set_public": f"made the games {'public' if act.set_public else 'private'}",
        "impose": ["gave ", about, f" a {SANCTIONS.get(act.impose.sanction)} of {show_seconds(seconds)}"],
        "lift": [f"lifted the {SANCTIONS.get(act.lift)} of ", about],
    }
    return deeds[act.WhichOneof("action")]


def _rank(mapping: pb.StaffActed.MapRank) -> Words:
    return ['the rank "', kept(mapping.rank.id), f'" on {mapping.platform}']

"""A community's settings, and which of its rooms are enabled. A new setting is one row here and one protobuf field."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Final, Generic, TypeVar

from rollkeeper.commands.declaration import ChatCommand, Invocation, Send
from rollkeeper.commands.draft import Draft, Feature
from rollkeeper.commands.facts import Fact
from rollkeeper.community.admin_state import ROLES, ROLES_BY_NAME, AdminState, ModlogEntry, StaffAction, to_lobby
from rollkeeper.engine.refusal import Refusal
from rollkeeper.messages import Words, code, command
from rollkeeper.punctuation import narrowed
from rollkeeper.v1.office_pb2 import ROLE_HOST, ROLE_PLAYER, ROLE_STAFF, StaffActed

T = TypeVar("T")

LIVE_GAMES: Final = Fact[[str], Sequence[str]]("The codes of the games being played in a room, newest first.")


@dataclass(frozen=True)
class AdminSetting(Generic[T]):
    usage: str
    summary: str
    # Its field in StaffActed.
    field: str
    default: T
    # Takes the argument in lower case, and returns None if it is not valid.
    parse: Callable[[str], T | None]
    reply: Callable[[T], Words]
    logged: Callable[[T], Words]
    # Added to the refusal of an argument that is not valid.
    hint: Words = ""
    keywords: str | None = ".*"

    def of(self, state: AdminState) -> T:
        value: T = state.settings.get(self.field, self.default)
        return value

    def command(self) -> ChatCommand:
        return ChatCommand(self.usage, self.summary, self._read, who="staff", public=True, keywords=self.keywords)

    def action(self) -> StaffAction:
        return StaffAction(
            self.field,
            lambda draft, _, act: draft.say(self.reply(getattr(act, self.field))),
            lambda state, entry: replace(
                state, settings={**state.settings, self.field: getattr(entry.act, self.field)}
            ),
            lambda entry, _: self.logged(getattr(entry.act, self.field)),
        )

    def _read(self, call: Invocation) -> Send:
        if (value := self.parse(narrowed(call.require_argument()).casefold())) is None:
            raise call.misused(self.hint)
        return to_lobby(call, act={self.field: value})


WHO_HOSTS: Final = {
    ROLE_PLAYER: "Anyone may host",
    ROLE_HOST: "Only hosts and staff may host",
    ROLE_STAFF: "Only staff may host",
}
HOSTING: Final = AdminSetting(
    "hosting player|host|staff",
    "set the least role that may host",
    field="let_host",
    default=ROLE_PLAYER,
    parse=ROLES_BY_NAME.get,
    reply=lambda role: f"{WHO_HOSTS[role]} from now on.",
    logged=lambda role: f"set hosting to {ROLES[role]}",
)
PREFIX: Final = AdminSetting[str](
    "prefix SIGN",
    "change what a command begins with in rooms",
    field="set_prefix",
    default=".",
    parse=lambda sign: sign if re.fullmatch(r"(?!\.\.)[!$%&+,.;=?^]{1,3}|[-~]", sign) else None,
    reply=lambda sign: ["In rooms, a command now begins with the prefix, as in ", code(f"{sign}help"), "."],
    logged=lambda sign: ["set the prefix to ", code(sign)],
    hint=[
        ["A prefix is up to three of ", code("! $ % & + , . ; = ? ^")],
        [", not beginning with two dots, or one of ", code("- ~"), ". "],
    ],
    keywords=None,
)
PUBLIC: Final = AdminSetting[bool](
    "public on|off",
    "let anyone see the community's games in the web console, or not",
    field="set_public",
    default=False,
    parse={"on": True, "off": False}.get,
    reply=lambda on: f"This community's games are now {'public' if on else 'private'} in the console.",
    logged=lambda on: f"made the games {'public' if on else 'private'}",
)
_SETTINGS: Final[Sequence[AdminSetting[Any]]] = (HOSTING, PREFIX, PUBLIC)


def _enable(call: Invocation) -> Send:
    return to_lobby(call, act=StaffActed(switch_room=StaffActed.SwitchRoom(room=call.room, enabled=True)))


def _disable(call: Invocation) -> Send:
    if live := call.facts(LIVE_GAMES, call.room):
        cure: Words = ["Wait for its end, ", command("abort"), " it, or ", command("unshare"), " it."]
        raise Refusal("room_busy", f"Game {live[0]} is being played here. ", cure)
    return to_lobby(call, act=StaffActed(switch_room=StaffActed.SwitchRoom(room=call.room)))


def _switch_room(draft: Draft, _: AdminState, act: StaffActed) -> None:
    if act.switch_room.enabled:
        draft.say("This room is enabled. ", command("host GAME"), " opens a game.")
    else:
        draft.say("I will ignore this room until staff say ", command("enable"), ".")


def _room_switched(state: AdminState, entry: ModlogEntry) -> AdminState:
    return replace(state, rooms={**state.rooms, entry.act.switch_room.room: entry.act.switch_room.enabled})


ACTIONS: Final = (
    StaffAction(
        "switch_room",
        _switch_room,
        _room_switched,
        lambda entry, room: ["enabled " if entry.act.switch_room.enabled else "disabled ", room],
    ),
    *(each.action() for each in _SETTINGS),
)
FEATURE: Final = Feature(
    commands=[
        ChatCommand(
            "enable",
            "let games be played in this room",
            _enable,
            who="staff",
            public=True,
            room="needs",
            when_disabled="works",
        ),
        ChatCommand("disable", "have me ignore this room", _disable, who="staff", public=True, room="needs"),
        *(each.command() for each in _SETTINGS),
    ]
)

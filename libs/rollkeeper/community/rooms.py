"""Hosting a game in a room, following another room's, and a room's own dice."""

from functools import partial
from typing import Final

from rollkeeper.commands.codes import as_code
from rollkeeper.commands.declaration import Activity, ChatCommand, Scope, Variant
from rollkeeper.commands.draft import Feature
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.text.notation import in_notation
from rollkeeper.messages import Words, command, quote


def _shared_code(typed: str) -> str:
    if (code := as_code(typed)) or not typed:
        return code or ""
    cure: Words = ["Its host gets one, such as K7QF2, by saying ", command("share"), "."]
    raise Refusal("bad_argument", quote(typed), " is not a game's code. ", cure)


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
            menu="Open sign-ups for a game",
        ),
        ChatCommand(
            "share [CODE]",
            "as the host, let other rooms follow your game; with a code, make this room follow one",
            public=True,
            room="uses",
            keywords=".*",
            find_code=_shared_code,
            scope=Scope.HOSTED,
            variants=(Variant(".+", Activity.HOST),),
        ),
        ChatCommand("unshare", "stop this room following another's game", public=True, scope=Scope.FOLLOWED),
        ChatCommand(
            "roll [XdY+Z]",
            "roll dice that anyone can check: a d100, or such as 20 or 2d6+1",
            public=True,
            activity=Activity.SPEAK,
            room="needs",
            normalize=partial(in_notation, "roll"),
        ),
        ChatCommand(
            "pick A, B, C",
            "have those dice choose among options",
            public=True,
            activity=Activity.SPEAK,
            room="needs",
            free_text="any case",
            normalize=partial(in_notation, "pick"),
            takes_list=True,
        ),
    ]
)

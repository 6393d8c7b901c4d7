"""The commands that ask about a game or act on it, and are the same in every game."""

from typing import Final

from rollkeeper.commands.declaration import Activity, ChatCommand
from rollkeeper.commands.draft import Feature

FEATURE: Final = Feature(
    commands=[
        ChatCommand("games", "list the games", public=True, activity=Activity.READ),
        ChatCommand(
            "help [GAME|COMMAND]",
            "explain a game's orders and options, or a command",
            public=True,
            activity=Activity.READ,
            keywords=".*",
            when_disabled="refused",
        ),
        ChatCommand(
            "rules GAME|ID",
            "quote a game's rules, or one rule such as CL-3",
            public=True,
            activity=Activity.READ,
            keywords=".*",
        ),
        ChatCommand(
            "join [lucky words]",
            "take a seat; your message adds to the dice's salt",
            public=True,
            room="uses",
            free_text="lower case",
        ),
        ChatCommand(
            "leave",
            "give up your seat; after the start you are out for good",
            who="player",
            public=True,
            activity=Activity.WITHDRAW,
            final=True,
        ),
        ChatCommand("pl", "list the players", public=True, activity=Activity.READ),
        ChatCommand("status", "show where the game stands", public=True, activity=Activity.READ),
        ChatCommand("board", "show the game's board", public=True, activity=Activity.READ),
        ChatCommand(
            "orders",
            "show, in private, what you have ordered and what you may do now",
            who="player",
            activity=Activity.READ,
        ),
        ChatCommand(
            "team TEXT",
            "talk to your team in private",
            who="player",
            public=True,
            activity=Activity.SPEAK,
            free_text="any case",
        ),
        ChatCommand(
            "proof ROLL",
            "show how to check a roll, such as 12 or K7QF2-12",
            public=True,
            activity=Activity.READ,
            keywords=".*",
        ),
        ChatCommand("start", "close sign-ups and begin", who="host", public=True, final=True),
        ChatCommand("autostart TIME|off", "begin after a wait, such as 2m", who="host", public=True, keywords=".*"),
        ChatCommand("addbot [COUNT]", "seat a bot, or several", who="host", public=True, keywords=".*"),
        ChatCommand("modkill NAME", "put a player out, or strike them from the sign-ups", who="host", public=True),
        ChatCommand("sub OLD NEW", "give a player's seat to someone else", who="host", public=True),
        ChatCommand("extend TIME", "add time to this phase, such as 1m", who="host", public=True, keywords=".*"),
        ChatCommand("close", "end this phase now", who="host", public=True, final=True),
        ChatCommand("pause", "stop the clock", who="host", public=True),
        ChatCommand("resume", "restart the clock", who="host", public=True),
        ChatCommand("subhost NAME", "hand the game to another host", who="host", public=True),
        ChatCommand("win NAME[, NAME]", "end a game that is hosted by hand, with its winners", who="host", public=True),
        ChatCommand("abort", "end the game with no winner", who="host", public=True, final=True),
    ]
)

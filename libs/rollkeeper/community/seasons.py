"""Points, seasons and leaderboards."""

from typing import Final

from rollkeeper.commands.declaration import Activity, ChatCommand
from rollkeeper.commands.draft import Feature

FEATURE: Final = Feature(
    commands=[
        ChatCommand(
            "top [GAME] [SEASON]", "show the leaderboard of a season, or of all", public=True, activity=Activity.READ
        ),
        ChatCommand("stats [NAME]", "show a player's points, wins and dice", public=True, activity=Activity.READ),
        ChatCommand(
            "season [new NAME]",
            "list the seasons; staff can close this one and begin the next",
            public=True,
            free_text="lower case",
            keywords="",
        ),
        ChatCommand(
            "scoring [win=N] [play=N]",
            "show what a game is worth; staff can change that for later games",
            public=True,
            keywords=".*",
        ),
        ChatCommand(
            "points NAME +N|-N [why]",
            "give or take points; also: points log [PAGE], points claim NAME|all",
            who="staff",
            public=True,
            free_text="lower case",
            keywords="log(?: [0-9]+)?|claim all",
        ),
    ]
)

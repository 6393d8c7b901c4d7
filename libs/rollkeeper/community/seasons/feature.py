"""The commands, deciders and notices of points and seasons."""

from typing import Final

from rollkeeper.commands.declaration import Activity, ChatCommand
from rollkeeper.commands.draft import Feature
from rollkeeper.community.seasons import importing, leaderboard, points, scoring
from rollkeeper.v1.league_pb2 import SeasonStarted

FEATURE: Final = Feature(
    commands=[
        ChatCommand(
            "top [GAME] [SEASON]",
            "show the leaderboard of a season, or of all",
            leaderboard.handle_top,
            public=True,
            activity=Activity.READ,
        ),
        ChatCommand(
            "stats [NAME]",
            "show a player's points, wins and dice",
            leaderboard.handle_stats,
            public=True,
            activity=Activity.READ,
        ),
        ChatCommand(
            "season [new NAME]",
            "list the seasons; staff can close this one and begin the next",
            scoring.handle_season,
            public=True,
            free_text="lower case",
            keywords="",
            costly=True,
        ),
        ChatCommand(
            "scoring [win=N] [play=N]",
            "show what a game is worth; staff can change that for later games",
            scoring.handle_scoring,
            public=True,
            costly=True,
            keywords=".*",
        ),
        ChatCommand(
            "points NAME +N|-N [why]",
            "give or take points; also: points log [PAGE], points claim NAME|all",
            points.handle_points,
            who="staff",
            public=True,
            free_text="lower case",
            keywords="log(?: [0-9]+)?|claim all",
        ),
    ],
    deciders={
        "league.league.score": scoring.set_scoring,
        "league.league.start_season": scoring.start_season,
        "league.league.adjust": points.adjust,
        "league.league.claim": points.claim,
        "league.league.apply_import": importing.apply_import,
    },
    notices={SeasonStarted: scoring.announce_season},
)

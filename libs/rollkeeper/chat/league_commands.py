"""The commands for points, seasons and disputes."""

from typing import Final

from rollkeeper.chat.command import ChatCommand

COMMANDS: Final[tuple[ChatCommand, ...]] = (
    ChatCommand("top [GAME] [SEASON]", "show the leaderboard of a season, or of all"),
    ChatCommand("stats [NAME]", "show a player's points, wins and dice"),
    ChatCommand("season [new NAME]", "list the seasons; staff can close this one and begin the next"),
    ChatCommand("scoring [win=N] [play=N]", "show what a game is worth; staff can change that for later games"),
    ChatCommand("dispute ROLL [why]", "see a roll's proof, and ask the staff to look at its game"),
    ChatCommand(
        "points NAME +N|-N [why]", "give or take points; also: points log [PAGE], points claim NAME|all", "staff"
    ),
    ChatCommand("disputes [CODE]", "list the open disputes, or show one game's", "staff"),
    ChatCommand("uphold CODE [why]", "let a disputed game stand", "staff"),
    ChatCommand("void CODE why", "reverse a game's points and winnings", "staff"),
)

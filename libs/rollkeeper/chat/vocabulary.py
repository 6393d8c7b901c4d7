"""The commands that are the same in every game."""

from typing import Final

from rollkeeper.chat import league_commands, office_commands
from rollkeeper.chat.command import ChatCommand

VOCABULARY: Final = {
    entry.verb: entry
    for entry in (
        ChatCommand("games", "list the games"),
        ChatCommand("help [GAME|COMMAND]", "explain a game's orders and options, or a command"),
        ChatCommand("rules GAME|ID", "quote a game's rules, or one rule such as CL-3"),
        ChatCommand("host GAME [option=value ...]", "open sign-ups in this room, with you as the host", "hosting"),
        ChatCommand("join [lucky words]", "take a seat; your message adds to the dice's salt"),
        ChatCommand("leave", "give up your seat; after the start you are out for good", "player"),
        ChatCommand("pl", "list the players"),
        ChatCommand("status", "show where the game stands"),
        ChatCommand("board", "show the game's board"),
        ChatCommand("orders", "show, in private, what you have ordered and what you may do now", "player"),
        ChatCommand("team TEXT", "talk to your team in private", "player"),
        ChatCommand("roll [XdY+Z]", "roll dice that anyone can check: a d100, or such as 20 or 2d6+1"),
        ChatCommand("pick A, B, C", "have those dice choose among options"),
        ChatCommand("proof ROLL", "show how to check a roll, such as 12 or K7QF2-12"),
        ChatCommand("login", "say it in a room, and get in private a link that logs you in to the web console"),
        ChatCommand(
            "queue [join|leave|remove NAME|clear]",
            "show who hosts next here, or wait for your turn; staff remove and clear",
        ),
        ChatCommand(
            "share [CODE]", "as the host, let other rooms follow your game; with a code, make this room follow one"
        ),
        ChatCommand("unshare", "stop this room following another's game"),
        ChatCommand("character [new|edit|retire] NAME", "show a lasting character, or make, change or retire your own"),
        ChatCommand("characters", "list the community's characters"),
        ChatCommand("standings", "show the factions' standings"),
        ChatCommand("wallet", "show, in private, your winnings and your clothing"),
        ChatCommand("shop", "list the clothing that winnings buy"),
        ChatCommand("buy NAME", "buy a piece of clothing from the shop"),
        ChatCommand("wear NAME|nothing", "choose the piece of your clothing that shows on boards"),
        ChatCommand("start", "close sign-ups and begin", "host"),
        ChatCommand("autostart TIME|off", "begin after a wait, such as 2m", "host"),
        ChatCommand("addbot [COUNT]", "seat a bot, or several", "host"),
        ChatCommand("modkill NAME", "put a player out, or strike them from the sign-ups", "host"),
        ChatCommand("sub OLD NEW", "give a player's seat to someone else", "host"),
        ChatCommand("extend TIME", "add time to this phase, such as 1m", "host"),
        ChatCommand("close", "end this phase now", "host"),
        ChatCommand("pause", "stop the clock", "host"),
        ChatCommand("resume", "restart the clock", "host"),
        ChatCommand("subhost NAME", "hand the game to another host", "host"),
        ChatCommand("win NAME[, NAME]", "end a game that is hosted by hand, with its winners", "host"),
        ChatCommand("abort", "end the game with no winner", "host"),
        ChatCommand("approve NAME", "approve a character's sheet", "staff"),
        ChatCommand("waive NAME", "approve a sheet that is over the limits", "staff"),
        ChatCommand("reject NAME", "turn a sheet down", "staff"),
        ChatCommand(
            "defaults GAME [option=value ...]", "show or set the community's options for a game or campaign", "staff"
        ),
        *office_commands.COMMANDS,
        *league_commands.COMMANDS,
    )
}

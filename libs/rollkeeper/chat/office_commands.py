"""The commands for rooms, roles, sanctions and accounts."""

from typing import Final

from rollkeeper.chat.command import ChatCommand

COMMANDS: Final = (
    ChatCommand("roles", "show your role and who may host; staff also see everyone's"),
    ChatCommand("link [CODE|confirm PIN]", "make your accounts on two platforms one person"),
    ChatCommand("forget me", "erase your names, accounts and words; it asks first"),
    ChatCommand("enable", "let games be played in this room", "staff"),
    ChatCommand("disable", "have me ignore this room", "staff"),
    ChatCommand("role NAME player|host|staff", "give someone a role", "staff"),
    ChatCommand("logout NAME", "end someone's sessions in the web console", "staff"),
    ChatCommand("maprole RANK player|host|staff", "give a role to all who have a rank on this platform", "staff"),
    ChatCommand("hosting player|host|staff", "set the least role that may host", "staff"),
    ChatCommand("prefix SIGN", "change what a command begins with in rooms", "staff"),
    ChatCommand("public on|off", "let anyone see the community's games in the web console, or not", "staff"),
    ChatCommand("ban NAME TIME why", "put someone out of their games, and keep them from playing", "staff"),
    ChatCommand("hostban NAME TIME why", "keep someone from hosting", "staff"),
    ChatCommand("mute NAME TIME why", "stop someone's team talk, rolls, picks and disputes", "staff"),
    ChatCommand("unban NAME", "lift a ban", "staff"),
    ChatCommand("unhostban NAME", "lift a hostban", "staff"),
    ChatCommand("unmute NAME", "lift a mute", "staff"),
    ChatCommand("modlog [NAME] [PAGE]", "show, in private, what staff have done", "staff"),
)

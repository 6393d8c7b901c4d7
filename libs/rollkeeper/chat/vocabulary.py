"""The commands that are the same in every game."""

from typing import Final, NamedTuple


class Word(NamedTuple):
    usage: str
    summary: str
    host_only: bool = False

    @property
    def verb(self) -> str:
        return self.usage.split()[0]

    @property
    def takes_argument(self) -> bool:
        return " " in self.usage


WORDS: Final = {
    word.verb: word
    for word in (
        Word("games", "list the games"),
        Word("help [GAME|COMMAND]", "explain a game's orders and options, or a command"),
        Word("rules GAME|ID", "quote a game's rules, or one rule such as CL-3"),
        Word("host GAME [option=value ...]", "open sign-ups in this room, with you as the host"),
        Word("join [lucky words]", "take a seat; your message adds to the dice's salt"),
        Word("leave", "give up your seat; after the start you are out for good"),
        Word("pl", "list the players"),
        Word("status", "show where the game stands"),
        Word("orders", "show, in private, what you have ordered and what you may do now"),
        Word("team TEXT", "talk to your team in private"),
        Word("proof ROLL", "show how to check a roll, such as 12 or K7QF2-12"),
        Word("start", "close sign-ups and begin", host_only=True),
        Word("autostart TIME|off", "begin after a wait, such as 2m", host_only=True),
        Word("addbot [COUNT]", "seat a bot, or several", host_only=True),
        Word("modkill NAME", "put a player out, or strike them from the sign-ups", host_only=True),
        Word("sub OLD NEW", "give a player's seat to someone else", host_only=True),
        Word("extend TIME", "add time to this phase, such as 1m", host_only=True),
        Word("close", "end this phase now", host_only=True),
        Word("pause", "stop the clock", host_only=True),
        Word("resume", "restart the clock", host_only=True),
        Word("abort", "end the game with no winner", host_only=True),
    )
}

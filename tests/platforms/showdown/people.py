"""People on Showdown, and what their clients would show."""

import asyncio
import base64
import re
from html.parser import HTMLParser

from tests.platforms.showdown.servers import to_id
from tests.platforms.world import Seen, User
from tests.support.harness import until

BOT, ROOM = "Referee", "games"


class Page(HTMLParser):
    def __init__(self, where, markup):
        super().__init__()
        self.seen, self.commands, self._open = Seen(where, ""), {}, []
        self.feed(markup)
        self.close()
        self.seen.live += re.findall(r"@\w\w+", self.seen.text)
        self.seen.text = self.seen.text.replace("\u200b", "")

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        if tag == "br":
            self.seen.text += "\n"
        elif tag == "img":
            self.seen.picture = base64.b64decode(attributes["src"].removeprefix("data:image/png;base64,"))
        else:
            self._open.append((tag, attributes))
            if tag not in ("div", "span", "pre", "code", "b", "i", "s", "sub", "sup", "button"):
                self.seen.live.append(self.get_starttag_text())

    def handle_endtag(self, tag):
        self._open.pop()

    def handle_data(self, data):
        tag, attributes = self._open[-1] if self._open else ("div", {})
        shown = data.replace("\u200b", "")
        if tag == "button":
            self.seen.buttons.append(shown)
            self.commands[shown] = attributes["value"]
            return
        self.seen.text += data
        if tag != "div":
            self.seen.styled.append(shown)


class Person(User):
    def __init__(self, name, logins, format_line):
        self.name, self.account, self.team = name, to_id(name), ""
        self.seen, self.rows = [], []
        self._logins, self._format_line = logins, format_line
        self._commands = {}

    async def connect(self, http, address, *, registered=True):
        self._socket = await http.ws_connect(address, max_msg_size=0)
        self._reading = asyncio.create_task(self._read())
        self._challenge = (await self._shown(r"\|challstr\|(.*)", 0))[1]
        await self.sign_in(self.name, registered=registered)

    async def sign_in(self, name, *, registered=True):
        signed = self._logins.sign(name, self._challenge, registered=registered)
        self.name = (await self.do(f"|/trn {name},0,{signed}", r"\|updateuser\|.([^|@]*)[^|]*\|1\|"))[1]
        self.account = to_id(self.name)

    async def do(self, command, answer):
        """Waits for a row from the server that starts with the pattern."""
        start = len(self.rows)
        await self.write(command)
        return await self._shown(answer, start)

    async def write(self, command):
        await self._socket.send_str(command)

    async def flood(self):
        """Keeps the account's queue at the server full, until it is cancelled."""
        while True:
            await self._socket.send_str("|/cmd rooms")
            await asyncio.sleep(0.01)

    async def say(self, text):
        await self._tell(ROOM, text)

    async def whisper(self, text):
        for line in text.splitlines():
            await self.do(f"|/pm {BOT}, {line}", rf"\|pm\|.{re.escape(self.name)}\|")

    async def say_to_team(self, text):
        await self._tell(await until(lambda: self.team), text)

    async def press(self, label):
        await until(lambda: label in self._commands)
        await self.write(f"|{self._commands[label]}")

    async def rename(self, name):
        """Any other letters would be another account, so only the look can change."""
        await self.sign_in(self.name.swapcase())

    async def close_private(self):
        await self.do("|/blockpms", r".*now blocking")

    async def close(self):
        self._reading.cancel()
        await self._socket.close()

    async def _tell(self, room, text):
        for line in text.splitlines():
            await self.do(f"{room}|{line}", rf"\|c:\|\d+\|.{re.escape(self.name)}\|")

    async def _shown(self, pattern, start):
        try:
            return await until(lambda: next(filter(None, (re.match(pattern, row) for row in self.rows[start:])), None))
        except TimeoutError:
            raise AssertionError(f"No {pattern} among {self.rows[start:]}") from None

    async def _read(self):
        async for frame in self._socket:
            room = frame.data[1:].partition("\n")[0] if frame.data.startswith(">") else ""
            for row in frame.data.split("\n"):
                if row.startswith("|init|") and room.startswith("groupchat-"):
                    self.team = room
                said = re.match(rf"\|(?:c:\|\d+\|.{BOT}|pm\|.{BOT}\|[^|]*)\|(.*)", row)
                if said and not (room == ROOM and "\n|init|" in frame.data):
                    await self._see("room" if room == ROOM else "team" if room else "private", said[1])
                self.rows.append(row)

    async def _see(self, where, text):
        if invitation := re.fullmatch(r"/invite (groupchat-[a-z0-9-]+)", text):
            await self.write(f"|/join {invitation[1]}")
        elif not text.startswith("/log "):
            box = re.match(r"/(?:raw |uhtml \w+,)(.*)", text)
            page = Page(where, box[1] if box else await self._format_line(text))
            page.seen.live += [] if box else re.findall(r"^\s*(?:[/!]|>> )\S*", text)
            self._commands |= page.commands
            self.seen.append(page.seen)

"""The real pokemon-showdown from npm, and a login server that signs with a throwaway key."""

import asyncio
import contextlib
import json
import shutil
import time

from aiohttp import web
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from tests.platforms.programs import free_port, installed, run, running

VERSION = "0.11.11"
# The server takes this loopback address for a hosting firm's.
RENTED = "127.0.0.2"
SETTINGS = """
Object.assign(exports, %s);
exports.startuphook = () => {
  LoginServer.disabled = true;
  IPTools.getHost = async ip => ip === Config.rented ? 'rented.test/proxy' : 'localhost';
  // Only the bot is throttled, so that the people need not wait between their lines.
  const chat = Users.User.prototype.chat;
  Users.User.prototype.chat = function (...line) {
    if (this.id !== 'referee') this.lastChatMessage = 0;
    return chat.apply(this, line);
  };
  // `noipchecks` stops look-ups, but would also lift the limit on group chats.
  const count = Monitor.countGroupChat.bind(Monitor);
  Monitor.countGroupChat = ip => {
    Config.noipchecks = false;
    try { return count(ip); } finally { Config.noipchecks = true; }
  };
  // Otherwise the first connection waits while every battle format is loaded.
  Rooms.global.formatList = '|formats';
  Chat.loadPlugins();
  console.log('Plugins are loaded');
};
"""
FORMATTER = """
const {formatText} = require(process.argv[1]);
require('readline').createInterface({input: process.stdin})
  .on('line', line => console.log(JSON.stringify(formatText(JSON.parse(line)))));
"""


def to_id(name):
    return "".join(char for char in name.lower() if char.isascii() and char.isalnum())


async def install():
    async def fetch(folder):
        (folder / "package.json").write_text("{}")
        options = ("--omit=optional", "--ignore-scripts", "--no-audit", "--no-fund")
        cure = "Install Node.js 20 or newer, with npm."
        await run("npm", "install", *options, f"pokemon-showdown@{VERSION}", folder=folder, cure=cure)

    return await installed(f"pokemon-showdown-{VERSION}", fetch) / "node_modules"


class Logins:
    def __init__(self):
        self._key = rsa.generate_private_key(65537, 2048)
        form = serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
        self.public_key = self._key.public_key().public_bytes(*form).decode()
        self.passwords = {}
        # In place of an assertion, after the right password.
        self.refusal = ""

    def sign(self, name, challenge, *, registered=True):
        data = f"{challenge.partition('|')[2]},{to_id(name)},{2 if registered else 1},{int(time.time())},localhost"
        return f"{data};{self._key.sign(data.encode(), padding.PKCS1v15(), hashes.SHA1()).hex()}"

    async def login(self, request):
        """As Showdown's own, it takes any password for an unregistered name."""
        form = await request.post()
        if form.get("act") == "getassertion":
            is_known = form["userid"] in self.passwords
            return web.Response(text=";" if is_known else self.sign(form["userid"], form["challstr"], registered=False))
        answer = {"actionerror": "Wrong password."}
        if self.passwords.get(to_id(form["name"]), form["pass"]) == form["pass"]:
            answer = {"actionsuccess": True, "assertion": self.refusal or self.sign(form["name"], form["challstr"])}
        return web.Response(text="]" + json.dumps(answer))


@contextlib.asynccontextmanager
async def formatter(modules):
    """Gives a function that turns a chat line into HTML with Showdown's own code."""
    script, pipe = modules / "pokemon-showdown/dist/server/chat-formatter.js", asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec("node", "-e", FORMATTER, script, stdin=pipe, stdout=pipe)
    turn = asyncio.Lock()

    async def exchange(text):
        async with turn:
            process.stdin.write(json.dumps(text).encode() + b"\n")
            return json.loads(await process.stdout.readline())

    try:
        yield lambda text: asyncio.shield(exchange(text))
    finally:
        process.kill()
        await process.wait()


@contextlib.asynccontextmanager
async def server(modules, folder, logins, rooms, config, global_ranks):
    """Gives its address. It keeps its state beside its code, so `folder` gets links to the code."""
    package = modules / "pokemon-showdown"
    for name in ("dist", "data", "server", "package.json"):
        (folder / name).symlink_to(package / name)
    (folder / "node_modules").symlink_to(modules)
    shutil.copytree(package / "config", folder / "config")
    for name in ("logs/repl", "logs/chat", "logs/modlog", "config/chat-plugins"):
        (folder / name).mkdir(parents=True)
    (folder / "config/chatrooms.json").write_text(json.dumps(rooms))
    (folder / "config/usergroups.csv").write_text("".join(f"{name},{rank}\n" for name, rank in global_ranks.items()))
    async with contextlib.AsyncExitStack() as stack:
        port = free_port(stack)
        settings = {"port": port, "bindaddress": "127.0.0.1", "subprocesses": 0, "consoleips": []}
        settings |= {"loginserver": f"http://127.0.0.1:{port}/", "loginserverpublickey": logins.public_key}
        settings |= dict.fromkeys(("noNetRequests", "noipchecks"), True)
        settings |= dict.fromkeys(("repl", "watchconfig", "backdoor", "dnsbl"), False)
        settings |= {"rented": RENTED, **config}
        (folder / "config/config.js").write_text(SETTINGS % json.dumps(settings))
        argv = ("node", "--preserve-symlinks", "--preserve-symlinks-main", "dist/server/index.js")
        await stack.enter_async_context(running(*argv, log=folder / "showdown.log", ready="Plugins are loaded"))
        yield f"ws://127.0.0.1:{port}/showdown/websocket"

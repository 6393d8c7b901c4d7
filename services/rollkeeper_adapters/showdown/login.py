"""The login server, which turns a password into a signed assertion for one connection."""

import json
import re

import aiohttp

from rollkeeper_adapters.kit import Config, Disconnected, SetupError
from rollkeeper_adapters.showdown.markup import to_id

_LONGEST_REASON = 200


async def assertion(http: aiohttp.ClientSession, config: Config, challenge: str) -> str:
    async def ask(form: dict[str, str]) -> str:
        form |= {"challstr": challenge}
        async with http.post(config["login_server"], data=form, allow_redirects=False) as response:
            response.raise_for_status()
            return (await response.text()).removeprefix("]")

    name = config["name"]
    try:
        # Any password passes for an unregistered name, so it is known by needing none.
        if re.search(rf",{to_id(name)},\d,", await ask({"act": "getassertion", "userid": to_id(name)})):
            raise SetupError(
                f"{name} is not a registered name. Correct `name`, or register it in Showdown's gear menu."
            )
        answer = json.loads(await ask({"name": name, "pass": config["password"]}))
        signed = str(answer.get("assertion") or "")
    except (aiohttp.ClientError, OSError, ValueError, AttributeError) as error:
        raise Disconnected(f"the login server gave no answer ({type(error).__name__})") from None
    if signed and not signed.startswith(";"):
        return signed
    reason = str(answer.get("actionerror") or signed.lstrip(";"))[:_LONGEST_REASON].rstrip(".")
    if answer.get("actionsuccess") is False or signed == ";" or "password" in reason.lower():
        raise SetupError(
            "The login server refused the name and password. "
            f"Set `name` to the bot's registered name, and {config.variable('password')} to its password."
        )
    if signed and not re.search(r"\b(later|again)\b", reason):
        raise SetupError(f"The login server refused {name}: {reason}. Check `name`, `server` and `login_server`.")
    raise Disconnected(f"the login server is refusing sign-ins for now ({reason or 'it gives no reason'})")

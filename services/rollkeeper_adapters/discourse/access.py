"""Who the bot is on the forum, and what it may do there."""

import re
from collections.abc import AsyncIterator
from typing import Final
from urllib.parse import quote

from rollkeeper_adapters.discourse.api import Api, ForumError, Json
from rollkeeper_adapters.kit import Config, Disconnected, Finding, SetupError, SlowDown

LONGEST_POST: Final = 32_000
_MAY_CREATE: Final = 1
# The ids of the groups `everyone` and `trust_level_0`.
_WITH_NEWCOMERS: Final = {"0", "10"}
_GRANT_MODERATION: Final = (
    "Only staff are free of the limits on replies in a row and on topics and messages a day, and can look a member up."
    " Under Admin > Users, open the account and press Grant Moderation."
)


async def sign_in(api: Api, config: Config) -> Json:
    try:
        return await api.whoami()
    except ForumError as refused:
        if refused.status not in (401, 403):
            cause = f"{api.url} answered {refused}, so it is not a forum's own address."
            raise SetupError(f"{cause} Set `url` to the front page's, as a browser shows it.") from None
        cause = f"The forum refused the key in {config.variable('api_key')}."
        cure = "Under Admin > API keys, add one for the single user named in `username`, with the Global scope."
        raise SetupError(f"{cause} {cure}") from None


def require_staff(user: Json) -> None:
    if not user.get("staff"):
        raise SetupError(f"The bot's account is not a moderator. {_GRANT_MODERATION}")


async def categories(api: Api, config: Config) -> dict[str, list[Json]]:
    """Find the categories that each of the settings' rooms names, by slug, path or id."""
    # Only this finds a subcategory by its slug alone, but where categories load lazily it has just the sidebar's.
    known = (await api.get("/site.json")).get("categories", ())
    return {
        room: [each for each in known if room.lower() in (each["slug"], str(each["id"]))] or await _ask_for(api, room)
        for room in config.rooms
    }


async def _ask_for(api: Api, room: str) -> list[Json]:
    found = await api.find(f"/c/{room}/show.json" if room.isdecimal() else f"/c/{quote(room)}/find_by_slug.json")
    return [found["category"]] if found else []


async def _version(api: Api) -> Finding:
    """Check the forum's version. Older ones can leave posts out when they page through the latest."""
    version = (await api.get("/about.json"))["about"]["version"]
    if [*map(int, re.findall("[0-9]+", version)[:2])] < [3, 4] or version.startswith("3.4.0.beta"):
        return Finding(f"Discourse {version} can leave posts out of a backlog.", "Upgrade the forum to 3.4.0 or later.")
    return Finding(f"The forum runs Discourse {version}.")


async def findings(api: Api, config: Config) -> AsyncIterator[Finding]:
    try:
        async with api:
            async for finding in _findings(api, config):
                yield finding
    except SetupError as error:
        yield Finding("The bot cannot sign in.", str(error))
    except Disconnected as error:
        yield Finding(f"{api.url} does not answer as a forum ({error}).", "Check `url`, and that the forum is up.")
    except SlowDown as slow:
        cure = f"Try again in {slow.seconds:.0f} s. If other programs use API keys there, lower `requests_per_minute`."
        yield Finding("The forum is limiting API requests.", cure)
    except ForumError as refused:
        cure = "Under Admin > API keys, add one with the Global scope."
        yield Finding(f"The key may not read posts or categories ({refused}).", cure)


async def _findings(api: Api, config: Config) -> AsyncIterator[Finding]:
    user = await sign_in(api, config)
    yield Finding(f"Signed in to {api.url} as {user['username']}.")
    yield await _version(api)
    if user.get("admin"):
        cure = "Under Admin > Users, open the account and press Grant Moderation, then Revoke Admin."
        yield Finding("The bot is an admin, so it is sent everybody's messages.", cure, optional=True)
    elif user.get("staff"):
        yield Finding("The bot is a moderator.")
    else:
        yield Finding("The bot is not a moderator.", _GRANT_MODERATION)
    await api.get("/private-posts.json")
    yield Finding("It can read its messages.")
    for room, found in (await categories(api, config)).items():
        security = "Under the category's Edit > Security, give one of the bot's groups See, Reply and Create."
        if not found:
            naming = "Use the slug or number in its address, or for a subcategory both slugs, as in games/duels."
            yield Finding(f"The bot sees no category {room}.", f"{naming} {security}")
        elif len(found) > 1:
            numbers = " or ".join(str(each["id"]) for each in found)
            yield Finding(f"Several categories are called {room}.", f"Write {numbers} in `rooms`.", optional=True)
        elif found[0].get("permission") != _MAY_CREATE:
            yield Finding(f"The bot cannot create topics in {room}.", security)
        else:
            yield Finding(f"It can reply and create topics in {room}.")
    # Not every version publishes these.
    site = await api.find("/site/settings.json") or {}
    if site.get("max_post_length", LONGEST_POST) < LONGEST_POST:
        yield Finding("Long results would be refused.", f"In the site settings, set max post length to {LONGEST_POST}.")
    if _WITH_NEWCOMERS.isdisjoint(site.get("personal_message_enabled_groups", "0").split("|")):
        cure = (
            "In the site settings, raise max replies in first day, and add trust_level_0 to personal message enabled "
            "groups. Or give each new player trust level 2."
        )
        yield Finding("A newcomer can only answer the bot's messages, by default 10 times a day.", cure, optional=True)
    uploads = f"{site.get('authorized_extensions', '*')}|{site.get('authorized_extensions_for_staff', '')}"
    if not {"png", "*"} & set(uploads.split("|")):
        yield Finding(
            "Boards will come as text.", "In the site settings, add png to authorized extensions.", optional=True
        )

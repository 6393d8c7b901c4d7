"""What `rollkeeper doctor` says of a Matrix adapter."""

from collections.abc import AsyncIterator

from nio import Api

from rollkeeper_adapters.kit import Config, Disconnected, Finding, SetupError
from rollkeeper_adapters.matrix.homeserver import NO_TOKEN, Barred, Homeserver
from rollkeeper_adapters.matrix.rooms import MatrixRoom


async def findings(config: Config) -> AsyncIterator[Finding]:
    server = Homeserver(config)
    try:
        account = await server.sign_in()
        yield Finding(f"Connected to {server.address}")
        yield Finding(f"Signed in as {server.me}")
        if not account.get("device_id"):
            yield Finding("The token has no device, so a restart may repeat a message", server.token_cure, True)
        joined = (await server.call(Api.joined_rooms(NO_TOKEN)))["joined_rooms"]
        for room in config.rooms:
            yield await _room(server, room, joined)
        if await server.largest_upload():
            yield Finding("Boards can be uploaded as pictures")
        else:
            cure = "Ask the homeserver's admin to turn on its media repository (`enable_media_repo` in Synapse)."
            yield Finding("The homeserver takes no uploads, so boards are sent as text", cure, optional=True)
    except SetupError:
        yield Finding(f"Connected to {server.address}")
        yield Finding("The access token is not accepted", server.token_cure)
    except Barred as error:
        yield Finding(f"The homeserver bars the bot's account ({error})", "Ask the homeserver's admin to lift that.")
    except Disconnected as error:
        cure = "Set `homeserver` to the address that Element shows under Settings > Help & About > Homeserver."
        yield Finding(f"Cannot reach {server.address}: {error}", cure)
    finally:
        await server.close()


async def _room(server: Homeserver, listed: str, joined: list[str]) -> Finding:
    if not (room_id := await server.resolve(listed)):
        return Finding(
            f"There is no room {listed}",
            "In `rooms`, give its whole address from Room settings > General, such as #games:example.org, "
            "or its internal id from Room settings > Advanced.",
        )
    if room_id not in joined:
        return Finding(
            f"The bot is not in {listed} yet",
            f"Type `/invite {server.me}` there, and start the adapter, which joins. A public room needs no invitation.",
        )
    room = MatrixRoom(await server.state(room_id))
    if room.replaced:
        cure = f"Put the new room's address in `rooms`, and type `/invite {server.me}` there unless it is public."
        return Finding(f"{listed} has been upgraded to a new room", cure)
    if room.encrypted:
        return Finding(
            f"{listed} is encrypted, so the bot cannot read it",
            "Encryption cannot be turned off. Make a room with `Enable end-to-end encryption` off, and list that.",
        )
    if room.level(server.me) < room.level_to_post:
        return Finding(f"The bot may not post in {listed}", f"Type `/op {server.me} {room.level_to_post}` there.")
    return Finding(f"The bot can read and post in {listed}")

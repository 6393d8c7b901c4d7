"""A revoked token stays revoked, whatever still holds it."""

from rollkeeper.client import Client
from rollkeeper.store.database import open_database
from rollkeeper.store.directory import adapters
from tests.support.harness import clean_environment, command, running_stack


async def test_up_replaces_its_own_tokens_once_they_are_revoked(servers, tmp_path):
    url = await servers.new_database()
    names = ("terminal", "demo", "bots", "web")
    env = clean_environment(ROLLKEEPER_HOME=str(tmp_path), ROLLKEEPER_DATABASE_URL=url)
    assert (await command("migrate", "--tokens", tmp_path / "secrets", env=env))[0] == 0
    files = [tmp_path / "secrets" / f"{name}-token" for name in names]
    files[1].write_text(adapters.new_token())
    async with open_database(url) as database, database.connection() as connection:
        await adapters.grant(connection, adapters.Adapter("demo", "demo", None, False), files[1].read_text())
        revoked = [file.read_text().strip() for file in files]
        await adapters.revoke_one(connection, adapters.mark_of(revoked[0]))
        for name in names[1:]:
            await adapters.revoke(connection, name)

        status, printed = await command("migrate", "--tokens", tmp_path / "secrets", env=env)
        assert [await adapters.holder_of(connection, token) for token in revoked] == [None] * 4
        assert (status, f"The token in {files[2]} has been revoked" in printed) == (0, True)

        async with running_stack(servers, tmp_path, url) as stack:
            assert [await adapters.holder_of(connection, token) for token in revoked] == [None] * 4
            for name, file in zip(names, files, strict=True):
                async with Client(stack.settings.gateway, file.read_text().strip()) as client:
                    assert (await client.hello()).adapter == name

"""Secrets and tokens that come from files."""

import pytest

from rollkeeper.runtime.settings import Settings, SetupError
from rollkeeper.store.directory import adapters
from rollkeeper_local.setup import declare_from_file

IRC = adapters.Adapter("irc", "irc", ["club"], reports_watermarks=True)


@pytest.mark.parametrize("saved", [b"secret", b"secret\n", b"\xef\xbb\xbfsecret\r\n", "secret\r\n".encode("utf-16")])
def test_a_secret_is_read_from_its_file_unless_it_is_given_outright(tmp_path, saved):
    (tmp_path / "file").write_bytes(saved)
    files = {f"ROLLKEEPER_{name}_FILE": str(tmp_path / "file") for name in ("DATABASE_URL", "BROKER_URL", "TOKEN")}
    settings = Settings.from_environment(files | {"ROLLKEEPER_TOKEN": "outright"})
    assert (settings.database_url, settings.broker_url, settings.token) == ("secret", "secret", "outright")


@pytest.mark.parametrize("saved", [None, b"\n", b"one\ntwo", b"\x81", b"x" * 4097], ids=lambda saved: repr(saved)[:12])
def test_a_file_that_holds_no_secret_is_named_with_its_variable(tmp_path, saved):
    if saved:
        (tmp_path / "file").write_bytes(saved)
    with pytest.raises(SetupError, match=f"{tmp_path}/file.*Check ROLLKEEPER_TOKEN_FILE"):
        Settings.from_environment({"ROLLKEEPER_TOKEN_FILE": str(tmp_path / "file")})


async def test_a_tokens_file_is_made_once_and_a_weak_or_shared_one_is_refused(database, tmp_path):
    async with database.connection() as connection:
        moved = IRC._replace(communities=["other"])
        await declare_from_file(connection, IRC, tmp_path)
        token = (tmp_path / "irc-token").read_text().strip()
        await declare_from_file(connection, moved, tmp_path)
        assert await adapters.holder_of(connection, token) == moved

        for adapter, written, complaint in [
            (IRC._replace(name="second"), "changeme", "32 or more"),
            (IRC._replace(name="second"), token, "another adapter's"),
            (IRC._replace(platform="slack"), adapters.new_token(), "another platform"),
        ]:
            (tmp_path / f"{adapter.name}-token").write_text(written)
            with pytest.raises(SetupError, match=complaint):
                await declare_from_file(connection, adapter, tmp_path)
        assert await adapters.all_adapters(connection) == [(moved, 1)]

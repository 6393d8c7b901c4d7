import asyncio
import json
import zipfile

import pytest

from rollkeeper.audit.bundle import read_bundle
from rollkeeper.audit.verify import verify
from rollkeeper.client import Client
from rollkeeper.runtime.keys import DICE_KEY, SIGNING_KEY
from rollkeeper.runtime.settings import SetupError
from rollkeeper.store.database import open_database
from rollkeeper.store.eventlog import feeds
from rollkeeper.store.operations.epochs import POSITIONS_A_SECOND
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper.v1.table_pb2 import Restore
from rollkeeper_cli.backups import archive, restoring, saving
from rollkeeper_local.errors import LocalError
from rollkeeper_local.setup import set_up
from rollkeeper_projector.rebuild import rebuild
from tests.integration.test_faults import FOUR
from tests.support.harness import Room, clean_environment, command, running_stack, said

LINKS = "SELECT link FROM views.rolls WHERE code = $1"
SETTINGS = 'community = "club"\n'


@pytest.fixture
async def backup(database, tmp_path):
    """Of a new installation, whose keys and settings are in tmp_path."""
    (tmp_path / "rollkeeper.toml").write_text(SETTINGS)
    path = tmp_path / "saved.zip"
    await database.run(lambda connection: saving.save(connection, tmp_path, tmp_path / "rollkeeper.toml", path))
    return path


async def restore(path, database, folder):
    with archive.reading(path, saving.KEYS) as (contents, manifest):
        restoring.require_known_schema(manifest)
        files = restoring.files_to_write(contents, folder, folder / "rollkeeper.toml")
        await database.run(lambda connection: restoring.restore(connection, contents, manifest, folder, files))


def rewritten(path, changes):
    with zipfile.ZipFile(path) as file:
        members = {name: file.read(name) for name in file.namelist()}
    with zipfile.ZipFile(path, "w") as file:
        for name, data in members.items():
            if (data := changes.get(name, lambda same: same)(data)) is not None:
                file.writestr(name, data)


async def test_a_game_goes_on_in_a_new_home_with_fresh_dice(servers, stack, tmp_path):
    """From the tests' PostgreSQL to the new home's embedded one."""
    token, file = await stack.token(), tmp_path / "saved.zip"
    async with Client(stack.settings.gateway, token) as client:
        room = Room(client, "club")
        await room.start("hunger-games round_time=1h idle_limit=0", *FOUR, "Eve", "Fay")
        await room.do("Ana", "attack Bo")
        await room.do("Host", "close")
        await room.do("Cy", "attack Dee")
        await client.ack(await client.feed_end())
        await stack.database.run(rebuild)
        status, output = await command("backup", file, env=stack.env)
        assert (status, file.stat().st_mode & 0o777) == (0, 0o600), output
        # The old home plays on, and reveals the next link.
        await room.do("Host", "close")
        undone = room.request("Host", "abort", id="typed for the old home", sent_at_us=client.now())
        old_end = await client.feed_end()
        seen = {row[0] for row in await stack.sql(LINKS, room.code)}
        await room.do("Host", "abort")

    env = stack.env | {"ROLLKEEPER_HOME": str(tmp_path / "new")}
    status, output = await command("restore", file, env=env)
    assert status == 0, output

    async with running_stack(servers, tmp_path / "new", "") as new, Client(new.settings.gateway, token) as client:
        room.client = client
        listening = asyncio.create_task(room.listen())
        await room.hears("has been restored from a backup")
        assert room.deliveries[0].position > old_end
        assert "restored from a backup after you sent that" in said(await client.send(undone))
        assert "attack Dee" in said(await room.do("Cy", "orders"))
        kept = {row[0] for row in await new.sql(LINKS, room.code)}
        assert (await room.play_out()).stage == pb.STAGE_FINISHED
        await client.feed_end()
        rolled_since = {row[0] for row in await new.sql(LINKS, room.code)} - kept
        report = verify(read_bundle(await client.export(room.code)))
        listening.cancel()
    assert set() < kept < seen
    assert rolled_since
    assert not rolled_since & seen
    # The restored database may have been copied before it first ran, so that run has dice of its own too.
    assert [each.cause for each in report.restores.values()] == [Restore.CAUSE_UNSPECIFIED, Restore.CAUSE_INTERRUPTION]
    assert report.rules_unchecked == ""
    # Its own, one for each restore, and one to follow the short chain unless that chain's first link ended the game.
    assert len(report.commitments) == 3 + (len(rolled_since) > 1)


async def test_a_backup_holds_every_table_and_restores_to_an_outside_database(servers, database, backup, tmp_path):
    tables = await database.run(lambda c: c.fetch("SELECT tablename FROM pg_tables WHERE schemaname = 'public'"))
    with archive.reading(backup, saving.KEYS) as (_, manifest):
        assert {*manifest.tables, "migrations"} == {name for (name,) in tables}

    home, url = tmp_path / "new", await servers.new_database()
    env = clean_environment(ROLLKEEPER_HOME=str(home), ROLLKEEPER_DATABASE_URL=url)
    status, output = await command("restore", backup, env=env)
    assert status == 0, output
    assert (home / "rollkeeper.toml").read_text() == SETTINGS
    assert not (home / "postgres").exists()
    for key in saving.KEYS:
        assert (home / "secrets" / key).read_text() == (tmp_path / key).read_text()
    async with open_database(url) as restored:
        assert await restored.run(lambda connection: set_up(connection, home / "secrets")) == []


async def test_a_restore_moves_a_feed_no_further_than_the_next_epoch_will(database):
    """Or a later rollback would find no new positions to skip to."""
    async with database.connection() as connection:
        clock = f"SELECT (extract(epoch FROM now()) * {POSITIONS_A_SECOND})::bigint"
        position = (before := await connection.fetchval(clock)) - 60 * POSITIONS_A_SECOND
        await connection.execute("INSERT INTO feeds VALUES ('irc', $1)", position)
        await feeds.move_cursor(connection, "irc", "", position)
        await connection.execute(restoring._MOVE_FEEDS_ON)
        assert before <= await feeds.end_of(connection, "irc") <= await connection.fetchval(clock)


async def test_nothing_is_overwritten(database, backup, tmp_path):
    before = backup.read_bytes()
    with pytest.raises(LocalError, match=r"saved\.zip exists already"):
        await database.run(lambda connection: saving.save(connection, tmp_path, tmp_path / "none", backup))
    assert backup.read_bytes() == before
    assert not list(tmp_path.glob(".saved*"))

    with pytest.raises(LocalError, match="holds an installation already"):
        await restore(backup, database, tmp_path / "new")
    assert not (tmp_path / "new").exists()

    for name in (DICE_KEY, "rollkeeper.toml"):
        (folder := tmp_path / f"with {name}").mkdir()
        (folder / name).write_text("another")
        with pytest.raises(LocalError, match=f"{name} differs from the backup's"):
            await restore(backup, database, folder)


async def test_a_bad_backup_is_named_for_what_it_is(backup, tmp_path):
    sound = backup.read_bytes()
    with zipfile.ZipFile(backup) as file:
        inside = file.getinfo("tables/heads.tsv").header_offset + 100
    with zipfile.ZipFile(tmp_path / "other.zip", "w") as other:
        other.writestr("holiday/picture-number-one.jpg", "")

    def newer_schema(data):
        return json.dumps(json.loads(data) | {"migrations": ["9999_later.sql"], "release": "9.9"})

    for data, changes, complaint in [
        (b"", {}, "is empty"),
        (b"PGDMP" + bytes(100), {}, "is not a Rollkeeper backup"),
        ((tmp_path / "other.zip").read_bytes(), {}, "is not a Rollkeeper backup"),
        (sound[: len(sound) // 2], {}, "has been cut short"),
        (sound[:-1], {}, "has been cut short"),
        (sound[:inside] + b"oops" + sound[inside + 4 :], {}, "is a damaged backup"),
        (sound, {"keys/dice.key": lambda _: None}, r"damaged backup .*dice\.key"),
        (sound, {"rollkeeper-backup": lambda _: "2\n"}, "is in backup format 2"),
        (sound, {"manifest.json": newer_schema}, r"made by a newer release, 9\.9"),
    ]:
        backup.write_bytes(data)
        if changes:
            rewritten(backup, changes)
        with pytest.raises(LocalError, match=complaint):
            await restore(backup, None, tmp_path / "new")


async def test_a_restore_that_fails_leaves_the_database_empty(servers, backup, tmp_path):
    rewritten(backup, {"keys/dice.key": lambda _: "ab" * 32})
    async with open_database(await servers.new_database()) as empty:
        with pytest.raises(SetupError, match=r"dice\.key is not the key"):
            await restore(backup, empty, tmp_path / "new")
        assert not await empty.run(lambda c: c.fetch("SELECT FROM pg_tables WHERE schemaname IN ('public', 'views')"))


@pytest.mark.parametrize(("key", "service"), [(DICE_KEY, "resolver"), (SIGNING_KEY, "gateway")])
async def test_a_missing_or_wrong_key_is_named_at_start_and_by_a_backup(database, tmp_path, key, service):
    env = clean_environment(ROLLKEEPER_DATABASE_URL=database.url, ROLLKEEPER_KEYS=str(tmp_path))
    (tmp_path / key).write_text("ab" * 32)
    status, output = await command("service", service, env=env)
    assert status == 1
    assert f"{key} is not the key that this database was set up with" in output
    with pytest.raises(SetupError, match=f"{key} is not the key"):
        await database.run(lambda c: saving.save(c, tmp_path, tmp_path / "none", tmp_path / "saved.zip"))

    (tmp_path / key).unlink()
    with pytest.raises(SetupError, match=f"Cannot read the key .*{key}"):
        await database.run(lambda connection: set_up(connection, tmp_path))
    assert not (tmp_path / key).exists()

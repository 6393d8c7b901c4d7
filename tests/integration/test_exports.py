"""Whatever is exported imports again, and what an import assumes can be settled."""

import secrets

import pytest

from rollkeeper.client import Client
from rollkeeper.community.seasons.files import write_points
from rollkeeper.v1.gateway_pb2 import CharacterRecord, PointsRecord
from tests.support.board_games import army
from tests.support.campaign import staff
from tests.support.harness import command


@pytest.fixture
def run(stack):
    async def run(community, *arguments):
        status, output = await command(*arguments, "--community", community, env=stack.env)
        assert status == 0, output
        return output

    return run


async def new_community(stack, platform="irc"):
    community = f"club-{secrets.token_hex(4)}"
    return community, await stack.token(communities=[community], platform=platform)


@pytest.mark.parametrize("suffix", ["csv", "toml"])
async def test_a_chat_players_character_moves_with_its_owner_its_level_and_its_edit(
    stack, forum, run, tmp_path, suffix
):
    await staff(forum, "defaults schemes max_level=6")
    await forum.do("Ana", "character new Blaze; faction Heroes; powers Subdual 6")
    await staff(forum, "approve Blaze")
    await forum.do("Ana", "character edit Blaze; powers Speed 2")
    [before] = await forum.client.characters(forum.community, "schemes")
    await run(forum.community, "characters", "export", "-o", path := tmp_path / f"out.{suffix}")
    await run(forum.community, "characters", "import", path)
    assert await forum.client.characters(forum.community, "schemes") == [before]

    new, token = await new_community(stack, before.platform)
    assert await run(new, "characters", "import", path) == "Imported 1 character.\n"
    async with Client(stack.settings.gateway, token) as client:
        [after] = await client.characters(new, "schemes")
    assert (after.owner, after.fields["powers"], after.edit.fields["powers"]) == (
        forum.account("Ana"),
        "Subdual 6",
        "Speed 2",
    )


async def test_a_token_that_cannot_see_an_owner_leaves_the_character_theirs(stack, forum):
    await forum.do("Ana", "character new Blaze; faction Heroes; powers Speed 1")
    async with Client(stack.settings.gateway, await stack.token(communities=[forum.community], platform="irc")) as irc:
        [record] = await irc.characters(forum.community, "schemes")
        record.faction = "Villains"
        assert (record.owner, await irc.import_characters(forum.community, "schemes", [record])) == ("", [])
        record.name = "Nobody's"
        assert [fault.field for fault in await irc.import_characters(forum.community, "schemes", [record])] == ["owner"]
    [kept] = await forum.client.characters(forum.community, "schemes")
    assert (kept.owner, kept.faction) == (forum.account("Ana"), "Villains")


async def test_a_full_communitys_characters_import_whole_or_not_at_all(stack, run, tmp_path):
    (old, token), (new, _) = await new_community(stack), await new_community(stack)
    sheet = {"faction": "Heroes", "status": CharacterRecord.STATUS_APPROVED, "fields": {"powers": "Speed 1"}}
    records = [CharacterRecord(name=f"Hero {n}", owner=f"player{n}", **sheet) for n in range(5000)]
    async with Client(stack.settings.gateway, token) as client:
        one_more = CharacterRecord(name="Late", owner="late", **sheet)
        assert [fault.index for fault in await client.import_characters(old, "schemes", [*records, one_more])] == [5000]
        assert not await stack.sql("SELECT FROM accounts WHERE community = $1", old)
        assert await client.import_characters(old, "schemes", records) == []
    await run(old, "characters", "export", "-o", first := tmp_path / "first.csv")
    assert await run(new, "characters", "import", first) == "Imported 5000 characters.\n"
    await run(new, "characters", "export", "-o", second := tmp_path / "second.csv")
    assert second.read_bytes() == first.read_bytes()


@pytest.mark.parametrize("players", [12_000, pytest.param(100_000, marks=pytest.mark.slow)])
async def test_a_long_leaderboard_imports_and_is_exported_as_it_came(stack, run, tmp_path, players):
    community, _ = await new_community(stack, "discord")
    records = [
        PointsRecord(rank=n, name=f"Player {n}", platform="discord", account=str(10**17 + n), points=10**6 - n, games=1)
        for n in range(1, players + 1)
    ]
    (given := tmp_path / "given.csv").write_bytes(write_points(records))
    assert f"changed {players}" in (await run(community, "points", "import", given)).replace(",", "")
    await run(community, "points", "export", "-o", exported := tmp_path / "exported.csv")
    assert exported.read_bytes() == given.read_bytes()


@pytest.mark.parametrize(
    ("words", "text", "listing"),
    [
        (("points", "import"), "name,points,team\nŞule Doğan,5,a\n", ("points", "export")),
        (("data", "import", "army"), army("Şule Doğan").decode().replace("weapons", "weapons,team"), ("data", "list")),
        (
            ("characters", "import"),
            "name,owner,faction,powers,team\nŞule Doğan,ana,Heroes,Speed 1,a\n",
            ("characters", "export", "-o", "OUT"),
        ),
    ],
    ids=["points", "data", "characters"],
)
async def test_an_import_says_what_it_assumed_and_the_encoding_can_be_named(stack, tmp_path, words, text, listing):
    _, token = await new_community(stack)
    env = stack.env | {"ROLLKEEPER_GATEWAY": stack.settings.gateway, "ROLLKEEPER_TOKEN": token}
    (path := tmp_path / "sheet.csv").write_bytes(text.encode("cp857"))
    assert f"{path}, the file: It was read as " in (await command(*words, path, env=env))[1]
    status, output = await command(*words, path, "--encoding", "cp857", env=env)
    assert (status, "read as" in output, '"team" is not a column' in output) == (0, False, True)
    (out := tmp_path / "out.csv").touch()
    _, listed = await command(*(out if word == "OUT" else word for word in listing), env=env)
    assert "Şule Doğan" in listed + out.read_text(encoding="utf-8")

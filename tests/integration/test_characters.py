import pytest

from rollkeeper.client import Unauthorized
from rollkeeper.v1.gateway_pb2 import CharacterRecord
from tests.support import ROOT
from tests.support.campaign import scheme_by, staff, with_characters
from tests.support.harness import command, said

SAMPLES = ROOT / "tests/unit/community/characters/samples"
MIGHTY = "faction Heroes; powers Subdual 6"


@pytest.fixture
async def characters(stack, forum):
    """Runs `rollkeeper characters` on the test's own community."""
    token = await stack.token(communities=[forum.community])
    env = stack.env | {"ROLLKEEPER_GATEWAY": stack.settings.gateway, "ROLLKEEPER_TOKEN": token}
    return lambda *arguments: command("characters", *arguments, env=env)


@pytest.mark.rules("SC-1")
async def test_a_character_is_made_in_chat_and_plays_only_once_staff_approve_it(forum):
    made = await forum.do("Ana", "character new Dr. Blaze; faction Heroes; powers Destruction 3; traits gadgeteer")
    assert "Dr. Blaze (Heroes): powers Destruction 3; traits Gadgeteer" in said(made)
    assert "Awaiting approval: Dr. Blaze" in said(await forum.do("Mod", "characters"))
    assert (await forum.say("Ana", "[SCHEME] A; goal: b; how: c")).code == "needs_character"
    assert (await forum.say("Ana", "approve dr blaze")).code == "not_staff"

    assert await forum.heard() == "Dr. Blaze awaits the staff's approval: `.character NAME` shows the sheet."
    await staff(forum, "approve dr blaze")
    assert await forum.heard("Ana") == "Staff have approved Dr. Blaze."
    code = await scheme_by(forum, "Ana")
    assert said(await forum.do("Bo", "character Dr. Blaze")).endswith(f"In `{code}`.")


@pytest.mark.rules("SC-2")
async def test_staff_waive_or_change_the_limits_on_a_new_character(forum):
    for name in ("Titan", "Atlas"):
        assert "over the limits" in said(await forum.do("Ana", f"character new {name}; {MIGHTY}"))
        assert (await forum.say("Mod", f"approve {name}", staff=True)).code == "over_limits"
    await staff(forum, "waive Titan")
    assert (await forum.say("Ana", "defaults schemes max_level=6")).code == "not_staff"
    await staff(forum, "defaults schemes max_level=6")
    await staff(forum, "approve Atlas")
    assert "Yours: Atlas, Titan." in said(await forum.do("Ana", "characters"))


@pytest.mark.rules("SC-2")
async def test_an_edit_needs_approval_and_leaves_a_game_with_the_sheet_that_entered(forum):
    await with_characters(forum, "Blaze", "Moth")
    await forum.do("Blaze", "character edit Blaze; powers Field 1")
    await staff(forum, "reject Blaze")
    await forum.hears("Staff have turned down the sheet for Blaze.", "Blaze")
    forum.code = (await forum.do("Blaze", "[FIGHT] Blaze vs Moth; stakes: pride")).game
    await forum.do("Blaze", "character edit Blaze; powers Destruction 4")
    await staff(forum, "approve Blaze")
    await forum.do("Moth", "accept")

    assert "Blaze (Heroes): powers Destruction 4." in said(await forum.do("Moth", "character blaze"))
    assert (await forum.say("Blaze", "Action: Destruction against Moth")).rule == "SC-11"
    await forum.do("Blaze", "Action: Subdual against Moth")


@pytest.mark.parametrize(
    ("who", "line", "says"),
    [
        ("Bo", "character new BLAZE; faction X; powers Speed 1", "Another player has a character of that name"),
        ("Bo", "character edit Blaze; powers Speed 1", "Another player has a character of that name"),
        ("Bo", "character retire Blaze", "Only staff can retire"),
        ("Blaze", "character new Blaze; faction X; powers Speed 1", "character edit NAME"),
        ("Bo", "character new Moth; faction X; powers Sped 1", "Speed"),
        ("Bo", "character new Moth; powers Speed 1", "Give a faction"),
        ("Bo", "character new Moth; colour red", "must begin with `faction`"),
        ("Bo", "character new", "for example"),
        ("Bo", "character Nobody", "No character is called"),
        ("Blaze", "[SCHEME] Only a title", "That has no goal"),
        ("Blaze", "[SCHEME] A; goal: b; how: c; as: Moth", "no approved character called"),
        ("Blaze", "host scheme A; goal: b; how: c; speed=86400", "Only staff can set speed"),
        ("Blaze", "[EVENT] A riot", "Only staff can host"),
        ("Blaze", "[FIGHT] Blaze vs Ghost; stakes: pride", 'No approved character is called "Ghost"'),
        ("Blaze", "[FIGHT] Blaze vs Blaze; stakes: pride", "two to four sides"),
        ("Mod", "defaults speed=1440", "`defaults GAME option=value`, where GAME is `schemes`"),
        ("Blaze", "host scheme-battle", "only for scenarios"),
    ],
)
async def test_a_mistake_is_refused_with_its_cause_and_changes_nothing(stack, forum, who, line, says):
    await with_characters(forum, "Blaze")
    query = "SELECT max(version) FROM events WHERE stream = $1"
    before = await stack.sql(query, f"community:{forum.community}")
    assert says in said(await forum.say(who, line, staff=who == "Mod"))
    assert await stack.sql(query, f"community:{forum.community}") == before


async def test_a_character_retires_only_between_games_and_frees_its_name(forum):
    await with_characters(forum, "Blaze")
    await scheme_by(forum, "Blaze")
    assert (await forum.say("Blaze", "character retire Blaze")).code == "character_busy"
    await forum.do("Blaze", "abort")
    await forum.do("Blaze", "character retire Blaze")
    await with_characters(forum, "Blaze", owner="Bo")


@pytest.mark.parametrize("suffix", ["csv", "toml"])
async def test_a_file_comes_back_as_it_went_in_and_a_second_import_writes_nothing(
    stack, forum, characters, tmp_path, suffix
):
    assert (await characters("import", SAMPLES / f"characters.{suffix}"))[0] == 0
    imported = await forum.client.characters(forum.community, "schemes")
    events = await stack.sql("SELECT FROM events WHERE stream = $1", f"community:{forum.community}")

    assert (await characters("export", "-o", tmp_path / f"out.{suffix}"))[0] == 0
    assert await characters("import", tmp_path / f"out.{suffix}") == (0, f"Imported {len(imported)} characters.\n")
    assert await forum.client.characters(forum.community, "schemes") == imported
    assert await stack.sql("SELECT FROM events WHERE stream = $1", f"community:{forum.community}") == events
    assert "Yours: " in said(await forum.do("Ana", "characters", account="ana"))


async def test_a_spreadsheets_file_with_mistakes_is_refused_whole_with_the_place_of_each(forum, characters, tmp_path):
    await with_characters(forum, "Blaze")
    rows = ["Our heroes;;;", ";;;", "NAME;Owner;Faction;Powers", "Moth;bo;Villains;Speed 1", "Blaze;bo;Heroes;Speed 1"]
    file = tmp_path / "sheet.csv"
    file.write_bytes("\r\n".join([*rows, "Titan;cy;Heroes;Subdual 9", "Typo;cy;Heroes;Sped 1"]).encode("utf-8-sig"))

    status, output = await characters("import", file)
    assert status == 1
    assert "row 5, column A (name): Another player" in output
    assert "row 6, column D (powers): " in output
    assert "row 7, column D (powers): " in output
    file.write_bytes("\r\n".join([*rows[:4], "Typo;cy;Heroes;Sped 1"]).encode())
    assert (await characters("import", file))[0] == 1
    assert [record.name for record in await forum.client.characters(forum.community, "schemes")] == ["Blaze"]


async def test_characters_stay_within_their_community(stack, forum):
    await with_characters(forum, "Blaze")
    async with stack.room("rivals") as rival:
        assert (await rival.say("Ana", "character Blaze")).code == "unknown_name"
        with pytest.raises(Unauthorized):
            await rival.client.characters(forum.community, "schemes")
        with pytest.raises(Unauthorized):
            await rival.client.import_characters(forum.community, "schemes", [CharacterRecord(name="Spy", owner="x")])

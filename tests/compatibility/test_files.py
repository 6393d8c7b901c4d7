"""The files that each release wrote or read still open. None of this needs a server."""

import pytest
from click.testing import CliRunner

from rollkeeper.audit.bundle import read_bundle
from rollkeeper.audit.replay import replay
from rollkeeper.audit.verify import verify
from rollkeeper.community.characters.files import read_characters
from rollkeeper.community.data_files import kinds
from rollkeeper.community.seasons.files import read_points
from rollkeeper.community.themes.files import read_themes
from rollkeeper.engine.registry import campaigns, games
from rollkeeper_adapters.settings_file import read_settings
from rollkeeper_cli.main import rollkeeper
from tests.compatibility.kinds import kinds_lacking, released_protos
from tests.compatibility.releases import RELEASES, every_release, facts_of, migration_digests, unzipped

BUNDLES = [file for release in RELEASES for file in sorted([*release.glob("bundles/*"), *release.glob("rarities/*")])]


@every_release
def test_a_released_migration_never_changes_and_new_ones_come_after_it(release):
    released = list(facts_of(release)["migrations"].items())
    assert list(migration_digests().items())[: len(released)] == released, "Change the schema in a new file."


@every_release
def test_every_game_of_a_release_has_a_stored_bundle(release):
    lines = (release / "surface.txt").read_text("utf-8").splitlines()
    released = {line.split()[1] for line in lines if line.startswith("game ")}
    stored = {file.name for file in release.glob("bundles/*")}
    assert stored >= {f"{name}.json.gz" for name in released if games()[name].hostable}


# The first release's fixtures were not made to have every kind.
@pytest.mark.parametrize("release", RELEASES[1:][-1:])
def test_every_kind_of_event_that_was_released_is_in_the_latest_fixtures(release):
    assert kinds_lacking(release, released_protos()) == []


@pytest.mark.parametrize("file", BUNDLES, ids=lambda file: f"{file.parents[1].name}-{file.name}")
def test_a_stored_bundle_verifies_and_replays(file):
    report = verify(bundle := read_bundle(unzipped(file)))
    assert (report.over, report.rules_unchecked) == (True, "")
    assert bundle.code in "\n".join(message for _, message in replay(bundle, report))


@every_release
def test_data_files_are_still_read(release):
    read = {}
    for kind, (_, file) in kinds().items():
        for path in release.glob(f"files/{kind}.*"):
            read[kind] = file.read(path.read_bytes(), read)
            assert read[kind].ByteSize(), path
    others = {file.stem for file in release.glob("files/*")} - read.keys()
    assert others - {"themes"} == {"characters", "points", "rollkeeper"}


@every_release
def test_exported_themes_are_still_read(release):
    files = release.glob("files/themes.*")
    themes = [(each.record.name, each.record.link) for file in files for each in read_themes(file.read_bytes())]
    stored = facts_of(release)["records"].get("themes", [])
    assert sorted(themes) == sorted((each["name"], each.get("link", "")) for each in stored)


@every_release
def test_exported_characters_and_points_and_the_settings_file_are_still_read(release):
    files, records = release / "files", facts_of(release)["records"]
    for name in ("characters.csv", "characters.toml"):
        entries = read_characters((files / name).read_bytes(), campaigns()["schemes"])
        assert {each.name for each in entries} == {each["name"] for each in records["characters"]}
    points = {each.record.name: each.record.points for each in read_points((files / "points.csv").read_bytes())}
    assert "Dee" in points
    assert points == {each["name"]: int(each["points"]) for each in records["second season"]}
    _, config = read_settings(files / "rollkeeper.toml").adapter("irc").load({"ROLLKEEPER_IRC_PASSWORD": "unused"})
    assert (config.community, config.rooms, config["server"]) == ("club", ["#games"], "irc.example.org")


@every_release
def test_scenarios_are_still_played(release):
    ran = CliRunner().invoke(rollkeeper, ["scenario", str(release / "scenarios")])
    # A corrected rule may change an outcome, which is 1. A file that cannot be used is 2.
    assert (ran.exit_code in (0, 1), " passed" in ran.stdout.splitlines()[-1]) == (True, True), ran.output

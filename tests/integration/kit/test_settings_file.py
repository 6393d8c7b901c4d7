import pytest

from rollkeeper.runtime.settings import SetupError
from rollkeeper_adapters.settings_file import read_settings

SAMPLE = '# Ours\ncommunity = "club"\n\n[adapters.discord]\nserver = "1"\nrooms = ["2", "3"]\n'
TOKEN = {"ROLLKEEPER_DISCORD_TOKEN": " secret\n"}


def loaded(tmp_path, content, environment=TOKEN):
    path = tmp_path / "rollkeeper.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_settings(path).adapter("Discord").load(environment)[1]


@pytest.mark.parametrize(
    "content",
    [
        SAMPLE,
        SAMPLE.encode("utf-8-sig"),
        SAMPLE.replace("\n", "\r\n").encode("utf-16"),
        SAMPLE.upper(),
        SAMPLE.replace('"1"', "1").replace('"2"', "2"),
    ],
)
def test_a_file_reads_alike_however_it_was_saved(tmp_path, content):
    config = loaded(tmp_path, content)
    assert (config.community, config.rooms, config["server"], config["token"]) == ("club", ["2", "3"], "1", "secret")
    assert "secret" not in repr(config)


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (SAMPLE.replace("server", "sever"), 'no setting "sever". Did you mean server?'),
        (SAMPLE.replace('server = "1"', ""), 'server is missing. Add server = "..."'),
        (SAMPLE + 'token = "x"', "token is a secret. Take it out, and set ROLLKEEPER_DISCORD_TOKEN"),
        (SAMPLE.replace('"1"', "“1”"), "line 5.*straight quotes"),
        (SAMPLE.replace("adapters.", ""), r'"discord" is out of place. .* \[adapters.irc\]'),
        (SAMPLE.replace('"1"', '["1"]'), "server takes one value"),
        (SAMPLE.replace('"2"', "[2]"), "rooms takes a list"),
        (SAMPLE.replace("club", "my club"), "the community must be 1 to 64 letters"),
        (SAMPLE + 'platform = "icq"', 'no platform "icq". There are discord, '),
        (SAMPLE + "[adapters.bots]", "that name is Rollkeeper's own"),
        (SAMPLE.replace("discord", "irc"), 'no adapter "Discord". It has irc, and `rollkeeper init` adds one'),
        (
            SAMPLE + '[adapters.irc]\nserver = "a"\n[adapters.other]\nplatform = "irc"\nserver = "b"',
            r"its server is not that of \[adapters.irc\].* its own community",
        ),
        (SAMPLE + "#" * 2**16, "over 65,536 bytes"),
    ],
)
def test_a_fault_names_its_cause_and_cure(tmp_path, content, fault):
    with pytest.raises(SetupError, match=fault):
        loaded(tmp_path, content)


def test_a_missing_secret_names_its_variable(tmp_path):
    with pytest.raises(SetupError, match=r"token is missing\. Set ROLLKEEPER_DISCORD_TOKEN"):
        loaded(tmp_path, SAMPLE, {})

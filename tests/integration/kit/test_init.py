import tomllib

from tests.support.harness import clean_environment, command


async def test_init_adds_to_the_file_writes_no_secret_and_doctor_says_what_is_missing(tmp_path):
    env, file = clean_environment(ROLLKEEPER_HOME=str(tmp_path)), tmp_path / "rollkeeper.toml"
    status, output = await command("init", env=env, stdin=b'Discord\n1\n2, "3"\n')
    assert (status, "export ROLLKEEPER_DISCORD_TOKEN=..." in output) == (0, True)
    file.write_text(before := file.read_text() + "# A note of the operator's.")

    second = ("init", "discord", "--name", "two", "--community", "other", "--set", "server=4", "--set", "rooms=5")
    status, output = await command(*second, "--set", "token=x", env=env)
    assert (status, "token is a secret" in output, file.read_text()) == (1, True, before)
    assert (await command(*second, env=env))[0] == 0
    assert file.read_text().startswith(before)
    assert tomllib.loads(file.read_text())["adapters"] == {
        "discord": {"server": "1", "rooms": ["2", '"3"'], "staff": []},
        "two": {"platform": "discord", "community": "other", "server": "4", "rooms": ["5"], "staff": []},
    }

    status, output = await command("doctor", "two", env=env)
    assert (status, "Set ROLLKEEPER_TWO_TOKEN" in output, "DISCORD_TOKEN" in output) == (1, True, False)


async def test_doctor_checks_a_running_stack_and_names_a_wrong_key(stack, tmp_path):
    status, output = await command("doctor", env=stack.env)
    assert (status, output.count("  ok ")) == (0, 4)
    (tmp_path / "dice.key").write_text("00" * 32)
    status, output = await command("doctor", env=stack.env | {"ROLLKEEPER_KEYS": str(tmp_path)})
    assert status == 1
    assert "dice.key is not the key that this database was set up with.\n       Put back the original." in output

import os
import socket
import stat
import threading
from pathlib import Path

import pytest

from rollkeeper_local import ports
from rollkeeper_local.errors import LocalError
from rollkeeper_local.home import Home, HomeInUse


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_a_relative_home_in_the_environment_is_made_absolute(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ROLLKEEPER_HOME", "games")
    assert Home.from_environment().path == tmp_path / "games"


def test_the_default_home_is_the_users_own(monkeypatch):
    monkeypatch.setenv("ROLLKEEPER_HOME", "")
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    path = Home.from_environment().path
    assert path.is_relative_to(Path.home())
    assert path.name == "rollkeeper"


def test_a_new_home_and_its_secrets_are_private(home):
    with home.claim():
        secret = home.secret("key")
        note = home.write_private("deep/down/note", "dés")
    assert (mode(home.path), mode(note), mode(home.path / "secrets" / "key")) == (0o700, 0o600, 0o600)
    assert note.read_text(encoding="utf-8") == "dés"
    assert Home(home.path).secret("key") == secret != home.secret("other")


def test_a_folder_with_other_contents_keeps_its_permissions(tmp_path):
    (tmp_path / "holiday.jpg").touch()
    tmp_path.chmod(0o755)
    with Home(tmp_path).claim():
        assert mode(tmp_path) == 0o755


def test_a_home_can_be_claimed_only_once_at_a_time(home):
    assert not home.in_use()
    assert not home.path.exists()
    with home.claim():
        assert home.in_use()
        with pytest.raises(HomeInUse, match="already running"), home.claim():
            pass
        assert home.in_use()
    assert not home.in_use()


def test_asking_whether_a_home_is_in_use_never_spoils_a_claim(home):
    done = threading.Event()

    def keep_asking():
        while not done.is_set():
            home.in_use()

    asker = threading.Thread(target=keep_asking)
    asker.start()
    try:
        for _ in range(300):
            with home.claim():
                assert home.in_use()
    finally:
        done.set()
        asker.join()


@pytest.mark.parametrize("name", ["file", "file/below"])
def test_a_home_that_is_or_lies_in_a_file_is_refused(tmp_path, name):
    (tmp_path / "file").touch()
    home = Home(tmp_path / name)
    with pytest.raises(LocalError, match="Set ROLLKEEPER_HOME"), home.claim():
        pass
    assert not home.in_use()


@pytest.mark.skipif(os.geteuid() == 0, reason="root can write anywhere")
def test_an_unwritable_home_is_refused(home):
    home.path.mkdir(0o500)
    with pytest.raises(LocalError, match=r"Permission denied.*ROLLKEEPER_HOME"), home.claim():
        pass


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_root_does_not_take_over_another_users_home(home):
    os.chown(home.write_private("lock", ""), 12345, 12345)
    with pytest.raises(LocalError, match="belongs to another user"), home.claim():
        pass


def test_a_port_is_remembered_until_something_else_takes_it(home):
    with home.claim():
        first = home.port("gateway")
    assert first not in ports.ephemeral_range()
    with home.claim():
        assert home.port("gateway") == first
    with socket.create_server(("127.0.0.1", first)), home.claim():
        second = home.port("gateway")
    with home.claim():
        assert home.port("gateway") == second != first


def test_a_port_in_time_wait_is_still_free(home):
    with home.claim():
        port = home.port("gateway")
        with (
            socket.create_server(("127.0.0.1", port)) as server,
            socket.create_connection(("127.0.0.1", port)),
        ):
            server.accept()[0].close()
        assert home.port("gateway") == port


def test_two_homes_do_not_both_get_a_preferred_port_that_neither_has_bound(tmp_path):
    earlier, one, other = (Home(tmp_path / name) for name in ("earlier", "one", "other"))
    with earlier.claim():
        free = earlier.port("gateway")
    with one.claim(), other.claim():
        assert one.port("gateway", preferred=free) == free
        assert other.port("gateway", preferred=free) != free


@pytest.mark.parametrize("damage", ["", "[1]", '{"gateway": "x"}', '{"gateway": 99999}'])
def test_a_damaged_list_of_ports_is_made_afresh(home, damage):
    with home.claim():
        home.write_private("ports.json", damage)
        port = home.port("gateway")
    assert home.read_json("ports.json") == {"gateway": port}

"""A command starts without the libraries that only others need."""

import subprocess
import sys


def imported_by(*modules):
    check = f"import sys, {', '.join(modules)}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", check], text=True).split())


def test_a_client_of_the_stack_imports_no_broker_no_chat_commands_and_no_games():
    imported = imported_by(*(f"rollkeeper_cli.commands.{name}" for name in ("token", "chat", "board", "login")))
    assert "rollkeeper.client" in imported
    assert imported & {"aio_pika", "chardet", "rollkeeper.chat.vocabulary", "rollkeeper.games"} == set()

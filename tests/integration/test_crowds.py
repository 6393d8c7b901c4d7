"""What many games at once may cost, counted in queries and rounds of the timer."""

import asyncio
from itertools import count
from types import SimpleNamespace
from unittest import mock

from rollkeeper.community.rooms import NEW_GAME
from rollkeeper.runtime.service import race
from rollkeeper.store.eventlog import words
from rollkeeper.store.eventlog.writer import Writer
from rollkeeper.store.facts import rooms
from rollkeeper.v1.bus_pb2 import Outcome
from rollkeeper_resolver.games import Games
from rollkeeper_timer import main as timer
from tests.support.writing import command, opening


async def test_the_timer_sends_a_crowds_next_batch_before_the_last_is_answered(database, monkeypatch):
    monkeypatch.setattr(timer, "ALARMS_AT_A_TIME", 2)
    due = "INSERT INTO deadlines SELECT n::text, 1, 'epoch', 'epoch', '{}', 'epoch' FROM generate_series(1, 6) AS n"
    await database.run(lambda connection: connection.execute(due))
    sent, connected, all_sent = [], asyncio.Event(), asyncio.Event()
    connected.set()

    def send(_service, _partition, expiry):
        sent.append(expiry.stream)
        answer = asyncio.Future()
        if len(sent) <= 2:
            answer.set_result(Outcome())
        if len(sent) == 6:
            all_sent.set()
        return answer

    await race(timer._sound_alarms(database, SimpleNamespace(connected=connected, send=send)), all_sent.wait())
    assert sorted(sent) == [f"game:{n}" for n in range(1, 7)]


async def test_new_codes_avoid_those_that_are_taken_and_grow_once_most_are(database, monkeypatch):
    numbers = count()
    monkeypatch.setattr(rooms, "new_code", lambda _, length: f"{next(numbers):0{length}}")
    taken = ["00003", *(f"{number:05}" for number in range(33, 64))]
    new_game = dict(rooms.lobby_bindings(b""))[NEW_GAME]
    async with database.connection() as connection:
        await connection.execute("INSERT INTO game_codes SELECT unnest($1::text[])", taken)
        codes = [(await new_game(connection))[0] for _ in range(40)]
    assert len(set(codes) - set(taken)) == 40
    assert [len(code) for code in codes] == [5] * 31 + [6] * 9


async def test_an_order_looks_up_no_members_name_if_its_games_files_have_none(database):
    writer = Writer(database, "resolver", Games(b"k" * 32), 10)
    with mock.patch.object(words, "member_names") as looked_up:
        *_, order = await writer.handle([opening(game="scrolls"), command(database, "Ana", order_words="stay")])
    assert (order.reply.code, looked_up.call_count) == ("not_seated", 0)

"""The services' connections to the database. The real asyncpg is at one end, and a real backend at the other.

Modelled here are the handshake, LISTEN and NOTIFY, and every wait: for a lock, for a standby, and for an idle client.
"""

import asyncio
import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Final, NamedTuple

from rollkeeper_drill.simulation.models.network import Cargo, Link
from rollkeeper_drill.simulation.models.postgres import Locked, Postgres, Statement, statement_of
from rollkeeper_drill.simulation.models.wire import READY_BYTES, SYNC, Backend, message, notice, split

_CANCEL_REQUEST: Final = (80877102).to_bytes(4)
_IDLE_LIMIT: Final = re.compile(rb"idle_in_transaction_session_timeout\0(\d+)s\0")
# What asyncpg asks on each new connection, and the server's timeline.
_UNCHANGING: Final = ("typeinfo_tree", "set_config('jit'", "pg_walfile_name")
_SESSION_LOCK: Final = re.compile("advisory_(un)?lock")
_DEADLOCK_SECONDS: Final = 1
_DEADLOCK: Final = statement_of(b"DO $$ BEGIN RAISE deadlock_detected; END $$", simple=True)
_NOT_REPLICATED: Final = notice(b"N", "WARNING", "01000", "canceling wait for synchronous replication")
_IDLE_TOO_LONG: Final = notice(b"E", "FATAL", "25P03", "terminating connection due to idle-in-transaction timeout")
_LABEL_LENGTH: Final = 90


class _Flight(NamedTuple):
    """The messages that a client sends before it waits for an answer."""

    statement: Statement
    data: bytes
    cargo: Cargo
    # Whether it asks only for the statement's types.
    describes: bool = False


class Sessions:
    def __init__(self, postgres: Postgres) -> None:
        self.postgres = postgres
        self.open: list[Session] = []
        self.waiting: list[Session] = []
        # Answers that never change, and so are given at once: those above, and statements' descriptions.
        self.known: dict[bytes, bytes] = {}

    async def connect(self, make_protocol: Callable[[], asyncio.Protocol], *_: object) -> tuple[Any, asyncio.Protocol]:
        """Stand in for the loop's `create_connection`, which only asyncpg calls."""
        await asyncio.sleep(self.postgres.network.latency())
        link, protocol = self.postgres.network.connect(self.postgres.process), make_protocol()
        self.open.append(session := Session(self, link, protocol))
        protocol.connection_made(session)
        return session, protocol

    def crash(self) -> None:
        self.postgres.process.is_dead = True
        self.waiting.clear()
        for session in self.open[:]:
            session.end()

    def wake(self) -> None:
        """Let each waiting statement try again."""
        loop = self.postgres.network.loop
        for session in self.waiting:
            loop.call_soon(session.try_again, context=self.postgres.process.context)


class Session(asyncio.Transport):
    """One connection: a transport to its client, and a session to the server."""

    def __init__(self, sessions: Sessions, link: Link, protocol: asyncio.Protocol) -> None:
        super().__init__()
        self.link = link
        # Makes its next commit succeed with no standby, as it does when someone cancels the wait.
        self.skips_the_wait = False
        self._sessions = sessions
        self._postgres = sessions.postgres
        self._loop = sessions.postgres.network.loop
        self._protocol: asyncio.Protocol | None = protocol
        link.up.on_closed, link.down.on_closed = self.end, self.close
        # The client's end.
        self._has_started = False
        self._statements: dict[bytes, Statement] = {}
        self._statement = _DEADLOCK
        self._unsent = b""
        self._has_written = False
        # The server's end.
        self._backend: Backend | None = None
        self._status = b"I"
        self._began = 0.0
        self._idle_limit = 0
        self._answered = 0
        self._holds_a_lock = False
        self._channels: list[str] = []
        self._blocked: _Flight | None = None

    def write(self, data: Any) -> None:
        if not self._has_started:
            self._has_started = True
            self.link.up.send("", "connect", partial(self._greet, bytes(data)))
            return
        for tag, body in split(bytes(data)):
            self._take(tag, body)

    def writelines(self, list_of_data: Iterable[Any]) -> None:
        self.write(b"".join(list_of_data))

    def close(self) -> None:
        self.link.cut()
        if protocol := self._protocol:
            self._protocol = None
            self._loop.call_soon(protocol.connection_lost, None)

    abort = close

    def is_closing(self) -> bool:
        return self._protocol is None

    def pause_reading(self) -> None:
        pass

    resume_reading = pause_reading

    def _take(self, tag: bytes, body: bytes) -> None:
        """Add a client's message to its flight, and send the flight if that was its last."""
        if tag == b"P":
            name, sql, _ = body.split(b"\0", 2)
            self._statement = self._statements[name] = statement_of(sql)
        elif tag == b"H":
            self._send(_Flight(self._statement, message(b"D", b"S" + self._statement.name) + SYNC, "", describes=True))
        elif tag == b"B":
            _, name, values = body.split(b"\0", 2)
            self._statement = self._statements[name]
            self._unsent += message(tag, b"\0" + self._statement.name + values)
        elif tag == b"Q":
            self._statement = statement_of(body[:-1], simple=True)
        elif tag == b"C":
            self._loop.call_soon(self._receive, message(b"3"))
        if tag in b"QEdcfS":
            self._unsent += message(tag, body)
        if tag == b"Q" and body.startswith(b"COPY"):
            self._loop.call_soon(self._receive, message(b"G", b"\1\0\0"))
        elif tag in b"QcfS":
            data, self._unsent = self._unsent, b""
            statement = self._statement if data != SYNC else statement_of(b"", simple=True)
            self._send(_Flight(statement, data, self._cargo_of(statement)))

    def _cargo_of(self, statement: Statement) -> Cargo:
        if statement.sql == "COMMIT;":
            return "commit" if self._has_written else ""
        if self._status == b"I" and "INSERT INTO events" in statement.sql:
            return "commit"
        # Locking rows is how a projector looks for work.
        changes = statement.writes and not statement.sql.startswith("SELECT")
        self._has_written = self._status == b"T" and (self._has_written or changes)
        return "write" if self._has_written else ""

    def _send(self, flight: _Flight) -> None:
        if known := self._sessions.known.get(flight.data):
            self._loop.call_soon(self._receive, known if flight.describes else known + message(b"Z", self._status))
        else:
            label = "prepare" if flight.describes else flight.statement.sql[:_LABEL_LENGTH]
            self.link.up.send(flight.cargo, label, partial(self._serve, flight))

    def _receive(self, data: bytes) -> None:
        if self._protocol:
            self._protocol.data_received(data)

    def _reply(self, cargo: Cargo, label: str, data: bytes) -> None:
        self.link.down.send(cargo, label, partial(self._receive, data))

    def _greet(self, startup: bytes) -> None:
        if startup[4:8] == _CANCEL_REQUEST:
            # It always comes too late.
            self.end()
            return
        self._idle_limit = int(limit[1]) if (limit := _IDLE_LIMIT.search(startup)) else 0
        accepted = message(b"R", bytes(4)) + self._postgres.parameters + message(b"K", bytes(8))
        self._reply("", "connected", accepted + message(b"Z", b"I"))

    def _serve(self, flight: _Flight) -> None:
        if self not in self._sessions.open:
            return
        self._answered += 1
        verb, _, channel = flight.statement.sql.partition(" ")
        if verb in ("LISTEN", "NOTIFY") and not flight.describes:
            self._signal(verb, channel.strip('"'))
        else:
            self._blocked = flight
            self._sessions.waiting.append(self)
            self.try_again()
            if self._blocked:
                self._postgres.network.note(f"{self.link.client.name} waits")
                self._loop.call_later(_DEADLOCK_SECONDS, self._look_for_deadlock, flight)

    def _signal(self, verb: str, channel: str) -> None:
        if verb == "LISTEN":
            self._channels.append(channel)
        else:
            for session in (each for each in self._sessions.open if channel in each._channels):
                session._reply("", f"notice of {channel}", message(b"A", bytes(4) + channel.encode() + b"\0\0"))
        self._reply("", verb, message(b"C", verb.encode() + b"\0") + message(b"Z", self._status))

    def try_again(self) -> None:
        if not (flight := self._blocked) or self._needs_the_standby(flight):
            return
        before, statement = self._status, flight.statement
        self._backend = self._backend or self._postgres.lease()
        self._began = self._loop.time() if before == b"I" else self._began
        try:
            answer = self._postgres.execute(self._backend, statement, flight.data, before, self._began)
        except Locked:
            self._let_go()
            return
        self._blocked, self._status, error = None, answer[-1:], self._backend.error
        self._sessions.waiting.remove(self)
        if _SESSION_LOCK.search(statement.sql) and not flight.describes:
            self._holds_a_lock = "unlock" not in statement.sql
        self._let_go()
        if before == b"T" and self._status != b"T":
            self._sessions.wake()
        if self._status != b"I" and self._idle_limit:
            self._loop.call_later(self._idle_limit, self._end_if_idle, self._answered)
        label = f"error {error.partition(b'VERROR')[2][2:7].decode()}" if error else f"{len(answer)} bytes"
        self._reply(flight.cargo, "described" if flight.describes else label, self._for_client(flight, answer, error))

    def _for_client(self, flight: _Flight, answer: bytes, error: bytes) -> bytes:
        if flight.describes:
            if error:
                return error
            answer = self._sessions.known[flight.data] = message(b"1") + answer[:-READY_BYTES]
        elif any(each in flight.statement.sql for each in _UNCHANGING) and not error:
            self._sessions.known[flight.data] = answer[:-READY_BYTES]
        elif answer.startswith(b"G"):
            # The client has been asked for its rows already.
            return answer[1 + int.from_bytes(answer[1:5]) :]
        elif flight.cargo == "commit" and self.skips_the_wait:
            self.skips_the_wait = False
            return _NOT_REPLICATED + answer
        return answer

    def _needs_the_standby(self, flight: _Flight) -> bool:
        if self._postgres.has_standby or self.skips_the_wait or flight.describes:
            return False
        writes_alone = self._status == b"I" and flight.statement.writes
        return flight.cargo == "commit" or (writes_alone and "synchronous_commit" not in flight.statement.sql)

    def _let_go(self) -> None:
        if self._backend and self._status == b"I" and not self._holds_a_lock:
            self._postgres.give_back(self._backend)
            self._backend = None

    def _look_for_deadlock(self, flight: _Flight) -> None:
        """Fail this statement if every open transaction is waiting, since none can then end."""
        if self._blocked is not flight or self._status != b"T":
            return
        if self._postgres.has_standby and all(each._blocked for each in self._sessions.open if each._status == b"T"):
            self._blocked = _Flight(_DEADLOCK, message(b"Q", _DEADLOCK.sql.encode() + b"\0"), flight.cargo)
            self.try_again()
        else:
            self._loop.call_later(_DEADLOCK_SECONDS, self._look_for_deadlock, flight)

    def _end_if_idle(self, answered: int) -> None:
        if answered == self._answered:
            self._reply("", "idle for too long", _IDLE_TOO_LONG)
            self.end()

    def end(self) -> None:
        """End the server's side, undoing any open transaction."""
        self.link.cut()
        if self not in self._sessions.open:
            return
        self._sessions.open.remove(self)
        if self in self._sessions.waiting:
            self._sessions.waiting.remove(self)
        if self._backend:
            self._backend.run("ROLLBACK; SELECT pg_advisory_unlock_all()")
            self._sessions.wake()
        self._blocked, self._status, self._holds_a_lock = None, b"I", False
        self._let_go()

"""What an adapter remembers across restarts. The gateway keeps it, so an adapter needs no disk."""

from collections import Counter
from collections.abc import Awaitable, Collection, Coroutine, Iterable

from rollkeeper.client import Client
from rollkeeper.v1.gateway_pb2 import Note
from rollkeeper_adapters.connection import run_with_retry


class Notes:
    """A key-value store. Without a client, as in `rollkeeper doctor`, it lasts as long as the process."""

    def __init__(self, client: Client | None = None, known: Iterable[Note] = ()) -> None:
        self._client = client
        self._values: dict[str, str] = {}
        self._naming: dict[str, Collection[str]] = {}
        # Their farewells are still to be sent, and may need what is noted.
        self._leaving: set[str] = set()
        self._unstored: Counter[str] = Counter()
        for note in known:
            self._hold(note.key, note.value, note.accounts)

    def get(self, key: str) -> str:
        return self._values.get(key, "")

    def under(self, prefix: str) -> dict[str, str]:
        """Return the notes whose keys have this prefix, by the rest of their keys."""
        return {key.removeprefix(prefix): value for key, value in self._values.items() if key.startswith(prefix)}

    async def put(self, key: str, value: str, *, accounts: Collection[str] = ()) -> None:
        """Store a note, or delete it if the value is empty. List the accounts that it names, for `forget me`."""
        self._hold(key, value, accounts)
        if client := self._client:
            self._unstored += Counter([key])
            await run_with_retry(lambda: client.write_note(Note(key=key, value=self.get(key), accounts=accounts)))
            self._unstored -= Counter([key])

    async def drop_erased(self) -> None:
        """Drop the notes that the gateway has erased, because someone was forgotten."""
        before = {key: accounts for key, accounts in self._naming.items() if key not in self._unstored}
        if not (before and self._client):
            return
        for key in before.keys() - {note.key for note in await run_with_retry(self._client.notes)}:
            # Unless it has been written again meanwhile.
            if self._naming.get(key) is before[key] and self._leaving.isdisjoint(before[key]):
                self._hold(key, "", ())

    def forget_after(self, account: str, farewell: Awaitable[object]) -> Coroutine[None, None, None]:
        """Delete an account's notes after its farewell is sent, since sending may note the account again."""

        async def forget() -> None:
            await farewell
            self._leaving.discard(account)
            for key in [key for key, accounts in self._naming.items() if account in accounts]:
                await self.put(key, "")

        self._leaving.add(account)
        return forget()

    def _hold(self, key: str, value: str, accounts: Collection[str]) -> None:
        self._values.pop(key, None)
        self._naming.pop(key, None)
        if value:
            self._values[key] = value
        if value and accounts:
            self._naming[key] = list(accounts)

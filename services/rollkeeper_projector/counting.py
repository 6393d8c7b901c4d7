"""Adding to the leaderboards' totals now and then, so that whoever next reads one has little to catch up on."""

import asyncio
from functools import partial
from itertools import count
from typing import Final

from rollkeeper.store.database import Database
from rollkeeper.store.read_models import leagues, totals

# Many games' results cost little more to add than one's.
_SECONDS: Final = 2
# Staff's actions are few and quick to count, and finding them means looking at every league.
_LEAGUES_EVERY: Final = 150


async def keep_counting(database: Database) -> None:
    states = leagues.LeagueStates()
    for turn in count():
        await database.run_with_retry(
            partial(totals.catch_up_all, states=states, results_only=turn % _LEAGUES_EVERY > 0)
        )
        await asyncio.sleep(_SECONDS)

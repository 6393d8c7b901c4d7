"""Which of a bundle's rolls had no luck from a player, or none that can be checked."""

from collections.abc import Iterable, Mapping

from rollkeeper.dice.salting import Salting, salting_of
from rollkeeper.dice.state import DiceState, evolve_dice
from rollkeeper.engine.events import Event
from rollkeeper.v1.dice_pb2 import ChainCommitted, DiceRolled, SaltFixed
from rollkeeper.v1.table_pb2 import TableCommand


def weakly_salted(events: Iterable[Event | None], texts: Mapping[str, str]) -> dict[Salting, list[int]]:
    """The rolls' numbers, by what their salt lacks. The dice must have been checked."""
    state, command, salting = DiceState(), TableCommand(), Salting.NONE
    committed_at: dict[bytes, int] = {}
    joins: list[TableCommand] = []
    rolls: dict[Salting, list[int]] = {}
    for event in filter(None, events):
        match body := event.body:
            case TableCommand():
                command = body
                joins += [body] if body.HasField("join") and state.current is None else []
            case ChainCommitted():
                state, committed_at[body.commitment] = evolve_dice(state, body), event.at
            case SaltFixed() if chain := state.upcoming:
                salting = salting_of(chain.commitment, committed_at[chain.commitment], body.luck, joins, texts)
                state, joins = evolve_dice(state, body), []
            case DiceRolled() if chain := state.current:
                if chain.per_message:
                    at = committed_at[chain.commitment]
                    salting = salting_of(chain.commitment, at, [body.salt], [command], texts)
                if salting is not Salting.PLAYERS:
                    rolls.setdefault(salting, []).extend(roll.number for roll in body.rolls)
                state = evolve_dice(state, body)
    return rolls

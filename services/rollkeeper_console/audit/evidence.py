"""All that a roll's page says of the roll, from the read models and the log."""

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from rollkeeper.audit.hashchain import game_stream
from rollkeeper.commands.declaration import Listing
from rollkeeper.dice.salting import WARNINGS
from rollkeeper.engine.battle import rolls_in
from rollkeeper.engine.events import Event, decode
from rollkeeper.engine.registry import rules_for
from rollkeeper.engine.rulebook import COMMON
from rollkeeper.messages import FORGOTTEN, label_of
from rollkeeper.store.database import Connection
from rollkeeper.store.eventlog import words
from rollkeeper.store.eventlog.salts import find_salt
from rollkeeper.v1.dice_pb2 import DiceRolled
from rollkeeper.v1.gateway_pb2 import Proof
from rollkeeper.v1.table_pb2 import BattleFought, Throw
from rollkeeper_console.audit.odds import battle_chance


class Asked(NamedTuple):
    """The `roll` or `pick` whose message salted a roll."""

    # The message's id and its words, or None once they are erased.
    message: tuple[str, str] | None
    # The option that a pick chose.
    picked: str


class Outcome(NamedTuple):
    winners: list[str]
    chance: Fraction


@dataclass(frozen=True)
class Evidence:
    proof: Proof
    at: int
    game_title: str
    # The text of the rule, unless its game is no longer installed.
    rule: str
    # By the roll's number, for this roll and the rest of its battle. The table's rolls have none.
    rollers: dict[int, str]
    outcome: Outcome | None
    # The salt comes from one of these two.
    luck: list[str]
    asked: Asked | None
    # Unless the salt has luck from a player that can be checked.
    warning: str
    # Every commitment and salt of the game, any of which a reader may paste.
    posted: list[str]
    is_restored: bool


async def gather(connection: Connection, listing: Listing, proof: Proof) -> Evidence:
    game, roll = rules_for(listing.game), proof.roll
    rolled = await _rolled_from(connection, listing.code, proof.link)
    salt = await find_salt(connection, proof)
    rollers = await _rollers(connection, proof)
    return Evidence(
        proof=proof,
        at=rolled.at if rolled else 0,
        game_title=game.title,
        rule=game.rulebook.rules.get(roll.rule) or COMMON.rules.get(roll.rule, ""),
        rollers=rollers,
        outcome=_outcome(proof.battle, rollers) if proof.battle.bouts else None,
        luck=[each.hex() for each in salt.luck],
        asked=await _asked(connection, salt.throw, roll.face) if salt.throw else None,
        warning=WARNINGS.get(salt.salting, ""),
        posted=[each.hex() for each in salt.posted],
        is_restored=salt.is_restored,
    )


async def _rolled_from(connection: Connection, code: str, link: bytes) -> Event | None:
    query = """
        SELECT data FROM events WHERE stream = $1 AND type = $2 AND position($3::bytea IN data) > 0
        ORDER BY version LIMIT 1
    """
    data = await connection.fetchval(query, game_stream(code), DiceRolled.DESCRIPTOR.full_name, link)
    return decode(data) if data else None


async def _rollers(connection: Connection, proof: Proof) -> dict[int, str]:
    """As they were when they rolled, since a seat can change hands."""
    query = "SELECT number, name_id FROM views.rolls WHERE code = $1 AND number = ANY($2::int[]) AND name_id <> ''"
    rows = await connection.fetch(query, proof.game, [roll.number for roll in (proof.roll, *rolls_in(proof.battle))])
    labels = await words.labels_by_id(connection, {row["name_id"] for row in rows})
    return {number: label_of(name_id, labels) for number, name_id in rows}


def _outcome(battle: BattleFought, rollers: dict[int, str]) -> Outcome:
    last = battle.bouts[-1]
    won, lost = (last.attack, last.defence) if battle.attackers_won else (last.defence, last.attack)
    winners = [rollers.get(roll.number, FORGOTTEN) for roll in won]
    return Outcome(winners, battle_chance(len(won), len(lost), won[0].sides))


async def _asked(connection: Connection, throw: Throw, face: int) -> Asked:
    chosen = [option.id for option in throw.options[face - 1 : face]]
    texts = await words.texts_by_id(connection, [throw.message.id, *chosen])
    message_id, _, typed = texts.get(throw.message.id, "").rpartition("\n")
    picked = texts.get(chosen[0], FORGOTTEN) if chosen else ""
    return Asked((message_id, typed) if typed else None, picked)

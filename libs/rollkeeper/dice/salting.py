"""Judging whether a salt holds luck that the referee could not have known when it committed."""

import hashlib
from collections.abc import Iterable, Mapping
from enum import IntEnum
from typing import Final

from rollkeeper.dice import scheme
from rollkeeper.v1.table_pb2 import TableCommand


class Salting(IntEnum):
    """The quality of a salt's luck, from worst to best. A salt is as good as its best luck."""

    NONE = 0
    WORDS_ONLY = 1
    EARLY = 2
    ORDERS = 3
    ERASED = 4
    PLAYERS = 5


# The browser's verifier has the same words, in check-dice.js.
WARNINGS: Final = {
    Salting.NONE: "No player added luck to the salt, so the referee could have known the faces when it committed.",
    Salting.WORDS_ONLY: "The roller's message had no id, so the salt holds no luck but the command's own words, "
    "which the referee could have guessed.",
    Salting.EARLY: "The salt's only luck was sent before the commitment was posted, so the referee could have known "
    "the faces when it committed.",
    Salting.ORDERS: "The salt's luck came from orders, whose message ids are not recorded, so nobody can check that "
    "it was the players' own.",
    Salting.ERASED: "The words behind the salt have been erased, so nobody can check that its luck "
    "was the players' own.",
}


def blank_luck(commitment: bytes) -> bytes:
    """Return the luck of a join with no message id and no words."""
    return scheme.text_digest(commitment, scheme.luck_text(""))


def is_blank_salt(commitment: bytes, salt: bytes, most_joins: int) -> bool:
    """Whether a salt follows from its commitment alone."""
    luck, blank = hashlib.sha256(), blank_luck(commitment)
    for _ in range(most_joins + 1):
        if luck.digest() == salt:
            return True
        luck.update(blank)
    return False


def salting_of(
    commitment: bytes,
    committed_at: int,
    luck: Iterable[bytes],
    commands: Iterable[TableCommand],
    texts: Mapping[str, str],
) -> Salting:
    """Judge a salt's luck. `commands` are the joins, or the one throw, that it may have come from."""
    sources = {(sent.throw.message if sent.HasField("throw") else sent.join.luck).digest: sent for sent in commands}

    def judge(digest: bytes) -> Salting:
        if (sent := sources.get(digest)) is None:
            return Salting.ORDERS
        if sent.throw.before_commitment or sent.sent_at_us <= committed_at:
            return Salting.EARLY
        if (text := texts.get(text_id(sent))) is None:
            return Salting.ERASED
        return Salting.WORDS_ONLY if sent.HasField("throw") and text.startswith("\n") else Salting.PLAYERS

    return max(map(judge, set(luck) - {blank_luck(commitment)}), default=Salting.NONE)


def text_id(sent: TableCommand) -> str:
    """Return the id of the text behind a join's or a throw's luck."""
    return sent.throw.message.id or sent.join.luck.id

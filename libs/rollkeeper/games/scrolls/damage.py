"""Potency, damage, knock-outs, and the end of a match with what it pays (SS-2, SS-17 to SS-21)."""

from collections.abc import Mapping
from fractions import Fraction

from rollkeeper.games.scrolls.state import ScrollsStep, ScrollsTable
from rollkeeper.v1 import scrolls_pb2 as pb


def potency(options: Mapping[str, int], amount: int, power: int) -> Fraction:
    """Scale an amount by Power. It is exact, since damage is rounded only once."""
    return Fraction(amount * (100 + options["power_bonus"] * (power - 1)), 100)


def through_barrier(options: Mapping[str, int], force: Fraction | int, barrier: int) -> int:
    return max(1, force * (100 - options["barrier_cut"] * (barrier - 1)) // 100)


def hit(table: ScrollsTable, seat: int, force: Fraction | int) -> pb.ScrollsHit:
    player = table.play.players[seat]
    damage = through_barrier(table.options, force, player.stats.barrier)
    absorbed = min(damage, player.shield)
    return pb.ScrollsHit(seat=seat, damage=damage, absorbed=absorbed, hp_left=max(0, player.hp - damage + absorbed))


def settle_knock_outs(step: ScrollsStep) -> None:
    """Knock out whoever has no HP left, and end the match if that decides it."""
    state = step.table.play
    if fallen := [seat for seat in state.standing() if not state.players[seat].hp]:
        step.announce(pb.ScrollsKnockedOut(seats=fallen))
    end_if_decided(step)


def end_if_decided(step: ScrollsStep) -> None:
    state, damaged_share = step.table.play, step.table.options["damaged_share"]
    if len(standing := state.standing()) <= 1:
        # A bot cannot protest, so a host could otherwise sit alone with one and put it out for the money.
        if any(seat.member.bot and seat.modkilled for seat in step.table.seats):
            step.announce(pb.ScrollsPayForfeited())
        else:
            step.pay({seat: each.worth(damaged_share) for seat, each in state.players.items() if not each.modkilled})
        step.end(standing)

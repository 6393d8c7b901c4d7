"""The end of a match, and what it pays (SS-18, SS-20, SS-21)."""

from rollkeeper.games.scrolls.state import ScrollsStep
from rollkeeper.v1 import scrolls_pb2 as pb


def end_if_decided(step: ScrollsStep) -> None:
    state, damaged_share = step.table.play, step.table.options["damaged_share"]
    if len(standing := state.standing()) <= 1:
        # A bot cannot protest, so a host could otherwise sit alone with one and put it out for the money.
        if any(seat.member.bot and seat.modkilled for seat in step.table.seats):
            step.announce(pb.ScrollsPayForfeited())
        else:
            step.pay({seat: each.worth(damaged_share) for seat, each in state.players.items() if not each.modkilled})
        step.end(standing)


def call_the_librarians(step: ScrollsStep) -> None:
    step.announce(pb.ScrollsLibrariansArrived())
    step.end([])

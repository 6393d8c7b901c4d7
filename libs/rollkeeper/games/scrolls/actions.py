"""Picking up, keeping, holding and equipping (SS-9 to SS-11, SS-23)."""

from collections.abc import Mapping

from rollkeeper.games.scrolls.artifacts import Artifact, ArtifactKind
from rollkeeper.games.scrolls.plans import KEEP, Action
from rollkeeper.games.scrolls.player import Player
from rollkeeper.games.scrolls.spells import cast_all
from rollkeeper.games.scrolls.state import ScrollsStep
from rollkeeper.v1 import scrolls_pb2 as pb


def pick_up(step: ScrollsStep) -> None:
    state = step.table.play
    finders = [seat for seat, cell in state.cells().items() if cell in state.lying and not state.lying[cell].is_danger]
    if finders:
        step.announce(pb.ScrollsPickedUp(seats=finders))


def resolve_actions(step: ScrollsStep) -> None:
    """Resolve everyone's actions, which may end the match."""
    state = step.table.play
    actions = {seat: state.actions.get(seat, KEEP) for seat in state.standing()}
    hands = [_hand(seat, state.players[seat], action) for seat, action in actions.items()]
    if stowed := [hand for hand in hands if hand.kept or hand.held]:
        step.announce(pb.ScrollsStowed(hands=stowed))
    uses = {seat: action for seat, action in actions.items() if action.verb == "use"}
    for seat, action in uses.items():
        if (artifact := state.catalogue[action.artifact]).is_equipment:
            old = making_way(step.table.options, state.players[seat], artifact)
            step.announce(pb.ScrollsEquipped(seat=seat, artifact=artifact.name, replaced=old.name if old else ""))
    cast_all(step, {seat: use for seat, use in uses.items() if not state.catalogue[use.artifact].is_equipment})


def making_way(options: Mapping[str, int], player: Player, new: Artifact) -> Artifact | None:
    alike = [each for each in player.worn if each.kind is new.kind]
    return alike[0] if len(alike) >= options["hats" if new.kind is ArtifactKind.HAT else "implements"] else None


def left_over(player: Player, action: Action) -> list[str]:
    """List what is in hand and is neither used nor held, and so is kept."""
    names = [each.name for each in player.held]
    if action.artifact in names:
        names.remove(action.artifact)
    return names


def _hand(seat: int, player: Player, action: Action) -> pb.ScrollsStowed.Hand:
    held = action.artifact if action.verb == "hold" else ""
    return pb.ScrollsStowed.Hand(seat=seat, kept=left_over(player, action), held=held)

"""Checking one roll, with nothing but its proof."""

from rollkeeper.dice import scheme
from rollkeeper.v1.gateway_pb2 import Proof


def fault_in(proof: Proof) -> str | None:
    """Return what is wrong with a proof, or None if its face follows from its commitment and salt."""
    if proof.link_index < 1 or scheme.walk(proof.link, proof.link_index) != proof.commitment:
        return f"link {proof.link_index} does not lead to the commitment"
    face = scheme.face(proof.link, proof.salt, proof.roll.number, proof.roll.sides)
    if face != proof.roll.face:
        return f"the dice give {face}, not {proof.roll.face}"
    return None

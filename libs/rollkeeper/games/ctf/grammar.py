"""Parsing typed orders, and spelling orders as they would be typed."""

from typing import Final

from google.protobuf.message import Message as Proto

from rollkeeper.engine import OrderForm, Reader, Refusal, bare, fold, require_argument, require_no_argument
from rollkeeper.games.ctf.orders import own_npcs, require_own_npc
from rollkeeper.games.ctf.state import Action
from rollkeeper.messages import Words, code, named, player
from rollkeeper.v1 import ctf_pb2 as pb

_ACTIONS: Final = {
    form.verbs[0]: form
    for form in (
        OrderForm(pb.CtfAttack, ("attack",), "attack NAME", "try to kill a living enemy"),
        OrderForm(pb.CtfHeal, ("heal",), "heal NAME", "try to revive a dead teammate"),
        OrderForm(pb.CtfCapture, ("capture",), "capture", "go for the flag, once two enemies or fewer live"),
        OrderForm(pb.CtfDefend, ("defend",), "defend", "be on guard for the whole round"),
    )
}
PROPOSAL: Final = OrderForm(
    pb.CtfProposal,
    ("npc",),
    "npc [NAME] ORDER",
    "propose an order for your team's NPC",
    slots=lambda order: [f"npc {order.npc}"],
)
RENAME: Final = OrderForm(
    pb.CtfRename,
    ("npc",),
    "npc [NAME] rename NEW",
    "give your team's NPC a name",
    slots=lambda order: [f"name {order.npc}"],
    words_only=True,
)
FORMS: Final = (*_ACTIONS.values(), PROPOSAL, RENAME)


def read(form: OrderForm, argument: str, reader: Reader) -> Proto:
    if form is PROPOSAL:
        return _read_npc_order(argument, reader)
    if form.message in (pb.CtfAttack, pb.CtfHeal):
        return Action(form.verbs[0], reader.find(require_argument(form, argument))).order()
    require_no_argument(form.usage, argument)
    return form.message()


def _read_npc_order(argument: str, reader: Reader) -> Proto:
    """Read an order for an NPC, trying each word as the verb, since an NPC may be called Attack Dog."""
    words, state = argument.lstrip(", ").split(), reader.table.play
    own = own_npcs(state, reader.seat)
    if not own:
        require_own_npc(state, reader.seat, 0)
    whole_names = {fold(reader.seat_labels[npc - 1]) for npc in own}
    verbs_at = [at for at, word in enumerate(words[:20]) if bare(word).casefold() in (*_ACTIONS, "rename")]
    refusals = []
    # A verb that follows an NPC's whole name is the likeliest.
    for at in sorted(verbs_at, key=lambda at: fold(" ".join(words[:at])) not in whole_names):
        try:
            npc = reader.find(" ".join(words[:at])) if at else own[0] if len(own) == 1 else 0
            require_own_npc(state, reader.seat, npc)
            return _read_for(npc, bare(words[at]).casefold(), " ".join(words[at + 1 :]), reader)
        except Refusal as refusal:
            refusals.append(refusal)
            # Or a mistaken order for an NPC called Rename would rename it.
            if words[0].casefold() == "rename" and at:
                break
    usage: Words = ["Say ", code(PROPOSAL.usage), ", such as ", code("npc defend"), ", or ", code(RENAME.usage), "."]
    raise refusals[0] if refusals else Refusal("missing_argument", usage, rule="CTF-4")


def _read_for(npc: int, verb: str, argument: str, reader: Reader) -> Proto:
    if verb == "rename":
        seats = [seat.member.name_id for seat in reader.table.seats]
        return pb.CtfRename(npc=npc, name_id=reader.new_name(argument, seats, "CTF-3"))
    return pb.CtfProposal(npc=npc, action=Action.ordered(read(_ACTIONS[verb], argument, reader)).message())


def spell(order: Proto) -> Words:
    if isinstance(order, pb.CtfRename):
        return ["npc rename ", named(order.name_id)]
    if isinstance(order, pb.CtfProposal):
        return ["npc ", player(order.npc), " ", spell_action(Action.of(order.action))]
    return spell_action(Action.ordered(order))


def spell_action(action: Action) -> Words:
    return [action.kind, " ", player(action.target)] if action.target else action.kind

"""What one viewer may know."""

from collections.abc import Callable

from rollkeeper.games.classic.state import ClassicTable, alive
from rollkeeper.v1 import classic_pb2 as pb


def view(table: ClassicTable, viewer: int) -> pb.ClassicView:
    state = table.play
    own_party = () if viewer in state.out else state.living(state.party_of(viewer))
    return pb.ClassicView(
        parties=[pb.ClassicParty(seats=party) for party in state.standing()],
        quiet_rounds=state.quiet_rounds,
        targets=[
            pb.ClassicView.Target(attacker=seat, target=state.attacks[seat])
            for seat in own_party
            if seat in state.attacks and not table.over
        ],
    )


def hunger_games_result(table: ClassicTable, name: Callable[[int], str]) -> dict[str, object]:
    return {"alive": list(map(name, alive(table)))}


def classic_result(table: ClassicTable, name: Callable[[int], str]) -> dict[str, object]:
    parties = [list(map(name, party)) for party in table.play.standing()]
    return hunger_games_result(table, name) | {"parties": parties}

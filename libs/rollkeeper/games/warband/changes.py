"""Applying each event to the field."""

from collections.abc import Collection
from functools import reduce

from google.protobuf.message import Message as Proto
from msgspec.structs import replace

from rollkeeper.games.warband.armies import size_of
from rollkeeper.games.warband.field import Field
from rollkeeper.games.warband.flags import with_flags_dropped, with_weapons_dropped
from rollkeeper.games.warband.geometry import Point
from rollkeeper.games.warband.pieces import DroppedWeapon, Flag, Model, TerrainFeature, model_id
from rollkeeper.v1 import warband_pb2 as pb

_Box = pb.WarbandModel
_Moved = pb.WarbandMoved


def changed(field: Field, event: Proto, *, pickups: bool) -> Field:
    match event:
        case pb.WarbandFieldSet():
            return Field.of(event.field)
        case pb.WarbandArmyChosen():
            side = field.sides[event.side]._replace(army=event.army.SerializeToString())
            squad = (Model(model_id(event.side, number + 1)) for number in range(size_of(event.army)))
            return replace(field, sides={**field.sides, event.side: side}).with_models(squad)
        case pb.WarbandPlaced():
            return replace(field, features=(*field.features, *map(TerrainFeature.of, event.features)))
        case pb.WarbandDeployed():
            return reduce(after_deploying, event.spots, field)
        case pb.WarbandRespawnRolled() if event.HasField("at"):
            return field.with_models([Model(event.model, Point.of(event.at), moved=True, respawned=True)])
        case pb.WarbandMoved():
            return reduce(lambda before, move: after_move(before, move, event.kind), event.moves, field)
        case pb.WarbandFired():
            return field.with_changes([event.model], fired_at=event.target, cannot_charge=not event.may_charge)
        case pb.WarbandKilled():
            field = with_weapons_dropped(field, event.models) if pickups else field
            dead = (Model(model, box=_Box.BOX_JUST_DEAD) for model in event.models)
            return with_flags_dropped(field, event.models).with_models(dead)
        case pb.WarbandFightEnded():
            return field.with_changes(event.models, won_fight=True)
        case pb.WarbandRegrouped():
            return field.with_changes(event.models, falling_back=False)
        case pb.WarbandTurnEnded():
            return field.with_models(map(_next_turn, field.models.values()))
    return field


def without_models(field: Field, models: Collection[int]) -> Field:
    left = {model: each for model, each in field.models.items() if model not in models}
    return replace(with_flags_dropped(field, models), models=left)


def after_deploying(field: Field, spot: pb.WarbandDeployed.Spot) -> Field:
    model = field.models[spot.model]
    placed = model._replace(at=Point.of(spot.at)) if spot.HasField("at") else Model(model.id, box=_Box.BOX_TWO)
    return field.with_models([placed])


def after_move(field: Field, move: _Moved.Move, kind: _Moved.Kind.ValueType) -> Field:
    model = field.models[move.model]
    if kind == _Moved.KIND_FALL_BACK:
        model = model._replace(falling_back=True)
    if not move.path:
        return field.with_models([model._replace(failed_climb=move.failure == _Moved.FAILURE_CLIMB)])
    at = Point.of(move.path[-1])
    model = model._replace(at=at, moved=True, charged=bool(move.target), found=move.find.model or model.found)
    carried = {side: Flag(at, model.id) for side in (*field.carried_by(model.id), *move.flags)}
    finds = list(field.finds)
    if move.find.model:
        finds.remove(DroppedWeapon(move.find.model, Point.of(move.find.at)))
    charged = [field.models[move.target]._replace(was_charged=True)] if move.target else []
    return replace(field, flags={**field.flags, **carried}, finds=tuple(finds)).with_models([model, *charged])


def _next_turn(model: Model) -> Model:
    """Ready a model for the next turn. One on the track moves one box along (WB-15)."""
    box = _Box.Box.ValueType(min(model.box + 1, _Box.BOX_TWO)) if model.box else model.box
    return Model(model.id, model.at, box, model.found, model.falling_back)

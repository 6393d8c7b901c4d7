"""`points`: staff give and take points, hand over imported ones, and read the log of what was done."""

import re
from collections.abc import Mapping
from typing import Final

from rollkeeper.commands.declaration import Invocation, Send, answer
from rollkeeper.commands.draft import Draft
from rollkeeper.commands.facts import Effect, Fact
from rollkeeper.community.league_state import (
    LEAGUE,
    ROWS_SHOWN,
    Action,
    League,
    ago,
    because,
    counted_large,
    scoring_in,
    to_league,
    who,
)
from rollkeeper.community.people import NAMES, person_named
from rollkeeper.community.seasons.formula import spell_scoring
from rollkeeper.community.seasons.gifts import adjustments_for, read_adjustment
from rollkeeper.community.seasons.stats import UNCLAIMED
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.text.parsing import split_verb
from rollkeeper.messages import Words, command, lines, named
from rollkeeper.punctuation import bare
from rollkeeper.v1 import league_pb2 as pb
from rollkeeper.v1.gateway_pb2 import Reply

_LOG: Final = re.compile("log(?: ([1-9][0-9]{0,3}))?", re.IGNORECASE)

CLAIMABLE: Final = Fact[[League], Mapping[str, str]]("By each unclaimed name's id, its bearer if it has just one.")
HAND_OVER: Final = Effect[[Mapping[str, str]]]("Have each of these names, by id, erased with its person.")


def handle_points(call: Invocation) -> Reply | Send:
    if log := _LOG.fullmatch(call.argument):
        league, page = call.facts(LEAGUE, call.request.community), int(log[1] or 1)
        people = [person for action in _page_of_log(league, page) for person in _people_in(action)]
        reply = answer(tell_log(league, page, call.facts(NAMES, people), call.now))
        reply.private = True
        return reply
    if asked := read_adjustment(call.argument):
        return to_league(call, pb.LeagueCommand(adjust_each=adjustments_for(call, asked)))
    if bare(call.argument).lower() == "undo":
        return to_league(call, pb.LeagueCommand(undo=pb.LeagueCommand.Undo()))
    verb, typed = split_verb(call.argument)
    if verb.lower() == "claim" and typed:
        return to_league(call, pb.LeagueCommand(claim=pb.PointsClaimed(claims=_read_claims(call, typed))))
    changes: Words = [command("points NAMES +5 [why]"), " or ", command("points NAMES -5 [why]"), ", with the sign. "]
    others: Words = [
        [command("points undo"), " takes back your last, ", command("points log"), " shows what staff have done, "],
        ["and ", command("points claim NAME"), " hands over imported points."],
    ]
    raise Refusal("bad_argument", "Say ", changes, others)


def _read_claims(call: Invocation, typed: str) -> Mapping[str, str]:
    """Read `all`, `NAME` or `NAME as OLD`, and return people by the ids of the unclaimed names that fit."""
    league = call.facts(LEAGUE, call.request.community)
    if typed.lower() == "all":
        return call.facts(CLAIMABLE, league)
    target, rest = person_named(call, typed)
    old = re.fullmatch("as (.+)", rest, re.IGNORECASE)
    if rest and not old:
        raise Refusal("bad_argument", "Say ", command("points claim NAME [as OLD]"), ", with their whole name.")
    return dict.fromkeys(call.facts(UNCLAIMED, league, old[1] if old else target.name), target.person)


def claim(draft: Draft, league: League) -> None:
    draft.require_staff("hand over imported points")
    asked = draft.command.league.claim.claims
    claims = {name_id: person for name_id, person in asked.items() if name_id not in league.claimed}
    if not claims:
        cause = "No unclaimed points are under the name of anyone whom I have met here. "
        raise Refusal("unknown_name", cause, command("points claim NAME as OLD"), " is for someone who is renamed.")
    draft.events.append(pb.PointsClaimed(by=draft.command.sender.person, claims=claims))
    draft.do(HAND_OVER, claims)
    whose = named(next(iter(claims))) if len(claims) == 1 else f"{len(claims):,} names"
    draft.say("The points imported under ", whose, " are handed over.")


def tell_log(league: League, page: int, names: Mapping[str, str], now: int) -> Words:
    if not (actions := _page_of_log(league, page)):
        return "The league's log has no such page." if league.actions else "Staff have done nothing to the league yet."
    older: Words = [command(f"points log {page + 1}"), " goes further back."] if _page_of_log(league, page + 1) else ""
    return lines([*([f"{ago(each.at, now)}: ", _action(league, each, names)] for each in actions), older])


def _page_of_log(league: League, page: int) -> list[Action]:
    return list(league.actions[::-1][(page - 1) * ROWS_SHOWN : page * ROWS_SHOWN])


def _people_in(action: Action) -> list[str]:
    match body := action.body:
        case pb.PointsAdjusted():
            return [body.by, body.person]
        case pb.PointsClaimed():
            return [body.by, *list(body.claims.values())[:1]]
        case pb.GameUpheld() | pb.GameVoided():
            return [body.ruling.by]
        case pb.ScoringSet() | pb.SeasonStarted():
            return [body.by]
    return []


def _action(league: League, action: Action, names: Mapping[str, str]) -> Words:
    match body := action.body:
        case pb.PointsAdjusted():
            points = counted_large(abs(body.points), "point")
            change = f" gave {points} to " if body.points > 0 else f" took {points} from "
            why = ", to undo a change." if body.undoes else because(body.why.id)
            return [who(body.by, names), change, who(body.person, names), why]
        case pb.ScoringSet():
            return [who(body.by, names), " set the scoring to ", spell_scoring(scoring_in(body, action.at)), "."]
        case pb.SeasonStarted():
            return [who(body.by, names), " began ", named(body.name_id), "."]
        case pb.PointsImported():
            season = named(league.seasons[body.season - 1].name_id)
            return [f"An import changed {counted_large(action.players, 'player')} in ", season, "."]
        case pb.PointsClaimed() if body.by and len(body.claims) == 1:
            ((name_id, person),) = body.claims.items()
            return [who(body.by, names), " gave what was imported as ", named(name_id), " to ", who(person, names), "."]
        case pb.PointsClaimed():
            matched = f" matched {counted_large(action.players, 'name')} with people here."
            return [who(body.by, names) if body.by else "An import", matched]
        case pb.GameUpheld() | pb.GameVoided():
            verb = "voided" if isinstance(body, pb.GameVoided) else "upheld"
            return [who(body.ruling.by, names), f" {verb} game {body.ruling.code}", because(body.ruling.why.id)]
    return ()

"""`season`: listing the seasons, and beginning the next."""

from collections.abc import Iterator, Sequence
from typing import Final

from rollkeeper.commands.declaration import Invocation, Send, answer
from rollkeeper.commands.draft import Draft, Notice
from rollkeeper.commands.facts import LABELS, Fact, Facts
from rollkeeper.community.league_state import LEAGUE, ROWS_SHOWN, League, ago, counted_large, to_league
from rollkeeper.community.seasons.categories import names_hosts
from rollkeeper.community.seasons.leaderboard import ALL_TIME, LeaderboardRow, find_season
from rollkeeper.engine.names.labels import LONGEST_NAME
from rollkeeper.engine.names.matching import fold
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.registry import game_named
from rollkeeper.engine.text.parsing import split_verb
from rollkeeper.messages import Words, command, joined, listed, named, quote
from rollkeeper.punctuation import bare
from rollkeeper.v1 import league_pb2 as pb
from rollkeeper.v1.gateway_pb2 import Reply

LEADERS: Final = Fact[[League], Sequence[LeaderboardRow]]("This season's first rank, with every game that has ended.")


def handle_season(call: Invocation) -> Reply | Send:
    if not call.argument:
        return answer(_tell_seasons(call.facts(LEAGUE, call.request.community), call.now))
    name, room = read_season_name(call.argument), call.room if call.request.private else ""
    return to_league(call, pb.LeagueCommand(start_season=pb.LeagueCommand.StartSeason(name=name, room=room)))


def read_season_name(argument: str) -> str:
    verb, name = split_verb(argument)
    if bare(verb).lower() != "new" or not name:
        past: Words = [command("top SEASON"), " shows a past one."]
        raise Refusal("bad_argument", "Say ", command("season new NAME"), " to begin a season. ", past)
    if len(name) > LONGEST_NAME:
        raise Refusal("too_long", quote(name), f" is too long. The limit is {LONGEST_NAME} characters.")
    if fold(name) == ALL_TIME or names_hosts(name) or game_named(name):
        raise Refusal("name_taken", quote(name), " means something else to ", command("top"), ". Pick another name.")
    return name


def start_season(draft: Draft, league: League) -> None:
    draft.require_staff("begin a season")
    asked, sender = draft.command.league.start_season, draft.command.sender
    if find_season(league, draft.facts(LABELS, league.season_name_ids), asked.name):
        cure: Words = [command("season"), " lists them. Pick another name."]
        raise Refusal("name_taken", quote(asked.name), " already means a season. ", cure)
    winners = [each for each in draft.facts(LEADERS, league) if each.tally.points > 0]
    started = pb.SeasonStarted(
        by=sender.person,
        # It is the community's, and outlasts whoever typed it.
        name_id=draft.keep_name("", asked.name),
        winners=[each.holder if each.unclaimed else draft.keep_name(each.holder, each.name) for each in winners],
        points=winners[0].tally.points if winners else 0,
        closed_name_id=league.season.name_id,
        closed=league.season.number,
        adapter=sender.adapter,
        room=asked.room,
    )
    draft.events.append(started)
    draft.say(_tell_new_season(started))


def announce_season(started: pb.SeasonStarted, stream: str, facts: Facts) -> Iterator[Notice]:
    if started.room:
        yield Notice(started.room, started.adapter, _tell_new_season(started), to_room=True)


def _tell_seasons(league: League, now: int) -> Words:
    season, past = league.season, league.seasons[:-1][-ROWS_SHOWN:]
    began = f", which began {ago(season.started_at, now)}" if season.started_at else ""
    if not past:
        return ["This is ", named(season.name_id), ". Staff begin the next with ", command("season new NAME"), "."]
    names = joined(([named(each.name_id), f" ({each.number})"] for each in reversed(past)), ", ")
    how: Words = [command("top SEASON"), " takes a name, a number or all."]
    return ["This is ", named(season.name_id), f"{began}. Before it: ", names, ". ", how]


def _tell_new_season(started: pb.SeasonStarted) -> Words:
    winners: list[Words] = [named(name_id) for name_id in started.winners[:ROWS_SHOWN]]
    winners += [f"{len(started.winners) - ROWS_SHOWN:,} more"] if len(started.winners) > ROWS_SHOWN else []
    points = counted_large(started.points, "point")
    won: Words = [
        ". ",
        listed(winners),
        f" wins it with {points}!" if len(winners) == 1 else f" share it with {points}!",
    ]
    table: Words = [command(f"top {started.closed}"), " has its table. "]
    return [
        named(started.closed_name_id),
        " is over",
        [won, " ", table] if winners else ", with no winner. ",
        named(started.name_id),
        " begins.",
    ]

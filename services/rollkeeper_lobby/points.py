"""What staff do to a league's points and seasons."""

from rollkeeper.chat import league_reports as reports
from rollkeeper.community.league.importing import Before, import_rows
from rollkeeper.community.league.scores import find_season
from rollkeeper.community.league.state import League
from rollkeeper.engine.refusal import Refusal
from rollkeeper.messages import Words, command, counted, named, quote
from rollkeeper.store.directory import holders
from rollkeeper.store.eventlog import words
from rollkeeper.store.read_models import leagues
from rollkeeper.v1 import league_pb2 as pb
from rollkeeper.v1.table_pb2 import Text
from rollkeeper_lobby.draft import Draft


def set_scoring(draft: Draft, league: League) -> None:
    draft.require_staff("change the scoring")
    score, old = draft.command.league.score, league.scorings[-1]
    new = old._replace(**{field.name: value for field, value in score.ListFields()})
    if new != old:
        draft.events.append(pb.ScoringSet(by=draft.command.sender.person, win=new.win, play=new.play))
    draft.say(reports.tell_scoring(new), " Games that have ended keep the points that they gave.")


def adjust(draft: Draft, league: League) -> None:
    """The reply follows the person's name, which a receipt may not hold."""
    draft.require_staff("give or take points")
    asked = draft.command.league.adjust
    why = keep_why(draft, asked.why, asked.person)
    by = draft.command.sender.person
    draft.events.append(pb.PointsAdjusted(by=by, person=asked.person, points=asked.points, why=why))
    change = f" {'gains' if asked.points > 0 else 'loses'} {counted(abs(asked.points), 'point')} in "
    draft.say(change, named(league.season.name_id), ".")


async def start_season(draft: Draft, league: League) -> None:
    draft.require_staff("begin a season")
    asked, sender, stream = draft.command.league.start_season, draft.command.sender, draft.command.stream
    if find_season(league, await leagues.season_labels(draft.connection, league), asked.name):
        cure: Words = [command("season"), " lists them. Pick another name."]
        raise Refusal("name_taken", quote(asked.name), " already means a season. ", cure)
    leaders = await leagues.leaderboard(draft.connection, league, [league.season], leaders_only=True)
    winners = [each for each in leaders if each.tally.points > 0]
    started = pb.SeasonStarted(
        by=sender.person,
        # It is the community's, and outlasts whoever typed it.
        name_id=draft.keep_name(stream, "", asked.name),
        winners=[
            each.holder if each.holder in league.imported else draft.keep_name(stream, each.holder, each.name)
            for each in winners
        ],
        points=winners[0].tally.points if winners else 0,
        closed_name_id=league.season.name_id,
        closed=league.season.number,
        adapter=sender.adapter,
        room=asked.room,
    )
    draft.events.append(started)
    draft.say(reports.tell_new_season(started))


async def import_points(draft: Draft, league: League) -> None:
    """It has no sender and no receipt: the gateway vouches for it, and a repeat is known by its digest."""
    asked, connection = draft.command.league.import_points, draft.connection
    season = league.seasons[asked.season - 1]
    before = Before(
        season,
        await leagues.totals(connection, league, [season]),
        await words.labels_by_id(connection, league.imported),
        await holders.links_of(connection, {*league.imported.values(), *(row.person for row in asked.rows)}),
    )
    imported = import_rows(
        league, before, asked.rows, lambda row: draft.keep_name(draft.command.stream, row.person, row.name)
    )
    if asked.check_only:
        draft.names = []
    else:
        draft.events += imported.events
    draft.say(reports.tell_import(imported, season, len(asked.rows), done=not asked.check_only))


def claim(draft: Draft, league: League) -> None:
    draft.require_staff("hand over imported points")
    asked = draft.command.league.claim.claims
    claims = {name_id: asked[name_id] for name_id in league.unclaimed if name_id in asked}
    if not claims:
        cause = "No unclaimed points are under the name of anyone whom I have met here. "
        raise Refusal("unknown_name", cause, command("points claim NAME as OLD"), " is for someone who is renamed.")
    draft.events.append(pb.PointsClaimed(by=draft.command.sender.person, claims=claims))
    whose = named(next(iter(claims))) if len(claims) == 1 else f"{len(claims):,} names"
    draft.say("The points imported under ", whose, " are handed over.")


def keep_why(draft: Draft, why: str, erased_with: str) -> Text | None:
    if not why:
        return None
    reader = draft.reader()
    text = reader.keep_text(why)
    draft.texts += [(draft.command.stream, each._replace(person=erased_with)) for each in reader.texts]
    return text

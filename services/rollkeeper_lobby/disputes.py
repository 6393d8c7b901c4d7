"""Opening disputes, and ruling on them."""

from rollkeeper.audit.hashchain import game_stream
from rollkeeper.chat.dispute_reports import tell_ruling
from rollkeeper.community.league import disputes
from rollkeeper.community.league.state import League
from rollkeeper.engine.events import decode
from rollkeeper.engine.game import AnyTable
from rollkeeper.engine.refusal import Refusal
from rollkeeper.engine.room_dice import ROOM_DICE
from rollkeeper.messages import Words, command
from rollkeeper.store.directory import holders
from rollkeeper.store.eventlog.log import read_paid
from rollkeeper.store.eventlog.tables import load_tables
from rollkeeper.store.read_models import dispute_readings, results
from rollkeeper.v1 import league_pb2 as pb
from rollkeeper.v1.table_pb2 import Paid, Person
from rollkeeper_lobby.draft import Draft
from rollkeeper_lobby.points import keep_why


async def dispute(draft: Draft, league: League) -> None:
    asked, sender = draft.command.league.dispute, draft.command.sender
    own_ids = await holders.ids_of(draft.connection, sender.person)
    disputed = disputes.dispute(league.case(asked.code), asked.roll, own_ids, league.cases.values())
    name_id = draft.keep_name(draft.command.stream, sender.person, sender.name)
    disputer = Person(id=sender.person, name_id=name_id, adapter=sender.adapter)
    disputed.MergeFrom(pb.RollDisputed(disputer=disputer, why=keep_why(draft, asked.why, sender.person)))
    draft.events.append(disputed)
    filed = (
        "That roll is disputed already, and I have added you" if disputed.repeat else "Your dispute is with the staff"
    )
    draft.say(f"{filed}. I will tell you their ruling.")


async def rule(draft: Draft, league: League) -> None:
    draft.require_staff("rule on a game")
    asked, by = draft.command.league.rule, draft.command.sender.person
    # From the log, since a read model may not show a substitution or the end yet.
    table = (await load_tables(draft.connection, [asked.code], "snapshots"))[asked.code].table
    if asked.void and table.game == ROOM_DICE.id and not table.over:
        cure: Words = [command(f"{table.code} abort"), " retires them, and they can then be voided."]
        raise Refusal("still_in_play", f"{table.code} is a room's dice, which are still in use. ", cure)
    case = league.case(asked.code)
    # Anyone may `roll`, with or without a seat.
    rollers = await results.rollers_of(draft.connection, asked.code, [each.roll for each in case.open])
    own_ids = await holders.ids_of(draft.connection, by)
    involved = not (_people_of(table) | rollers).isdisjoint(own_ids)
    ruling = disputes.rule(case, void=asked.void, involved=involved, over=table.over)
    # A page says how many disputes it showed, as a button says its phase.
    seen = draft.command.phase or await dispute_readings.latest(draft.connection, own_ids, asked.code)
    disputes.require_seen(case, seen, draft.command.sent_at_us)
    rooms = [pb.Ruling.Room(adapter=room.adapter, id=room.id) for room in table.rooms if room.id != asked.said_in]
    ruling.MergeFrom(pb.Ruling(by=by, why=keep_why(draft, asked.why, by), rooms=rooms))
    event = (
        pb.GameVoided(ruling=ruling, shares=await _shares(draft, asked.code))
        if asked.void
        else pb.GameUpheld(ruling=ruling)
    )
    draft.events.append(event)
    draft.say(tell_ruling(event))


def _people_of(table: AnyTable) -> set[str]:
    seated = (person for seat in table.seats for person in (seat.member.person, *seat.former))
    return {table.host.person, *table.former_hosts, *seated}


async def _shares(draft: Draft, code: str) -> list[Paid.Share]:
    """Whether or not they have reached the wallets."""
    payouts = (decode(data).body for data in await read_paid(draft.connection, game_stream(code)))
    return [share for paid in payouts if isinstance(paid, Paid) for share in paid.shares if not share.person.bot]

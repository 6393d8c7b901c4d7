"""Ways for a sound drill's record and log to disagree. Each gives changed copies, and leaves the originals alone."""

from collections import defaultdict
from copy import deepcopy
from dataclasses import replace

from rollkeeper.durations import MINUTE
from rollkeeper.engine.events import decode
from rollkeeper.streams import member_stream
from rollkeeper.v1 import gateway_pb2 as pb
from rollkeeper.v1.lobby_pb2 import WinningsCredited
from rollkeeper.v1.table_pb2 import PhaseClosed, PhaseOpened, TableCommand
from rollkeeper_drill.checks.findings import Check
from rollkeeper_drill.play.bots import WHISPER
from rollkeeper_drill.record import SeenView, TimedReply


def without_talk(delivery):
    return pb.Delivery(position=delivery.position) if WHISPER.encode() in delivery.SerializeToString() else delivery


def only_hunger_games(record, evidence):
    """The few small games that faults open for themselves, which are quick to check again and again."""
    games = {code: game for code, game in record.games.items() if game == "hunger-games"}
    sent = [each for each in record.sent if each.request.game in games]
    logged = {code: evidence.games[code] for code in games}
    # The other games' team talk would have no team.
    heard = defaultdict(list, {name: list(map(without_talk, each)) for name, each in record.heard.items()})
    return replace(record, games=games, sent=sent, heard=heard, wallets={}), replace(evidence, games=logged, lobby=[])


def with_an_order(record, change):
    at = next(n for n, sent in enumerate(record.sent) if sent.request.phase and sent.acknowledged)
    change(order := deepcopy(record.sent[at]))
    return replace(record, sent=[*record.sent[:at], order, *record.sent[at + 1 :]])


def with_a_game(record, evidence, change):
    code = next(code for code, events in evidence.games.items() if any("PhaseClosed" in each.type for each in events))
    return replace(evidence, games=evidence.games | {code: change(evidence.games[code])})


def with_a_feed(record, change):
    adapter = next(name for name, heard in record.heard.items() if any(each.game in record.games for each in heard))
    return replace(record, heard=defaultdict(list, record.heard | {adapter: change(record.heard[adapter])}))


def an_acknowledged_order_is_not_in_the_log(record, evidence):
    return with_an_order(record, lambda sent: setattr(sent.request, "sent_at_us", 1)), evidence


def a_refused_order_is_in_the_log(record, evidence):
    refusal = TimedReply(record.now(), pb.Reply(status=pb.STATUS_REFUSED, code="illegal_order"))
    return with_an_order(record, lambda sent: setattr(sent, "answers", [refusal])), evidence


def an_order_was_meant_for_another_phase(record, evidence):
    return with_an_order(record, lambda sent: setattr(sent.request, "phase", sent.request.phase + 1)), evidence


def an_order_is_logged_a_minute_after_its_answer(record, evidence):
    def answer_early(sent):
        sent.answers[0] = sent.answers[0]._replace(at=sent.request.sent_at_us - MINUTE)

    return with_an_order(record, answer_early), evidence


def a_deadline_did_not_wait(record, evidence):
    late = [TimedReply(record.now(), pb.Reply(status=pb.STATUS_REFUSED, code="late"))]
    return replace(
        record, sent=[replace(sent, answers=late) if sent.request.phase else sent for sent in record.sent]
    ), evidence


def a_phase_closes_twice(record, evidence):
    def close_twice(events):
        at = next(n for n, stored in enumerate(events) if isinstance(decode(stored.data).body, PhaseClosed))
        return [*events[: at + 1], *events[at:]]

    return record, with_a_game(record, evidence, close_twice)


def a_game_never_ends(record, evidence):
    return record, with_a_game(record, evidence, lambda events: events[:-1])


def a_feed_skips_a_message(record, evidence):
    return with_a_feed(record, lambda heard: heard[:5] + heard[6:]), evidence


def a_feed_says_something_else(record, evidence):
    def reword(heard):
        at = next(n for n, delivery in enumerate(heard) if delivery.game in record.games)
        (delivery := deepcopy(heard[at])).message.spans.add(text="And more.")
        return [*heard[:at], delivery, *heard[at + 1 :]]

    return with_a_feed(record, reword), evidence


def a_wallet_is_credited_with_what_no_game_owes(record, evidence):
    stored = next(iter(evidence.games.values()))[0]._replace(stream=member_stream(next(iter(evidence.addresses))))
    credit = WinningsCredited(code=next(iter(record.games)), coins=5)
    return record, replace(evidence, lobby=[*evidence.lobby, (stored, credit)])


def a_view_lists_an_opponents_order(record, evidence):
    for code, events in evidence.games.items():
        opened = 0
        for body in (decode(stored.data).body for stored in events):
            opened = body.number if isinstance(body, PhaseOpened) else opened
            if isinstance(body, TableCommand) and body.order.seat:
                given = (body.order.body.SerializeToString(),)
                sight = SeenView(0, 0, "", 0, opened, pb.STAGE_PLAYING, shows_orders=False, given=given)
                return replace(record, sights=defaultdict(list, {code: [sight]})), evidence
    raise AssertionError("no order was given")


TAMPERINGS = [
    (Check.SECRETS, a_view_lists_an_opponents_order),
    (Check.LOST, an_acknowledged_order_is_not_in_the_log),
    (Check.REFUSALS, a_refused_order_is_in_the_log),
    (Check.WRONG_PHASE, an_order_was_meant_for_another_phase),
    (Check.CLOCKS, an_order_is_logged_a_minute_after_its_answer),
    (Check.DEADLINES, a_deadline_did_not_wait),
    (Check.PHASES, a_phase_closes_twice),
    (Check.ENDINGS, a_game_never_ends),
    (Check.FEEDS, a_feed_skips_a_message),
    (Check.FEEDS, a_feed_says_something_else),
    (Check.PAYOUTS, a_wallet_is_credited_with_what_no_game_owes),
]

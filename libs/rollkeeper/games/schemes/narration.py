"""A scheme in words. Its battles are told by battle/narration.py."""

from google.protobuf.message import Message as Proto

from rollkeeper.engine.audience import SPECTATOR
from rollkeeper.engine.table import Stage
from rollkeeper.engine.wording import are, within
from rollkeeper.games.schemes import kinds, prizes
from rollkeeper.games.schemes.battle import grammar as battle_grammar
from rollkeeper.games.schemes.battle import narration as battle_narration
from rollkeeper.games.schemes.state import Scheme, SchemeTable
from rollkeeper.messages import Words, code, counted, joined, kept, lines, listed, named, player, players
from rollkeeper.v1 import schemes_pb2 as pb
from rollkeeper.v1.table_pb2 import Ended


def narrate(table: SchemeTable, event: Proto) -> Words:
    state = table.play
    if isinstance(event, pb.SchemesBattleBegan):
        sides = sorted({each.side for each in event.fighters})
        teams: list[Words] = [
            [players(each.seat for each in event.fighters if each.side == side), " (", state.side_name(side), ")"]
            for side in sides
        ]
        return [_title(table, event.front).capitalize(), ": ", joined(teams, " against "), "."]
    if front := getattr(event, "front", 0):
        return battle_narration.narrate(state.battles[front - 1], event, state.side_name, _title(table, front))
    return _tell_sides(table, event) or _tell_outcome(table, event)


def _title(table: SchemeTable, front: int) -> str:
    return f"front {front}" if table.game == kinds.MEGASCHEME and not table.play.downgraded else "the battle"


def _tell_sides(table: SchemeTable, event: Proto) -> Words:
    state = table.play
    match event:
        case pb.SchemesBrief():
            labelled = (("", event.title), ("Goal: ", event.goal), ("How: ", event.method), ("Stakes: ", event.stakes))
            return lines([*([label, kept(text.id)] for label, text in labelled if text.id), _invitation(table, event)])
        case pb.SchemesSideNamed() if event.side > len(state.sides):
            return ["A new side is founded: ", named(event.name_id), "."]
        case pb.SchemesSideNamed():
            return ["The side ", state.side_name(event.side), " is now called ", named(event.name_id), "."]
        case pb.SchemesEntered():
            return _tell_entry(state, event)
        case pb.SchemesDecline():
            return "The fight is declined."
        case pb.SchemesSideDissolved():
            moves: list[Words] = [
                [player(move.seat), [" falls back to ", state.side_name(move.side)] if move.side else " is dropped"]
                for move in event.moves
            ]
            return [
                "The side ",
                state.side_name(event.side),
                " is too small, and dissolves: ",
                listed(moves),
                ". (SC-52)",
            ]
        case pb.SchemesDowngraded():
            dropped: Words = [" ", are(list(event.dropped)), " dropped."] if event.dropped else ""
            goal: Words = [" The overall goal goes to ", state.side_name(event.achieving_side), ", whoever wins."]
            return [
                "Too few have joined, so this is an ordinary scheme.",
                dropped,
                goal if event.achieving_side else "",
                " (SC-53)",
            ]
    return ()


def _invitation(table: SchemeTable, brief: pb.SchemesBrief) -> Words:
    if brief.parties:
        return ["It starts once each of them has said ", code("ACCEPT"), ". ", code("DECLINE"), " calls it off."]
    join: Words = ["Say ", code("SUPPORT"), " or ", code("OPPOSE"), " to enter."]
    if table.game == kinds.MEGASCHEME:
        return [join, " Or ", code("Found: NAME"), " a side of your own; ", code("help megascheme"), " has the rest."]
    return [join, "" if kinds.joining_seconds(table) else " Staff will start it."]


def _tell_entry(state: Scheme, event: pb.SchemesEntered) -> Words:
    before, who = state.entrant(event.seat), player(event.seat)
    if state.brief.invited:
        return [who, " accepts."]
    if tuple(event.fallbacks) != before.fallbacks:
        return [who, " will fall back to ", joined(map(state.side_name, event.fallbacks), ", then ") or "no side", "."]
    if tuple(each.id for each in event.teammates) != before.teammates:
        return [
            who,
            " wishes to share a front with ",
            listed([named(each.name_id) for each in event.teammates]) or "anyone",
            ".",
        ]
    size = len({*state.members(event.side), event.seat})
    return [who, " is on the side ", state.side_name(event.side), f", which has {size}."]


def _tell_outcome(table: SchemeTable, event: Proto) -> Words:
    state = table.play
    match event:
        case pb.SchemesUnopposed():
            return "Nobody opposes, so the goal is met. (SC-7)"
        case pb.SchemesTallied():
            scores: list[Words] = [[state.side_name(s.side), f" {counted(s.score, 'front')}"] for s in event.scores]
            return ["The tally: ", joined(scores, ", "), ". (SC-56)"]
        case pb.SchemesPrizeOffered():
            what = prizes.PRIZES[event.size][0]
            return [
                f"The choice of {what} goes to ",
                state.side_name(event.side),
                ", and the final say to ",
                player(event.decider),
                ".",
            ]
        case pb.SchemesPrizeChosen():
            prize = next(prize for prize in state.prizes if prize.side == event.side)
            by: Words = {event.BY_VOTE: "The vote picks", event.BY_DEFAULT: "Nobody voted, which leaves"}.get(
                event.by
            ) or [player(prize.decider), " picks"]
            choice = prizes.options(table, prize.size)[event.option - 1]
            return [by, f" {prizes.PRIZES[prize.size][0]} for ", state.side_name(event.side), ": ", choice]
        case Ended() if event.winners and state.brief.stakes:
            return [are(list(event.winners), "wins", "win"), " the fight, and its stakes: ", kept(state.brief.stakes)]
    return ()


def prompt(table: SchemeTable, viewer: int) -> Words:
    state = table.play
    if state.prizes:
        numbered = enumerate(prizes.options(table, state.prizes[0].size), 1)
        ask: Words = [f"{table.code}: winners, send me ", code("vote N"), within(table), "."]
        return lines([ask, *([f"{number}. ", option] for number, option in numbered)])
    ask = [f"{table.code}, round {table.phase.round}. Send me ", code(battle_grammar.USAGE)]
    if viewer == SPECTATOR:
        return [ask, " in private", within(table), "."]
    battle = state.fighting(viewer)
    if battle is None or table.stage is not Stage.PLAYING:
        return ()
    powers = listed([f"{power} {level}" for power, level in battle.fighters[viewer].usable_powers.items()], "or")
    offer = battle.offer_to(viewer)
    return [
        [
            ask,
            within(table),
            ". You can use ",
            powers or "no power",
            ", and you face ",
            players(battle.enemies(viewer)),
            ".",
        ],
        [" ", battle_narration.tell_offer(battle, offer)] if offer else "",
    ]


def acknowledge(table: SchemeTable, seat: int, order: Proto) -> Words:
    state = table.play
    if isinstance(order, pb.SchemesVote) and (prize := state.prize_of(seat)):
        weight: Words = (
            "Yours is the final say." if seat == prize.decider else [player(prize.decider), " has the final say."]
        )
        return [weight, " Your vote: ", prizes.options(table, prize.size)[order.option - 1]]
    battle = state.fighting(seat)
    if not isinstance(order, pb.SchemesOrder) or battle is None:
        return "The spoils are set."
    offer = battle.offer_to(seat)
    opening = f" That takes {offer.opening}." if offer and order.HasField("opening") else ""
    alone = " An opening alone is no action." if not order.HasField("action") and seat not in battle.actions else ""
    return ["Your order: ", battle_grammar.spell(order), ".", opening, alone]

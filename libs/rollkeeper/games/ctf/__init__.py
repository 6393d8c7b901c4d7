"""Capture the Flag, by Redylriws and Rainshaft. rules.md has the rules."""

from typing import Final

from rollkeeper.engine import EARLY, Buttons, Game, Option, QuickStart, Rulebook, ScenarioKeys, Telling, idle_limit
from rollkeeper.games.ctf import abridging, bot, buttons, explaining, grammar, narration, orders, rounds, state, view

CTF: Final[Game[state.Ctf]] = Game(
    id="ctf",
    title="Capture the Flag",
    summary="Two teams attack, heal and defend. Kill every enemy, or thin them out and run for the flag. "
    "The winning team then rolls for the win.",
    credit="Designed by Redylriws and Rainshaft for the Survivor room of Pokémon Showdown.",
    how_to_play=(
        "You are on Red or Green. Each round, everyone picks one order in secret.",
        "`attack` an enemy, who dies if you roll higher than they and their guards do. Losing costs you nothing.",
        "`defend` puts you on guard for your team, and `heal` may bring a dead teammate back.",
        "Once only one or two enemies are alive, `capture` can take the flag, if no guard catches you.",
        "A team wins by the flag, or by killing every enemy. Its players, dead or alive, then roll for the game.",
    ),
    rules_version=1,
    rulebook=Rulebook.of(__name__),
    players=range(3, 33),
    options=(
        Option("round_time", "seconds", 300, "the time for each round's orders"),
        Option("npc", "flag", True, "even the teams, and replace early modkills, with NPCs"),
        Option("npc_until_round", "number", 3, "the last round in which a modkill brings an NPC", range(1001)),
        Option("max_rounds", "number", 50, "the rounds before a draw", range(1, 1001)),
        idle_limit(),
        EARLY,
    ),
    orders=grammar.FORMS,
    blank=state.Ctf(),
    evolve=state.evolve,
    take_order=state.take_order,
    begin=rounds.begin,
    check_order=orders.check_order,
    after_order=orders.after_order,
    resolve=rounds.resolve,
    after_modkill=rounds.after_modkill,
    awaited=orders.awaited,
    places=state.places,
    missed=orders.missed,
    team=orders.team,
    lasting_teams=True,
    read=grammar.read,
    spell=grammar.spell,
    acknowledge=narration.acknowledge,
    narrate=narration.narrate,
    telling=Telling(
        abridge=abridging.abridge,
        explain_rolls=explaining.explain_rolls,
        draws_behind=narration.draws_behind,
        asked_as=narration.asked_as,
    ),
    prompt=narration.prompt,
    view=view.view,
    seat_details=view.seat_details,
    describe=view.describe,
    given=orders.given,
    choices=orders.choices,
    buttons=Buttons(note=buttons.note, caption=buttons.caption),
    bot=bot.play,
    played_with=lambda table, seat: {"team": [table.play.teams[seat]]},
    result=view.result,
    scenario_keys=ScenarioKeys(names=("red",), read=rounds.set_up),
    quick_start=QuickStart(
        "Capture the Flag",
        "Two teams attack, heal and defend, then run for the flag.",
        emblem="M5 22V2M5 4h15l-4 5 4 5H5",
        bots=5,
    ),
)

"""Roll battles (G-3, G-4)."""

from collections.abc import Iterable, Sequence

from rollkeeper.dice.roller import Why
from rollkeeper.engine.game import Step
from rollkeeper.engine.parts import Line
from rollkeeper.engine.table import S
from rollkeeper.messages import Words, die, joined
from rollkeeper.v1.dice_pb2 import DiceRolled, Roll
from rollkeeper.v1.table_pb2 import BattleFought


def roll_battle(
    step: Step[S],
    attackers: Sequence[int],
    defenders: Sequence[int],
    why: Why,
    *,
    attacker_immunity: bool = False,
    target: int = 0,
) -> BattleFought:
    """Roll a battle between two sides. With a `target`, the other defenders only help, and come to no harm."""
    battle = BattleFought(purpose=why.purpose, rule=why.rule, attackers=attackers, defenders=defenders)
    lead = 0
    while lead == 0:
        attack = [step.roll(100, why, seat) for seat in attackers]
        defence = [step.roll(100, why, seat) for seat in defenders]
        battle.bouts.add(attack=attack, defence=defence)
        lead = max(roll.face for roll in attack) - max(roll.face for roll in defence)
    battle.attackers_won = lead > 0
    battle.harmed.extend(([target] if target else defenders) if lead > 0 else () if attacker_immunity else attackers)
    step.announce(battle)
    return battle


def rolls_in(battle: BattleFought) -> list[Roll]:
    return [roll for bout in battle.bouts[:] for roll in bout.attack[:] + bout.defence[:]]


def rolls_for(lines: Iterable[Line], purpose: str = "") -> list[Roll]:
    """List a command's rolls for one purpose, or all of them."""
    logged = (roll for line in lines if isinstance(line.event, DiceRolled) for roll in line.event.rolls)
    return [roll for roll in logged if purpose in ("", roll.purpose)]


def tell_dice(battle: BattleFought) -> Words:
    """Describe a battle's dice, as in `70 against 70, a tie; then 91 against 29, 87`."""
    bouts = (
        [joined(map(die, bout.attack[:]), ", "), " against ", joined(map(die, bout.defence[:]), ", ")]
        for bout in battle.bouts[:]
    )
    return joined(bouts, ", a tie; then ")


def cite(rolls: Iterable[Roll]) -> str:
    """Cite rolls by their numbers, as in `(roll 3)` or `(rolls 12–15, 20)`. No rolls give no words."""
    numbers = {roll.number for roll in rolls}
    firsts, lasts = (sorted([each for each in numbers if each + step not in numbers]) for step in (-1, 1))
    runs = [f"{first}–{last}" if first < last else str(first) for first, last in zip(firsts, lasts, strict=True)]
    return f"(roll{'s' * (len(numbers) > 1)} {', '.join(runs)})" if numbers else ""

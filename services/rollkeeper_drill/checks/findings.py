"""The invariants that the drill checks, and their violations."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum


class Check(StrEnum):
    LOST = "every acknowledged command is in the log"
    DUPLICATED = "no command is in the log twice"
    REFUSALS = "a refusal is deserved, and changes nothing"
    PHASES = "each phase resolves once"
    WRONG_PHASE = "no order counts in the wrong phase"
    DEADLINES = "a deadline waits for the orders sent before it"
    CLOCKS = "the log keeps the true time"
    ENDINGS = "every game ends"
    LINKS = "no link of the dice is used twice"
    BUNDLES = "every bundle verifies"
    MODELS = "rebuilt read models equal the live ones"
    FEEDS = "each feed is complete and in order"
    PAYOUTS = "each payout is made once"
    CHARACTERS = "no character is left reserved"
    SECRETS = "nobody receives another's secret"
    RECOVERY = "the system recovers from each fault"


@dataclass
class Findings:
    examined: Counter[Check] = field(default_factory=Counter)
    violations: list[tuple[Check, str]] = field(default_factory=list)

    def expect(self, check: Check, holds: object, *otherwise: object) -> None:
        """Count a check, and record a violation if it does not hold. Only then is `otherwise` formatted."""
        self.examined[check] += 1
        if not holds:
            self.violations.append((check, "".join(map(str, otherwise))))

    def broken(self, check: Check) -> list[str]:
        return [what for each, what in self.violations if each is check]

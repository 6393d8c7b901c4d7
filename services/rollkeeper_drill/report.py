"""A drill's result, for people and for programs."""

from collections import Counter
from dataclasses import dataclass
from statistics import median
from typing import Final

from rollkeeper.messages import counted
from rollkeeper_drill.checks.findings import Check, Findings

_EXAMPLES_OF_EACH: Final = 5


@dataclass(frozen=True)
class DrillReport:
    seed: int
    seconds: float
    faults: Counter[str]
    games: Counter[str]
    commands: int
    acknowledged: int
    resumed_after: dict[str, list[float]]
    findings: Findings

    def as_json(self) -> dict[str, object]:
        findings = self.findings
        return {
            "seed": self.seed,
            "seconds": round(self.seconds),
            "faults": self.faults.total(),
            "commands": self.commands,
            "acknowledged": self.acknowledged,
            "lost": len(findings.broken(Check.LOST)),
            "duplicated": len(findings.broken(Check.DUPLICATED)),
            "violations": len(findings.violations),
            "faults_by_kind": dict(sorted(self.faults.items())),
            "games": dict(sorted(self.games.items())),
            "seconds_to_resume": {
                kind: {"median": round(median(times), 1), "longest": round(max(times), 1)}
                for kind, times in sorted(self.resumed_after.items())
            },
            "checks": {
                check.name.lower(): {
                    "examined": findings.examined[check],
                    "violations": len(findings.broken(check)),
                    "examples": findings.broken(check)[:_EXAMPLES_OF_EACH],
                }
                for check in Check
            },
        }

    def as_text(self) -> str:
        findings = self.findings
        lines = [f"{'Fault':<24}{'Times':>6}  Play resumed after"]
        for kind, times in sorted(self.faults.items()):
            seconds = self.resumed_after.get(kind)
            resumed = f"  {median(seconds):.1f} s (median), {max(seconds):.1f} s (longest)" if seconds else ""
            lines.append(f"{kind:<24}{times:>6}{resumed}")
        lines += ["", f"{'Check':<50}{'Examined':>9}{'Violations':>12}"]
        for check in Check:
            lines.append(f"{check:<50}{findings.examined[check]:>9,}{len(findings.broken(check)):>12,}")
            lines += [f"    {example}" for example in findings.broken(check)[:_EXAMPLES_OF_EACH]]
        lines += [
            "",
            f"Seed {self.seed}: {counted(self.faults.total(), 'fault')} in {self.seconds:.0f} s, "
            f"over {self.games.total():,} games and {self.commands:,} commands.",
            f"{self.acknowledged:,} acknowledged, {len(findings.broken(Check.LOST))} lost, "
            f"{len(findings.broken(Check.DUPLICATED))} duplicated, {counted(len(findings.violations), 'violation')}.",
        ]
        return "\n".join(lines)

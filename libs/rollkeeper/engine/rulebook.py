"""Rules that can be looked up by id. The page that people read is the one that the referee quotes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import resources

_RULE = re.compile(r"^- \*\*([A-Z]+-\d+)\*\* (.+(?:\n  .+)*)", re.MULTILINE)


@dataclass(frozen=True)
class Rulebook:
    rules: Mapping[str, str]

    @classmethod
    def of(cls, package: str) -> "Rulebook":
        """Read the items `- **ID** text` in a package's rules.md."""
        page = (resources.files(package) / "rules.md").read_text(encoding="utf-8")
        return cls({rule: " ".join(text.replace("*", "").split()) for rule, text in _RULE.findall(page)})


COMMON = Rulebook.of("rollkeeper.engine")

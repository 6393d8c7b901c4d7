"""The registry of chat commands. A game's own orders are not in it."""

from typing import Final

from rollkeeper.chat import game_commands
from rollkeeper.community.features import FEATURES

VOCABULARY: Final = {entry.verb: entry for each in (game_commands.FEATURE, *FEATURES) for entry in each.commands}

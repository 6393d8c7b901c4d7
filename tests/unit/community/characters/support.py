from pathlib import Path

from rollkeeper.engine.campaign import Campaign
from rollkeeper.games.schemes import limits, sheets
from rollkeeper.games.schemes.prose import find_commands

SAMPLES = Path(__file__).parent / "samples"

CAMPAIGN = Campaign(
    id="schemes",
    fields=sheets.FIELDS,
    read_sheet=sheets.read_sheet,
    write_sheet=sheets.write_sheet,
    limits=limits.LIMITS,
    over_limits=limits.over_limits,
    most_games=limits.most_games,
    most_games_rule="SC-5",
    random_sheet=limits.random_sheet,
    find_commands=find_commands,
)

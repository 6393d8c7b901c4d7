"""The chat lines that set up each demo. The groups are sent in order, and a group's lines together."""

from collections.abc import Sequence
from typing import Final

from rollkeeper.engine import DemoLine

_CAST: Final = {
    "Cinder": "faction Villains; powers Destruction 4, Speed 2; immunities Subdual 2",
    "Gale": "faction Heroes; powers Speed 3, Subdual 3; immunities Confinement 2",
    "Quill": "faction Villains; powers Information 3, Confinement 3; immunities Obfuscation 2",
    "Bastion": "faction Heroes; powers Field 3, Confinement 2; immunities Destruction 3",
    "Murk": "faction Villains; powers Obfuscation 3, Subdual 2; immunities Speed 1",
    "Tinker": "faction Heroes; powers Alteration 3; traits Gadgeteer; invention power Destruction 3",
    "Hex": "faction Villains; powers Depowering 3, Destruction 2; immunities Field 2",
    "Lumen": "faction Heroes; powers Enhancement 2, Destruction 3; immunities Depowering 2",
    "Rook": "faction Villains; powers Summoning 3, Subdual 3",
    "Wisp": "faction Rogues; powers Speed 4, Reversion 2; immunities Subdual 1",
    "Anvil": "faction Rogues; powers Subdual 4; immunities Destruction 2, Speed 2",
    "Sable": "faction Rogues; powers Confinement 4, Obfuscation 1",
    "Vesper": "faction Rogues; powers Field 2, Destruction 3; immunities Confinement 1",
    "Pike": "faction Rogues; powers Destruction 3, Alteration 2",
    "Fable": "faction Heroes; powers Subdual 2, Information 2; immunities Alteration 3",
}
_NAMES: Final = list(_CAST)


def _preparing(names: Sequence[str], speed: int) -> list[list[DemoLine]]:
    return [
        [DemoLine(name, f"character new {name}; {_CAST[name]}") for name in names],
        [DemoLine("Staff", f"approve {name}", staff=True) for name in names],
        [DemoLine("Staff", f"defaults schemes speed={speed}", staff=True)],
    ]


def _each(names: Sequence[str], line: str) -> list[DemoLine]:
    return [DemoLine(name, line) for name in names]


SCHEME: Final = [
    *_preparing(_NAMES[:4], speed=28_800),
    _each(["Cinder"], "[SCHEME] The Mint Job\nGoal: empty the city's mint\nHow: burn a way in from the sewers"),
    _each(["Quill"], "Quill has been reading the blueprints all week.\n\n**SUPPORT**"),
    _each(["Gale", "Bastion"], "The alarm reaches them first. [b]OPPOSE[/b]"),
    [DemoLine("Staff", "spoils The printing plates | The vault's one odd coin | The headlines", staff=True)],
]

MEGASCHEME: Final = [
    *_preparing(_NAMES, speed=43_200),
    _each(
        ["Cinder"], "[MEGASCHEME] Lights Out\nGoal: hold the power grid to ransom\nHow: take every substation at once"
    ),
    [
        *_each(["Gale"], "**OPPOSE**"),
        *_each(["Wisp"], "**Found: The Scavengers**"),
        *_each(["Pike"], "Found: Pike Alone"),
    ],
    [
        *_each(["Cinder"], "Name: The Blackout"),
        *_each(["Gale"], "Name: The Watch"),
        *_each(["Pike"], "Fallback: The Scavengers"),
        *_each(["Quill", "Murk", "Hex", "Rook"], "<b>SUPPORT</b>"),
        *_each(["Bastion", "Tinker", "Lumen", "Fable"], "**OPPOSE**"),
        *_each(["Anvil", "Sable", "Vesper"], "Side: The Scavengers"),
    ],
    _each(["Gale"], "Teammates: Bastion"),
]

EVENT_BATTLE: Final = [
    *_preparing(_NAMES[:4], speed=43_200),
    [DemoLine("Staff", "[EVENT] The Harbour Riot", staff=True)],
    [*_each(["Cinder", "Quill"], "SUPPORT"), *_each(["Gale", "Bastion"], "OPPOSE")],
    [DemoLine("Staff", "start", staff=True)],
]

FIGHT: Final = [
    *_preparing(_NAMES[:2], speed=28_800),
    _each(["Cinder"], "[FIGHT] Cinder vs Gale\nStakes: the loser buys dinner"),
    _each(["Gale"], "**ACCEPT**"),
]

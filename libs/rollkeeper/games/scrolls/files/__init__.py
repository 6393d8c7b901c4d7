"""The files that a community can replace. docs/data-files.md gives their formats."""

from typing import Final

from rollkeeper.engine import Data, DataFile
from rollkeeper.games.scrolls.files.catalogue import read_catalogue
from rollkeeper.games.scrolls.files.clothing import read_clothing
from rollkeeper.games.scrolls.files.locations import read_locations
from rollkeeper.v1.scrolls_pb2 import ScrollsCatalogue, ScrollsLocations
from rollkeeper.v1.shop_pb2 import Shop

_PACKAGE = "rollkeeper.games.scrolls"

CATALOGUE: Final = DataFile(
    id="catalogue",
    summary="the artifacts and dangers of Scramble for Scrolls",
    message=ScrollsCatalogue,
    read=lambda content, _: read_catalogue(content),
    built_in=(_PACKAGE, "data/catalogue.toml"),
)
LOCATIONS: Final = DataFile(
    id="locations",
    summary="the maps of Scramble for Scrolls, and their weather",
    message=ScrollsLocations,
    read=lambda content, _: read_locations(content),
    built_in=(_PACKAGE, "data/locations.toml"),
)
CLOTHING: Final = DataFile(
    id="clothing",
    summary="what the shop sells",
    message=Shop,
    read=lambda content, _: read_clothing(content),
    built_in=(_PACKAGE, "data/clothing.toml"),
    pinned=False,
)
FILES: Final = (CATALOGUE, LOCATIONS, CLOTHING)


def location_names(data: Data) -> list[str]:
    listed = data[LOCATIONS.id]
    assert isinstance(listed, ScrollsLocations)
    return [each.name for each in listed.locations]

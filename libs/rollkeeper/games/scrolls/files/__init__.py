"""The data files that a community can replace, and the reader of the shop's. docs/data-files.md has the formats."""

from typing import Final

from rollkeeper.engine import Data, DataFile, fold
from rollkeeper.files import Layout, Rows
from rollkeeper.games.scrolls.files.catalogue import read_catalogue
from rollkeeper.games.scrolls.files.locations import read_locations
from rollkeeper.v1.scrolls_pb2 import ScrollsCatalogue, ScrollsLocations
from rollkeeper.v1.shop_pb2 import Clothing, Shop

_COLUMNS = ("name", "price", "shape", "colour")
_CLOTHING: Final = Layout(
    noun="piece",
    table="clothing",
    columns=_COLUMNS,
    required=_COLUMNS,
    aliases={"color": "colour", "cost": "price"},
    fewest=1,
    most=40,
)
_SHAPES = {
    name.removeprefix("SHAPE_").replace("_", " ").lower(): shape for name, shape in Clothing.Shape.items() if shape
}


def _read_clothing(content: bytes, _: Data) -> Shop:
    rows, shop = Rows(content, _CLOTHING), Shop()
    for row in rows:
        if fold(name := row.name("name")) == "nothing":
            row.fault("name", "`wear nothing` takes clothing off. Pick another name.")
        price, shape = row.number("price", range(1, 1_000_001)), _SHAPES[row.word("shape", _SHAPES)]
        shop.clothing.add(name=name, price=price, shape=shape, colour=int(row.colour("colour")[1:], 16))
    rows.check()
    return shop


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
    read=_read_clothing,
    built_in=(_PACKAGE, "data/clothing.toml"),
    pinned=False,
)
FILES: Final = (CATALOGUE, LOCATIONS, CLOTHING)


def location_names(data: Data) -> list[str]:
    listed = data[LOCATIONS.id]
    assert isinstance(listed, ScrollsLocations)
    return [each.name for each in listed.locations]

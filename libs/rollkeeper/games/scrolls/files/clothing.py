"""Reading the shop's clothing (SS-22)."""

from typing import Final

from rollkeeper.engine import fold
from rollkeeper.files import Layout, Rows
from rollkeeper.v1.shop_pb2 import Clothing, Shop

_COLUMNS = ("name", "price", "shape", "colour")
LAYOUT: Final = Layout(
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


def read_clothing(content: bytes) -> Shop:
    rows, shop = Rows(content, LAYOUT), Shop()
    for row in rows:
        if fold(name := row.name("name")) == "nothing":
            row.fault("name", "`wear nothing` takes clothing off. Pick another name.")
        price, shape = row.number("price", range(1, 1_000_001)), _SHAPES[row.word("shape", _SHAPES)]
        shop.clothing.add(name=name, price=price, shape=shape, colour=int(row.colour("colour")[1:], 16))
    rows.check()
    return shop

import pytest

from rollkeeper.engine.data import built_in
from rollkeeper.engine.options import offered, option_named
from rollkeeper.games.warband import WARBAND
from rollkeeper.v1 import warband_pb2 as pb
from tests.unit.games.warband_files.support import LAYOUTS, TERRAIN, faults, places, read

PIECES = "layout,terrain,x,y,turned\n"


@pytest.mark.rules("WB-8")
def test_a_terrain_type_gives_its_footprint_levels_cover_and_nature():
    kind = pb.WarbandTerrain.Type
    assert list(read("terrain", TERRAIN).types) == [
        kind(name="mill", width=1270, depth=1143, levels=2, cover=4, difficult=True, blocks_sight=True),
        kind(name="pond", width=1524, depth=1016, impassable=True),
        kind(name="paling", width=1524, depth=127, cover=6, fence=True),
    ]


def test_every_mistake_in_terrain_has_its_place():
    more = "wall,6,2,1,,,,,yes\ncrag,4,4,1,,,yes,,\nMill,0.4,13,4,1,,,,\n"
    assert places("terrain", TERRAIN + more) == [
        "row 5, column C (depth)",
        "row 5, column D (levels)",
        "row 6, column D (levels)",
        *(f"row 7, column {each}" for each in ("A (name)", "B (width)", "C (depth)", "D (levels)", "E (cover)")),
    ]
    assert "20 terrain types" in faults("terrain", TERRAIN + "".join(f"hut {n},1,1\n" for n in range(18)))[0]


def test_a_layout_gathers_its_pieces_under_the_terrain_files_spelling():
    first, second = read("layouts", LAYOUTS + "bare,POND,0,0,\nMillpond,Pond,20,0,\n").layouts
    assert (first.name, len(first.pieces), second.name) == ("millpond", 6, "bare")
    assert first.pieces[1] == pb.WarbandLayouts.Piece(terrain="mill", x=-2032, y=-2413)
    assert first.pieces[3].turned
    assert second.pieces[0].terrain == "pond"


@pytest.mark.rules("WB-8")
def test_pieces_may_touch_but_not_overlap():
    assert len(read("layouts", PIECES + "a,pond,0.25,0,\n,pond,6.25,0,\n,pond,0,5,yes").layouts[0].pieces) == 3
    [fault] = faults("layouts", PIECES + "a,pond,0,0,\n,pond,0,4.9,yes")
    assert fault.startswith("row 3, column C (x): This overlaps the pond at row 2")


@pytest.mark.parametrize(
    ("terrain", "words"),
    [
        ("MILL,5,4\npond,6,4\npaling,6,1", ("none", "millpond", "bare")),
        ("pond,6,4\npaling,6,1", ("none", "bare")),
        ("mill,12,12\npond,6,12\npaling,6,1", ("none", "bare")),
    ],
    ids=["respelt", "lacking", "overlapping"],
)
def test_only_the_layouts_that_fit_the_terrain_are_offered(terrain, words):
    data = {
        **built_in(WARBAND.files),
        "layouts": read("layouts", LAYOUTS + "bare,pond,0,0,\n"),
        "terrain": read("terrain", f"name,width,depth\n{terrain}"),
    }
    assert option_named(offered(WARBAND.options, data), "layout").words == words


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ("None,pond,0,0,", "another name"),
        ("a,mill,0,0,\n,lava,0,0,", 'There is no terrain "lava". Write one of mill, pond, paling.'),
        ("".join(f"a,paling,0,{y},\n" for y in range(25)), "row 26, column B (terrain)"),
        ("".join(f"a{n},pond,0,0,\n" for n in range(21)), "row 22, column A (layout)"),
    ],
)
def test_a_bad_layout_is_told_why_once(rows, said):
    [fault] = faults("layouts", PIECES + rows)
    assert said in fault

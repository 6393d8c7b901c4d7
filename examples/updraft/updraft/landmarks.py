"""The landmarks on the board, which a community can replace with its own."""

from rollkeeper.engine import Data, DataFile
from rollkeeper.files import Layout, Rows
from updraft.updraft_pb2 import Landmarks

LAYOUT = Layout(noun="landmark", table="landmarks", columns=("name", "height"), required=("name", "height"), most=8)


def read(content: bytes, earlier_files: Data) -> Landmarks:
    rows, file = Rows(content, LAYOUT), Landmarks()
    for row in rows:
        file.landmarks.add(name=row.name("name"), height=row.number("height", range(1, 1000)))
    rows.check()
    return file


LANDMARKS = DataFile(
    id="landmarks",
    summary="what Updraft's balloons rise past",
    message=Landmarks,
    read=read,
    built_in=("updraft", "landmarks.csv"),
)

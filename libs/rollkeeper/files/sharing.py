"""Filling in the columns that records share."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial

from rollkeeper.engine.names.matching import fold
from rollkeeper.files.layout import Layout
from rollkeeper.files.record import Place, Record


def filled(records: Iterable[Record], layout: Layout, top: Record | None = None) -> Iterator[Record]:
    """`top` holds a TOML file's top-level keys. A value keeps the place where it was written."""
    afresh = _written(top, layout) if top else {}
    sources = afresh
    for record in records:
        own = _written(record, layout)
        if _starts_group(record, sources, layout.group) if layout.group else top is not None:
            sources = afresh
        sources = sources | own
        values = {name: sources.get(name, record).values.get(name) for name in layout.columns}
        place = Place(partial(_place, record, sources))
        yield Record({name: value for name, value in values.items() if value is not None}, place, record.faults)


def _written(record: Record, layout: Layout) -> dict[str, Record]:
    return {name: record for name in layout.shared if record.values.get(name) != ""}


def _starts_group(record: Record, sources: Mapping[str, Record], group: str) -> bool:
    given = record.values.get(group, "")
    return bool(given) and (group not in sources or fold(given) != fold(sources[group].values.get(group, "")))


def _place(record: Record, sources: Mapping[str, Record], field: str) -> str:
    return sources.get(field, record).place(field)

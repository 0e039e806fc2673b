"""A table as a source."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from importlib.util import find_spec

from qedro_core.errors import missing_extra
from qedro_core.sources.base import Notice, Part, Source, SourceRequest
from qedro_core.sources.pages import Pages
from qedro_core.sources.sql.address import TableAddress, parse_address


def table_source(request: SourceRequest) -> Source:
    address = replace(parse_address(request.location), login=request.login)
    if not find_spec("sqlalchemy"):
        raise missing_extra("sql", f"{address.url.partition('://')[0]}://")
    return Source(address.label, _parts(address, request.max_events), "page")


def _parts(address: TableAddress, max_events: int) -> Iterator[Part | Notice]:
    from qedro_core.sources.sql.rows import read_rows

    # Every row is read, whatever the window: a tag, a symlink or a START of any age may bear on it.
    with closing(read_rows(address)) as rows:
        yield from Pages(address.label, max_events).of(enumerate(rows, 1), address.label, "row")

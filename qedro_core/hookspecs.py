"""The hooks of the entry-point group `qedro`. They register things: none is called per event."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    import click

    from qedro_core.documents.catalogs import CatalogAdapter
    from qedro_core.formats.base import Format
    from qedro_core.model.facts import FacetReader
    from qedro_core.sources.base import Source, SourceRequest

hookspec = pluggy.HookspecMarker("qedro")
hookimpl = pluggy.HookimplMarker("qedro")


@hookspec(firstresult=True)
def qedro_source(request: "SourceRequest") -> "Source | None":
    """Claim a location, or return None. It is also asked about each folder that a walk enters."""


@hookspec
def qedro_facet_readers() -> "Iterable[FacetReader] | None":
    """Readers that turn facets into facts."""


@hookspec
def qedro_catalog_adapters() -> "Iterable[CatalogAdapter] | None":
    """Readers of a catalogue's exported classification."""


@hookspec
def qedro_formats() -> "Iterable[Format] | None":
    """Output formats."""


@hookspec
def qedro_commands() -> "Iterable[click.Command] | None":
    """Subcommands of `qedro`."""

"""The core's own plugin. It registers through the same hooks as any other."""

from importlib import import_module
from pkgutil import iter_modules

from qedro_core import formats
from qedro_core.catalogs import bigquery, lakeformation, purview
from qedro_core.documents.catalogs import CatalogAdapter
from qedro_core.evidence.facets import STANDARD_READERS
from qedro_core.formats.base import Format
from qedro_core.hookspecs import hookimpl
from qedro_core.model.facts import FacetReader
from qedro_core.model.object_stores import SCHEMES
from qedro_core.sources.base import Source, SourceRequest
from qedro_core.sources.buckets import bucket_source
from qedro_core.sources.sql.address import is_table_address
from qedro_core.sources.sql.source import table_source


@hookimpl
def qedro_formats() -> list[Format]:
    modules = (
        import_module(f"{formats.__name__}.{module.name}") for module in iter_modules(formats.__path__)
    )
    return [module.FORMAT for module in modules if hasattr(module, "FORMAT")]


@hookimpl
def qedro_facet_readers() -> list[FacetReader]:
    return STANDARD_READERS


@hookimpl
def qedro_catalog_adapters() -> list[CatalogAdapter]:
    return [
        CatalogAdapter("lakeformation", lakeformation.read),
        CatalogAdapter("bigquery", bigquery.read),
        CatalogAdapter("purview", purview.read),
    ]


@hookimpl(trylast=True)
def qedro_source(request: SourceRequest) -> Source | None:
    """What no plugin claims is read as files."""
    scheme, separator, _ = request.location.lower().partition("://")
    if separator and scheme in ("http", "https"):
        from qedro_core.sources.marquez.source import marquez_source

        return marquez_source(request)
    if separator and scheme == "kafka":
        from qedro_core.sources.kafka.source import topic_source

        return topic_source(request)
    if separator and scheme in SCHEMES:
        return bucket_source(request.location)
    return table_source(request) if is_table_address(request.location) else None

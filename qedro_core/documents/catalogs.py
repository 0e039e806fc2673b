"""Classification from a catalogue: its exported JSON, or a CSV file of labels."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from qedro_core.documents.disk import documents
from qedro_core.documents.field_shapes import ValuesAtLine, field_shapes
from qedro_core.documents.plain_tables import read_export, rows_in
from qedro_core.documents.shapes import ENCODING, TEXT, TEXTS, Keys, MapOf, Shape, TextShape
from qedro_core.documents.syntax import decoded, errors_in
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.errors import UsageError, cannot_read
from qedro_core.model.dataset_keys import address_of
from qedro_core.model.identity import mask
from qedro_core.model.paths import AnyPath
from qedro_core.wording import some

CSV = "csv"
"""The type of catalogue that needs no adapter."""


class CatalogLabel(NamedTuple):
    """A label on a table or its column. `table` is the dataset's name as OpenLineage gives it.

    Without a `table`, it is the one that the config names. In `namespace`, `*` stands for what the
    export does not say.
    """

    label: str
    table: str | None = None
    column: str | None = None
    namespace: str | None = None


def namespace_fits(namespace: str, pattern: str | None) -> bool:
    if pattern is None:
        return True
    return fnmatchcase(namespace, pattern) or fnmatchcase(address_of(namespace).key, address_of(pattern).key)


@dataclass(frozen=True)
class CatalogAdapter:
    """`read` gets every JSON value in an entry's files, and raises ValueError to say what is wrong."""

    type: str
    read: Callable[[Sequence[Any]], Iterable[CatalogLabel]]


@dataclass(frozen=True)
class Catalog:
    name: str
    labels: tuple[CatalogLabel, ...]
    terms: Mapping[str, Mapping[str, ValuesAtLine] | None]
    """What the config says that each label means."""
    files: tuple[AnyPath, ...]
    is_csv: bool = False


def catalog_shape(vocabulary: Vocabulary, types: Iterable[str]) -> Shape:
    terms = MapOf(Keys(field_shapes("dataset", vocabulary)))
    members = {"path": TEXTS, "taxonomy": TEXTS, "namespace": TEXT, "table": TEXT, "terms": terms}
    return Keys(
        {"type": TextShape(tuple(sorted({*types, CSV}))), **members, "encoding": ENCODING},
        required=("type", "path"),
    )


def read_catalog(entry: Mapping[str, Any], folder: AnyPath, adapter: CatalogAdapter | None) -> Catalog:
    """Without an `adapter`, its files are CSV."""
    files = tuple(documents().joined(folder, path) for path in (*entry["path"], *entry.get("taxonomy", ())))
    if not adapter:
        listed = tuple(label for path in files for label in _labels_in_csv(path, entry))
        return Catalog(f"{CSV} {entry['path'][0]}", listed, entry.get("terms", {}), files, is_csv=True)
    values = [value for path in files for value in _json_values(path)]
    try:
        found = list(map(_checked, adapter.read(values)))
        found = _placed(found, mask(entry["namespace"], address=True)) if "namespace" in entry else found
    except ValueError as error:
        raise UsageError(f"{files[0]}: {error}") from None
    except (AttributeError, KeyError, TypeError) as error:
        fault = f"{error} is missing" if isinstance(error, KeyError) else "a value has the wrong type"
        raise UsageError(f"{files[0]}: not shaped like a {adapter.type} export: {fault}") from None
    if "table" not in entry and any(label.table is None for label in found):
        raise UsageError(f"{files[0]}: this export names no table. Add 'table:' to its entry in the config")
    labels = (label._replace(table=label.table or mask(entry["table"])) for label in found)
    return Catalog(f"{adapter.type} {entry['path'][0]}", tuple(labels), entry.get("terms", {}), files)


def _labels_in_csv(path: AnyPath, entry: Mapping[str, Any]) -> list[CatalogLabel]:
    namespace = mask(entry["namespace"], address=True) if "namespace" in entry else None
    with errors_in(path):
        rows = rows_in(read_export(path), ("table", "label"), ("column",), entry.get("encoding"))
        return [
            CatalogLabel(row["label"], mask(row["table"]), row.get("column"), namespace) for _, row in rows
        ]


def _checked(label: CatalogLabel) -> CatalogLabel:
    if not (isinstance(label.label, str) and all(isinstance(member, str | None) for member in label)):
        raise TypeError
    table, namespace = (name and mask(name) for name in (label.table, label.namespace))
    return label._replace(table=table, namespace=namespace)


def _placed(labels: list[CatalogLabel], namespace: str) -> list[CatalogLabel]:
    """The config's namespace is that of one system in the export, and renames no other."""
    systems = {label.namespace for label in labels if label.namespace}
    meant = (
        systems if len(systems) < 2 else {system for system in systems if namespace_fits(namespace, system)}
    )
    if systems and not meant:
        raise ValueError(
            f"the export covers {some(sorted(systems))}, and 'namespace:' names none of them: "
            "export each system by itself"
        )
    return [
        label._replace(namespace=namespace) if label.namespace in (None, *meant) else label
        for label in labels
    ]


def _json_values(path: AnyPath) -> list[Any]:
    """Exports are often several replies, one after another."""
    values, decoder, at = [], json.JSONDecoder(parse_int=str), 0
    try:
        with errors_in(path):
            text = decoded(documents().read(path)).rstrip()
        while at < len(text):
            value, at = decoder.raw_decode(text, json.decoder.WHITESPACE.match(text, at).end())  # type: ignore[attr-defined]
            values.append(value)
    except json.JSONDecodeError as error:
        raise UsageError(f"{path}:{error.lineno}: not valid JSON: {error.msg}") from None
    except (OSError, ValueError, RecursionError) as error:
        raise UsageError(cannot_read(path, error)) from None
    if not values:
        raise UsageError(f"{path} is empty: export the catalogue again")
    return values

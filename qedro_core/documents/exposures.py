"""Reads what a person wrote about a place that uses a dataset, such as the meta of dbt's exposure."""

from typing import NamedTuple

from qedro_core.documents.field_shapes import FieldShape
from qedro_core.documents.syntax import DocumentError, Parsed, parse
from qedro_core.documents.values import with_parts
from qedro_core.documents.words.answers import has_placeholder
from qedro_core.model.facts import Exposure
from qedro_core.model.fields import field_for
from qedro_core.model.findings import Subject
from qedro_core.model.statements import Statement, Statements
from qedro_core.model.values import Party, Value


class WrittenExposure(NamedTuple):
    name: str
    statements: Statements
    residency: str | None
    fault: str | None
    """Why what was written cannot be read."""


def read_exposure(exposure: Exposure) -> WrittenExposure:
    values: dict[str, tuple[Value, ...]] = {}
    faults = []
    for key, text in (("recipients", exposure.recipient), ("transfers", exposure.transfer)):
        try:
            node = parse(text.encode(), ".json") if text and text.startswith(("{", "[")) else Parsed(text, 0)
            if found := FieldShape(field_for(key)).read(node, f"'{key[:-1]}'"):
                values[key] = found.values
        except DocumentError as error:
            faults.append(error.message)
    statements = Statements(
        Statement(
            subject=Subject("exposure", exposure.name),
            field=key,
            value=_placed(value, exposure.residency),
            route="event",
            via=exposure.name,
        )
        for key, own in values.items()
        for value in own
    )
    return WrittenExposure(exposure.name, statements, exposure.residency, "; ".join(faults) or None)


def _placed(value: Value, residency: str | None) -> Value:
    """A recipient that keeps the data abroad needs a transfer, and the entry then asks for one."""
    if not (residency and isinstance(value, Party)) or has_placeholder(residency):
        return value
    return with_parts(
        "recipients", {"country": " ".join(residency.split()), **(value.parts or {"name": value.name})}
    )

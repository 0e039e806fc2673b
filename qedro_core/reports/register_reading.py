"""`qedro register`: how a register was read, and the config that would mend it."""

import json
from collections.abc import Iterator
from typing import ClassVar

from msgspec import Struct

from qedro_core.documents.registers.headings import FURTHER
from qedro_core.documents.registers.layout import Column
from qedro_core.documents.registers.register import COLUMN_FIELDS, Register
from qedro_core.model import document as doc
from qedro_core.reports.base import Header
from qedro_core.reports.cells import column, line
from qedro_core.reports.context import Context
from qedro_core.wording import Message, say, say_count


class RowRead(Struct, frozen=True):
    id: str
    title: str
    place: str
    fields: tuple[str, ...]
    """Those that it fills."""


class NotUnderstood(Struct, frozen=True):
    sheet: str
    cell: str
    message: str


class RegisterReading(Struct, frozen=True, kw_only=True):
    qedro: Header
    file: str
    columns: tuple[Column, ...]
    rows: tuple[RowRead, ...]
    not_understood: tuple[NotUnderstood, ...]
    config: tuple[str, ...]
    """Lines for the config, which map each column that has no field."""
    encoding: str | None
    """That of a CSV file."""
    missing_columns: tuple[str, ...]
    """For each item of Art. 30 that has no column, a sentence that says so."""
    advice: tuple[Message, ...]
    doubts: tuple[Message, ...]
    """Those of `missing_columns` and `not_understood`, which can still be put into any language."""
    context: Context = Context()

    NOT_IN_JSON: ClassVar[tuple[str, ...]] = ("context", "advice", "doubts")

    def document(self) -> doc.Document:
        further = sum(not found.field for found in self.columns)
        statement = say_count("{count} activity was read.", "{count} activities were read.", len(self.rows))
        lines = [
            line("source", say("source"), self.file),
            *([line("encoding", say("encoding"), self.encoding)] if self.encoding else ()),
            line("further", say("columns with no field"), further or say("none")),
        ]
        limits = say("A column with no field is carried as further information. The file is never changed.")
        scope = doc.Scope(say("Scope of this report"), lines, limits)
        return doc.Document(
            say("How the register was read"),
            doc.Verdict(None, statement),
            scope,
            self,
            self._body,
            has_pipelines=False,
        )

    def _body(self) -> list[doc.Block]:
        no_field = doc.Absent(say("further information"), key="further")
        whole = doc.Absent(say("all"), key="all")
        sheet, place = column("sheet", say("sheet")), column("place", say("place"))
        blocks: list[doc.Block] = [
            *(doc.Paragraph(str(what)) for what in self.advice),
            doc.Table(
                say("Columns"),
                [sheet, place, column("heading", say("heading")), column("field", say("field"))],
                [
                    doc.Row([found.sheet or whole, found.place, found.heading[:70], found.field or no_field])
                    for found in self.columns
                ],
            ),
            doc.Table(
                say("Activities"),
                [column("activity", say("activity")), place, column("fields", say("fields filled"))],
                [
                    doc.Row([row.title, row.place.removeprefix(f"{self.file}, "), len(row.fields)])
                    for row in self.rows
                ],
                main=True,
            ),
            doc.Table(
                say("Not read, or not understood"),
                [sheet, place, column("finding", say("finding"))],
                [
                    doc.Row([found.sheet or whole, found.cell or whole, str(what)])
                    for found, what in zip(self.not_understood, self.doubts, strict=True)
                ],
            ),
        ]
        if self.config:
            advice = say(
                "To give a column a field, put this in the config, with the field in place of '{further}'.",
                further=FURTHER,
            )
            names = ", ".join(COLUMN_FIELDS)
            config = doc.Facts(
                say("Config"), [line("config", say("lines"), doc.Items(self.config, stacked=True))]
            )
            blocks += (
                config,
                doc.Paragraph(advice),
                doc.Paragraph(say("The fields are: {fields}.", fields=names)),
            )
        return blocks


def register_reading(register: Register) -> RegisterReading:
    return RegisterReading(
        qedro=Header(projection="register"),
        file=str(register.path),
        columns=tuple(found for found in (*register.columns, *register.columns_of_lists) if found.heading),
        rows=tuple(
            RowRead(row.id, row.statements.text("title") or row.id, row.place, tuple(row.statements.fields))
            for row in register.rows
        ),
        not_understood=tuple(
            NotUnderstood(doubt.sheet, doubt.address, str(doubt.what)) for doubt in register.doubts
        ),
        config=tuple(_config_lines(register)),
        encoding=register.encoding,
        missing_columns=tuple(str(own.advice) for own in register.missing_columns),
        advice=tuple(own.advice for own in register.missing_columns),
        doubts=tuple(doubt.what for doubt in register.doubts),
    )


def _config_lines(register: Register) -> Iterator[str]:
    mapped = dict(register.options.columns)
    unknown = {
        found.heading: register.likely_field(found) or FURTHER
        for found in register.columns
        if found.heading and not found.field
    }
    if unknown.keys() - mapped.keys():
        # One line for each key, in a form that does not depend on how it is indented.
        yield f"register: {{path: {json.dumps(str(register.path), ensure_ascii=False)}, columns: {{"
        yield from (
            f" {json.dumps(text, ensure_ascii=False)}: {key}," for text, key in (unknown | mapped).items()
        )
        yield " }}"

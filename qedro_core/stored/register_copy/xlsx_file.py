"""Changes cells of an xlsx file. Only the parts that change are written anew, so all else survives."""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from functools import cache
from html import unescape

from openpyxl.packaging.relationship import get_dependents
from openpyxl.utils import quote_sheetname
from openpyxl.worksheet.cell_range import CellRange

from qedro_core.documents.registers.excel import links_of
from qedro_core.documents.registers.layout import RegisterTable
from qedro_core.formats.parts.excel_text import MOST_CHARACTERS
from qedro_core.stored.register_copy.edits import TableEdits
from qedro_core.stored.register_copy.formulas import FormulaSources
from qedro_core.stored.register_copy.sheet_xml import (
    Element,
    SheetXml,
    as_xml,
    attribute,
    elements,
    grown,
    with_ranges_grown,
)
from qedro_core.wording import Message, translatable


class XlsxEditor:
    def __init__(self, data: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        (self._main,) = self._linked("_rels/.rels", "officeDocument").values()
        parts = self._linked(links_of(self._main), "worksheet")
        self._parts = {
            unescape(attribute("name", own.attributes)): parts.get(attribute(r"\w+:id", own.attributes), "")
            for own in elements("sheet", self._read(self._main))
        }
        styles = self._linked(links_of(self._main), "styles").values()
        self._struck = {style for part in styles for style in _struck_styles(self._read(part))}
        self._sheet = cache(lambda name: SheetXml(self._read(self._parts[name]), self._struck))
        self._sources = cache(lambda table: FormulaSources(table, self._formulas, dict(self._names())))

    def _names(self) -> Iterator[tuple[str, str]]:
        for own in elements("definedName", self._read(self._main)):
            yield attribute("name", own.attributes).lower(), unescape(own.inner)
        for sheet, part in self._parts.items():
            for table in map(self._read, self._linked(links_of(part), "table").values() if part else ()):
                name = attribute("displayName", next(elements("table", table)).attributes)
                yield name.lower(), f"{quote_sheetname(sheet)}!{_range_of(table)}"

    def _formulas(self, sheet: str) -> dict[tuple[int, int], str]:
        return self._sheet(sheet).formulas if self._parts.get(sheet) else {}

    def _read(self, part: str) -> str:
        return self._archive.read(part).decode()

    def _linked(self, links: str, kind: str) -> dict[str, str]:
        found = get_dependents(self._archive, links) if links in self._archive.namelist() else ()
        return {str(link.Id): link.target for link in found if link.Type.endswith(f"/{kind}")}

    def why_not(self, table: RegisterTable, row: int, column: int, text: str) -> Message | None:
        sheet = self._sheet(table.sheet)
        if sheet.has_formula(row, column):
            return translatable("The cell holds a formula.")
        if sheet.is_covered(row, column):
            return translatable("The cell is merged with another.")
        if self._sources(table).is_taken_by_another_row(row, column):
            return translatable("A formula gives the cell's value to another activity too.")
        return translatable("The text is too long for a cell.") if len(text) > MOST_CHARACTERS else None

    def has_room(self, table: RegisterTable, rows: int) -> bool:
        """Moving what stands below would break the formulas that refer to it."""
        return all(
            map(self._sheet(table.sheet).has_no_value, range(table.last_row + 1, table.last_row + 1 + rows))
        )

    def ends_early(self, table: RegisterTable) -> bool:
        parts = self._linked(links_of(self._parts[table.sheet]), "table").values()
        ranges = (_range_of(self._read(part)) for part in parts)
        return any(cells.min_row in table.header and cells.max_col < table.width for cells in ranges)

    def edited(self, edits: Sequence[TableEdits]) -> bytes:
        changed: dict[str, str] = {}

        def text_of(part: str) -> str:
            return changed.get(part) or self._read(part)

        for own in edits:
            part = self._parts[own.table.sheet]
            changed[part] = SheetXml(text_of(part), self._struck).edited(own)
            for table in self._linked(links_of(part), "table").values():
                changed[table] = _table_grown(text_of(table), own)
            changed[self._main] = _filter_grown(
                text_of(self._main), list(self._parts).index(own.table.sheet), own
            )
        if edits and any(any(elements("f", self._read(part))) for part in self._parts.values() if part):
            changed[self._main] = _calculated_on_opening(text_of(self._main))
        with zipfile.ZipFile(out := io.BytesIO(), "w") as copy:
            for member in self._archive.infolist():
                content = self._archive.read(member)
                # Writing changes the member's place, which the next reading needs.
                same = zipfile.ZipInfo(member.filename, member.date_time)
                text = changed.get(member.filename)
                copy.writestr(same, content if text is None else text.encode(), zipfile.ZIP_DEFLATED)
        return out.getvalue()


def _struck_styles(xml: str) -> list[str]:
    """The numbers of the cell formats whose font is struck out."""

    def within(outer: str, name: str) -> list[Element]:
        return [own for listed in elements(outer, xml) for own in elements(name, listed.inner)]

    fonts = {
        str(number)
        for number, font in enumerate(within("fonts", "font"))
        if any(
            attribute("val", own.attributes) not in ("0", "false") for own in elements("strike", font.inner)
        )
    }
    styles = enumerate(within("cellXfs", "xf"))
    return [str(number) for number, style in styles if attribute("fontId", style.attributes) in fonts]


def _range_of(table: str) -> CellRange:
    return CellRange(attribute("ref", next(elements("table", table)).attributes))


def _table_grown(xml: str, edits: TableEdits) -> str:
    """For a range that was formatted as a table. Its columns must have the names that the cells have."""
    cells = _range_of(xml)
    table, columns = edits.table, list(elements("tableColumn", xml))
    if cells.min_row not in table.header:
        return xml
    headings = edits.cells.get(cells.min_row, {}) if cells.max_col == table.width else {}
    prefix = xml[columns[0].start + 1 : xml.index("tableColumn", columns[0].start)]
    last = max(int(attribute("id", own.attributes)) for own in columns)
    new = "".join(
        f'<{prefix}tableColumn id="{last + place}" name="{as_xml(headings[column])}"/>'
        for place, column in enumerate(sorted(headings), 1)
    )
    xml = xml[: columns[-1].end] + new + xml[columns[-1].end :]
    xml = re.sub(r'(?<=tableColumns count=")\d+', str(len(columns) + len(headings)), xml)
    return with_ranges_grown(
        xml, edits if headings else TableEdits(table, table.width, new_rows=edits.new_rows)
    )


def _filter_grown(xml: str, sheet: int, edits: TableEdits) -> str:
    """The workbook repeats the range of each sheet's filter."""
    for name in elements("definedName", xml):
        said = attribute("name", name.attributes), attribute("localSheetId", name.attributes)
        if said == ("_xlnm._FilterDatabase", str(sheet)):
            return (
                xml[: name.start] + grown(xml[name.start : name.end], edits, sideways=True) + xml[name.end :]
            )
    return xml


def _calculated_on_opening(xml: str) -> str:
    """The formulas keep their results, which may be those of the old cells."""
    if "fullCalcOnLoad=" in xml:
        return re.sub(r'(?<=fullCalcOnLoad=")[^"]*', "1", xml)
    return re.sub(r"<(?:\w+:)?calcPr(?=[\s/])", r'\g<0> fullCalcOnLoad="1"', xml)

"""Changes cells of a CSV file, and leaves every other character as it is."""

import codecs
import re
from collections.abc import Iterator, Sequence

from qedro_core.documents.registers.layout import RegisterTable
from qedro_core.documents.registers.sheets import Sheet
from qedro_core.formats.parts.excel_text import FORMULA_STARTS
from qedro_core.stored.register_copy.edits import TableEdits
from qedro_core.wording import Message, translatable

_END_OF_LINE = re.compile(r"\r\n|\r|\n")


class CsvEditor:
    def __init__(self, data: bytes, sheet: Sheet) -> None:
        self._separator, self._encoding = sheet.separator, codecs.lookup(sheet.encoding or "utf-8").name
        if self._encoding == "utf-16":  # It would write this machine's order of bytes.
            self._encoding += "-be" if data.startswith(codecs.BOM_UTF16_BE) else "-le"
        text = data.decode(self._encoding)
        self._text = text.removeprefix("\ufeff")
        self._start = text[: len(text) - len(self._text)]

    def why_not(self, table: RegisterTable, row: int, column: int, text: str) -> Message | None:
        if text.startswith(FORMULA_STARTS):
            return translatable("A spreadsheet program would take this text in a CSV file for a formula.")
        if text.encode(self._encoding, "replace").decode(self._encoding) != text:
            return translatable("The file's encoding does not have all the letters of this text.")
        return None

    def has_room(self, table: RegisterTable, rows: int) -> bool:
        return True

    def ends_early(self, table: RegisterTable) -> bool:
        return False

    def _records(self) -> Iterator[tuple[int, list[str], str]]:
        """Each with its line, its cells as they are written, and its end."""
        cell = re.compile(rf' *"(?:[^"]|"")*+"|[^{re.escape(self._separator)}\r\n]*')
        text, place, line = self._text, 0, 1
        while place < len(text):
            start, cells = place, []
            while found := cell.match(text, place):
                cells.append(found[0])
                place = found.end() + 1
                if not text.startswith(self._separator, found.end()):
                    break
            end = found[0] if (found := _END_OF_LINE.match(text, place - 1)) else ""
            place += len(end) - 1 if end else 0
            yield line, cells, end
            line += len(_END_OF_LINE.findall(text, start, place))

    def edited(self, edits: Sequence[TableEdits]) -> bytes:
        records = list(self._records())
        usual_end = next((end for *_, end in records if end), "\r\n")
        written = []
        for line, cells, end in records:
            rows = [cells]
            for own in (own for own in edits if own.table.header[0] <= line <= own.table.last_row):
                headings = next(cells for number, cells, _ in records if number == own.table.header[0])
                quotes_all = all(cell.startswith('"') for cell in headings if cell)
                if any(cells):
                    rows[0] = self._row(cells, own.cells.get(line, {}), own.width, quotes_all=quotes_all)
                if line == own.table.last_row:
                    rows += (self._row([], new, len(rows[0]), quotes_all=quotes_all) for new in own.new_rows)
            written.append((end or usual_end).join(map(self._separator.join, rows)) + end)
        return (self._start + "".join(written)).encode(self._encoding)

    def _row(self, cells: list[str], texts: dict[int, str], width: int, *, quotes_all: bool) -> list[str]:
        row = cells + [""] * (width - len(cells))
        for column, text in texts.items():
            needs_quotes = quotes_all or re.search(rf'["\r\n{re.escape(self._separator)}]', text)
            row[column] = '"{}"'.format(text.replace('"', '""')) if needs_quotes else text
        return row

"""Reads CSV, xlsx, xls and ods as people save them. The content decides which, and not the suffix."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from itertools import islice

from qedro_core.documents.registers.excel import excel_sheets
from qedro_core.documents.registers.file_formats import other_format
from qedro_core.documents.registers.headings import field_of_heading
from qedro_core.documents.registers.old_excel import old_excel_sheets
from qedro_core.documents.registers.open_document import open_document_sheets
from qedro_core.documents.registers.sheets import MOST_COLUMNS, Sheet, shown_error
from qedro_core.documents.syntax import MOST_BYTES, TOO_LARGE, DocumentError, errors_in, read_bytes
from qedro_core.model.paths import AnyPath
from qedro_core.wording import Message, translatable

SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xltx", ".xltm", ".xlsb", ".xls", ".xlt", ".ods", ".ots")

_ZIP, _OLD_EXCEL = b"PK\3", b"\xd0\xcf\x11\xe0"
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252", "mac_roman", "cp850"]
_SEPARATORS = ",;\t|"
# CSV has no types, so an error is known by its text.
_ERROR = re.compile(r"#(?:[A-Z/0]+[!?]|N/A|NV)|Err:\d{3}")


def is_a_spreadsheet(path: AnyPath) -> bool:
    """Excel saves "Unicode text" as .txt, with tabs. YAML has none."""
    if path.suffix.lower() in (".yaml", ".yml", ".json", ".toml", *SUFFIXES):
        return path.suffix.lower() in SUFFIXES
    data = read_bytes(path)
    is_table = not re.search(rb"(?im)\A\W*[{\[]|^\W*regist\w*\W*:", data) and path.suffix.lower() == ".txt"
    return is_table or data.startswith((_ZIP, _OLD_EXCEL[:2])) or bool(other_format(data))


def read_sheets(path: AnyPath, encoding: str | None = None) -> list[Sheet]:
    """`encoding` is for CSV. Without it, the encoding is detected."""
    return sheets_in(read_bytes(path), path, encoding)


def sheets_in(data: bytes, path: AnyPath, encoding: str | None = None) -> list[Sheet]:
    with errors_in(path):
        if data.startswith((_ZIP, _OLD_EXCEL)):
            return _workbook(data)
        if name := other_format(data):
            raise _not_read(name)
        sheet = _csv(data, encoding)
        # Some programs export text under a workbook's suffix.
        if path.suffix.lower() in SUFFIXES[2:] and all(len(row) < 2 for row in sheet.rows.values()):
            raise DocumentError(
                0, translatable("not a workbook, and no table as text: save it as plain xlsx or CSV")
            )
        return [sheet]


def _not_read(name: Message) -> DocumentError:
    return DocumentError(
        0,
        translatable(
            "this is {kind}, which Qedro does not read: save its table as plain xlsx or CSV", kind=name
        ),
    )


def _text(data: bytes, encoding: str | None) -> tuple[str, str]:
    """With the encoding that was taken."""
    from charset_normalizer import from_bytes

    if encoding:
        try:
            return data.decode(encoding), encoding
        except (UnicodeError, LookupError):
            raise DocumentError(
                0, translatable("the text is not in '{encoding}', which 'encoding:' names", encoding=encoding)
            ) from None
    # Its guess of the language would take some short files of Excel on Windows for those of a Mac.
    if (found := from_bytes(data, cp_isolation=_ENCODINGS, threshold=1, language_threshold=1).best()) is None:
        raise DocumentError(0, translatable("neither a workbook nor text: save it as plain xlsx or CSV"))
    return str(found), found.encoding.replace("_", "-")


class CsvText:
    """`key_of` gives what a text stands for as a heading, or None."""

    def __init__(self, data: bytes, encoding: str | None, key_of: Callable[[str], str | None]) -> None:
        text, self.encoding = _text(data, encoding)
        text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        if named := re.match(r'"?sep=(.)"?\n', text):
            self.separator, text = named[1], text[named.end() - 1 :]
        else:
            self.separator = max(_SEPARATORS, key=lambda own: _most_headings(text[:20_000], own, key_of))
        self._text = text

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each with the line on which it starts."""
        separator, line = self.separator, 1
        reader = csv.reader(
            io.StringIO(self._text), delimiter=separator, skipinitialspace=separator != " ", strict=True
        )
        try:
            for cells in reader:
                if any(cells) and not cells[0].startswith("```"):
                    yield line, list(map(str.strip, cells))
                line = reader.line_num + 1
        except (csv.Error, ValueError) as error:
            raise DocumentError(
                line,
                f"not valid CSV ({error}): check the quotation marks",
                translatable("not valid CSV: check the quotation marks"),
            ) from None


def _csv(data: bytes, encoding: str | None) -> Sheet:
    text = CsvText(data, encoding, field_of_heading)
    sheet = Sheet("", encoding=text.encoding, separator=text.separator)
    for line, cells in text.rows():
        sheet.add(
            line, {at: shown_error(own) if _ERROR.fullmatch(own) else own for at, own in enumerate(cells)}
        )
        sheet.check_limits()
    return sheet


def _most_headings(text: str, separator: str, key_of: Callable[[str], str | None]) -> tuple[int, int]:
    """The right separator cuts one of the first rows into the most known headings, or else the most cells."""
    try:
        rows = list(islice(csv.reader(io.StringIO(text), delimiter=separator), 30))
    except csv.Error:
        return 0, 0
    counts = ((len(set(filter(None, map(key_of, row[:MOST_COLUMNS])))), len(row)) for row in rows)
    return max((count for count in counts if count[1] > 1), default=(0, 0))


def _workbook(data: bytes) -> list[Sheet]:
    try:
        with warnings.catch_warnings(action="ignore"):
            if data.startswith(_OLD_EXCEL):
                return list(old_excel_sheets(data))
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                _check_size(archive)
                if "content.xml" not in archive.namelist():
                    return excel_sheets(data, archive)
                if name := other_format(data[:200]):
                    raise _not_read(name)
                return open_document_sheets(archive)
    except DocumentError:
        raise
    except Exception as error:  # The libraries pass on whatever their parsers raise.
        if name := other_format(data):
            raise _not_read(name) from None
        raise DocumentError(
            0,
            f"not a workbook that can be read, or it has a password ({error}): save it as plain xlsx or CSV",
            translatable(
                "not a workbook that can be read, or it has a password: save it as plain xlsx or CSV"
            ),
        ) from None


def _check_size(archive: zipfile.ZipFile) -> None:
    # zipfile never reads a member past the size that it declares.
    if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
        raise DocumentError(0, translatable("the workbook expands past {limit}", limit=TOO_LARGE))
    if any(b"<!ENTITY" in archive.read(member).replace(b"\0", b"") for member in archive.infolist()):
        raise DocumentError(
            0,
            translatable(
                "the workbook defines XML entities, which could expand past {limit}", limit=TOO_LARGE
            ),
        )

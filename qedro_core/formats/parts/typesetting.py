"""Runs Typst. It needs about 10 kB for each cell, so a very long document is set in pieces."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from qedro_core.errors import QedroError, missing_extra

if TYPE_CHECKING:
    from pypdf import PdfReader, PdfWriter

Data = dict[str, Any]
"""What the template takes: a document, a piece of one, or a block."""

_TEMPLATE = Path(__file__).parents[1] / "templates" / "record.typ"
_MOST_CELLS_IN_ONE_PIECE = 24_000
_CELLS_IN_A_PIECE = 8_000
_LETTERS_LIKE_A_CELL = 100
_LINK = "heading:"
_COMPILE = (
    "import sys, typst; inputs = {'data': sys.stdin.buffer.read().decode()}; "
    "sys.stdout.buffer.write(typst.compile(sys.argv[1], sys_inputs=inputs))"
)


class _Heading(NamedTuple):
    level: int
    title: str
    page: Any
    top: float


def check_installed() -> None:
    try:
        import typst  # noqa: F401
    except ModuleNotFoundError:
        raise missing_extra("pdf", "PDF output") from None
    except ImportError as error:
        raise QedroError(f"PDF output needs Typst, which is installed but does not load: {error}") from None


def typeset(data: Data) -> bytes:
    """Raises RuntimeError if Typst fails."""
    import typst

    if _cells_in(data["blocks"]) > _MOST_CELLS_IN_ONE_PIECE:
        return _in_pieces(data)
    pdf: bytes = typst.compile(_TEMPLATE.read_bytes(), sys_inputs={"data": json.dumps(data)})
    return pdf


def _cells_in(value: object) -> int:
    if isinstance(value, str):
        return 1 + len(value) // _LETTERS_LIKE_A_CELL
    if isinstance(value, dict):
        return sum(map(_cells_in, value.values()))
    return sum(map(_cells_in, value)) if isinstance(value, list | tuple) else 0


def _in_pieces(data: Data) -> bytes:
    try:
        from pypdf import PdfWriter
        from pypdf.generic import NameObject, TextStringObject
    except ImportError:
        raise missing_extra("pdf", "a PDF of this length") from None

    whole, places = PdfWriter(), []
    bare = data | {"blocks": [], "has_front": False, "has_footer": False}
    for number, blocks in enumerate(_pieces_of(data["blocks"])):
        has_front = not (number or data["has_contents"])
        with _set_apart(bare | {"blocks": blocks, "has_front": has_front}) as piece:
            pages = list(map(whole.add_page, piece.pages))
            places += [(pages[page], top) for page, top in _bookmarks(piece, piece.outline)]
    headings = [
        _Heading(*title, *place) for title, place in zip(_titles(data["blocks"]), places, strict=True)
    ]
    if data["has_contents"]:
        _add_front(whole, bare | {"has_front": True}, headings)
    _add_bookmarks(whole, headings)
    # Only now is it known how many pages there are.
    landscape = [page.mediabox.width > page.mediabox.height for page in whole.pages]
    footers = _set_apart(bare | {"has_footer": True, "empty_pages": landscape})
    for page, footer in zip(whole.pages, footers.pages, strict=True):
        page.merge_page(footer)
        page.compress_content_streams()
    whole.add_metadata({"/Title": data["title"]})
    whole.root_object[NameObject("/Lang")] = TextStringObject(data["language"])
    whole.write(joined := BytesIO())
    return joined.getvalue()


def _pieces_of(blocks: list[Data]) -> Iterator[list[Data]]:
    """A block is cut between its cards, or between its tables."""
    piece: list[Data] = []
    cells = 0
    for block in blocks:
        key = "cards" if "cards" in block else "rows"
        piece.append(block | {key: []})
        for item in block.get(key, ()):
            if cells > _CELLS_IN_A_PIECE:
                has_begun = bool(piece[-1][key])
                yield piece if has_begun else piece[:-1]
                piece, cells = [block | {key: [], "is_continued": has_begun}], 0
            piece[-1][key].append(item)
            cells += _cells_in(item)
    yield piece


def _set_apart(piece: Data) -> "PdfReader":
    """In a process of its own, because Typst does not give its memory back."""
    import typst
    from pypdf import PdfReader

    try:
        done = subprocess.run(
            [sys.executable, "-P", "-c", _COMPILE, _TEMPLATE],
            input=json.dumps(piece).encode(),
            capture_output=True,
            env=os.environ | {"PYTHONPATH": str(Path(typst.__file__).parents[1])},
        )
    except OSError as error:
        raise RuntimeError(f"no process could be started for Typst ({error.strerror})") from None
    if done.returncode:
        last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise RuntimeError(last_words or f"Typst ended with status {done.returncode}")
    return PdfReader(BytesIO(done.stdout))


def _titles(blocks: list[Data]) -> Iterator[tuple[int, str]]:
    """The headings that the template gives these blocks, with their levels."""
    for block in (block for block in blocks if "title" in block):
        yield 1, block["title"]
        yield from ((2, card["heading"]) for card in block.get("cards", ()) if block["kind"] == "chapters")


def _bookmarks(piece: "PdfReader", outline: list[Any]) -> Iterator[tuple[int, float]]:
    """On which page and how high each heading stands."""
    for item in outline:
        if isinstance(item, list):
            yield from _bookmarks(piece, item)
        else:
            yield piece.get_destination_page_number(item) or 0, float(item.top)


def _add_front(whole: "PdfWriter", front: Data, headings: list[_Heading]) -> None:
    """The title page and the contents, whose own pages count too."""
    from pypdf.generic import Destination, Fit, NameObject

    numbers = {id(page): number for number, page in enumerate(whole.pages, 1)}

    def set_after(pages: int) -> "PdfReader":
        lines = [(own.level, own.title, pages + numbers[id(own.page)]) for own in headings]
        return _set_apart(front | {"contents": lines})

    with set_after(0) as draft, set_after(len(draft.pages)) as final:
        pages = [whole.insert_page(page, number) for number, page in enumerate(final.pages)]
    for link in (own.get_object() for page in pages for own in page.get("/Annots", ())):
        heading = headings[int(link.pop("/A")["/URI"].removeprefix(_LINK))]
        target = Destination("", heading.page.indirect_reference, Fit.xyz(0, heading.top))
        link[NameObject("/Dest")] = target.dest_array


def _add_bookmarks(whole: "PdfWriter", headings: list[_Heading]) -> None:
    from pypdf.generic import Fit

    above = None
    for level, title, page, top in headings:
        bookmark = whole.add_outline_item(
            title=title, page_number=page, parent=above if level > 1 else None, fit=Fit.xyz(0, top)
        )
        above = above if level > 1 else bookmark

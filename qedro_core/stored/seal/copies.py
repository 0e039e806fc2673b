"""Compares the copy for the authority that a seal stores with one that is drawn again, by their text."""

import io
import logging
from functools import cache
from hashlib import sha256
from html.parser import HTMLParser
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

_SOURCE_SUFFIXES = (".py", ".po", ".toml", ".yaml", ".html", ".css", ".js", ".typ")


@cache
def code_digest() -> str:
    """Tells two states of Qedro apart that have one version number, as installs from git do."""
    root = Path(__file__).parents[2]
    files = {
        path.relative_to(root).as_posix(): path for path in root.rglob("*") if path.suffix in _SOURCE_SUFFIXES
    }
    digest = sha256()
    # Only a wheel holds the demo, and git may change the line ends on Windows.
    for name in sorted(name for name in files if not name.startswith("_shipped/")):
        digest.update(files[name].read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:32]


def drawing_libraries() -> dict[str, str]:
    """Their versions. Babel words dates and countries, and Typst decides where a page ends."""
    return {name: found for name in ("babel", "typst") if (found := _version_of(name))}


def _version_of(library: str) -> str | None:
    try:
        return version(library)
    except PackageNotFoundError:
        return None


def text_of_copy(name: str, content: bytes) -> str | None:
    """Without white space. None if the file cannot be read. Raises ImportError without the extra `pdf`."""
    text = _text_of_pdf(content) if name.endswith(".pdf") else _PageText(content).text
    return text and "".join(text.split())


def _text_of_pdf(content: bytes) -> str | None:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        return "".join(
            page.extract_text() for page in pypdf.PdfReader(io.BytesIO(content), strict=True).pages
        )
    except Exception:  # The library passes on whatever its parsers raise.
        return None


class _PageText(HTMLParser):
    """Scripts and styles count as text, because either can put words on the screen."""

    def __init__(self, content: bytes) -> None:
        super().__init__()
        self._pieces: list[str] = []
        self.feed(content.decode(errors="replace"))
        self.close()
        self.text = "".join(self._pieces)

    def handle_data(self, data: str) -> None:
        self._pieces.append(data)

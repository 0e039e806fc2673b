"""Takes the secrets out of a document before it goes into a seal. Every line keeps its number."""

import html
import io
import json
import re
import zipfile
from collections.abc import Iterator
from typing import cast

from qedro_core.documents.syntax import DocumentError, decoded, parse
from qedro_core.errors import UsageError
from qedro_core.model.identity import mask
from qedro_core.model.passwords import MASK, without_passwords
from qedro_core.model.paths import AnyPath
from qedro_core.model.survey import START_OF_THE_FILE
from qedro_core.sources.streams import wide_encoding

_TABLES = (".csv", ".tsv")
_TEXT_OR_COMMENT = re.compile(
    r""""{3}(?:[^\\]|\\.)*?"{3,5}|'{3}.*?'{3,5}|"(?:[^"\\]|\\.)*"|'[^']*'|#[^\n]*""", re.DOTALL
)
_COMMENT = re.compile(r"#[^\n]*")
_MOST_BYTES_OF_A_SHEET = 256 << 20


def without_secrets(path: AnyPath, content: bytes) -> bytes:
    """Raises UsageError for a workbook with a password, since a workbook is never rewritten."""
    if content.startswith(b"PK\x03\x04"):
        if any(without_passwords(text) != text for text in _texts_in_workbook(content)):
            raise UsageError(
                f"{path} holds a password or a token, and a seal cannot mask one in a workbook: "
                f"remove it or write {MASK} in its place, and seal again"
            )
        return content
    if path.suffix.lower() not in _TABLES and not content.startswith(START_OF_THE_FILE):
        content = _without_comments_and_sources(content, path.suffix.lower())
    # Latin-1 gives every byte back as it was, whatever the encoding of a CSV file is.
    encoding = wide_encoding(content) or "latin-1"
    text = content.decode(encoding, "replace")
    masked = without_passwords(text)
    return content if masked == text else masked.encode(encoding)


def _without_comments_and_sources(content: bytes, suffix: str) -> bytes:
    """No record depends on either, and no pattern would find every secret that people put there."""
    try:
        text, root = decoded(content), parse(content, suffix).value
    except DocumentError:
        return content
    if not isinstance(root, dict | None):
        return content
    listed = root["sources"].value if root and "sources" in root else None
    sources = [node.value for node in listed] if isinstance(listed, list) else [listed]
    masked = {source: _masked_source(source) for source in sources if isinstance(source, str)}
    pieces: list[str] = []
    position = 0
    for start, end, value in _texts(text, suffix) if suffix in (".json", ".toml") else _yaml_texts(text):
        written = text[start:end]
        if masked.get(value, value) != value:
            after = written[len(written.rstrip()) :]
            written = (
                json.dumps(masked[value], ensure_ascii=False) + "\n" * written.rstrip().count("\n") + after
            )
        elif written.startswith(("|", ">")):
            header, newline, block = written.partition("\n")
            written = _COMMENT.sub("#", header) + newline + block
        pieces += (_COMMENT.sub("#", text[position:start]), written)
        position = end
    cleaned = "".join((*pieces, _COMMENT.sub("#", text[position:])))
    return content if cleaned == text else cleaned.encode()


def _masked_source(source: str) -> str:
    """Any value in a query may be a gateway's key."""
    if "://" not in source:
        return source
    address, mark, query = mask(source, address=True).partition("?")
    return address + mark + re.sub(r"=[^&#]+", f"={MASK}", query)


def _texts(text: str, suffix: str) -> Iterator[tuple[int, int, str]]:
    """The start, the end and the value of each text in JSON or TOML."""
    import tomllib

    for found in _TEXT_OR_COMMENT.finditer(text):
        if not found[0].startswith("#"):
            value = json.loads(found[0]) if suffix == ".json" else tomllib.loads(f"v = {found[0]}")["v"]
            yield found.start(), found.end(), value


def _yaml_texts(text: str) -> Iterator[tuple[int, int, str]]:
    import yaml

    for token in yaml.scan(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
        if isinstance(token, yaml.ScalarToken):
            start, end = cast("tuple[yaml.Mark, yaml.Mark]", (token.start_mark, token.end_mark))
            yield start.index, end.index, token.value


def _texts_in_workbook(content: bytes) -> Iterator[str]:
    """Of all its parts, since hidden sheets, notes and links go into the seal too."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as workbook:
            for name in workbook.namelist():
                if name.endswith((".xml", ".rels")):
                    with workbook.open(name) as part:
                        xml = part.read(_MOST_BYTES_OF_A_SHEET).decode(errors="replace")
                    yield from map(html.unescape, re.findall(r'(?:Target|href|connection)="([^"]*)"', xml))
                    # A cell's text is in several elements if parts of it look different.
                    cells = re.sub(r"</(?:si|c|f|comment|text:p)>", "\n", xml)
                    yield html.unescape(re.sub(r"<[^<>]*>", "", cells))
    except Exception:  # zipfile passes on whatever its decompressors raise. The record reports such a file.
        return

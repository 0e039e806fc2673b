"""When a register's cell says the same as a value of the record. People write these more loosely."""

import re
from collections.abc import Callable, Iterable

from qedro_core.documents.vocabulary import bases_named
from qedro_core.documents.words.periods import comparable
from qedro_core.documents.words.transfers import comparable_transfers
from qedro_core.model.content import ContentValue
from qedro_core.model.dataset_keys import dataset_key, split_part
from qedro_core.model.identity import Name
from qedro_core.record.content.sameness import ContentValues, Unmatched, same_value

_LEADING_V = re.compile(r"^[vV](?=\d)")
_MARKED_VERSION = re.compile(r"(?<![\w.-])(?:v\.? ?|version:? )\d[\w.-]*", re.IGNORECASE)


def items_of(key: str, texts: Iterable[str]) -> list[ContentValue]:
    """Each thing that the texts name, in one spelling, wherever their lists were cut."""
    if key == "legal_basis":
        texts = [basis for text in texts for basis in bases_named(text) or [text]]
    if key in ("purpose", "legal_basis"):
        texts = (comparable(key, re.sub(r"[-_]", " ", text)) for text in texts)
    elif key == "transfers":
        texts = comparable_transfers(texts)
    elif key != "model":
        texts = (comparable(key, item) for text in texts for item in re.split(r"[,;]", text) if item.strip())
    return [ContentValue(key, text) for text in sorted(set(texts))]


def same_as_in_a_cell(of_row: ContentValues, of_record: ContentValues) -> Unmatched:
    """The `Sameness` for what `items_of` gives."""
    if not (names := _NAMES.get((of_row or of_record)[0].field)):
        return same_value(of_row, of_record)
    pairs = [(cell, value) for cell in of_row for value in of_record if names(cell.text, value.text)]
    left, right = {cell for cell, _ in pairs}, {value for _, value in pairs}
    return [cell for cell in of_row if cell not in left], [value for value in of_record if value not in right]


def _names_dataset(short: str, full: str) -> bool:
    if full == short or full.endswith((f"/{short}", f".{short}")):
        return True
    return dataset_key(split_part(Name.parse(short))[0])[:2] == dataset_key(Name.parse(full))[:2]


def _names_version(text: str, version: str) -> bool:
    """The text "scoring model v3" names the version "v3", and "3" too. "v2, approved 3 March" does not."""
    number = _LEADING_V.sub("", version)
    if re.fullmatch(r"[\d.]+", number):
        # A bare number is taken for the version only where nothing else is marked as one.
        text = " ".join(_MARKED_VERSION.findall(text)) or re.split(r"[,;(]", text)[0]
    pattern = rf"(?<![\w.-])(?:v\.?)?{re.escape(number)}(?![\w-]|\.\w)"
    return bool(re.search(pattern, text, re.IGNORECASE))


_NAMES: dict[str, Callable[[str, str], bool]] = {"inputs": _names_dataset, "model": _names_version}

"""Checks the PDF and the page in a seal. Only the release that drew them can draw them again."""

from dataclasses import dataclass, field

from qedro_core.api.sealed import SealedRecord
from qedro_core.errors import QedroError
from qedro_core.formats.parts.fonts import not_built_in
from qedro_core.stored.seal.bag import BagFiles
from qedro_core.stored.seal.contents import PAGE, PDF, SealDescription
from qedro_core.stored.seal.copies import code_digest, drawing_libraries, text_of_copy
from qedro_core.version import __version__
from qedro_core.wording import Message, translatable


@dataclass
class CopiesChecked:
    faults: list[Message] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    remarks: list[Message] = field(default_factory=list)
    """What the verdict says about them."""


def check_copies(files: BagFiles, description: SealDescription, record: SealedRecord | None) -> CopiesChecked:
    """`record` is None where the seal has already failed, so that there is nothing to hold them against."""
    stored, checked = description.copies(), CopiesChecked()
    reasons: dict[str, Message] = {}
    if record is None:
        return CopiesChecked(unchecked=stored, remarks=[_unchecked(stored)])
    for name in stored:
        if (description.version, description.code) != (__version__, code_digest()):
            reasons[name] = translatable("Another release or commit of Qedro made the seal.")
        elif (is_same := _has_its_text(name, files[name], record)) is None:
            reasons[name] = translatable("Drawing a PDF needs the extra 'pdf'.")
        elif not is_same and _may_be_drawn_otherwise(name, description, record):
            reasons[name] = translatable("Other libraries or fonts drew the copy, and its text differs here.")
        elif not is_same:
            checked.faults.append(
                translatable("{file} does not have the text that the record gives.", file=name)
            )
    if reasons:
        advice = translatable("To check a paper, draw a fresh copy with --out.")
        checked.unchecked = list(reasons)
        checked.remarks = [_unchecked(checked.unchecked), *dict.fromkeys(reasons.values()), advice]
    elif not checked.faults:
        checked.remarks = [
            translatable("The stored copy for the authority has the text that the record gives.")
        ]
    return checked


def _has_its_text(name: str, content: bytes, record: SealedRecord) -> bool | None:
    """None if it cannot be drawn here."""
    try:
        drawn = record.drawn(name)
        return drawn == content or text_of_copy(name, drawn) == text_of_copy(name, content)
    except (QedroError, ImportError):
        return None


def _may_be_drawn_otherwise(name: str, description: SealDescription, record: SealedRecord) -> bool:
    here = drawing_libraries()
    libraries = here if name == PDF else ["babel"]
    if any(description.libraries.get(library) != here.get(library) for library in libraries):
        return True
    return name == PDF and bool(not_built_in(text_of_copy(PAGE, record.drawn(PAGE)) or ""))


def _unchecked(names: list[str]) -> Message:
    if len(names) > 1:
        return translatable("The stored PDF and page are unchecked.")
    return (
        translatable("The stored PDF is unchecked.")
        if names == [PDF]
        else translatable("The stored page is unchecked.")
    )

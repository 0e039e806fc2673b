"""Renders a report in a format, and writes it."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Protocol, TypeVar

from msgspec.structs import replace

from qedro_core.documents.glossary import Glossary, with_words_of
from qedro_core.errors import QedroError, UsageError, cannot_write, cause
from qedro_core.formats.base import Format, Style
from qedro_core.model.document import Document
from qedro_core.model.object_stores import SCHEMES
from qedro_core.model.paths import (
    AnyPath,
    ObjectPath,
    StrPath,
    is_within,
    one_or_more_paths,
    path_of,
)
from qedro_core.model.storage import drafted, write_new
from qedro_core.plugins import plugins
from qedro_core.reports.context import Context
from qedro_core.wording import ENGLISH, current_language, drawing_in, say
from qedro_core.wording.locales import installed_languages, load_language

P = TypeVar("P", bound=StrPath)


class Described(Protocol):
    """Any report: something that can describe itself as a document."""

    def document(self) -> Document: ...


def installed_formats() -> dict[str, Format]:
    """Every installed format, by name."""
    return {installed.name: installed for installed in plugins().collected("qedro_formats")}


def format_for(path: StrPath) -> str:
    """The name of the format that a path's or a URL's suffix stands for."""
    suffix, known = path_of(path).suffix.lower(), installed_formats().values()
    for installed in known:
        if suffix in installed.suffixes:
            return installed.name
    suffixes = ", ".join(installed.suffixes[0] for installed in known if installed.suffixes)
    raise UsageError(f"cannot tell the format of {path} from its suffix: use one of {suffixes}")


def render(report: Described, format: str = "text", style: Style | None = None) -> bytes:
    known = installed_formats()
    if format not in known:
        raise UsageError(f"there is no format '{format}': use one of {', '.join(known)}")
    style, context = style or Style(), context_in(report)
    try:
        with drawing_with(style.language or context.language, context.glossary):
            return known[format].render(_with_mark_explained(report.document(), style), style)
    except OSError as error:
        raise QedroError(f"cannot make the {format} output: {cause(error)}") from None


@contextmanager
def drawing_with(code: str | None, glossary: Glossary | None) -> Iterator[None]:
    """Inside it, text is in this language, and values have the words that the glossary gives them."""
    with (
        drawing_in(load_language(checked_language(code)) if code else current_language()),
        with_words_of(glossary),
    ):
        yield


def path_to_write(target: StrPath) -> AnyPath:
    if target == "":
        raise UsageError("the path to write to is empty")
    return path_of(target)


def is_name_taken(path: AnyPath) -> bool:
    """Of a file that is to be written. A folder takes it too, and so does a link that leads nowhere."""
    try:
        return os.path.lexists(path) if isinstance(path, Path) else path.exists()
    except OSError as error:
        raise cannot_write(path, error) from None


def check_name_is_free(path: AnyPath) -> None:
    if is_name_taken(path):
        raise _name_is_taken(path)


def write_new_file(path: AnyPath, content: bytes, *, private: bool = False) -> None:
    """It replaces no file, not even one that has come since the name was checked."""
    with _writing(path):
        try:
            write_new(path, content, private=private)
        except FileExistsError:
            raise _name_is_taken(path) from None


def _name_is_taken(path: AnyPath) -> UsageError:
    return UsageError(f"{path} exists, and is never overwritten: choose another name")


def checked_language(code: str | None) -> str:
    if code and code not in installed_languages():
        raise UsageError(f"there is no language '{code}': use one of {', '.join(installed_languages())}")
    return code or ENGLISH.code


def _with_mark_explained(document: Document, style: Style) -> Document:
    verdict = document.verdict
    if style.symbol or not verdict.complete:
        return document
    meaning = say('The mark means "rests on evidence", and not "nothing is missing".')
    # The mark is printed after the statement, or else in the title.
    member = "beside" if document.verdict_first else "statement"
    explained = f"{getattr(verdict, member)} {meaning}".lstrip()
    return replace(document, verdict=replace(verdict, **{member: explained}))


def write(
    report: Described,
    path: StrPath | Iterable[StrPath],
    format: str | None = None,
    style: Style | None = None,
) -> None:
    """Write one file or several, each whole. None may be one that the report was made from."""
    paths = one_or_more_paths(path)
    for target in paths:
        if _is_among(path_to_write(target), context_in(report).inputs):
            raise UsageError(
                f"{target} is an input of this report, and is never overwritten: choose another name"
            )
    write_files({target: render(report, format or format_for(target), style) for target in paths})


def write_files(contents: Mapping[P, bytes]) -> None:
    """If one fails, no file on a disk is written. A store keeps the objects that went before it."""
    paths = {path_of(path): content for path, content in contents.items()}
    with ExitStack() as drafts:
        for path, content in paths.items():
            if isinstance(path, Path):
                drafts.enter_context(_writing(path))
                drafts.enter_context(drafted(path, content))
        for path, content in paths.items():
            if isinstance(path, ObjectPath):
                with _writing(path):
                    path.write_bytes(content)


@contextmanager
def _writing(path: AnyPath) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise cannot_write(path, error) from None


def context_in(report: Described) -> Context:
    """A plugin's report need have none."""
    context = getattr(report, "context", None)
    return context if isinstance(context, Context) else Context()


def _is_among(path: AnyPath, inputs: Iterable[str]) -> bool:
    if isinstance(path, ObjectPath):
        stored = (file for file in inputs if file.endswith(path.name) and file.partition("://")[0] in SCHEMES)
        return any(is_within(file, path) for file in stored)
    try:
        target = os.stat(path)
    except (OSError, ValueError):
        return False
    for file in inputs:
        try:
            if os.path.samestat(target, os.stat(file)):
                return True
        except (OSError, ValueError):
            continue
    return False

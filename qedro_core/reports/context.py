"""What a report was made with, beyond what it says."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from qedro_core.documents.glossary import Glossary
from qedro_core.model.paths import StrPath, whole_path
from qedro_core.wording import Text


@dataclass(frozen=True, kw_only=True)
class Context:
    """It is no part of the JSON, and two reports that differ only in it are equal."""

    language: str | None = field(default=None, compare=False)
    glossary: Glossary | None = field(default=None, compare=False, repr=False)
    inputs: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """The files that it was made from, by their whole paths. It is never written over one of them."""
    codes_ruled_out: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)
    """The codes that its config cannot give, each with what it would need."""
    notes: tuple[Text, ...] = field(default=(), compare=False, repr=False)
    """Those of its scope, which can still be put into any language."""
    passed_over: tuple[tuple[str, Text], ...] = field(default=(), compare=False, repr=False)
    """The same for the files that were passed over, and the reasons."""
    waiting: int | None = field(default=None, compare=False, repr=False)
    """How many proposals wait. Counted only for the authority's copy, and with a folder of reviews."""


def whole_paths(paths: Iterable[StrPath]) -> tuple[str, ...]:
    folder = os.getcwd()
    return tuple(whole_path(path, folder) for path in paths)

"""The account of how the sources were read."""

from collections import Counter
from dataclasses import dataclass, field

from msgspec.structs import replace

from qedro_core.model.problems import Acceptance, Problem
from qedro_core.sources.base import Heard, KnownNodes
from qedro_core.wording import Text


@dataclass
class ReadingAccount:
    """How the sources were read. It is no part of a report's content."""

    label: str = ""
    units: Counter[str] = field(default_factory=Counter)
    problems: list[Problem] = field(default_factory=list)
    accepted_files: dict[str, Acceptance] = field(default_factory=dict)
    """The files of an archive with which somebody accepted whatever is wrong."""
    accepted: list[Problem] = field(default_factory=list)
    """Those of an archive that somebody accepted as a loss. They are not among `problems`."""
    notes: list[Text] = field(default_factory=list)
    empty_sources: list[str] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)
    """The files that hold events, or may. No report is written over one of them."""
    parts_of_sources: dict[str, set[str]] = field(default_factory=dict)
    """For each source, the names of its files or pages."""
    archived_sources: list[Heard] = field(default_factory=list)
    """The sources from which an archive was filled."""
    known_nodes: list[KnownNodes] = field(default_factory=list)

    def with_its_acceptance(self, problem: Problem) -> Problem:
        accepted = self.accepted_files.get(problem.file)
        return replace(problem, accepted=accepted) if accepted else problem

"""Findings and open items: what a report has to say about its subjects, as data.

Each has a code, a subject and parameters. Its `message` is the English wording, for programs that read
the JSON. A document words it again from `wording` and `parameters`, in the reader's language.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Literal, NamedTuple, Protocol, TypedDict

from msgspec import Struct

from qedro_core.wording import Message, Shortlist, current_language, some
from qedro_core.wording.messages import fill_blanks

SubjectKind = Literal[
    "report",
    "controller",
    "source",
    "place",
    "domain",
    "environment",
    "namespace",
    "rule",
    "job",
    "run",
    "activity",
    "dataset",
    "entry",
    "exposure",
    "recipient",
    "system",
    "role",
]
"""A `place` is a file or a line in it. An `activity` is a declared one, and an `entry` is a purpose.

A `role` is one of a database.
"""

_MOST_SUBJECTS_SPELT_OUT = 3


class Subject(NamedTuple):
    """What a finding is about. A source and a domain may have the same name, so the kind belongs to it."""

    kind: SubjectKind
    id: str


class Parameters(dict[str, Any]):
    """The values in a finding's sentences. It can be hashed, so that findings can be put in a set."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(tuple(self))


class Worded(Protocol):
    @property
    def message(self) -> str: ...
    @property
    def wording(self) -> tuple[str, ...]: ...
    @property
    def parameters(self) -> Mapping[str, Any]: ...


class WordedMembers(TypedDict):
    message: str
    wording: tuple[str, ...]
    parameters: dict[str, Any]


def worded_members(*sentences: Message | None) -> WordedMembers:
    """The members that hold these sentences in a finding, an open item or a difference."""
    given = [sentence for sentence in sentences if sentence]
    return {
        "message": " ".join(map(str, given)),
        "wording": tuple(sentence.text for sentence in given),
        "parameters": Parameters(item for sentence in given for item in sentence.values.items()),
    }


def in_words(worded: Worded) -> str:
    """The message in the language being drawn."""
    language, parameters = current_language(), worded.parameters
    sentences = [language.translation(text, parameters.get("count")) for text in worded.wording]
    if not (sentences and all(sentences)):
        return worded.message
    return " ".join(fill_blanks(sentence or "", parameters) for sentence in sentences)


class Finding(Struct, frozen=True, kw_only=True):
    code: str
    subject: str
    message: str
    withholds: bool
    aspects: tuple[str, ...]
    """The fields or values that it is about, where a subject can lack several."""
    subject_kind: SubjectKind
    wording: tuple[str, ...]
    parameters: dict[str, Any]

    @property
    def about(self) -> Subject:
        return Subject(self.subject_kind, self.subject)


@dataclass(frozen=True, kw_only=True)
class FindingKind:
    code: str
    withholds_mark: bool
    summary: Message | None = None
    """One sentence for many findings of this kind, with the blanks `{count}` and `{names}`."""
    summary_of_runs: Message | None = None
    """Takes its place for those that are about a run. The fix of the last one mends them all."""
    fix: Message | None = None
    """What would mend it, unless a finding has better advice."""
    has_several_fixes: bool = False
    """The advice depends on the tool that runs the job, so a summary gives each that occurs."""
    milder_than: tuple[str, ...] = ()
    """Codes of worse states of the same subject. A baseline that has one of them covers this one."""

    def __post_init__(self) -> None:
        FINDING_KINDS[self.code] = self

    def about(
        self,
        kind: SubjectKind,
        subject: object,
        what: Message,
        *,
        fix: Message | None = None,
        aspects: Iterable[str] = (),
        withholds: bool = False,
    ) -> Finding:
        """`withholds` is for a kind that withholds the mark from some reports only."""
        return Finding(
            code=self.code,
            subject=str(subject),
            subject_kind=kind,
            withholds=self.withholds_mark or withholds,
            aspects=tuple(aspects),
            **worded_members(what, fix or self.fix),
        )


class OpenItem(Struct, frozen=True, kw_only=True):
    """Something that a person still has to state, or to check. It never affects the mark."""

    code: str
    message: str
    entry: str | None
    """The id of its entry, or None if it concerns the whole record."""
    field: str
    subject: str
    subject_kind: SubjectKind
    wording: tuple[str, ...]
    parameters: dict[str, Any]
    aspects: tuple[str, ...] = ()
    """The jobs, datasets or values that it is about. Empty if it is about the whole entry."""

    @property
    def what(self) -> Message:
        return Message(self.wording[0], self.parameters)

    @property
    def is_blank(self) -> bool:
        return OPEN_ITEM_KINDS[self.code].is_blank


@dataclass(frozen=True, kw_only=True)
class OpenItemKind:
    code: str
    field: str
    """The key of the field that would answer it."""
    milder_than: tuple[str, ...] = ()
    is_about_datasets: bool = False
    """One with no aspects is then about every dataset of its entry."""
    is_blank: bool = False
    """Nobody has stated something. Any other kind asks a person to check what was stated."""

    def __post_init__(self) -> None:
        OPEN_ITEM_KINDS[self.code] = self

    def of(
        self, entry: str | None, what: Message, *, field: str | None = None, aspects: Iterable[str] = ()
    ) -> OpenItem:
        """Without `aspects`, it is about the text, the country, the name or the job that its sentence has."""
        named = (
            text
            for key in ("text", "country", "name", "job")
            if isinstance(text := what.values.get(key), str)
        )
        return OpenItem(
            code=self.code,
            entry=entry,
            field=field or self.field,
            subject="controller" if entry is None else entry,
            subject_kind="controller" if entry is None else "entry",
            aspects=tuple(aspects) or tuple(named),
            **worded_members(what),
        )


FINDING_KINDS: dict[str, FindingKind] = {}
OPEN_ITEM_KINDS: dict[str, OpenItemKind] = {}


def ordered(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Without repeats. Those that withhold the mark come first, and each code keeps the order given."""
    distinct = {(finding.code, finding.about, finding.message): finding for finding in findings}
    return tuple(sorted(distinct.values(), key=lambda finding: (not finding.withholds, finding.code)))


def by_code(findings: Iterable[Finding]) -> Iterator[list[Finding]]:
    groups = groupby(findings, key=lambda finding: (finding.withholds, finding.code, _summary_for(finding)))
    return (list(group) for _, group in groups)


def _summary_for(finding: Finding) -> Message | None:
    kind = FINDING_KINDS[finding.code]
    return (finding.subject_kind == "run" and kind.summary_of_runs) or kind.summary


def is_summed_up(alike: list[Finding]) -> bool:
    """Whether the verdict has one sentence for these findings of one code, instead of one for each."""
    many = len({finding.subject for finding in alike}) > _MOST_SUBJECTS_SPELT_OUT
    has_own_answer = "line" in alike[0].parameters  # A line of config, which a summary would hide.
    return many and not has_own_answer and _summary_for(alike[0]) is not None


def _fixes(alike: list[Finding], kind: FindingKind) -> list[str]:
    if _summary_for(alike[0]) is kind.summary_of_runs:
        alike = alike[-1:]
    elif not kind.has_several_fixes:
        return [str(kind.fix)]
    return list(dict.fromkeys(str(Message(finding.wording[-1], finding.parameters)) for finding in alike))


def reasons(findings: Iterable[Finding]) -> tuple[str, ...]:
    """Why the mark is withheld, in the language being drawn."""
    sentences: list[str] = []
    for alike in by_code(finding for finding in findings if finding.withholds):
        kind = FINDING_KINDS[alike[0].code]
        if (summary := _summary_for(alike[0])) and is_summed_up(alike):
            subjects = list(dict.fromkeys(finding.subject for finding in alike))
            # Past a thousand in one file, one finding stands for all the rest.
            more = sum(finding.parameters.get("problems", 1) - 1 for finding in alike)
            named = some(subjects)
            named = Shortlist(named.items, named.more + more)
            summary = summary.filled(count=len(subjects) + more, names=named)
            sentences.append(" ".join((str(summary), *_fixes(alike, kind))))
        else:
            sentences += map(in_words, alike)
    return tuple(sentences)

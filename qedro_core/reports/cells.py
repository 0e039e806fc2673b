"""Short ways to make the columns, lines and cells that many documents have."""

from collections.abc import Iterable, Sequence
from typing import Literal, TypedDict, Unpack

from qedro_core.evidence.history import Outcome
from qedro_core.evidence.tags import DATASET_EVENT
from qedro_core.model import document as doc
from qedro_core.model.findings import Finding, OpenItem, in_words
from qedro_core.model.origins import Origin
from qedro_core.model.placing import Placing
from qedro_core.wording import Message, Text, say, say_count, some, translatable

_MOST_NAMED = 10

OUTCOMES: dict[Outcome, Message] = {
    "completed": translatable("completed"),
    "failed": translatable("failed"),
    "aborted": translatable("aborted"),
    "open": translatable("open"),
}


class _ColumnOptions(TypedDict, total=False):
    only: Literal["cards", "grid"]
    aside: bool
    optional: bool
    sourced: bool
    annexed: bool
    minor: bool
    filters: bool
    page_only: bool


def column(key: str, label: Text, **options: Unpack[_ColumnOptions]) -> doc.Column:
    return doc.Column(str(label), key=key, **options)


def line(key: str, label: Text, cell: doc.Cell) -> doc.Line:
    return doc.Line(str(label), cell, key=key)


def line_if(key: str, label: Text, cell: doc.Cell | None) -> doc.Line | None:
    """No line where the cell is empty or zero."""
    return line(key, label, cell) if cell else None


def list_line(key: str, label: Text, items: Sequence[doc.Cell]) -> doc.Line | None:
    """The items one below the other. No line where there are none."""
    return line(key, label, doc.Items(items, stacked=True)) if items else None


def names_line(
    key: str, label: Text, names: Sequence[object], why: str = "", *, always: bool = False
) -> doc.Line | None:
    """A count with the first few names. The JSON has them all."""
    if not names:
        return line(key, label, say("none")) if always else None
    values = {"count": len(names), "why": why, "names": some(names, _MOST_NAMED)}
    cell = say("{count} ({why}): {names}", **values) if why else say("{count}: {names}", **values)
    return doc.Line(str(label), cell, key, list(map(str, names)) if len(names) > _MOST_NAMED else ())


def finding_row(found: Finding | OpenItem) -> doc.Row:
    return doc.Row(
        [found.code, in_words(found)], placing=Placing(about=[f"{found.subject_kind}:{found.subject}"])
    )


def listed(items: Iterable[doc.Cell], otherwise: doc.Absent, *, stacked: bool = False) -> doc.Cell:
    items = list(items)
    return doc.Items(items, stacked) if items else otherwise


def reporter(name: str) -> str:
    """A job's name, or words for an event that has no job."""
    return say("a dataset event") if name == DATASET_EVENT else name


def count_of_runs(count: int) -> str:
    return say_count("{count} run", "{count} runs", count)


def count_of_datasets(count: int) -> str:
    return say_count("{count} dataset", "{count} datasets", count)


def not_stated() -> doc.Absent:
    return doc.Absent(say("not stated"), key="not-stated")


def none() -> doc.Absent:
    return doc.Absent(say("none"), key="none")


def none_known() -> doc.Absent:
    return doc.Absent(say("none known"), key="none-known")


def datasets_cell(names: Iterable[str], declared: Iterable[str], *, stacked: bool = False) -> doc.Cell:
    """Those that a job reads, or writes. `declared` are the ones that only its rule names."""
    shown = (doc.Sourced(name, Origin.DECLARED) if name in declared else name for name in names)
    return listed(shown, none_reported(), stacked=stacked)


def none_reported() -> doc.Absent:
    return doc.Absent(say("none reported"), key="none-reported")


def not_reported() -> doc.Absent:
    return doc.Absent(say("not reported"), key="not-reported")


def no_lineage() -> doc.Absent:
    return doc.Absent(say("no lineage"), key="no-lineage")


def never_ran() -> doc.Absent:
    return doc.Absent(say("never seen running"), key="never-ran")


def no_domain() -> doc.Absent:
    return doc.Absent(say("no domain"), key="no-domain")


def no_owner() -> doc.Absent:
    return doc.Absent(say("no owner named"), key="no-owner")


def unclassified() -> doc.Absent:
    return doc.Absent(say("unclassified"), key="unclassified")

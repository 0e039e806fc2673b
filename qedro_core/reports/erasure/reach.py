"""How far an erasure reached, and its document."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from qedro_core.documents.checked import CheckedByHand
from qedro_core.model import document as doc
from qedro_core.model.origins import Origin
from qedro_core.model.placing import Placing, keys
from qedro_core.record.scope import LeftOut, Scope
from qedro_core.record.surveys.scope import SurveyRead
from qedro_core.reports.base import Report
from qedro_core.reports.cells import column, count_of_datasets, line, line_if, reporter
from qedro_core.reports.diagrams import diagram, short_names
from qedro_core.reports.erasure.event import ErasureKind
from qedro_core.reports.erasure.sweep import Cleared
from qedro_core.reports.scope import draw_scope
from qedro_core.reports.surveys import WhoCanRead, survey_lines
from qedro_core.reports.tracing import RunSeen, checked_line
from qedro_core.wording import Message, say, say_count, translatable

State = Literal[Cleared, "in-doubt", "stale-input", "stale-view", "some-parts", "written", "untouched"]

STATES: dict[State, Message] = {
    "dropped": translatable("dropped"),
    "rebuilt": translatable("rebuilt"),
    "renamed": translatable("renamed away"),
    "created": translatable("created from data that was already clear"),
    "rows-deleted": translatable("rows deleted by a run with the tag erasure"),
    "view": translatable("a view, whose inputs were reached"),
    "in-doubt": translatable("cleared, unless a doubt that nobody has answered is true"),
    "stale-view": translatable("a view of an input that was not reached"),
    "some-parts": translatable("parts were replaced, but not every part that held the data"),
    "stale-input": translatable("replaced, but then or since fed from an input that had not been reached"),
    "written": translatable("written, but not shown rebuilt"),
    "untouched": translatable("no completed write since the erasure"),
}
_WHAT_WAS_SEEN: dict[ErasureKind, Message] = {
    "tagged": translatable("The dataset was changed by {job} at {time}, in a run with the tag erasure."),
    "rewritten": translatable("The dataset was rewritten from itself by {job} at {time}."),
    "dropped": translatable("The dataset was dropped by {job} at {time}."),
    "emptied": translatable("The dataset was emptied by {job} at {time}."),
    "reloaded": translatable("The dataset was reloaded by {job} at {time}."),
}


class Erased(Struct, frozen=True, kw_only=True):
    """The erasure. With provenance `declared`, no run shows it, and `when` is what --since asserted."""

    when: datetime
    provenance: Origin
    change: str | None = None
    job: str | None = None
    run_id: str | None = None
    kind: ErasureKind | None = None
    reloaded_from: tuple[str, ...] = ()


class Descendant(Struct, frozen=True, kw_only=True):
    """A dataset that was made from the erased one, directly or through others."""

    dataset: str
    depth: int
    derived_by: tuple[str, ...]
    derived_from: tuple[str, ...]
    reached: bool
    state: State
    run: RunSeen | None
    """The run that reached it, or else the last to write it."""
    only_possibly: bool
    """The action that wrote it named no inputs, and others of its application read the data."""
    by_a_survey: bool = False
    """A survey shows it as a view of the data."""


class Reader(Struct, frozen=True, kw_only=True):
    """A job that read the dataset or a copy, and named no output."""

    job: str
    reads: tuple[str, ...]
    last_run: datetime
    is_check: bool
    extraction_failed: bool


class ReachScope(Scope, frozen=True, kw_only=True):
    depth: int
    beyond_depth: int
    checked: tuple[CheckedByHand, ...]
    """The lines of the config that answered a doubt. They are declared, and no evidence."""
    stated_by_rules: tuple[LeftOut, ...]
    """The jobs whose rule says what they touch, or that they touch nothing."""
    surveys: tuple[SurveyRead, ...] = ()


class Reach(Report, frozen=True, kw_only=True):
    dataset: str
    erasure: Erased | None
    descendants: tuple[Descendant, ...]
    test_outputs: tuple[Descendant, ...]
    """Tables in which data tests may have stored failing rows. They must be reached too."""
    readers_without_output: tuple[Reader, ...]
    readers: WhoCanRead
    scope: ReachScope

    def document(self) -> doc.Document:
        reached, beyond = sum(copy.reached for copy in self.descendants), self.scope.beyond_depth
        followed = say_count(
            "all history up to the window's end, at most {count} step on",
            "all history up to the window's end, at most {count} steps on",
            self.scope.depth,
        )
        lines = [
            line(
                "descendants",
                say("descendants"),
                say("{reached} of {total} reached", reached=reached, total=len(self.descendants)),
            ),
            line("followed", say("followed"), followed),
            line_if("beyond", say("beyond that"), beyond and count_of_datasets(beyond)),
            *survey_lines(self.scope.surveys, has_pipelines=True),
            line_if("unknown", say("not known"), " ".join(self.readers.unknown_in_words())),
            *map(checked_line, self.scope.checked),
            *(
                line("job-rule", say("job rule"), doc.Sourced(f"{own.name}: {own.reason}", Origin.DECLARED))
                for own in self.scope.stated_by_rules
            ),
        ]
        limits = say(
            "Lineage sees datasets, not rows: this shows that copies were dropped or rebuilt, not that one "
            "person's data is gone. Backups, exports and other copies that emit no lineage cannot appear "
            "here. It is context for Art. 17, and not legal advice."
        )
        return doc.Document(
            say("Erasure of {dataset} (GDPR Art. 17)", dataset=self.dataset),
            self._verdict(self._what_was_seen()),
            draw_scope(self.scope, self.context, say("Scope of this report"), lines, limits),
            self,
            self._body,
            [line("erasure", say("erasure"), self._erasure_cell())],
        )

    def _what_was_seen(self) -> str:
        erased = self.erasure
        if not (erased and erased.kind):
            return ""
        seen = _WHAT_WAS_SEEN[erased.kind].filled(job=erased.job, time=erased.when)
        copies = say("Every known copy was then cleared.")
        return f"{seen} {copies}"

    def _erasure_cell(self) -> doc.Cell:
        erased = self.erasure
        if erased is None:
            return doc.Absent(say("no run shows one"), key="no-run")
        if erased.job is None:
            return doc.Sourced(say("asserted at {time}", time=erased.when), erased.provenance)
        values = {"job": erased.job, "time": erased.when, "run": erased.run_id}
        if erased.kind == "reloaded":
            return say("none, only a reload by {job} at {time} (run {run})", **values)
        return say(
            "{change} by {job} at {time} (run {run})",
            change=erased.change or say("deletion of rows"),
            **values,
        )

    def _body(self) -> list[doc.Block]:
        columns = [
            column("dataset", say("dataset")),
            column("depth", say("depth"), only="grid"),
            column("reached", say("reached"), filters=True),
            column("state", say("state")),
            column("derived_from", say("derived from")),
            column("derived_by", say("derived by")),
            column("run", say("run")),
        ]
        rows, tested = (list(map(_row, copies)) for copies in (self.descendants, self.test_outputs))
        tables = [
            doc.Table(say("Descendants"), columns, rows, "tree", say("Lineage shows no copy."), main=True)
        ]
        tables += (
            [doc.Table(say("Outputs of data tests"), columns, tested, "cards", main=True)] if tested else []
        )
        if self.readers_without_output:
            tables.append(self._readers_table())
        return [self._diagram(), *tables, *self.readers.tables(), *self._finding_tables()]

    def _readers_table(self) -> doc.Table:
        columns = [
            column("job", say("job")),
            column("last_run", say("last run")),
            column("reads", say("reads")),
        ]
        rows = [
            doc.Row(
                [reader.job, reader.last_run, doc.Items(reader.reads)],
                placing=Placing(key=f"job:{reader.job}", about=keys("dataset", reader.reads)),
            )
            for reader in self.readers_without_output
        ]
        intro = say("Lineage cannot show whether these kept or sent a copy.")
        return doc.Table(say("Jobs that read the data and named no output"), columns, rows, intro=intro)

    def _diagram(self) -> doc.Diagram:
        evidenced = bool(self.erasure and self.erasure.kind not in (None, "reloaded"))
        copies = (*self.descendants, *self.test_outputs)
        names = short_names([self.dataset, *(copy.dataset for copy in copies)])
        nodes = [
            doc.Node(
                names[self.dataset],
                "data",
                say("erased") if evidenced else say("no erasure seen"),
                not evidenced,
            )
        ]
        for copy in copies:
            note = str(STATES[copy.state]) if copy.reached else say("not reached")
            nodes.append(doc.Node(names[copy.dataset], "data", note, not copy.reached))
        places = {self.dataset: 0} | {copy.dataset: place for place, copy in enumerate(copies, 1)}
        edges = [
            (places[source], places[copy.dataset])
            for copy in copies
            for source in copy.derived_from
            if source in places
        ]
        return diagram(say("Where it went"), nodes, [0, *(copy.depth for copy in copies)], edges)


def _row(copy: Descendant) -> doc.Row:
    return doc.Row(
        [
            copy.dataset,
            copy.depth,
            say("yes") if copy.reached else say("no"),
            str(STATES[copy.state]),
            doc.Items(copy.derived_from, lead=say("possibly") if copy.only_possibly else ""),
            doc.Items(
                list(map(reporter, copy.derived_by))
                or [
                    say("a view's definition")
                    if copy.by_a_survey
                    else say("a withdrawn symlink, or an earlier location")
                ]
            ),
            str(copy.run) if copy.run else doc.Absent(say("none seen"), key="no-run"),
        ],
        copy.depth - 1,
        placing=Placing(key=f"dataset:{copy.dataset}", problem="" if copy.reached else say("not reached")),
    )

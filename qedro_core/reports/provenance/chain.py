"""The chain of runs behind a dataset, and its document."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from qedro_core.documents.checked import CheckedByHand
from qedro_core.model import document as doc
from qedro_core.model.origins import Origin
from qedro_core.model.placing import Placing, keys
from qedro_core.record.scope import Scope
from qedro_core.reports import cells
from qedro_core.reports.base import Report
from qedro_core.reports.cells import column, line, line_if, listed
from qedro_core.reports.diagrams import diagram, short_names
from qedro_core.reports.scope import draw_scope
from qedro_core.reports.tracing import RunSeen, checked_line
from qedro_core.wording import Message, say, say_count, some, translatable, translatable_count

Ending = Literal["source", "unproduced", "depth-limit"]

_ENDINGS: dict[Ending, Message] = {
    "source": translatable("at a source"),
    "unproduced": translatable("where nothing in the window produced the dataset"),
    "depth-limit": translatable("at the depth limit"),
}
_SIGNATURES = {
    True: translatable("signed"),
    False: translatable("unsigned"),
    None: translatable("unknown: the run did not say"),
}
_SIGNATURE_COUNTS = {
    True: translatable_count("{count} signed", "{count} signed"),
    False: translatable_count("{count} unsigned", "{count} unsigned"),
    None: translatable_count("{count} unknown", "{count} unknown"),
}


class CodeSeen(Struct, frozen=True, kw_only=True):
    repository: str | None
    commit: str | None
    branch: str | None
    path: str | None


class Production(RunSeen, frozen=True, kw_only=True):
    """A run that wrote a dataset."""

    reads: tuple[str, ...]
    code: CodeSeen
    signed: bool | None
    overlapping: bool
    """It had not finished when its reader started."""
    possible_inputs: tuple[str, ...]
    """If it named no inputs: what the other actions of its application read."""


class Step(Struct, frozen=True, kw_only=True):
    """A dataset as one run left it."""

    dataset: str
    depth: int
    ended: Ending | None
    production: Production | None
    inputs: tuple[int, ...]
    """The places in `steps` of what the run read. A step that several runs read is listed once."""
    other_writers: tuple[int, ...]
    """The places in `steps` of other runs that wrote the dataset since it was last replaced."""
    partial_writes: tuple[RunSeen, ...]
    rewritten_while_read: tuple[RunSeen, ...]
    produced_earlier: RunSeen | None
    described_by: tuple[str, ...]


class ChainScope(Scope, frozen=True, kw_only=True):
    depth: int
    endings: dict[Ending, int]
    older_writes: int
    """The steps of older writes that were judged, and are not listed because they add no new finding."""
    checked: tuple[CheckedByHand, ...]
    """The lines of the config by which a job replaces its whole table. They are declared, and no evidence."""


class Chain(Report, frozen=True, kw_only=True):
    dataset: str
    steps: tuple[Step, ...]
    scope: ChainScope

    def document(self) -> doc.Document:
        signed = Counter(step.production.signed for step in self.steps if step.production)
        signatures = ", ".join(
            str(words.filled(count=signed[state]))
            for state, words in _SIGNATURE_COUNTS.items()
            if signed[state]
        )
        followed = say_count(
            "{runs}, at most {count} step back",
            "{runs}, at most {count} steps back",
            self.scope.depth,
            runs=cells.count_of_runs(signed.total()),
        )
        endings = say(
            "{sources} at a source, {unproduced} where nothing in the window produced the dataset, "
            "{cut} at the depth limit",
            sources=self.scope.endings["source"],
            unproduced=self.scope.endings["unproduced"],
            cut=self.scope.endings["depth-limit"],
        )
        older = self.scope.older_writes
        lines = [
            line("followed", say("followed"), followed),
            line_if(
                "older",
                say("also judged"),
                older
                and say_count(
                    "{count} step of an older write, with nothing new",
                    "{count} steps of older writes, with nothing new",
                    older,
                ),
            ),
            line("signatures", say("signatures"), signatures or say("none")),
            line("branches", say("branches end"), endings),
            *map(checked_line, self.scope.checked),
        ]
        limits = say(
            "Links rest on time: the producer of an input is the last completed write before it was read. "
            "Commits and signatures are what the runs reported, and no repository was asked. "
            "A write that emitted no lineage cannot appear here."
        )
        return doc.Document(
            say("Provenance of {dataset}", dataset=self.dataset),
            self._verdict(say("Every step has a signed commit, and every branch ends at a declared source.")),
            draw_scope(self.scope, self.context, say("Scope of this report"), lines, limits),
            self,
            self._body,
        )

    def _body(self) -> list[doc.Block]:
        labels = {
            "produced_by": say("produced by"),
            "run": say("run"),
            "when": say("when"),
            "repository": say("repository"),
            "commit": say("commit"),
            "branch": say("branch"),
            "path": say("path"),
            "signature": say("signature"),
            "reads": say("reads"),
            "ends": say("ends"),
            "notes": say("notes"),
        }
        columns = [
            column("dataset", say("dataset")),
            column("depth", say("depth"), only="grid"),
            *(column(key, label, optional=True) for key, label in labels.items()),
        ]
        names = short_names(step.dataset for step in self.steps)
        nodes = [_node(step, names[step.dataset]) for step in self.steps]
        rows = [
            doc.Row(
                [
                    step.dataset,
                    step.depth,
                    *_production_cells(step.production),
                    _ending_cell(step),
                    listed(_notes(step, self.steps), cells.none(), stacked=True),
                ],
                step.depth,
                placing=Placing(
                    key=f"dataset:{step.dataset}",
                    holds=keys("job", [step.production.job] if step.production else ()),
                    problem=node.note if node.warning else "",
                ),
            )
            for step, node in zip(self.steps, nodes, strict=True)
        ]
        edges = [
            (source, target)
            for target, step in enumerate(self.steps)
            for source in (*step.inputs, *step.other_writers)
        ]
        picture = diagram(say("Where it came from"), nodes, [step.depth for step in self.steps], edges)
        return [picture, doc.Table(say("Steps"), columns, rows, "tree", main=True), *self._finding_tables()]


def _production_cells(run: Production | None) -> list[doc.Cell]:
    if run is None:
        return [doc.Absent(say("no run"), key="no-run")] * 9
    code = run.code
    # A card leaves absent values out, so a missing commit and missing inputs are said in words.
    return [
        run.job,
        _run_id_in_words(run),
        run.when,
        code.repository or cells.not_reported(),
        code.commit or say("not reported"),
        code.branch or cells.not_reported(),
        code.path or cells.not_reported(),
        str(_SIGNATURES[run.signed]),
        doc.Items(run.reads) if run.reads else say("none reported"),
    ]


def _run_id_in_words(run: Production) -> str:
    if run.outcome == "open":
        return say("{run} (still open)", run=run.run_id)
    return run.run_id if run.outcome == "completed" else f"{run.run_id} ({cells.OUTCOMES[run.outcome]})"


def _ending_cell(step: Step) -> doc.Cell:
    if step.ended == "source":
        return doc.Sourced(str(_ENDINGS["source"]), Origin.DECLARED)
    return str(_ENDINGS[step.ended]) if step.ended else cells.none()


def _notes(step: Step, steps: tuple[Step, ...]) -> Iterator[str]:
    runs = (steps[place].production or steps[place].produced_earlier for place in step.other_writers)
    if others := [run.job for run in runs if run]:
        yield say("also written since it was last replaced by {jobs}", jobs=some(others))
    if step.production and step.production.possible_inputs:
        yield say("possible inputs: {datasets}", datasets=some(step.production.possible_inputs))
    if step.production and step.production.overlapping:
        yield say("overlapping: it had not finished when it was read")
    if step.partial_writes:
        yield say("possible partial write: {runs}", runs=some(reversed(step.partial_writes)))
    if step.rewritten_while_read:
        yield say("rewritten while it was read: {runs}", runs=some(step.rewritten_while_read))
    if step.produced_earlier:
        yield say("produced before the window: {run}", run=step.produced_earlier)
    if step.described_by:
        yield say("described, but never seen written, by {jobs}", jobs=some(step.described_by))


def _node(step: Step, label: str) -> doc.Node:
    if run := step.production:
        commit = run.code.commit[:8] if run.code.commit else say("no commit")
        state = say("signature unknown") if run.signed is None else _SIGNATURES[run.signed]
        return doc.Node(label, "data", f"{commit}, {state}", not (run.signed and run.code.commit))
    if step.ended == "source":
        return doc.Node(label, "data", say("source (declared)"))
    return doc.Node(
        label,
        "data",
        say("no run produced it") if step.ended == "unproduced" else say("depth limit"),
        warning=True,
    )

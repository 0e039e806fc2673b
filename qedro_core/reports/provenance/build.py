"""Turns the walk back from a dataset into steps, and judges each of them."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import get_args

from msgspec.structs import asdict, replace

from qedro_core.documents.rules import DatasetRules
from qedro_core.documents.settings import Settings
from qedro_core.evidence.finding_datasets import find_dataset
from qedro_core.evidence.graph import Graph, depth_first, may_overwrite_only_parts
from qedro_core.evidence.history import History, Run
from qedro_core.evidence.relatives import names_no_input
from qedro_core.model.dataset_keys import DatasetPart
from qedro_core.model.facts import Lifecycle
from qedro_core.model.findings import Finding
from qedro_core.model.identity import Name, shown_names
from qedro_core.record.jobs import job_namer
from qedro_core.record.reading import days_deleted, facets_not_kept, reading_findings
from qedro_core.record.scope import scope_of
from qedro_core.record.twins import POSSIBLE_TWIN, twin_findings
from qedro_core.record.unseen_work import silent_tasks_of
from qedro_core.reports.base import judged
from qedro_core.reports.provenance import findings as kinds
from qedro_core.reports.provenance.chain import Chain, ChainScope, CodeSeen, Ending, Production, Step
from qedro_core.reports.provenance.unseen_writes import unknown_datasets, writes_not_named
from qedro_core.reports.provenance.walk import Visit, Walk
from qedro_core.reports.tracing import (
    DEPTH_LIMIT,
    PARTIAL_OVERWRITE,
    START_UNSEEN,
    RunSeen,
    no_dataset_at_all,
    offset_doubts,
    partial_overwrite,
    run_seen,
    with_its_answer,
)
from qedro_core.sources.archives import KEPT_LESS_FOR_TRACING
from qedro_core.wording import some, translatable


def build_chain(history: History, settings: Settings, dataset: str, depth: int) -> Chain:
    graph, rules, name_of = Graph(history), DatasetRules(settings.datasets), job_namer(history, settings)

    @cache
    def is_source(name: Name) -> bool:
        rule = rules.first(history.names_of(name))
        return bool(rule and rule.options.get("source"))

    answers = {(line.code, line.subject): line for line in settings.checked}
    relied_on: set[tuple[str, str]] = set()

    def is_answered(code: str, job: str) -> bool:
        relied_on.add((code, job))
        return (code, job) in answers

    def may_be_partial(run: Run, name: Name, part: DatasetPart) -> bool:
        is_in_doubt = may_overwrite_only_parts(run.profile, name, part)
        return is_in_doubt and not is_answered(PARTIAL_OVERWRITE.code, name_of(run.series.job))

    findings, steps, not_shown = reading_findings(history), [], 0
    findings += facets_not_kept(history, KEPT_LESS_FOR_TRACING)
    if root := find_dataset(dataset, history, graph.datasets):
        walk = Walk(graph, is_source, name_of, may_be_partial, depth)
        top = walk.from_root(root)
        found = {visit: list(_findings_of(visit, walk, graph, name_of)) for visit in walk.visits.values()}
        children = _worth_showing(found)
        places = {visit: place for place, visit in enumerate(depth_first(top, children))}
        steps = [_step(visit, places, children, walk, graph, name_of) for visit in places]
        not_shown = len(found) - len(places)
        findings += (finding for visit in places for finding in found[visit])
        findings += (
            with_its_answer(partial_overwrite(name_of(visit.run.series.job), visit.dataset))
            for visit, step in zip(places, steps, strict=True)
            if visit.run and step.other_writers
            if any(
                may_be_partial(visit.run, visit.dataset, part)
                for part in visit.run.profile.datasets.parts_of_output(visit.dataset)
            )
        )
        followed = {visit.run.series for visit in found if visit.run and not visit.ended}
        findings += unknown_datasets(history, settings, found, followed)
        findings += writes_not_named(history, found, name_of)
        in_chain = {visit.dataset for visit in found}
        findings += (
            with_its_answer(own)
            for own in offset_doubts(graph, in_chain, name_of)
            if not is_answered(own.code, own.subject)
        )
        written = set(map(str, graph.writers.keys() - in_chain))
        findings += (
            replace(own, withholds=True) if own.code == POSSIBLE_TWIN.code and own.subject in written else own
            for own in twin_findings(history, in_chain)
        )
        for place, day in days_deleted(history) if walk.never_replaced else ():
            what = translatable(
                "The days before {day} were deleted from {place}, "
                "and {datasets} may still hold rows of that time.",
                day=day,
                place=place,
                datasets=some(shown_names(walk.never_replaced)),
            )
            findings.append(kinds.OLDER_WRITES_UNKNOWN.about("source", place, what))
        findings += silent_tasks_of(history, settings, all_history=False, datasets=in_chain).findings()
        if steps[0].ended == "source" and not steps[0].production:
            what = translatable(
                "{dataset} is a declared source, and no run in the window wrote it.", dataset=str(root)
            )
            findings.append(kinds.NO_RUN.about("dataset", root, what))
        elif not (
            any(step.ended for step in steps) or any(own.code == kinds.NO_INPUTS.code for own in findings)
        ):
            what = translatable("Every branch behind {dataset} runs in a circle.", dataset=str(root))
            findings.append(kinds.NO_SOURCE.about("dataset", root, what))
    elif history.event_types:
        findings.append(no_dataset_at_all(dataset))
    endings = {ending: sum(step.ended == ending for step in steps) for ending in get_args(Ending)}
    return Chain(
        **judged("provenance", findings),
        dataset=str(root or dataset),
        steps=tuple(steps),
        scope=ChainScope(
            **scope_of(history, len(history.datasets)).members(),
            depth=depth,
            endings=endings,
            older_writes=not_shown,
            checked=tuple(line for key, line in answers.items() if key in relied_on),
        ),
    )


def _findings_of(visit: Visit, walk: Walk, graph: Graph, name_of: Callable[[Name], str]) -> Iterator[Finding]:
    step = _step(visit, None, {}, walk, graph, name_of)
    if visit.run and step.production:
        no_inputs = step.ended != "source" and _names_no_input(visit, visit.run)
        yield from _run_findings(
            step.dataset, step.production, no_inputs=no_inputs, is_old=visit.is_older_write
        )
        yield from _doubts(visit, visit.run, graph, name_of)
    yield from _step_findings(step)


def _names_no_input(visit: Visit, run: Run) -> bool:
    """A run that read only its own output, which no earlier run had written, got its rows from elsewhere."""
    datasets = run.profile.datasets
    reported = set(datasets.inputs_of(visit.dataset)) - datasets.declared_reads
    return not reported or names_no_input(run.profile) or (reported == {visit.dataset} and not visit.inputs)


def _worth_showing(found: dict[Visit, list[Finding]]) -> dict[Visit, list[Visit]]:
    """The tree of visits. Of the older writes it has only those that lead to a finding of a new kind."""

    def kinds_in(visit: Visit) -> set[tuple[str, Name, Name | None]]:
        job = visit.run.series.job if visit.run else None
        return {(finding.code, visit.dataset, job) for finding in found[visit] if finding.withholds}

    shown = {visit for visit in found if not visit.is_older_write}
    known = {kind for visit in shown for kind in kinds_in(visit)}
    for candidate in found:
        pending = [candidate] if kinds_in(candidate) - known else []
        while pending:
            if (visit := pending.pop()) not in shown:
                shown.add(visit)
                known |= kinds_in(visit)
                pending += (*visit.inputs, *filter(None, [visit.parent]))
    children: dict[Visit, list[Visit]] = {}
    for visit in found:
        if visit in shown and visit.parent:
            children.setdefault(visit.parent, []).append(visit)
    return children


def _step(
    visit: Visit,
    places: dict[Visit, int] | None,
    children: dict[Visit, list[Visit]],
    walk: Walk,
    graph: Graph,
    name_of: Callable[[Name], str],
) -> Step:
    """Without `places`, it refers to no other step."""
    run, production = visit.run, None
    earlier = run if walk.is_before_the_window(visit) else None
    older = (
        child
        for child in children.get(visit, ())
        if child.dataset == visit.dataset and child not in visit.inputs
    )
    if run and not earlier and visit.ended != "depth-limit":
        production = _production(visit, run, name_of)

    def places_of(visits: Iterable[Visit]) -> tuple[int, ...]:
        return tuple(places[other] for other in visits if other in places) if places else ()

    def in_order(runs: Iterable[Run]) -> tuple[RunSeen, ...]:
        return tuple(
            run_seen(other, visit.dataset, name_of) for other in sorted(runs, key=lambda other: other.order)
        )

    return Step(
        dataset=str(visit.dataset),
        depth=visit.depth,
        ended=visit.ended,
        production=production,
        inputs=places_of(visit.inputs),
        other_writers=places_of(dict.fromkeys((*visit.other_writers, *older))),
        partial_writes=in_order(visit.partial),
        rewritten_while_read=in_order(visit.rewritten),
        produced_earlier=earlier and run_seen(earlier, visit.dataset, name_of),
        described_by=() if run else tuple(sorted(map(name_of, graph.described_by.get(visit.dataset, ())))),
    )


def _production(visit: Visit, run: Run, name_of: Callable[[Name], str]) -> Production:
    code, datasets = run.code, run.profile.datasets
    return Production(
        **asdict(run_seen(run, visit.dataset, name_of)),
        reads=tuple(map(str, datasets.inputs_of(visit.dataset))),
        code=CodeSeen(repository=code.repository, commit=run.commit, branch=code.branch, path=code.path),
        signed=run.profile.signed(run.commit),
        possible_inputs=tuple(map(str, datasets.possible_inputs.get(visit.dataset, ()))),
        overlapping=visit.overlapping,
    )


def _doubts(visit: Visit, run: Run, graph: Graph, name_of: Callable[[Name], str]) -> Iterator[Finding]:
    """Reasons to doubt that the last write in time is what the dataset held."""
    dataset, seen = visit.dataset, run_seen(run, visit.dataset, name_of).in_words()
    changes = run.profile.datasets.output_facets[dataset].of(Lifecycle)
    if changes and changes[-1].change == "DROP" and not visit.staged:
        what = translatable(
            "The last run to change {dataset} dropped it: {run}.", dataset=str(dataset), run=seen
        )
        yield kinds.DROPPED.about("dataset", dataset, what)

    def code_and_inputs(writer: Run) -> object:
        return writer.profile.signed(writer.commit), writer.commit, writer.profile.datasets.inputs_of(dataset)

    tied = graph.writes(dataset, visit.part).tied_with(run)
    if rivals := [
        run_seen(rival, dataset, name_of).in_words()
        for rival in tied
        if code_and_inputs(rival) != code_and_inputs(run)
    ]:
        what = translatable(
            "{dataset} comes either from {run}, or from {others}.",
            dataset=str(dataset),
            run=seen,
            others=some(rivals),
        )
        yield kinds.AMBIGUOUS.about("dataset", dataset, what)
    rewritten = [
        str(source.dataset)
        for source in visit.inputs
        if source.run
        and not source.staged
        and graph.writes(source.dataset, source.part).last_by(source.run.ended - 1, run)
    ]
    if not run.profile.has_start and rewritten:
        what = translatable(
            "The run behind {dataset} has no start, so it may have read an older {inputs}.",
            dataset=str(dataset),
            inputs=some(rewritten),
        )
        yield START_UNSEEN.about("dataset", dataset, what)


def _step_findings(step: Step) -> Iterator[Finding]:
    dataset = step.dataset
    if step.ended == "depth-limit":
        what = translatable("The branch through {dataset} stops at the depth limit.", dataset=dataset)
        yield DEPTH_LIMIT.about("dataset", dataset, what)
    elif step.ended == "unproduced" and (earlier := step.produced_earlier):
        what = translatable(
            "Nothing in the window produced {dataset}, but an earlier run did: {run}.",
            dataset=dataset,
            run=earlier.in_words(),
        )
        fix = translatable("Start the window at {day} or before.", day=earlier.when.date())
        yield kinds.UNPRODUCED.about("dataset", dataset, what, fix=fix)
    elif step.ended == "unproduced":
        what = (
            translatable("Nothing in the window produced {dataset} before it was read.")
            if step.depth
            else translatable("Nothing in the window produced {dataset}.")
        )
        yield kinds.UNPRODUCED.about("dataset", dataset, what.filled(dataset=dataset))
    if step.partial_writes:
        runs = some(run.in_words() for run in reversed(step.partial_writes))
        yield kinds.PARTIAL_WRITE.about(
            "dataset",
            dataset,
            translatable("{dataset} may hold a partial write: {runs}.", dataset=dataset, runs=runs),
        )


def _run_findings(dataset: str, run: Production, *, no_inputs: bool, is_old: bool) -> Iterator[Finding]:
    faults = [
        (
            not run.code.commit,
            kinds.NO_COMMIT,
            translatable("{dataset} comes from {job} at {time}, which reported no commit."),
        ),
        (
            run.signed is None,
            kinds.SIGNATURE_UNKNOWN,
            translatable(
                "{dataset} comes from {job} at {time}, which did not say whether its commit was signed."
            ),
        ),
        (
            run.signed is False,
            kinds.UNSIGNED,
            translatable("{dataset} comes from {job} at {time}, whose commit was unsigned."),
        ),
        (
            no_inputs,
            kinds.NO_INPUTS,
            translatable("{dataset} comes from {job} at {time}, which named no inputs."),
        ),
    ]
    if run.possible_inputs:
        what = translatable(
            "{dataset} comes from {job} at {time}, which named no inputs. "
            "Other actions of its application read {inputs}.",
            inputs=some(run.possible_inputs),
        )
        faults[-1] = (no_inputs, kinds.NO_INPUTS, what)
    for applies, kind, what in faults:
        if applies:
            filled = what.filled(dataset=dataset, job=run.job, time=run.when)
            yield kind.about(
                "dataset", dataset, filled, fix=kinds.REPLACE if is_old and kind != kinds.NO_INPUTS else None
            )

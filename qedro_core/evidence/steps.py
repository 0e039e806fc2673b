"""Makes steps, such as queries or Spark's actions, part of their parent's run."""

from collections import defaultdict
from dataclasses import replace

from msgspec.structs import replace as changed

from qedro_core.evidence.history import MergedFacets, Profile, RunDatasets
from qedro_core.evidence.profiles import SPARK_ACTIONS
from qedro_core.evidence.run_datasets import PLAIN_WRITE
from qedro_core.model.dataset_keys import WHOLE, DatasetPart
from qedro_core.model.facts import (
    Check,
    ExtractionFailed,
    JobTag,
    Lifecycle,
    ModelVersion,
    OverwritesParts,
    RanSql,
    Signature,
)
from qedro_core.model.identity import Name, sorted_names
from qedro_core.model.walks import reached

# It outranks whatever the parent says of its own commit.
UNSIGNED = MergedFacets((("step", Signature(rank=-1, signed=False)),))


def with_steps(parent: Profile, steps: tuple[tuple[Name, Profile], ...]) -> Profile:
    """Each step comes with its job, in the order in which they ended."""
    whole, failed, unended = parent, {}, set[Name]()
    for job, step in steps:
        whole = _with_step(whole, step)
        if step.outcome == "failed":
            failed[job, step.datasets.reads] = set(step.datasets.writes)
        elif step.outcome != "completed":
            unended.update(step.datasets.writes)
        else:
            unended.difference_update(step.datasets.writes)
            # One that failed early may not have named its inputs yet.
            for reads in (step.datasets.reads, ()):
                failed.pop((job, reads), None)
            for outputs in failed.values():
                outputs -= {name for name in outputs if _is_replaced_by(step, name)}
    if flows := _flows_of_statements(parent.datasets, [step for _, step in steps]):
        whole = replace(whole, datasets=replace(whole.datasets, flows=flows))
    if not (failed or unended):
        return whole
    unfinished = whole.datasets.unfinished.union(unended, *failed.values())
    return replace(
        whole, has_failed_step=bool(failed), datasets=replace(whole.datasets, unfinished=unfinished)
    )


def _is_replaced_by(step: Profile, dataset: Name) -> bool:
    return any(
        change.clears for change in step.datasets.output_facets.get(dataset, MergedFacets()).of(Lifecycle)
    )


def _flows_of_statements(script: RunDatasets, steps: list[Profile]) -> dict[Name, tuple[Name, ...]]:
    """The inputs of each output, where the steps are statements that account for all of a script's datasets.

    A parent that names no dataset may be a program, which can carry rows from one statement to another.
    """
    used = [step.datasets for step in steps]
    is_exact = (
        script.writes
        and not any(step.kind.kind in SPARK_ACTIONS or step.facets.of(ExtractionFailed) for step in steps)
        and {name for own in used for name in own.reads} >= {*script.reads}
        and {name for own in used for name in own.writes} >= {*script.writes}
    )
    if not is_exact:
        return {}
    # What a statement read into a variable, or into a table without a name, may be in any output.
    loose = {name for own in used if not own.writes for name in own.reads}
    sources: dict[Name, set[Name]] = defaultdict(set)
    for own in used:
        for output in own.writes:
            sources[output].update(loose, own.inputs_of(output), script.flows.get(output, ()))
    # A table in between may be gone, or be filled anew, by the script's end.
    return {
        output: sorted_names(reached(direct, lambda source: sources.get(source, ())))
        for output, direct in sources.items()
        if direct
    }


def _with_step(parent: Profile, step: Profile) -> Profile:
    taken = MergedFacets(
        tuple(
            item
            for item in step.facets.current
            if isinstance(
                item[1], Check | ModelVersion | ExtractionFailed | RanSql | OverwritesParts | JobTag
            )
        )
    )
    if step.signed() is False:
        taken += UNSIGNED
    if not (step.datasets or taken.current):
        return parent
    return replace(
        parent, facets=parent.facets + _as_run(taken, step), datasets=_joined_datasets(parent.datasets, step)
    )


def _as_run(merged: MergedFacets, step: Profile) -> MergedFacets:
    """The checks of an aborted step were skipped, whatever became of its parent."""
    if step.outcome != "aborted":
        return merged
    facts = (
        (key, changed(fact, held=None) if isinstance(fact, Check) else fact) for key, fact in merged.current
    )
    return changed(merged, current=tuple(facts))


def _joined_datasets(ours: RunDatasets, step: Profile) -> RunDatasets:
    theirs, completed = step.datasets, step.outcome == "completed"
    merged, written, first_step = dict(ours.facets), dict(ours.output_facets), dict(ours.first_step)
    cleared, parts_written = dict(ours.cleared_unread), dict(ours.parts_written)
    for name, more in theirs.facets.items():
        merged[name] = merged.get(name, MergedFacets()) + _as_run(more, step)
    for name in theirs.reads:
        first_step.setdefault(name, "read")
        cleared.setdefault(name, False)
    for name, more in theirs.output_facets.items():
        written[name] = written.get(name, MergedFacets()) + _as_written(more, completed=completed)
        if name in ours.parts_written or name in theirs.parts_written:
            parts = parts_written[name] = dict(
                ours.parts_of_output(name) if name in ours.output_facets else {}
            )
            for part, facets in theirs.parts_of_output(name).items():
                parts[part] = parts.get(part, MergedFacets()) + _as_written(facets, completed=completed)
        if completed:
            first_step.setdefault(name, "write")
            if any(lifecycle.clears for lifecycle in more.of(Lifecycle)):
                cleared.setdefault(name, True)
    unfinished = ours.unfinished - theirs.output_facets.keys()
    if not completed:
        unfinished = ours.unfinished | (theirs.output_facets.keys() - ours.output_facets.keys())
    flows = {name: sources for name, sources in ours.flows.items() if name not in theirs.output_facets}
    reads = sorted_names({*ours.reads, *theirs.reads})
    return RunDatasets(
        reads=reads,
        writes=sorted_names(written),
        facets=merged,
        output_facets=written,
        flows=flows,
        unfinished=frozenset(unfinished),
        first_step=first_step,
        cleared_unread=cleared,
        parts_read=_parts_read(ours, theirs),
        parts_written=parts_written,
        dropped_by_table_name=ours.dropped_by_table_name | theirs.dropped_by_table_name,
    )


def _as_written(facets: MergedFacets, *, completed: bool) -> MergedFacets:
    return facets if completed and facets.of(Lifecycle) else PLAIN_WRITE


def _parts_read(*readers: RunDatasets) -> dict[Name, tuple[DatasetPart, ...]]:
    parts = {
        name: {part for reader in readers if name in reader.reads for part in reader.parts_of_input(name)}
        for in_parts in readers
        for name in in_parts.parts_read
    }
    return {name: tuple(sorted(read)) for name, read in parts.items() if WHOLE not in read}

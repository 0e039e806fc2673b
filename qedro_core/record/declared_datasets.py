"""Gives the runs of a job the datasets that its rule says it `reads` and `writes`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from qedro_core.documents.rules import DatasetRules, Rule
from qedro_core.documents.settings import Settings
from qedro_core.errors import UsageError
from qedro_core.evidence.actions import only_writing
from qedro_core.evidence.finding_datasets import datasets_called
from qedro_core.evidence.history import History, MergedFacets, RunDatasets
from qedro_core.model.identity import Name, mask, sorted_names
from qedro_core.record.jobs import job_ruler, only_checks_or_starts_jobs
from qedro_core.wording import some


def add_declared_datasets(history: History, settings: Settings) -> None:
    """Changes the history, so that every report follows these datasets too."""
    if not any(rule.names("reads") or rule.names("writes") for rule in settings.jobs):
        return
    ruled, reported = job_ruler(history, settings), history.all_datasets()

    @cache
    def datasets(text: str, rule: str) -> Sequence[Name]:
        if "*" in text:
            pattern = DatasetRules([Rule(own) for own in (text, f"*.{text}")])
            if found := [name for name in reported if pattern.matching(history.names_of(name))]:
                return found
            raise UsageError(f"the job rule '{rule}' names {mask(text)}, which matches no dataset")
        called = datasets_called(text, history, reported)
        if len(called) > 1:
            raise UsageError(
                f"the job rule '{rule}' names the dataset {mask(text)}, which could be {some(called, 10)}: "
                "give more of its name"
            )
        if called:
            return called
        name = history.names.add(Name.parse(text).masked())
        history.unreported_datasets.setdefault(name, rule)
        return [name]

    for series in history.all_series():
        (_, rule), profile = ruled(series.job), series.profile
        if not (profile.failed_before_it_began or only_checks_or_starts_jobs(series, history)):
            reads, writes = (
                {name for text in rule.names(key) for name in datasets(text, rule.pattern)}
                for key in ("reads", "writes")
            )
            if reads or writes:
                series.profile = replace(profile, datasets=_with_declared(profile.datasets, reads, writes))
                for action in series.actions:
                    declared = _with_declared(action.profile.datasets, reads, set())
                    action.profile = replace(action.profile, datasets=declared)
                if series.actions and (more := series.profile.datasets.declared_writes):
                    series.actions.append(
                        replace(series, profile=only_writing(series.profile, more), actions=[])
                    )


def _with_declared(used: RunDatasets, reads: set[Name], writes: set[Name]) -> RunDatasets:
    return replace(
        used,
        reads=sorted_names({*used.reads, *reads}),
        writes=sorted_names({*used.writes, *writes}),
        facets=dict.fromkeys((*reads, *writes), MergedFacets()) | used.facets,
        output_facets=dict.fromkeys(writes, MergedFacets()) | used.output_facets,
        flows={output: sorted_names({*inputs, *reads}) for output, inputs in used.flows.items()},
        declared_reads=frozenset(reads.difference(used.reads)),
        declared_writes=frozenset(writes.difference(used.writes)),
    )

"""Chooses the purpose and legal basis that count for a run, where its events declare several."""

from collections.abc import Iterable, Iterator, Sequence

from qedro_core.evidence.history import MergedFacets, RunDeclarations
from qedro_core.model.facts import Declaration, Fact, JobKind
from qedro_core.model.identity import Name

NOTHING_DECLARED = RunDeclarations((), "", ())
OF_A_NODE = "dbt-meta"

_WHOLE_WORKFLOW = "airflow-tags of a whole workflow"
# The more specific a declaration is, the stronger. A plugin's own `via` ranks after all of these.
_RANKS = {
    via: rank for rank, via in enumerate(["processing", "airflow-tags", OF_A_NODE, _WHOLE_WORKFLOW, "tags"])
}

_FacetAndFact = tuple[str, Declaration]


def declared(facets: MergedFacets, kind: JobKind, job: Name | None, parent: Name | None) -> RunDeclarations:
    if job is None:
        return NOTHING_DECLARED
    task = None if kind.kind == "DAG" else task_id(job, parent)
    own = _own(facets.current, task)
    strongest, rank = _strongest(own)
    pairs = tuple(fact for _, fact in strongest)
    withdrawn = (
        tuple(fact for _, fact in _strongest(_own(facets.withdrawn, task))[0]) if facets.withdrawn else ()
    )
    overruled = _overruled(own, pairs) if len(own) > len(pairs) else ()
    return RunDeclarations(pairs, strongest[-1][0] if strongest else "", withdrawn, rank, overruled)


def declared_by_task(facets: MergedFacets, job: Name, parent: Name | None) -> RunDeclarations:
    """What a task that ran several nodes declares for all of them. One node's declaration is left out."""
    own = [item for item in _own(facets.current, task_id(job, parent)) if item[1].via != OF_A_NODE]
    of_nodes = {(fact.purpose, fact.legal_basis) for fact in facets.of(Declaration) if fact.via == OF_A_NODE}
    own = [
        item
        for item in own
        if item[1].via != "processing" or (item[1].purpose, item[1].legal_basis) not in of_nodes
    ]
    strongest, rank = _strongest(_without_copies_of_the_workflows(own))
    return RunDeclarations(
        tuple(fact for _, fact in strongest), strongest[-1][0] if strongest else "", (), rank
    )


def inherited(own: RunDeclarations, of_task: RunDeclarations) -> RunDeclarations:
    """The declarations of a node, together with those of the task that ran it."""
    if not (own.pairs and of_task.pairs):
        return of_task if of_task.pairs and not own.withdrawn else own
    # The dbt package sends a node's `meta` in the facet `processing`, which does not make it stronger.
    is_stronger = of_task.rank < max(own.rank, _RANKS[OF_A_NODE])
    stronger, weaker = (of_task, own) if is_stronger else (own, of_task)
    return stronger._replace(overruled=stronger.overruled + _contradicting(weaker.pairs, stronger.pairs))


def task_id(job: Name, parent: Name | None) -> str:
    """Workflow and task ids may both hold dots, so only the parent's name shows where to cut."""
    if parent and job.name.startswith(f"{parent.name}."):
        return job.name[len(parent.name) + 1 :]
    return job.name.partition(".")[2]


def job_of_task(workflow: Name, task: str) -> Name:
    return Name(workflow.namespace, f"{workflow.name}.{task}")


def read_as_tasks(job: Name) -> Iterator[tuple[Name, str]]:
    """Each workflow and task id that the job's name could be made of."""
    for cut, letter in enumerate(job.name):
        if letter == ".":
            yield Name(job.namespace, job.name[:cut]), job.name[cut + 1 :]


def _own(facts: tuple[tuple[str, Fact], ...], task: str | None) -> list[_FacetAndFact]:
    """Without the declarations that a workflow made for its other tasks."""
    return [
        (facet, fact)
        for facet, fact in facts
        if type(fact) is Declaration and (fact.task is None or (task is not None and fact.task in ("", task)))
    ]


def _strongest(own: list[_FacetAndFact]) -> tuple[list[_FacetAndFact], int]:
    if len(own) < 2:
        return own, _strength(own[0][1])[0] if own else 0
    if any(fact.via == OF_A_NODE for _, fact in own):
        own = _without_copies_of_halves(_without_copies_of_the_workflows(own))
    best = min(_strength(fact) for _, fact in own)
    own = [(facet, fact) for facet, fact in own if _strength(fact) == best]
    return [
        (facet, fact) for facet, fact in own if not any(_completes(other, fact) for _, other in own)
    ], best[0]


def _without_copies_of_the_workflows(own: list[_FacetAndFact]) -> list[_FacetAndFact]:
    """A transformer copies a workflow's declaration into `processing`, which must not then beat a node's."""
    if any(fact.task for _, fact in own):
        return own
    for_all_tasks = {(fact.purpose, fact.legal_basis) for _, fact in own if fact.task == ""}
    return [
        (facet, fact)
        for facet, fact in own
        if fact.via != "processing" or (fact.purpose, fact.legal_basis) not in for_all_tasks
    ]


def _without_copies_of_halves(own: list[_FacetAndFact]) -> list[_FacetAndFact]:
    """Earlier releases put such a pair into `processing`, which does not make it one."""
    halves = {(fact.purpose, fact.legal_basis) for _, fact in own if fact.in_halves}
    return [
        (facet, fact)
        for facet, fact in own
        if fact.via != "processing" or (fact.purpose, fact.legal_basis) not in halves
    ]


def _overruled(own: list[_FacetAndFact], pairs: tuple[Declaration, ...]) -> tuple[Declaration, ...]:
    """A task's exception to its workflow's declaration is meant, so only the strongest of each `via`
    counts.
    """
    others = {fact.via for _, fact in own} - {pair.via for pair in pairs}
    best = (
        fact
        for via in sorted(others)
        for _, fact in _strongest([item for item in own if item[1].via == via])[0]
    )
    return _contradicting(best, pairs)


def _contradicting(weaker: Iterable[Declaration], pairs: Sequence[Declaration]) -> tuple[Declaration, ...]:
    def differ(first: str | None, second: str | None) -> bool:
        return bool(first and second and first != second)

    return tuple(
        other
        for other in weaker
        if all(
            differ(other.purpose, pair.purpose) or differ(other.legal_basis, pair.legal_basis)
            for pair in pairs
        )
    )


def _completes(full: Declaration, partial: Declaration) -> bool:
    """Whether `partial` only lacks the purpose or the basis, and agrees with `full` on the other."""
    whole, part = (full.purpose, full.legal_basis), (partial.purpose, partial.legal_basis)
    return (
        all(whole)
        and not all(part)
        and all(given in (None, other) for given, other in zip(part, whole, strict=True))
    )


def _strength(declaration: Declaration) -> tuple[int, str, bool]:
    """Lower is stronger."""
    for_all_tasks = declaration.task == ""
    via = _WHOLE_WORKFLOW if for_all_tasks and declaration.via == "airflow-tags" else declaration.via
    return _RANKS.get(via, len(_RANKS)), via, for_all_tasks

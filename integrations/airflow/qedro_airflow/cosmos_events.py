"""Recognises the events of Cosmos tasks, and finds the declaration of the model that a task ran."""

from typing import Any

from openlineage.client.serde import Serde

from qedro_airflow.tag_format import Pair


def runs_dbt(event: Any) -> bool:
    """Whether the task is Cosmos's. A subclass of its operators shows that only in its last event."""
    return "dbt_run" in (event.run.facets or {}) or _operator_path(event).startswith("cosmos.")


def pair_of_model(event: Any, dag_pair: Pair | None) -> Pair | None:
    """The pair of the one model or snapshot that the task ran: its own, or else the DAG's.

    None where the event does not show such a model. Cosmos names none in a START or for a seed, and
    merges all the nodes of a task into one event, with the `meta` of any one of them.
    """
    tested = any(_has_assertions(dataset) for dataset in event.inputs or ())
    # A build also runs seeds, which leave no trace in the event.
    builds = _operator_path(event).rpartition(".")[2].startswith("DbtBuild")
    if len(event.outputs or ()) != 1 or tested or builds or "dbt_node" not in event.job.facets:
        return None
    # Imported here, so that the events of other tasks do not wait for the core to load.
    from qedro_core import Declaration
    from qedro_dbt.facets import read_meta

    tags = event.run.facets.get("tags")
    for fact in read_meta(Serde.to_dict(tags) if tags else {}):
        if isinstance(fact, Declaration):
            return None if fact.in_halves else Pair(fact.purpose, fact.legal_basis)
    return dag_pair


def _operator_path(event: Any) -> str:
    task = getattr((event.run.facets or {}).get("airflow"), "task", None) or {}
    return str(task.get("operator_class_path", ""))


def _has_assertions(dataset: Any) -> bool:
    return "dataQualityAssertions" in (dataset.facets or {}) | (getattr(dataset, "inputFacets", None) or {})

"""The declaration as arguments of an operator."""

from collections.abc import Iterator
from typing import Any, Self

from art30_emit.declaration import Classification, Ids
from qedro_airflow import mistakes
from qedro_airflow.compat import BaseOperator, empty_lineage
from qedro_airflow.dag_tags import (
    DECLARED_ARGUMENTS,
    exempt_from_dag_pair,
    own_declaration,
    without_borrowed_half,
)
from qedro_airflow.lineage import ON_COMPLETE, ON_FAILURE, ON_START, adding_declaration
from qedro_airflow.tag_format import Pair


class Art30Mixin(BaseOperator):
    """Makes an operator emit the `processing` facet, and datasets with their tags, beside its own lineage.

    Give the five values as arguments, or as attributes of the class.
    """

    purpose: str | None = None
    legal_basis: str | None = None
    reads: Ids | None = None
    writes: Ids | None = None
    classify: Classification | None = None

    _finds_datasets = False
    _pair_is_whole = True

    def __init_subclass__(cls, **kwargs: Any) -> None:
        """Wraps the methods of every subclass, so that no override or order of bases drops the facet."""
        super().__init_subclass__(**kwargs)
        for name in (ON_START, ON_COMPLETE, ON_FAILURE):
            if name in vars(cls) or any(
                hasattr(base, name) and not issubclass(base, Art30Mixin) for base in cls.__bases__
            ):
                cls._finds_datasets = True
            setattr(cls, name, adding_declaration(name, vars(cls).get(name) or _inherited(cls, name)))

    def __new__(cls, *_: Any, **kwargs: Any) -> Self:
        """Only here are the arguments still without what Airflow adds from `default_args`."""
        task = super().__new__(cls)
        vars(task)["_typed"] = {key: kwargs[key] for key in (*Pair._fields, "default_args") if key in kwargs}
        return task

    def __init__(
        self,
        *,
        purpose: str | None = None,
        legal_basis: str | None = None,
        reads: Ids | None = None,
        writes: Ids | None = None,
        classify: Classification | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        given = dict(zip(DECLARED_ARGUMENTS, (purpose, legal_basis, reads, writes, classify), strict=True))
        is_mapped, typed = getattr(self, "_BaseOperator__from_mapped", False), vars(self).pop("_typed", {})
        # Airflow 2 gives a mapped task its group only as an argument.
        group = self.task_group or kwargs.get("task_group")
        given = without_borrowed_half(given, (self.get_dag(), group), {} if is_mapped else typed)
        for name, value in self._overrides(given).items():
            setattr(self, name, list(value) if isinstance(value, Iterator) else value)
        subject, declared = f"task {self.task_id!r}", own_declaration(self)
        if is_mapped:
            # A mapped task is built when it runs, where an error would fail it.
            mistakes.warn(subject, mistakes.faults(declared))
        else:
            mistakes.refuse_faults(subject, declared)
            if dag := self.get_dag():
                exempt_from_dag_pair(dag, [self])
        mistakes.warn(
            subject, declared.warnings + (declared.unused_tag_warnings() if lists_all_datasets(self) else [])
        )

    @classmethod
    def _overrides(cls, given: dict[str, Any]) -> dict[str, Any]:
        """The arguments that replace the class's attributes."""
        values = {name: value for name, value in given.items() if value is not None}
        if cls._pair_is_whole and values.keys() & {"purpose", "legal_basis"}:
            return {"purpose": None, "legal_basis": None} | values
        return values

    def get_openlineage_facets_on_start(self) -> Any:
        inherited = getattr(super(), ON_START, None)
        return (inherited and inherited()) or empty_lineage()

    def get_openlineage_facets_on_complete(self, task_instance: Any) -> Any:
        inherited = getattr(super(), ON_COMPLETE, None)
        return inherited(task_instance) if inherited else self.get_openlineage_facets_on_start()

    def get_openlineage_facets_on_failure(self, task_instance: Any) -> Any:
        inherited = getattr(super(), ON_FAILURE, self.get_openlineage_facets_on_complete)
        return inherited(task_instance)


def lists_all_datasets(task: Any) -> bool:
    """Whether `reads` and `writes` are all that a tag could refer to, as far as parsing can tell."""
    finds = getattr(getattr(task, "operator_class", None), "_finds_datasets", False)
    return not (finds or task.inlets or task.outlets)


def _inherited(cls: type[Any], name: str) -> Any:
    """Calls the inherited method, found at each call since a subclass may add bases behind this one."""
    return lambda task, *args, **kwargs: getattr(super(cls, task), name)(*args, **kwargs)

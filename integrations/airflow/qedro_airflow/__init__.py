"""Declare the purposes of Airflow tasks, and write the record from a DAG."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from qedro_airflow.declaring import declare
    from qedro_airflow.mixin import Art30Mixin
    from qedro_airflow.nightly import ArchiveOperator, NotifyOperator, SurveyOperator
    from qedro_airflow.operators import Art30Operator
    from qedro_airflow.record import RopaOperator
    from qedro_airflow.transformer import ProcessingTransformer

__all__ = [
    "ArchiveOperator",
    "Art30Mixin",
    "Art30Operator",
    "NotifyOperator",
    "ProcessingTransformer",
    "RopaOperator",
    "SurveyOperator",
    "declare",
]

# Loaded on first use: every `qedro` command imports this package, and must not pay for Airflow.
_MODULES = {
    "Art30Mixin": "mixin",
    "Art30Operator": "operators",
    "ProcessingTransformer": "transformer",
    "RopaOperator": "record",
    "ArchiveOperator": "nightly",
    "NotifyOperator": "nightly",
    "SurveyOperator": "nightly",
    "declare": "declaring",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})

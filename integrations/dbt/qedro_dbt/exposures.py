"""Reads the exposures that the package and dbt-ol put on a dataset."""

import json
from collections.abc import Iterator
from typing import Any

from qedro_core import Exposure, Fact, Unreadable, translatable

KEYS = ("recipient", "transfer", "residency")


def read_exposures(facet: dict[str, Any]) -> Iterator[Fact]:
    """dbt-ol's facet has the same shape as the package's, but only the names."""
    entries = facet.get("exposures")
    for entry in entries if isinstance(entries, list) else ():
        if isinstance(entry, dict) and isinstance(name := entry.get("name"), str) and name:
            misread = misread_keys(entry)
            for key in misread:
                yield Unreadable(
                    translatable(
                        "the {key} of the dbt exposure '{name}' is true or false to YAML; "
                        "put the value in quotes",
                        key=key,
                        name=name,
                    )
                )
            recipient, transfer, residency = (
                None if key in misread else as_text(entry.get(key)) for key in KEYS
            )
            yield Exposure(name, recipient, transfer, residency)


def misread_keys(entry: dict[str, Any]) -> list[str]:
    """To YAML, `country: NO` is false, which is no place."""
    return [key for key in KEYS if _holds_a_boolean(entry.get(key))]


def _holds_a_boolean(value: object) -> bool:
    if isinstance(value, dict | list):
        return any(map(_holds_a_boolean, value.values() if isinstance(value, dict) else value))
    return isinstance(value, bool)


def as_text(value: object) -> str | None:
    if isinstance(value, str):
        return value.strip() or None
    return json.dumps(value, ensure_ascii=False) if value else None

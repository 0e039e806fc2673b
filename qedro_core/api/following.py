"""Finds out whether the record in a seal follows from the events and documents inside it."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from qedro_core.api.sealed import READING_HOOKS, SealedRecord, sealed_evidence
from qedro_core.errors import QedroError, cause
from qedro_core.plugins import plugins
from qedro_core.record.content.of_json import Json
from qedro_core.record.content.sealed import of_one_entity
from qedro_core.reports.fingerprint import FINGERPRINT_PATTERN, fingerprint_of
from qedro_core.reports.verification.differences import differences
from qedro_core.stored.older_reports import without_later_fields
from qedro_core.stored.seal import contents
from qedro_core.stored.seal.bag import BagFiles
from qedro_core.stored.seal.opening import inputs_of
from qedro_core.wording import Message, some, translatable


class Rebuilt(NamedTuple):
    record: SealedRecord | None
    """None if it cannot be built."""
    differences: list[Message]
    """Empty if the sealed record follows."""


def rebuilt_from(files: BagFiles, description: contents.SealDescription) -> Rebuilt:
    record = None
    missing = sorted(inputs_of(files, description) - files.keys())
    found = [translatable("{file} is missing.", file=name) for name in missing]
    # A seal may hold anything, also values that Qedro never writes.
    try:
        record = SealedRecord(files, description, sealed_evidence(files, description.source))
    except Exception as error:
        what = translatable("Its events and documents give no record: {cause}.")
        found.append(what.filled(cause=_cause(error)))
    try:
        found += _differences(files, description, record) if record else ()
    except KeyError as error:
        found.append(translatable("The sealed record is not whole: it lacks {key}.", key=_cause(error)))
    except (AttributeError, TypeError):
        found.append(translatable("The sealed record has a value of the wrong type."))
    except Exception as error:
        found.append(translatable("The sealed record cannot be read: {cause}.", cause=_cause(error)))
    if found and (lacking := sorted({*description.plugins} - {*plugins().offering(*READING_HOOKS)})):
        what = translatable("It was made with plugins that are not installed here: {names}.")
        found.append(what.filled(names=some(lacking, None)))
    return Rebuilt(record, found)


def _differences(
    files: BagFiles, description: contents.SealDescription, record: SealedRecord
) -> list[Message]:
    stored: dict[str, Json] = {}
    found: list[Message] = []
    for name, view in description.records().items():
        stored[view], has_a_key_twice = _json_in(files, name, view)
        if (rebuilt := record.json(view)) != files[name]:
            as_it_was_known = without_later_fields(json.loads(rebuilt), stored[view])
            found += differences(stored[view], as_it_was_known, record.settings.glossary)
        if has_a_key_twice:  # A person would read the first value, and a program the last.
            found.append(translatable("{file} has a key twice, so it says two things.", file=name))
    # Other facts have another fingerprint, which need not be said too.
    return list(dict.fromkeys(found or _about_fingerprints(files, description, record, stored)))


def _json_in(files: BagFiles, name: str, view: str) -> tuple[Json, bool]:
    """The record, and whether any of its objects has a key twice."""
    repeats = 0

    def counting_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        nonlocal repeats
        repeats += len(pairs) - len(members := dict(pairs))
        return members

    if name not in files:
        raise QedroError(f"{name} is missing")
    record: Json = json.loads(files[name], object_pairs_hook=counting_repeats)
    if record["qedro"]["view"] != view:
        raise QedroError(f"{name} does not have the view '{view}'")
    return record, bool(repeats)


def _about_fingerprints(
    files: BagFiles, description: contents.SealDescription, record: SealedRecord, stored: dict[str, Json]
) -> Iterator[Message]:
    stated, glossary = contents.fingerprint_in(files), record.settings.glossary
    shown = {
        *re.findall(FINGERPRINT_PATTERN, files.get(contents.README, b"").decode(errors="replace")),
        *(sealed["fingerprint"] for sealed in stored.values() if "fingerprint" in sealed),
    }
    if not stated or shown - {stated, *(copy.fingerprint for copy in description.entities.values())}:
        yield translatable("The seal states no fingerprint, or different ones for the same record.")
    if not (stated and description.fingerprint_version):
        return
    # The two records have the same facts, so the paper may have the fingerprint of either.
    if stated != record.copy.fingerprint and stated != fingerprint_of(stored["purposes"], glossary):
        what = translatable("The fingerprint {fingerprint} is not that of the sealed record and documents.")
        yield what.filled(fingerprint=stated)
    for entity in dict.fromkeys((*record.entities(), *description.entities)):
        sealed = description.entities.get(entity)
        if not (sealed and entity in record.entities() and _is_right(sealed, entity, stored, record)):
            what = translatable("The fingerprint or the mark of the copy for '{entity}' is missing or wrong.")
            yield what.filled(entity=entity)


def _is_right(
    sealed: contents.EntityCopy, entity: str, stored: dict[str, Json], record: SealedRecord
) -> bool:
    copy = record.copy_for(entity)
    if sealed.complete != copy.complete:
        return False
    part = of_one_entity(stored["purposes"], entity, has_mark=sealed.complete)
    return sealed.fingerprint == copy.fingerprint or sealed.fingerprint == fingerprint_of(
        part, record.settings.glossary
    )


def _cause(error: Exception) -> str:
    return str(cause(error)).encode(errors="backslashreplace").decode().rstrip(".")

"""Reads the `processing` facet, and the tags of jobs, runs and datasets."""

import re
from collections.abc import Iterator
from functools import partial

from qedro_core.evidence.facets.members import (
    Facet,
    content,
    says_otherwise,
    text_of,
    under,
)
from qedro_core.model.facts import (
    FacetReader,
    Fact,
    JobTag,
    ModelVersion,
    Tag,
    Unreadable,
    declaration,
)
from qedro_core.model.fields import fields
from qedro_core.wording import translatable

ERASURE, BARE = "erasure", "true"
"""The key of the tag that vouches for a deletion, and its value where it names no dataset."""

_IS_A_PRINTED_LIST = re.compile(r"""\[\s*['"].*\]""").fullmatch
_KEYS_WITH_A_MEANING = {ERASURE, *(field.key for field in fields("classification"))}


def _tag_entries(facet: Facet) -> Iterator[tuple[str, Facet] | Unreadable]:
    for entry in content(facet, "tags"):
        if isinstance(entry, Unreadable):
            yield entry
        elif says_otherwise(entry, "value", "key", "source", "field"):
            yield Unreadable(translatable("a tag has no 'value'"))
        elif key := text_of(entry.get("key")):
            yield key.lower(), entry
        elif entry.get("value") is not None:
            yield Unreadable(translatable("a tag has no key"))


def _is_only_a_word(entry: Facet) -> bool:
    """A dbt tag has no value. dbt-ol sends it with the value `true`, which is no purpose and no version."""
    return str(entry.get("value")).lower() == "true" and entry.get("source") == "DBT"


def read_processing(facet: Facet) -> list[Fact]:
    return declaration("processing", facet.get("purpose"), facet.get("legal_basis"))


def read_declaring_tags(facet: Facet) -> Iterator[Fact]:
    values: dict[str, list[object]] = {"purpose": [], "legal_basis": []}
    for item in _tag_entries(facet):
        if isinstance(item, Unreadable):
            yield item
        elif (
            item[0] in values and not _is_only_a_word(item[1]) and (value := item[1].get("value")) is not None
        ):
            blank = isinstance(value, str) and not value.strip()
            if not blank and value not in values[item[0]]:
                values[item[0]].append(value)
    purposes, bases = values.values()
    if len(purposes) > 1 and len(bases) > 1:
        yield Unreadable(
            translatable("several purpose and legal_basis tags do not say which belong together")
        )
        return
    for purpose in purposes:
        for basis in bases:
            yield from declaration("tags", purpose, basis)


def read_model_tag(place: str, facet: Facet) -> Iterator[Fact]:
    for item in _tag_entries(facet):
        if not isinstance(item, Unreadable) and item[0] == "model_version" and not _is_only_a_word(item[1]):
            if version := text_of(value := item[1].get("value")):
                yield ModelVersion(version, f"{place} tag model_version")
            elif not isinstance(value, str | None):
                yield Unreadable(translatable("the tag model_version is not text"))


def read_dataset_tags(facet: Facet) -> Iterator[Fact]:
    for item in _tag_entries(facet):
        if isinstance(item, Unreadable):
            yield item
            continue
        key, entry = item
        values = entry.get("value")
        for value in values if isinstance(values, list) else [values]:
            if text := str(value).lower() if isinstance(value, bool) else text_of(value):
                yield Tag(key, text, text_of(entry.get("field")))
            elif not isinstance(value, str | None):
                yield Unreadable(translatable("a tag's value is neither text nor a list of texts"))


def read_job_tags(facet: Facet) -> Iterator[Fact]:
    for item in _tag_entries(facet):
        if isinstance(item, Unreadable):
            continue
        key, value = item[0], item[1].get("value")
        if key.startswith(f"{ERASURE}="):  # Airflow sends a DAG's tag whole, as the key.
            key, value = ERASURE, str(item[1]["key"]).partition("=")[2]
        if key == ERASURE:
            texts = value if isinstance(value, list) else [value]
            names = (name for text in texts if text is not None for name in _names_in(str(text)))
            yield from (JobTag(key, BARE if name.lower() == BARE else name) for name in names if name)
        elif key.isidentifier() and not _is_only_a_word(item[1]):
            yield JobTag(key, (text_of(value) or "") if key in _KEYS_WITH_A_MEANING else "")


def _names_in(text: str) -> Iterator[str]:
    """A program may have printed its list, as `["a", "b"]`."""
    if _IS_A_PRINTED_LIST(text := text.strip()):
        return (name.strip(" '\"") for name in text[1:-1].split(","))
    return map(str.strip, text.split(","))


def has_no_meaning(fact: Fact) -> bool:
    """Only the key of such a tag is read, for the hint that a term of the user's own belongs on a dataset."""
    return type(fact) is JobTag and fact.key not in _KEYS_WITH_A_MEANING


_TAGS = under("tags", "key", "value", "field", "source")
READERS = [
    FacetReader("job", "processing", read_processing, needs=("purpose", "legal_basis")),
    FacetReader("job", "tags", read_declaring_tags, needs=_TAGS),
    FacetReader("job", "tags", partial(read_model_tag, "job"), needs=_TAGS),
    FacetReader("job", "tags", read_job_tags, needs=_TAGS),
    FacetReader("run", "tags", read_declaring_tags, needs=_TAGS),
    FacetReader("run", "tags", partial(read_model_tag, "run"), needs=_TAGS),
    FacetReader("run", "tags", read_job_tags, needs=_TAGS),
    FacetReader("dataset", "tags", read_dataset_tags, needs=_TAGS),
]


def is_erasure_tag(fact: object) -> bool:
    return isinstance(fact, JobTag) and fact.key == ERASURE and fact.value.lower() != "false"

"""Reads the facets of an event into facts, and gives each distinct part of the event its number."""

from collections.abc import Sequence
from typing import Any, get_args

import msgspec
from msgspec.structs import astuple

from qedro_core.evidence.envelope import Flaw, decoded_facet, facet_keys
from qedro_core.evidence.ledger import DatasetRole, Facets, Ledger, facts_of
from qedro_core.evidence.memory import Memory
from qedro_core.model.facts import (
    Code,
    DatasetVersion,
    Declaration,
    FacetReader,
    Fact,
    Invocation,
    Parent,
    Place,
    Tag,
    TaskRun,
    Unreadable,
    VersionUsed,
    WorkflowRun,
)
from qedro_core.model.identity import Name, mask
from qedro_core.model.passwords import MASK, is_secret
from qedro_core.wording import translatable

Flaws = tuple[Flaw, ...]
Numbered = tuple[Any, ...]
"""The ledger's numbers for some parts of an event, followed by what was wrong with those parts."""

MASKED: Flaw = ("credentials-masked", translatable("a password or token in a name or URL"))
_JOB_WITHOUT_NAMESPACE: Flaw = ("unusable-field", translatable("the job has no namespace"))
_DATASET_WITHOUT_NAMESPACE: Flaw = ("unusable-dataset", translatable("a dataset has no namespace"))
_DATASET_WITHOUT_NAME: Flaw = ("unusable-dataset", translatable("a dataset has no name"))
_FACET_NAMES = {
    "job": translatable("job facet '{key}'"),
    "run": translatable("run facet '{key}'"),
    "dataset": translatable("dataset facet '{key}'"),
}

# Kept out of what runs share, so that a job's thousand runs do not make a thousand profiles.
_CHANGING: dict[Place, tuple[type, ...]] = {
    "job": (Code,),
    "run": (Parent, Invocation, TaskRun, WorkflowRun),
    "dataset": (DatasetVersion,),
}
_FACT_TYPES = get_args(Fact)
_encode = msgspec.msgpack.Encoder().encode
_decode_facets = msgspec.msgpack.Decoder(Facets).decode
_checked = msgspec.msgpack.Decoder(tuple[Fact, ...]).decode


class EventNumbering:
    """Most facets repeat byte for byte, so the result for each is remembered under its bytes."""

    def __init__(self, ledger: Ledger, readers: Sequence[FacetReader]) -> None:
        self.jobs: dict[bytes, Numbered] = {}
        self.runs: dict[bytes, Numbered] = {}
        self.datasets: dict[bytes, Numbered] = {}
        self._facets: dict[tuple[Place, str, bytes], tuple[Facets, Facets, Flaws]] = {}
        self._remember = Memory(self.jobs, self.runs, self.datasets, self._facets).keep
        self._ledger = ledger
        self._readers = readers_by_facet(readers)
        self._keys = {place: facet_keys(readers, place) for place in get_args(Place)}

    def number_job(self, key: bytes, job: Any) -> Numbered:
        flaws: list[Flaw] = []
        name = _name(job, _JOB_WITHOUT_NAMESPACE, flaws) if job else None
        facets, code = self._read("job", job and job.facets, flaws)
        number_of = self._ledger.number_of
        return self._remember(
            self.jobs, key, len(key), (number_of(name), number_of(facets), number_of(code), tuple(flaws))
        )

    def number_run(self, key: bytes, raw_facets: Any) -> Numbered:
        flaws: list[Flaw] = []
        facets, links = self._read("run", raw_facets, flaws)
        number_of = self._ledger.number_of
        return self._remember(self.runs, key, len(key), (number_of(facets), number_of(links), tuple(flaws)))

    def number_datasets(self, key: bytes, event: Any) -> Numbered:
        flaws: list[Flaw] = []
        named: list[tuple[DatasetRole, Name, Facets]] = []
        versions: list[VersionUsed] = []
        roles: list[tuple[DatasetRole, Any]] = [
            ("read", event.inputs),
            ("write", event.outputs),
            ("about", event.dataset and [event.dataset]),
        ]
        for role, datasets in roles:
            for dataset in datasets or ():
                if not dataset.name or dataset.name.isspace():
                    flaws.append(_DATASET_WITHOUT_NAME)
                    continue
                holders = (dataset.facets, dataset.inputFacets, dataset.outputFacets)
                read = [self._read("dataset", holder, flaws) for holder in holders]
                name = _name(dataset, _DATASET_WITHOUT_NAMESPACE, flaws)
                named.append((role, name, tuple([facet for lasting, _ in read for facet in lasting])))
                versions += (
                    VersionUsed(name, fact.version, role == "write")
                    for _, changing in read
                    for fact in facts_of(changing)
                    if type(fact) is DatasetVersion
                )
        numbered = self._ledger.number_of(named), tuple(versions), tuple(flaws)
        return self._remember(self.datasets, key, len(key), numbered)

    def with_versions(self, links: int, versions: tuple[VersionUsed, ...]) -> int:
        """They differ from run to run, as its links do, and so are kept with those."""
        facets = _decode_facets(self._ledger.shared_values[links])
        return self._ledger.number_of((*facets, ("version", versions)))

    def _read(self, place: Place, raw_facets: Any, flaws: list[Flaw]) -> tuple[Facets, Facets]:
        """The facts that stay the same from run to run, and those that change, such as a commit."""
        lasting: Facets = ()
        changing: Facets = ()
        if raw_facets is not None:
            for key, raw in zip(self._keys[place], astuple(raw_facets), strict=True):
                if raw:
                    # Copied, as a kept Raw would pin its whole record.
                    wanted = place, key, bytes(raw)
                    read = self._facets.get(wanted) or self._remember(
                        self._facets, wanted, len(wanted[2]), self._split(*wanted)
                    )
                    lasting += read[0]
                    changing += read[1]
                    flaws += read[2]
        return lasting, changing

    def _split(self, place: Place, key: str, raw: bytes) -> tuple[Facets, Facets, Flaws]:
        facts, flaws = self._facet(place, key, raw)
        if facts is None:
            return ((key, None),), ((key, None),), flaws
        changing = tuple([fact for fact in facts if type(fact) in _CHANGING[place]])
        lasting = tuple([fact for fact in facts if fact not in changing]) if changing else facts
        return ((key, lasting),) if lasting else (), ((key, changing),) if changing else (), flaws

    def _facet(self, place: Place, key: str, raw: bytes) -> tuple[tuple[Fact, ...] | None, Flaws]:
        code = "unusable-tag" if key == "tags" else "unusable-field"
        name = _FACET_NAMES[place].filled(key=key)
        try:
            facet = decoded_facet(raw)
        except UnicodeDecodeError:
            return (), ((code, translatable("{facet} is neither UTF-8 nor UTF-16", facet=name)),)
        if not isinstance(facet, dict):
            return (), () if facet is None else (
                (code, translatable("{facet} is not an object", facet=name)),
            )
        if facet.get("_deleted") is True:
            return None, ()
        read = [fact for reader in self._readers[place, key] for fact in facts_read(reader, facet)]
        flaws: list[Flaw] = [
            (code, translatable("{facet}: {problem}", facet=name, problem=fact.reason))
            for fact in read
            if type(fact) is Unreadable
        ]
        usable = [fact for fact in read if type(fact) is not Unreadable]
        masked = [masked_fact(fact) for fact in usable]
        if masked != usable:
            flaws.append(MASKED)
        return tuple(dict.fromkeys(masked)), tuple(dict.fromkeys(flaws))


def readers_by_facet(readers: Sequence[FacetReader]) -> dict[tuple[str, str], list[FacetReader]]:
    by_facet: dict[tuple[str, str], list[FacetReader]] = {}
    for reader in readers:
        by_facet.setdefault((reader.on, reader.key), []).append(reader)
    return by_facet


def facts_read(reader: FacetReader, facet: dict[str, Any]) -> tuple[Fact, ...]:
    try:
        # The round trip holds a plugin's facts to their declared types.
        facts: tuple[Fact, ...] = _checked(_encode(list(reader.read(facet))))
    except Exception as error:  # A plugin's fault costs this facet. Its text may quote the event.
        origin = getattr(reader.read, "__module__", "a plugin")
        return (
            Unreadable(
                translatable(
                    "its reader in {module} failed with {error}", module=origin, error=type(error).__name__
                )
            ),
        )
    return facts


def _name(subject: Any, without_namespace: Flaw, flaws: list[Flaw]) -> Name:
    given = Name(subject.namespace or "", subject.name)
    if not given.namespace:
        flaws.append(without_namespace)
    name = given.masked()
    if name != given:
        flaws.append(MASKED)
    return name


def masked_fact(value: Any, *, address: bool = False) -> Any:
    """Other text than names and addresses may only look like a credential, as `scorer:1.4@prod` does."""
    if isinstance(value, str):
        return mask(value, address=True) if address or "://" in value else value
    if isinstance(value, Name):
        return value.masked()
    if isinstance(value, tuple):
        return tuple(map(masked_fact, value))
    if isinstance(value, Tag) and is_secret(value.key, value.value):
        return Tag(value.key, MASK, value.column)
    if isinstance(value, Parent):
        return Parent(value.run_id, masked_fact(value.job))
    if isinstance(value, _FACT_TYPES) and not isinstance(value, Declaration):
        return type(value)(*(masked_fact(member, address=type(value) is Code) for member in astuple(value)))
    return value

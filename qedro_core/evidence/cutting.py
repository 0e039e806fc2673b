"""Cuts an event down to what the facet readers use, and masks the secrets in what is left."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple, get_args

import msgspec
from msgspec import Raw
from msgspec.structs import astuple

from qedro_core.evidence.envelope import Decoded, NumberAsWritten, facet_keys, load_leniently
from qedro_core.evidence.masking import holds_a_secret, mask_facet
from qedro_core.evidence.numbering import facts_read
from qedro_core.evidence.unused_tags import UnusedTags
from qedro_core.model.facts import FacetReader, Fact, Place, Unreadable
from qedro_core.model.identity import mask
from qedro_core.sources.framing import NotJsonError

Kept = dict[str, list[str] | None]
"""For each facet, such as `run.parent`, the paths that are kept. None keeps all of it."""
_Tree = dict[str, "_Tree | None"]

_OF_EVERY_FACET = ("_producer", "_schemaURL", "_deleted")
_LEFT_OUT = "?"
_MOST_REMEMBERED = 1 << 14
_LONGEST_REMEMBERED = 1 << 14
_decode = msgspec.json.Decoder(float_hook=NumberAsWritten).decode
_encode = msgspec.json.Encoder().encode


class _Origin(msgspec.Struct):
    producer: str | None = None
    schema: str | None = msgspec.field(default=None, name="schemaURL")


_decode_origin = msgspec.json.Decoder(_Origin).decode


class _CutFacet(NamedTuple):
    json: Raw
    is_flawed: bool
    was_masked: bool


def kept_by(readers: Iterable[FacetReader]) -> Kept:
    kept: Kept = {}
    for reader in readers:
        known = kept.get(key := f"{reader.on}.{reader.key}", [])
        kept[key] = None if known is None or reader.needs is None else sorted({*known, *reader.needs})
    return dict(sorted(kept.items()))


def lacking_in(kept: Kept, wanted: Kept) -> list[str]:
    """The facets of which `wanted` needs more than was kept."""

    def is_kept(path: str, paths: list[str]) -> bool:
        return any(f"{path}.".startswith(f"{own}.") for own in paths)

    return [
        facet
        for facet, paths in wanted.items()
        if facet not in kept
        or (
            (own := kept[facet]) is not None
            and (paths is None or not all(is_kept(path, own) for path in paths))
        )
    ]


class Cutter:
    """`is_flawed` and `was_masked` speak of the event that was cut last."""

    def __init__(self, readers: Sequence[FacetReader]) -> None:
        self.is_flawed = self.was_masked = False
        self._readers = readers
        self._trees = {
            facet: None if paths is None else _tree((*paths, *_OF_EVERY_FACET))
            for facet, paths in kept_by(readers).items()
        }
        self._keys = {place: facet_keys(readers, place) for place in get_args(Place)}
        self._remembered = lru_cache(_MOST_REMEMBERED)(self._facet)
        self._remembered_masked = lru_cache(_MOST_REMEMBERED)(self._masked)
        self._unused_tags = {
            place: UnusedTags(partial(self._facts_in, place, "tags")) for place in ("job", "run")
        }

    def cut(self, decoded: Decoded) -> bytes:
        """One line of JSON.

        Whatever a report would find wrong with the event's names or facets is still wrong.
        """
        event, *_, record = decoded
        self.is_flawed, self.was_masked = bool(event.run and not (event.run.runId and event.job)), False
        try:
            origin = _decode_origin(record)
        except (msgspec.DecodeError, UnicodeDecodeError):
            origin = _Origin()
        members = {
            "eventType": event.eventType,
            "eventTime": event.eventTime,
            "run": event.run and _stated(runId=event.run.runId, facets=self._facets("run", event.run.facets)),
            "job": event.job and self._named("job", event.job, "facets"),
            "inputs": event.inputs and list(map(self._dataset, event.inputs)),
            "outputs": event.outputs and list(map(self._dataset, event.outputs)),
            "dataset": event.dataset and self._dataset(event.dataset),
            "producer": origin.producer and mask(origin.producer, address=True),
            "schemaURL": origin.schema and mask(origin.schema),
        }
        return _encode(_stated(**members))

    def _dataset(self, dataset: Any) -> dict[str, Any]:
        return self._named("dataset", dataset, "facets", "inputFacets", "outputFacets")

    def _named(self, place: Place, subject: Any, *holders: str) -> dict[str, Any]:
        namespace = subject.namespace and mask(subject.namespace, address=True)
        name = subject.name and mask(subject.name)
        self.is_flawed |= not (namespace and name and not name.isspace())
        self.was_masked |= (namespace, name) != (subject.namespace, subject.name)
        facets = {holder: self._facets(place, getattr(subject, holder)) for holder in holders}
        return _stated(namespace=namespace, name=name, **facets)

    def _facets(self, place: Place, raw_facets: Any) -> dict[str, Raw] | None:
        facets = {}
        for key, raw in zip(self._keys[place], astuple(raw_facets), strict=True) if raw_facets else ():
            if raw:
                facet = (self._remembered if len(raw) < _LONGEST_REMEMBERED else self._facet)(
                    place, key, bytes(raw)
                )
                facets[key] = facet.json
                self.is_flawed |= facet.is_flawed
                self.was_masked |= facet.was_masked
        return facets or None

    def _facet(self, place: Place, key: str, raw: bytes) -> _CutFacet:
        try:
            try:
                facet = _decode(raw)
            except msgspec.DecodeError:
                facet = load_leniently(raw)
        except (UnicodeDecodeError, NotJsonError):
            facet = _LEFT_OUT
        if not isinstance(facet, dict):
            return _CutFacet(Raw(_encode(None if facet is None else _LEFT_OUT)), facet is not None, False)
        facts_in = partial(self._facts_in, place, key)
        if key == "tags" and place in self._unused_tags:
            facet = self._unused_tags[place].without_them(facet)
        facts, tree = facts_in(facet), self._trees[f"{place}.{key}"]
        # A reader may object to a member that it does not know, and a plugin may need more than it says.
        forms = (_part_of(facet, tree, with_other_keys=others) for others in (False, True))
        kept = next((form for form in forms if facts_in(form) == facts), facet)
        # What differs from run to run is mostly gone by now, and masking is slow.
        cut = _encode(_with_digits(kept))
        masked = self._remembered_masked if len(cut) < _LONGEST_REMEMBERED else self._masked
        return _CutFacet(
            masked(place, key, cut),
            any(type(fact) is Unreadable for fact in facts),
            any(map(holds_a_secret, facts)),
        )

    def _masked(self, place: Place, key: str, cut: bytes) -> Raw:
        mask_facet(kept := _decode(cut), self._trees[f"{place}.{key}"], partial(self._facts_in, place, key))
        return Raw(_encode(_with_digits(kept)))

    def _facts_in(self, place: str, key: str, facet: dict[str, Any]) -> list[Fact]:
        if facet.get("_deleted") is True:
            return []
        own = (reader for reader in self._readers if (reader.on, reader.key) == (place, key))
        return [fact for reader in own for fact in facts_read(reader, facet)]


def _stated(**members: Any) -> dict[str, Any]:
    return {key: value for key, value in members.items() if value is not None}


def _tree(paths: Iterable[str]) -> _Tree:
    branches: dict[str, list[str]] = {}
    for path in paths:
        first, _, rest = path.partition(".")
        branches.setdefault(first, []).append(rest)
    return {key: _tree(rests) if all(rests) else None for key, rests in branches.items()}


def _part_of(value: Any, tree: _Tree | None, *, with_other_keys: bool) -> Any:
    if tree is None:
        return value
    if isinstance(value, list):
        return [_part_of(item, tree, with_other_keys=with_other_keys) for item in value]
    if not isinstance(value, Mapping):
        return _LEFT_OUT if value and isinstance(value, str) else value
    kept = {}
    for key, member in value.items():
        if key in tree or "*" in tree:
            kept[key] = _part_of(member, tree[key if key in tree else "*"], with_other_keys=with_other_keys)
        elif with_other_keys and member is not None:
            kept[key] = _LEFT_OUT
    return kept


def _with_digits(value: Any) -> Any:
    if isinstance(value, NumberAsWritten):
        return Raw(str(value).encode())
    if isinstance(value, dict):
        return {key: _with_digits(member) for key, member in value.items()}
    return list(map(_with_digits, value)) if isinstance(value, list) else value

"""Cuts an event down to what the facet readers use, and masks the secrets in what is left."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, get_args

import msgspec
from msgspec import Raw
from msgspec.structs import astuple

from qedro_core.evidence.envelope import NumberAsWritten, decoded_facet, facet_keys
from qedro_core.evidence.masking import holds_a_secret, mask_facet
from qedro_core.evidence.memory import Memory, key_of
from qedro_core.evidence.numbering import facts_read, readers_by_facet
from qedro_core.evidence.unused_tags import UnusedTags
from qedro_core.model.facts import FacetReader, Fact, Place, Unreadable
from qedro_core.model.identity import mask
from qedro_core.sources.framing import NotJsonError

KeptMembers = dict[str, list[str] | None]
"""For each facet, such as `run.parent`, the paths that are kept. None keeps all of it."""
_Tree = dict[str, "_Tree | None"]

_OF_EVERY_FACET = ("_producer", "_schemaURL", "_deleted")
_LEFT_OUT = "?"
_encode = msgspec.json.Encoder().encode


class _Cut(NamedTuple):
    """A facet, or a larger part of an event."""

    json: Any
    is_flawed: bool = False
    was_masked: bool = False


def kept_by(readers: Iterable[FacetReader]) -> KeptMembers:
    kept: KeptMembers = {}
    for reader in readers:
        known = kept.get(key := f"{reader.on}.{reader.key}", [])
        kept[key] = None if known is None or reader.needs is None else sorted({*known, *reader.needs})
    return dict(sorted(kept.items()))


def lacking_in(kept: KeptMembers, wanted: KeptMembers) -> list[str]:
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
        self._readers = readers_by_facet(readers)
        self._trees = {
            facet: None if paths is None else _tree((*paths, *_OF_EVERY_FACET))
            for facet, paths in kept_by(readers).items()
        }
        self._keys = {place: facet_keys(readers, place) for place in get_args(Place)}
        self._parts: dict[tuple[object, bytes], _Cut] = {}
        self._remember = Memory(self._parts).keep
        self._unused_tags = {
            place: UnusedTags(partial(self._facts_in, place, "tags")) for place in ("job", "run")
        }

    def cut(self, event: Any) -> bytes:
        """One line of JSON, for a decoded event.

        Whatever a report would find wrong with the event's names or facets is still wrong.
        """
        run = event.run
        facets = self._once("run", self._run_facets, run and run.facets)
        # As bytes, since a raw member that is missing would leave no trace in the key.
        addresses = bytes(event.producer), bytes(event.schemaURL)
        rest = event.job, event.inputs, event.outputs, event.dataset, *addresses
        others = self._once("others", self._after_the_run, rest)
        self.is_flawed = bool(run and not (run.runId and event.job)) or facets.is_flawed or others.is_flawed
        self.was_masked = facets.was_masked or others.was_masked
        start = _stated(
            eventType=event.eventType,
            eventTime=event.eventTime,
            run=run and _stated(runId=run.runId, facets=facets.json),
        )
        return _encode(start | others.json)

    def _once(self, kind: object, cut: Callable[[Any], _Cut], part: Any) -> _Cut:
        key = kind, key_of(part)
        return self._parts.get(key) or self._remember(self._parts, key, 2 * len(key[1]), cut(part))

    def _run_facets(self, raw_facets: Any) -> _Cut:
        return self._facets("run", raw_facets)

    def _after_the_run(self, members: Any) -> _Cut:
        job, inputs, outputs, dataset, producer, schema = members
        parts = {
            "job": job and self._once("job", self._job, job),
            "inputs": None if inputs is None else self._once("datasets", self._datasets, inputs),
            "outputs": None if outputs is None else self._once("datasets", self._datasets, outputs),
            "dataset": dataset and self._dataset(dataset),
            "producer": _address(producer, address=True),
            "schemaURL": _address(schema),
        }
        return _whole(_stated(**parts))

    def _job(self, job: Any) -> _Cut:
        return self._named("job", job, "facets")

    def _datasets(self, datasets: list[Any]) -> _Cut:
        each = list(map(self._dataset, datasets))
        return _joined(Raw(_encode([own.json for own in each])), each)

    def _dataset(self, dataset: Any) -> _Cut:
        return self._named("dataset", dataset, "facets", "inputFacets", "outputFacets")

    def _named(self, place: Place, subject: Any, *holders: str) -> _Cut:
        namespace = subject.namespace and mask(subject.namespace, address=True)
        name = subject.name and mask(subject.name)
        names = _Cut(
            _stated(namespace=namespace, name=name),
            is_flawed=not (namespace and name and not name.isspace()),
            was_masked=(namespace, name) != (subject.namespace, subject.name),
        )
        facets = _whole({holder: self._facets(place, getattr(subject, holder)) for holder in holders})
        return _joined(Raw(_encode(names.json | facets.json)), (names, facets))

    def _facets(self, place: Place, raw_facets: Any) -> _Cut:
        raws = zip(self._keys[place], astuple(raw_facets), strict=True) if raw_facets else ()
        facets = {
            key: self._once((place, key), partial(self._facet, place, key), bytes(raw))
            for key, raw in raws
            if raw
        }
        return _whole(facets) if facets else _Cut(None)

    def _facet(self, place: Place, key: str, raw: bytes) -> _Cut:
        try:
            facet = decoded_facet(raw)
        except (UnicodeDecodeError, NotJsonError):
            facet = _LEFT_OUT
        if not isinstance(facet, dict):
            return _Cut(Raw(_encode(None if facet is None else _LEFT_OUT)), is_flawed=facet is not None)
        facts_in = partial(self._facts_in, place, key)
        if key == "tags" and place in self._unused_tags:
            facet = self._unused_tags[place].without_them(facet)
        facts, tree = facts_in(facet), self._trees[f"{place}.{key}"]
        # A reader may object to a member that it does not know, and a plugin may need more than it says.
        forms = (_part_of(facet, tree, with_other_keys=others) for others in (False, True))
        kept = next((form for form in forms if facts_in(form) == facts), facet)
        # What differs from run to run is mostly gone by now, and masking is slow.
        masked = partial(self._masked, place, key)
        return _Cut(
            self._once((place, key, "masked"), masked, _encode(_with_digits(kept))).json,
            any(type(fact) is Unreadable for fact in facts),
            any(map(holds_a_secret, facts)),
        )

    def _masked(self, place: Place, key: str, cut: bytes) -> _Cut:
        mask_facet(
            kept := decoded_facet(cut), self._trees[f"{place}.{key}"], partial(self._facts_in, place, key)
        )
        return _Cut(Raw(_encode(_with_digits(kept))))

    def _facts_in(self, place: str, key: str, facet: dict[str, Any]) -> list[Fact]:
        if facet.get("_deleted") is True:
            return []
        return [fact for reader in self._readers[place, key] for fact in facts_read(reader, facet)]


def _joined(json: object, parts: Collection[_Cut]) -> _Cut:
    return _Cut(json, any(own.is_flawed for own in parts), any(own.was_masked for own in parts))


def _whole(members: Mapping[str, _Cut]) -> _Cut:
    return _joined(_stated(**{key: own.json for key, own in members.items()}), members.values())


def _address(raw: bytes, *, address: bool = False) -> _Cut:
    """Anything but a text is left out."""
    try:
        return _Cut(mask(msgspec.json.decode(raw, type=str), address=address))
    except (msgspec.DecodeError, UnicodeDecodeError):
        return _Cut(None)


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

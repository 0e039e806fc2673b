"""Decodes an event's names and times. Facets that a reader wants stay raw, and others are skipped."""

import json
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import msgspec
from msgspec import Raw, defstruct

from qedro_core.evidence.facets.runs import read_sql
from qedro_core.model.facts import FacetReader, Place
from qedro_core.model.times import parse_time
from qedro_core.sources.framing import NotJsonError
from qedro_core.sources.json_values import MOST_BYTES, TOO_DEEP, TOO_LARGE, too_deep
from qedro_core.sources.records import Unusable
from qedro_core.wording import Message, Text, translatable

Flaw = tuple[str, Text]
"""A problem's code and message."""

Decoded = tuple[Any, int, bool, Sequence[Flaw], bytes]
"""The envelope, its time, whether UTC was assumed, what was wrong with it, and the record."""

_EVENT_KEYS = {
    "eventTime",
    "eventType",
    "run",
    "job",
    "dataset",
    "inputs",
    "outputs",
    "producer",
    "schemaURL",
}
_WRONG_TYPE: dict[type, Message] = {
    str: translatable("'{key}' is not text"),
    dict: translatable("'{key}' is not an object"),
    list: translatable("'{key}' is not a list"),
}
_FACET_HOLDERS = ("facets", "inputFacets", "outputFacets")


class NumberAsWritten(float):
    """A number that remembers its digits, as the versions 1.1 and 1.10 are the same number."""

    def __init__(self, digits: str) -> None:
        self._digits = digits

    def __str__(self) -> str:
        return self._digits


_decode_facet = msgspec.json.Decoder(float_hook=NumberAsWritten).decode


class _WithoutItsQuery(msgspec.Struct, gc=False, omit_defaults=True):
    """The facet `sql`. Its query differs from run to run, and would make every event a new one to read."""

    _producer: Raw = Raw()
    _schemaURL: Raw = Raw()
    _deleted: Raw = Raw()

    def __bytes__(self) -> bytes:
        return msgspec.json.encode(self)


def facet_keys(readers: Iterable[FacetReader], place: Place) -> list[str]:
    return sorted({reader.key for reader in readers if reader.on == place})


def _optional(name: str, /, *bases: type, **fields: Any) -> Any:
    members = [(key, kind | None, None) for key, kind in fields.items()]
    return defstruct(name, members, bases=bases or None, gc=False, omit_defaults=True)


def _facets(readers: Sequence[FacetReader], place: Place, *, skips_queries: bool = False) -> Any:
    # A facet's key need not be a valid attribute name.
    names = {f"f{number}": key for number, key in enumerate(facet_keys(readers, place))}
    members: list[tuple[str, Any, Any]] = [
        (name, _WithoutItsQuery | None, None) if skips_queries and key == "sql" else (name, Raw, Raw())
        for name, key in names.items()
    ]
    return defstruct("Facets", members, rename=names, gc=False, omit_defaults=True)


def _decoder(readers: Sequence[FacetReader], *, skips_queries: bool) -> Callable[[bytes], Any]:
    holders = dict.fromkeys(_FACET_HOLDERS, _facets(readers, "dataset"))
    dataset = _optional("Dataset", namespace=str, name=str, **holders)
    of_job = _facets(readers, "job", skips_queries=skips_queries)
    origin = defstruct("Origin", [("producer", Raw, Raw()), ("schemaURL", Raw, Raw())], gc=False)
    event = _optional(
        "Event",
        origin,
        eventTime=str,
        eventType=str,
        run=_optional("Run", runId=str, facets=_facets(readers, "run")),
        job=_optional("Job", namespace=str, name=str, facets=of_job),
        inputs=list[dataset],  # type: ignore[valid-type]
        outputs=list[dataset],  # type: ignore[valid-type]
        dataset=dataset,
    )
    return msgspec.json.Decoder(event).decode


class EnvelopeDecoder:
    def __init__(self, readers: Sequence[FacetReader]) -> None:
        of_queries = [reader.read for reader in readers if (reader.on, reader.key) == ("job", "sql")]
        self._decode = self._decode_any_facet = _decoder(readers, skips_queries=False)
        if of_queries == [read_sql]:
            self._decode = _decoder(readers, skips_queries=True)

    def __call__(self, record: bytes) -> Decoded | Unusable:
        if len(record) > MOST_BYTES:
            return Unusable(record, TOO_LARGE)
        flaws: Sequence[Flaw] = ()
        try:
            try:
                event = self._decode(record)
            except (msgspec.DecodeError, UnicodeDecodeError):
                repaired, flaws = _repaired(load_leniently(record))
                event = self._decode_any_facet(msgspec.json.encode(repaired))
            if too_deep(record):
                return Unusable(record, TOO_DEEP)
        except RecursionError:
            return Unusable(record, TOO_DEEP)
        except UnicodeDecodeError:
            return Unusable(record, translatable("the text is neither UTF-8 nor UTF-16"))
        try:
            time, assumed = parse_time(event.eventTime)
        except (ValueError, TypeError, OverflowError):
            return _timeless(record, event)
        subject = event.job or event.dataset
        if subject is None or not subject.name or subject.name.isspace():
            # Another kind of object may have such a time too, and hold earlier events.
            dated = time if event.eventType or event.run or subject else None
            return Unusable(record, translatable("the event names no job and no dataset"), time=dated)
        return event, time, assumed, flaws, record


def _timeless(record: bytes, event: Any) -> Unusable:
    if event.eventTime is not None:
        return Unusable(record, translatable("eventTime is not a time"))
    if event.eventType or any(part and part.name for part in (event.job, event.dataset)):
        return Unusable(record, translatable("the event has no eventTime"))
    return Unusable(record, translatable("the object is no OpenLineage event"), foreign=True)


def load_leniently(text: bytes) -> Any:
    """Takes what msgspec refuses: NaN is absent, and a lone surrogate becomes a visible escape."""
    try:
        value = json.loads(text.decode("utf-8", "surrogatepass"), parse_constant=_absent, parse_int=_integer)
    except json.JSONDecodeError:
        raise NotJsonError from None
    return _valid_text(value)


def decoded_facet(raw: bytes) -> Any:
    """Raises UnicodeDecodeError or NotJsonError."""
    try:
        return _decode_facet(raw)
    except msgspec.DecodeError:
        return load_leniently(raw)


def _absent(_: str) -> None:
    return None


def _integer(digits: str) -> int | str:
    return int(digits) if len(digits) < 19 else digits


def _valid_text(value: Any) -> Any:
    if isinstance(value, str):
        return value if value.isascii() else value.encode("utf-8", "backslashreplace").decode()
    if isinstance(value, dict):
        return {_valid_text(key): _valid_text(member) for key, member in value.items()}
    return [_valid_text(item) for item in value] if isinstance(value, list) else value


def _repaired(event: Any) -> tuple[dict[str, Any], list[Flaw]]:
    """The event without its wrongly typed members, so that each costs only itself."""
    if not isinstance(event, dict):
        raise NotJsonError
    flaws: list[Flaw] = []

    def keep(holder: dict[str, Any], key: str, kind: type, code: str = "unusable-field") -> Any:
        value = holder.get(key)
        if kind is str and isinstance(value, int) and not isinstance(value, bool):
            value = str(value)
        if value is not None and not isinstance(value, kind):
            flaws.append((code, _WRONG_TYPE[kind].filled(key=key)))
            value = None
        holder[key] = value
        return value

    event = {key: value for key, value in event.items() if key in _EVENT_KEYS}
    if event.get("eventTime") is not None and not isinstance(event["eventTime"], str):
        event["eventTime"] = ""
    keep(event, "eventType", str)
    holders = [keep(event, key, dict) for key in ("run", "job", "dataset")]
    for key in ("inputs", "outputs"):
        listed = keep(event, key, list, "unusable-dataset") or []
        event[key] = [item if isinstance(item, dict) else {} for item in listed if item is not None]
        holders += event[key]
    for holder in filter(None, holders):
        for key in ("runId", "namespace", "name"):
            keep(holder, key, str)
        for key in _FACET_HOLDERS:
            keep(holder, key, dict)
    return event, flaws

"""The facts of a record: what a fingerprint stands for, and what a seal's events and documents must give.

They are its controllers, its window, its mark, and its entries with their values, origins and approvals.
Wording, order, findings, open items and counts of runs are no facts.

They are taken from the record's JSON, because that is how a seal keeps it. A seal's fingerprint is computed
again from them, so the JSON of an earlier release must always give the facts that it gave.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from qedro_core.documents.words.lists import letters_only
from qedro_core.model.origins import Origin
from qedro_core.model.values import NONE, YES
from qedro_core.record.directory import NO_PURPOSE_ID

Json = Mapping[str, Any]

_TEXTS = (
    *("name", "job", "title", "description", "role", "controller", "reference", "domain", "model", "note"),
    *("introduced", "last_changed", "ended", "contact", "address", "dpo", "representative"),
    *("includes", "jobs", "declared_activities", "provenance", "inputs", "controllers", "owners"),
)
"""The members that hold a text, or a list of texts, with no origin beside it."""
_DATASETS = ("reads", "writes")
_FLAGS = ("evidenced", "silent", "indicated")
_LISTS_OF_ENTRIES = {
    "purposes": ("purposes", "ended"),
    "authority": ("purposes", "ended"),
    "art30": ("activities", "declared"),
    "deployer": ("use_cases", "declared"),
    "dpia": ("purposes",),
    "recipients": (),
}
"""By view. An entry in any other list would be hidden from whoever reads the record."""
_SAID_BY_ITS_LIST = {"ended": "has_ended", "declared": "is_declared"}


class Value(NamedTuple):
    field: str
    text: str
    origin: str = ""
    about: str = ""
    """What it is said of, such as the category of a retention or the job that reads a dataset."""
    says_none: bool = False
    """The text was understood as "there is none"."""


class HolderKey(NamedTuple):
    kind: Literal["controller", "entry", "dataset"]
    id: str
    repeat: int = 0
    """How many before it had the same id."""


@dataclass(frozen=True)
class Holder:
    """A controller, an entry or a dataset."""

    name: str
    values: list[Value]
    statements: frozenset[str] = frozenset()
    """The fields that its release had for what people state, whether or not they are filled."""


@dataclass(frozen=True)
class RecordFacts:
    has_mark: bool
    window: tuple[str | None, str | None]
    holders: dict[HolderKey, Holder]


def facts_of(record: Json, further_shown: Collection[str]) -> RecordFacts:
    """`record` may be in any view. `further_shown` are the further columns that the authority's copy has."""
    shown, seen = set(map(letters_only, further_shown)), Counter[HolderKey]()
    holders = {}
    for key, holder in _holders(record, shown):
        holders[key._replace(repeat=seen[key])] = holder
        seen[key] += 1
    # The views that have no mark of their own repeat that of the record.
    verdict = record["record"] if record["qedro"]["view"] in ("recipients", "dpia") else record
    has_mark, window = verdict["complete"], record["scope"]["window"]
    if not isinstance(has_mark, bool):
        raise TypeError("'complete' is neither true nor false")
    return RecordFacts(has_mark, (window["since"], window["until"]), holders)


def of_one_entity(record: Json, entity: str, *, has_mark: bool) -> Json:
    """What `--controller` leaves of a record by purpose. An entity earns its mark by itself."""
    controller = record["controllers"][entity]
    entries = {
        key: [entry for entry in record[key] if entry["controller"] in (entity, None)]
        for key in ("purposes", "ended")
    }
    return {
        **record,
        **entries,
        "complete": has_mark,
        "controller": controller,
        "controllers": {entity: controller},
    }


def _holders(record: Json, shown: Collection[str]) -> Iterator[tuple[HolderKey, Holder]]:
    controllers = [("", record.get("controller", {})), *record.get("controllers", {}).items()]
    for key, controller in controllers:
        values = [*_values(controller), *_listed("joint_controllers", controller.get("joint_controllers"))]
        yield HolderKey("controller", key), Holder(controller.get("name") or key, values)
    for listed_under in _LISTS_OF_ENTRIES[record["qedro"]["view"]]:
        for entry in record[listed_under]:
            values = [*_values(entry), *_of_an_entry(entry, shown)]
            if listed_under in _SAID_BY_ITS_LIST:
                values.append(Value(_SAID_BY_ITS_LIST[listed_under], YES))
            if entry["id"].endswith(NO_PURPOSE_ID):  # Its title is our wording.
                values = [value for value in values if value.field != "title"]
            name = entry.get("title") or entry.get("job") or entry.get("name") or entry["id"]
            statements = frozenset(key for key, member in entry.items() if _is_statement(member))
            yield HolderKey("entry", entry["id"]), Holder(name, values, statements)
    for dataset in record.get("datasets", ()):
        values = list(_values(dataset))
        for exposure in dataset["exposures"]:
            values += (value._replace(about=exposure["name"]) for value in _values(exposure))
        yield HolderKey("dataset", dataset["dataset"]), Holder(dataset["dataset"], values)
    yield from _by_recipient(record)


def _listed(field: str, texts: Any, origin: str = "", about: str | None = "") -> Iterator[Value]:
    """One value for a text, or for each of a list."""
    for text in texts if isinstance(texts, list | tuple) else [texts] if texts else ():
        if not all(isinstance(part, str) for part in (text, origin, about or "")):
            raise TypeError(f"a value of '{field}' is no text")
        yield Value(field, text, origin, about or "")


def _values(holder: Json) -> Iterator[Value]:
    for key, member in holder.items():
        if key in _TEXTS:
            yield from _listed(key, member)
        elif key in _DATASETS:
            declared = holder.get(f"declared_{key}", ())
            for value in _listed(key, member, Origin.FACET):
                yield value._replace(origin=Origin.DECLARED) if value.text in declared else value
        elif key in _FLAGS:
            yield from _listed(key, member and YES)
        elif key in ("purpose", "legal_basis", "dpia") and isinstance(member, str):
            yield from _listed(key, member)
        elif key in ("purpose", "legal_basis"):
            for claim in [member] if isinstance(member, dict) else member or ():
                yield from _listed(key, claim["value"], claim["provenance"])
        elif _is_statement(member):
            yield from _stated(key, member)
    yield from _listed("owner", holder.get("owner"), holder.get("owner_provenance", ""))
    for label in holder.get("classification", ()):
        if _is_statement(holder.get(label["key"])):
            raise TypeError(f"'{label['key']}' is no classification")
        yield from _classified(label)


def _is_statement(member: object) -> bool:
    return isinstance(member, dict) and {"values", "provenance"} <= member.keys()


def _stated(field: str, statement: Json) -> Iterator[Value]:
    values = list(_listed(field, statement["values"], statement["provenance"]))
    if [value.text for value in values] == [NONE]:
        (written,) = _listed(field, statement.get("as_written") or NONE, statement["provenance"])
        values = [written._replace(says_none=True)]
    elif any(value.text.endswith(":") for value in values):
        # Under headings such as "In place:" and "Planned:", the order of the lines is part of the text.
        values = [values[0]._replace(text="\n".join(value.text for value in values))]
    yield from values
    # The text of a value has its parts in it, except for one such as a processor's contract.
    in_the_text = letters_only("".join(value.text for value in values))
    for parts in statement.get("entries", ()):
        others = [text for text in parts.values() if letters_only(text) not in in_the_text]
        yield from _listed(field, others, statement["provenance"], parts.get("name") or parts.get("country"))


def _classified(label: Json) -> Iterator[Value]:
    key, value, origin = label["key"], label["value"], label["provenance"]
    yield from _listed(key, value, origin, label.get("category") or label.get("column"))
    yield from _listed("withdrawn", label.get("withdrawn") and value, origin)
    if origin in (Origin.FACET, Origin.CATALOG):
        yield from _listed(
            "datasets", [name for way in _DATASETS for name in label.get(way, ())], origin, value
        )


def _of_an_entry(entry: Json, shown: Collection[str]) -> Iterator[Value]:
    for kept in entry.get("retention", ()):
        yield from _listed("retention", kept["period"], kept["provenance"], kept["category"])
    for job in entry.get("evidence", ()):
        stated = (value for key, texts in job["stated"].items() for value in _listed(key, texts))
        yield from (
            value._replace(about=job["job"]) for value in (*_values(job), *stated) if value.field != "job"
        )
    for runs in entry.get("declarations", ()):
        yield from _listed("declarations", f"{runs['purpose']} / {runs['legal_basis']}", Origin.FACET)
    yield from _listed(
        "model_versions", [use["version"] for use in entry.get("model_versions", ())], Origin.FACET
    )
    for heading, text in entry.get("further", {}).items():
        yield from _listed("further", letters_only(heading) in shown and text, about=heading)
    for criterion, answer in entry.get("dpia_criteria", {}).items():
        yield from _listed("dpia_criteria", answer, about=criterion)
    for judged in entry.get("criteria", ()):
        answered = judged["state"] != "unanswered"
        yield from _listed("dpia_criteria", answered and judged["state"], about=judged["criterion"])
    for answer in entry.get("answers", ()):
        about = ", ".join(filter(None, (answer["field"], answer["by"], answer["on"])))
        yield from _listed("answers", answer["values"], about=about)
    approval = entry.get("approval", {})
    for key in ("state", "by", "on", "due"):
        yield from _listed(f"approval_{key}", approval.get(key) != NONE and approval.get(key))


def _by_recipient(record: Json) -> Iterator[tuple[HolderKey, Holder]]:
    """The view of recipients, turned into its entries, since a recipient's name may be split differently."""
    entries: dict[str, Holder] = {}

    def values_of(said: Json) -> list[Value]:
        return entries.setdefault(said["entry"], Holder(said["title"], [])).values

    for recipient in record.get("recipients", ()):
        for said in recipient["purposes"]:
            transfers = [*said["transfers"], *said["other_transfers"], *[NONE] * said["no_transfer"]]
            details = [said[key] for key in ("role", "country", "contract") if said[key]]
            values_of(said).extend(
                (
                    *_listed("purpose", said["purpose"]),
                    *_listed("title", not said["entry"].endswith(NO_PURPOSE_ID) and said["title"]),
                    *_listed("recipients", recipient["name"]),
                    *_listed("recipients", details, about=recipient["name"]),
                    *_listed("data_category", said["categories"]),
                    *_listed("transfers", transfers),
                )
            )
    for place in record.get("outside_places", ()):
        values_of(place).extend(_listed("writes", place["datasets"], Origin.FACET, place["place"]))
    yield from ((HolderKey("entry", key), holder) for key, holder in entries.items())

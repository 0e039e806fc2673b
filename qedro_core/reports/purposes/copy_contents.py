"""All that may go into the copy for the authority. Every format is drawn from these values alone."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import date
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from qedro_core.documents.settings import Controller
from qedro_core.documents.words.answers import says_none
from qedro_core.documents.words.lists import letters_only
from qedro_core.model.fields import fields
from qedro_core.model.origins import Origin
from qedro_core.model.values import NONE
from qedro_core.record.as_json.entries import EntryJson, with_members_for
from qedro_core.record.as_json.values import Claim, Stated
from qedro_core.record.open_items import DISPUTED, RESIDENCY_OUTSIDE_EEA, UNREADABLE_CELL
from qedro_core.record.retention import Retention
from qedro_core.record.scope import Span
from qedro_core.reports.base import Header

# In the order of Art. 30(1) and Art. 30(2). Those with a "?" are shown only where they are stated.
ORDER = {
    "controller": """controller? joint_controllers? purpose description? subject_type data_category
        special_category? recipients transfers retention security_measures legal_basis legitimate_interest?
        art9_condition? art10_basis?""",
    "processor": "controller? on_behalf_of description transfers security_measures legal_basis?",
}
_FURTHER_FIELDS = "".join(
    f" {field.key}?"
    for field in fields("stated")
    if field.is_for_authority
    and not any(field.key in order.replace("?", "").split() for order in ORDER.values())
)
ORDER = {role: order + _FURTHER_FIELDS for role, order in ORDER.items()}


RemarkKind = Literal["not-stated", "disputed", "unreadable"]


class CopyLabel(Struct, frozen=True):
    key: str
    value: str
    provenance: Origin
    withdrawn: bool
    as_written: str | None = None


class CopyApproval(Struct, frozen=True):
    state: Literal["none", "approved", "changed", "overdue"]
    by: str | None
    on: date | None
    due: date | None
    confirmed_by: str | None = None
    accepted_by: str | None = None


@with_members_for([field for field in fields("stated") if field.is_for_authority])
class CopyEntry(Struct, frozen=True, kw_only=True):
    """A processor's entry has only the items of Art. 30(2), and its other members are left empty."""

    id: str
    title: str
    reference: str | None
    owner: str | None
    owner_provenance: Origin
    role: Literal["controller", "processor"]
    controller: str | None
    is_ours: bool
    """False while it is not settled that this organisation, or which of its entities, is the controller."""
    controller_as_written: str | None
    purpose: str | None
    purposes: tuple[Claim, ...]
    """As they are printed."""
    purpose_reported: bool
    """Jobs reported a purpose of another name that belongs to it."""
    provenance: tuple[Origin, ...]
    description: str | None
    legal_basis: tuple[Claim, ...]
    classification: tuple[CopyLabel, ...]
    retention: tuple[Retention, ...]
    remarks: dict[str, tuple[RemarkKind, ...]]
    """By field."""
    has_general_measures: bool
    has_jobs: bool
    evidenced: bool
    silent: bool
    introduced: date | None
    last_changed: date | None
    further: dict[str, str]
    approval: CopyApproval | None
    """None where the config names no folder of reviews, and the register gives no approval."""


class EndedEntry(Struct, frozen=True, kw_only=True):
    id: str
    title: str
    reference: str | None
    purpose: str | None
    controller: str | None
    is_ours: bool
    controller_as_written: str | None
    ended: date | None


class CopyScope(Struct, frozen=True, kw_only=True):
    window: Span
    events_span: Span | None
    register_rows: int
    domains_silent: int
    reports_not_read: int
    cells_not_read: int
    sheets_not_read: int
    hidden_sheets: int = 0
    struck_cells: int = 0
    rows_left_out: int = 0


class AuthorityCopy(Struct, frozen=True, kw_only=True):
    qedro: Header
    complete: bool
    as_of: date
    fingerprint: str
    controller: Controller
    controllers: dict[str, Controller]
    purposes: tuple[CopyEntry, ...]
    ended: tuple[EndedEntry, ...]
    scope: CopyScope


def is_a_copy(saved: Any) -> bool:
    """Whether a report's JSON is such a copy. In 0.2.0 and in a seal, that view holds the whole record."""
    header = saved.get("qedro") if isinstance(saved, dict) else None
    return isinstance(header, dict) and header.get("view") == "authority" and "findings" not in saved


def copy_entry(entry: EntryJson, further_shown: Iterable[str], *, is_reviewed: bool) -> CopyEntry:
    keys, wanted = ORDER[entry.role].replace("?", "").split(), set(map(letters_only, further_shown))
    stated: dict[str, Any] = {
        field.key: _without_contracts(getattr(entry, field.key))
        for field in fields("stated")
        if field.key in keys
    }
    purposes, is_reported = _purposes(entry) if "purpose" in keys else ((), False)
    approval = entry.approval
    listing = {label.key for label in entry.classification if label.value != NONE and not label.withdrawn}
    disputed: set[str | None] = {own.field for own in entry.open_items if own.code == DISPUTED.code}
    disputed |= {own.field for own in entry.explained if own.code == DISPUTED.code}
    return CopyEntry(
        **stated,
        id=entry.id,
        title=entry.title,
        reference=entry.reference,
        owner=entry.owner,
        owner_provenance=entry.owner_provenance,
        role=entry.role,
        controller=entry.controller,
        is_ours=entry.is_ours,
        controller_as_written=entry.controller_as_written,
        purpose=entry.purpose,
        purposes=purposes,
        purpose_reported=is_reported,
        provenance=entry.provenance,
        description=entry.description,
        legal_basis=tuple(basis for basis in entry.legal_basis if basis.value),
        classification=tuple(
            CopyLabel(label.key, label.value, label.provenance, label.withdrawn, label.as_written)
            for label in entry.classification
            # A lookup table's "none" is no answer for the entry.
            if label.key in keys and label.key != "retention"
            if label.value != NONE
            or not label.datasets
            or (label.key == "special_category" and not label.provenance.is_evidence)
            # Beside other values, "none" stands only as one side of a dispute.
            if label.value != NONE
            or label.key not in listing
            or (label.key in disputed and not label.datasets)
        ),
        retention=entry.retention if "retention" in keys else (),
        remarks=_remarks(entry, keys),
        has_general_measures=entry.has_general_measures,
        has_jobs=bool(entry.jobs),
        evidenced=entry.evidenced,
        silent=entry.silent,
        introduced=entry.introduced,
        last_changed=entry.last_changed,
        further={heading: text for heading, text in entry.further.items() if letters_only(heading) in wanted},
        approval=CopyApproval(**{key: getattr(approval, key) for key in CopyApproval.__struct_fields__})
        if is_reviewed or approval.by
        else None,
    )


def _without_contracts(stated: Stated) -> Stated:
    entries = ({name: text for name, text in parts.items() if name != "contract"} for parts in stated.entries)
    return replace(
        stated, entries=tuple(parts for parts in entries if len(parts) > 1 or parts in stated.entries)
    )


def _purposes(entry: EntryJson) -> tuple[tuple[Claim, ...], bool]:
    """The names that engineers gave their purposes are shown only where no person gave words for them."""
    purposes = purposes_of(entry)
    stated = [text for text, origin in purposes if origin is Origin.DECLARED] or [
        said.text
        for said in entry.statements
        if said.field == "purpose" and said.origin is Origin.DECLARED and said.place not in entry.jobs
    ]
    if not (words := stated or ([entry.title] if entry.purpose and entry.title != entry.purpose else [])):
        return tuple(Claim(text, origin) for text, origin in purposes), False
    if {letters_only(text) for text, origin in purposes if origin.is_evidence} == set(
        map(letters_only, words)
    ):
        return tuple(Claim(text, Origin.FACET) for text in words), False
    return tuple(Claim(text, Origin.DECLARED) for text in words), Origin.FACET in entry.provenance


def _remarks(entry: EntryJson, keys: Collection[str]) -> dict[str, tuple[RemarkKind, ...]]:
    """Only what is blank, or what a system contradicts. A person's text is never judged."""
    by_code: dict[str, RemarkKind] = {DISPUTED.code: "disputed", UNREADABLE_CELL.code: "unreadable"}
    if any(label.key == "residency" and label.provenance.is_from_a_system for label in entry.classification):
        by_code[RESIDENCY_OUTSIDE_EEA.code] = "not-stated"
    remarks: dict[str, dict[RemarkKind, None]] = defaultdict(dict)
    # A reason ends a dispute. It does not fill a blank.
    explained = ((own.code, own.field) for own in entry.explained if own.code != DISPUTED.code)
    for code, key in (*((item.code, item.field) for item in entry.open_items), *explained):
        if key and code in by_code:
            remarks[key][by_code[code]] = None
    bases = {"art9_condition": entry.art9_condition.values, "art10_basis": entry.art10_basis.values}
    for key in entry.not_stated:
        is_denied = bases.get(key) and all(map(says_none, bases[key]))
        if not (is_denied or "unreadable" in remarks[key]):
            remarks[key]["not-stated"] = None
    return {key: tuple(own) for key, own in remarks.items() if key in keys}


def purposes_of(entry: EntryJson) -> list[tuple[str, Origin]]:
    """What a person wrote as the purpose, and then the purposes of its jobs."""
    of_jobs = {job.provenance for job in entry.evidence}
    # Where only jobs gave it, with flat keys, it is among `includes`.
    is_stated = Origin.DECLARED in entry.provenance and not (
        Origin.DECLARED in of_jobs and entry.purpose in entry.includes
    )
    stated = [(entry.purpose, Origin.DECLARED)] if entry.purpose and is_stated else []
    origins = [origin for origin in entry.provenance if origin in of_jobs - {Origin.ABSENT}]
    if len(entry.includes) > 1:
        origins = [min(origins, key=lambda origin: origin.is_evidence)]
    return stated + [(purpose, origin) for purpose in entry.includes for origin in origins]

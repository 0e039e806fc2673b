"""Words for the fields and values that a comparison names."""

from qedro_core.documents.glossary import FieldValue
from qedro_core.documents.values import RECIPIENT_ROLES
from qedro_core.documents.words.dates import date_of
from qedro_core.model.fields import DETAILS, fields
from qedro_core.model.origins import Origin
from qedro_core.wording import Message, Text, translatable

_LONGEST_SHOWN = 200
_DAYS = ("introduced", "last_changed", "ended", "recipient_contract_date", "approval_on")
_LABELS: dict[str, Text] = {
    **{field.key: field.title for field in fields("claim", "classification", "stated", "detail")},
    **{field.key: field.title for own in DETAILS.values() for field in own.values()},
    "general_measures": translatable("General security measures"),
    "explained": translatable("explained"),
    "not_stated": translatable("open items"),
    "scope": translatable("Scope"),
    "is_ours": translatable("controller"),
    "controller_as_written": translatable("controller"),
    "complete": translatable("the mark"),
    "name": translatable("name"),
    "controllers": translatable("controllers"),
    "owners": translatable("owner"),
    "has_ended": translatable("has ended"),
    "is_declared": translatable("declared"),
    "jobs": translatable("jobs"),
    "declared_activities": translatable("declared activities"),
    "provenance": translatable("origin of the purpose"),
    "evidenced": translatable("rests on evidence"),
    "silent": translatable("has no run in the window"),
    "indicated": translatable("probably needs an impact assessment"),
    "earlier_purpose": translatable("earlier purpose"),
    "earlier_legal_basis": translatable("earlier legal basis"),
    "declarations": translatable("declarations"),
    "via": translatable("via"),
    "reads": translatable("reads"),
    "writes": translatable("writes"),
    "latest_inputs": translatable("latest inputs"),
    "model_versions": translatable("model versions"),
    "datasets": translatable("datasets"),
    "columns": translatable("columns"),
    "periods": translatable("retention"),
    "withdrawn": translatable("withdrawn"),
    "further": translatable("further information"),
    "answers": translatable("answers"),
    "approval_state": translatable("approval"),
    "approval_by": translatable("approved by"),
    "approval_on": translatable("approved on"),
    "approval_due": translatable("review due on"),
    "remarks": translatable("remark"),
    "findings": translatable("findings"),
    "open_items": translatable("open items"),
}
ROLES = {"controller": translatable("controller"), "processor": translatable("processor")}
_CODES = {
    "provenance": {origin.value: origin.label for origin in Origin},
    "role": ROLES,
    "approval_state": {
        "none": translatable("not approved"),
        "approved": translatable("approved"),
        "changed": translatable("changed since its approval"),
        "overdue": translatable("overdue for review"),
    },
}


def has_a_label(key: str) -> bool:
    return key in _LABELS


def field_label(key: str) -> Text:
    return _LABELS.get(key) or key.replace("_", " ")


def in_readers_words(key: str, text: str) -> object:
    """Our own codes, the vocabulary's terms and periods are put into the reader's language."""
    if key in _DAYS and (day := date_of(text)):
        return day
    if key == "recipient_role":
        return RECIPIENT_ROLES.get(text, text)
    return _CODES.get(key, {}).get(text) or FieldValue("retention" if key == "periods" else key, text)


def quoted(words: object, origin: Origin | None = None) -> Message:
    if origin:
        return translatable("'{value}' ({origin})", value=words, origin=origin.label)
    return translatable("'{value}'", value=words)


def shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}…"

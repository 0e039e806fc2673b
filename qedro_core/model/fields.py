"""The table of the record's fields. Config keys, columns, the merge, the JSON and every view follow it."""

from dataclasses import dataclass
from typing import Literal

from qedro_core.model.statements import Route
from qedro_core.wording import Message, Text, translatable

WrittenOn = Literal["job", "dataset", "purpose", "activity", "row", "controller"]
"""What a person can write a field on. An `activity` is a declared one."""

FieldKind = Literal["claim", "classification", "stated", "detail"]
"""A job can send a `claim` about itself and a `classification` of a dataset. Only people give what is
`stated`. A `detail`, such as a title, describes an entry and says nothing about the processing."""

ValueForm = Literal[
    # One value. A `claim` cannot be "none", and a `name` or a `purpose` cannot be unfinished either.
    # A `code` is taken even if it is "TBD". So is an `entity`, whose work must not go to the default one.
    "text", "claim", "name", "purpose", "code", "entity", "role", "day",
    # Several values. In `texts`, "none" is an answer for the whole list, and in `lines` it is one more line.
    "texts", "lines", "codes", "terms", "periods", "criteria", "transfers", "parties", "recipients",
]  # fmt: skip
"""How a person writes the field. `documents/values.py` reads each form."""

MergeRule = Literal["whole", "listed", "held", "basis", "named", "joined"]
"""How statements about an entry and about its parts come together. `record/merge.py` explains each."""

ITEMS = {
    "a": translatable("controller"),
    "b": translatable("purposes"),
    "c": translatable("subjects and categories"),
    "d": translatable("recipients"),
    "e": translatable("transfers"),
    "f": translatable("retention"),
    "g": translatable("security measures"),
}
"""The items of Art. 30(1), by their letters."""

_ROW: tuple[WrittenOn, ...] = ("row",)
_ACTIVITY: tuple[WrittenOn, ...] = (*_ROW, "activity")
_ENTRY: tuple[WrittenOn, ...] = (*_ACTIVITY, "purpose")
_ENTRY_OR_JOB: tuple[WrittenOn, ...] = (*_ENTRY, "job")
_ENTRY_OR_DATASET: tuple[WrittenOn, ...] = (*_ENTRY, "dataset")
_CONTROLLER: tuple[WrittenOn, ...] = ("controller",)


@dataclass(frozen=True)
class Field:
    """With the defaults, it is a plain text that a person states for an entry."""

    key: str
    label: Text
    form: ValueForm = "text"
    written_on: tuple[WrittenOn, ...] = _ENTRY
    kind: FieldKind = "stated"
    merge: MergeRule = "listed"
    item: str | None = None
    """Its letter in Art. 30(1)."""
    long_label: Message | None = None
    preferred_route: Route | None = None
    """It overrules the other routes, whatever their usual order."""
    is_approved: bool = True
    """An approval covers it."""
    is_for_authority: bool = True

    @property
    def title(self) -> Text:
        """The label spelt out, for readers who have only the document."""
        return self.long_label or self.label

    @property
    def holds_one_value(self) -> bool:
        return self.form in ("text", "claim", "name", "purpose", "code", "entity", "role", "day")


def _detail(
    key: str,
    label: Text,
    form: ValueForm = "text",
    written_on: tuple[WrittenOn, ...] = _ENTRY,
    merge: MergeRule = "whole",
) -> Field:
    return Field(key, label, form, written_on, "detail", merge)


def _classification(key: str, label: Text, item: str | None, long_label: Message | None = None) -> Field:
    form: ValueForm = "periods" if key == "retention" else "terms"
    return Field(key, label, form, _ENTRY_OR_DATASET, "classification", "held", item, long_label)


def _of_entry_or_job(
    key: str, label: Text, form: ValueForm, item: str, long_label: Message | None = None
) -> Field:
    return Field(key, label, form, _ENTRY_OR_JOB, item=item, long_label=long_label)


REMARK = "remark"
"""Stands for the field in an answer that belongs to none."""

PERSONAL = Field("personal_data", translatable("holds personal data"), "terms", (), "classification", "held")
"""Says that a dataset holds personal data, and leaves its categories open. Its one value is `yes`."""

OUTSIDE_HOSTS = Field("outside_hosts", translatable("outside host"), "codes", (), "detail")
"""Where an entry's jobs send data. Nobody writes it, and an approval covers it."""

UNEXPLAINED_READERS = Field("unexplained_readers", translatable("unexplained reader"), "codes", (), "detail")
CLASSIFIED_COLUMNS = Field("classified_columns", translatable("classified column"), "codes", (), "detail")
"""Surveys show these two. An approval ends with a new one, and not when one is gone."""
NAMED_TABLES = Field("named_tables", translatable("tables"), "codes", (), "detail")
"""An approval keeps those that hold its values. Unlike a job's datasets, they cannot leave the window."""

_TABLE = (
    _detail("job", translatable("job"), "code", _ROW),
    Field("purpose", translatable("purpose"), "purpose", (*_ACTIVITY, "job"), "claim", "whole", "b"),
    _detail("domain", translatable("domain"), "code", (*_ACTIVITY, "job")),
    _detail("model", translatable("model"), "code", _ACTIVITY),
    _detail("inputs", translatable("inputs"), "codes", _ACTIVITY),
    _detail("note", translatable("note"), "code", _ACTIVITY),
    # The config may give a row's name again, with its translations.
    Field("title", translatable("title"), kind="detail", merge="whole", preferred_route="config"),
    _detail("description", translatable("description"), merge="named"),
    _detail("owner", translatable("owner"), merge="named"),
    _detail("role", translatable("role"), "role"),
    _detail("controller", translatable("controller"), "entity", _ENTRY_OR_JOB),
    _detail("includes", translatable("purposes of its jobs"), "codes", merge="joined"),
    _detail("tables", translatable("tables"), "codes", ("row", "purpose"), "joined"),
    _detail("reference", translatable("reference"), "code"),
    _detail("dpia_criteria", translatable("criteria for an impact assessment"), "criteria"),
    _detail("introduced", translatable("introduced on"), "day"),
    _detail("last_changed", translatable("last changed on"), "day"),
    _detail("ended", translatable("ended on"), "day"),
    _detail(REMARK, translatable("remark"), "lines", ()),
    _detail("name", translatable("controller"), "name", _CONTROLLER),
    _detail("contact", translatable("contact"), "name", _CONTROLLER),
    _detail("address", translatable("address"), "name", _CONTROLLER),
    _detail("dpo", translatable("DPO"), "text", _CONTROLLER),
    _detail("representative", translatable("representative"), "text", _CONTROLLER),
    Field("legal_basis", translatable("legal basis"), "claim", _ENTRY_OR_JOB, "claim", "basis"),
    Field("legitimate_interest", translatable("legitimate interest")),
    _classification("data_category", translatable("categories"), "c", translatable("categories of data")),
    _classification("special_category", translatable("special categories"), "c"),
    Field("art9_condition", translatable("Art. 9 condition"), "texts"),
    Field("art10_basis", translatable("Art. 10 basis")),
    _classification("subject_type", translatable("subjects"), "c", translatable("data subjects")),
    _classification("residency", translatable("residency"), "e", translatable("where the data sits")),
    _classification("retention", translatable("retention"), "f"),
    _of_entry_or_job("recipients", translatable("recipients"), "recipients", "d"),
    _of_entry_or_job(
        "transfers", translatable("transfers"), "transfers", "e", translatable("transfers outside the EEA")
    ),
    Field(
        "security_measures",
        translatable("security"),
        "texts",
        (*_ENTRY_OR_JOB, "controller"),
        item="g",
        long_label=translatable("security measures"),
    ),
    Field("joint_controllers", translatable("joint controllers"), "parties", (*_ENTRY, "controller")),
    Field("on_behalf_of", translatable("on behalf of"), "parties"),
    Field("systems", translatable("systems"), "texts", is_approved=False, is_for_authority=False),
    Field(
        "dpia",
        translatable("DPIA"),
        long_label=translatable("impact assessment"),
        is_approved=False,
        is_for_authority=False,
    ),
)

FIELDS = tuple(field for field in _TABLE if field.kind != "detail")
"""Those that say something about the processing."""

BY_KEY = {field.key: field for field in FIELDS}
CATEGORY_KEYS = ("data_category", "special_category")
DATA_KEYS = ("special_category", "data_category", "subject_type")
"""These say what a dataset holds, and whose data that is. The weightiest comes first."""
WEIGHTY_FIELDS = (
    *("transfers", "residency", "outside_hosts", "special_category", "art9_condition", "art10_basis"),
    *("contract", "dpia", "unexplained_readers"),
)
"""A question about one of these needs a decision of its own."""

DetailsKind = Literal["recipient", "system"]
_OF_BOTH: dict[str, tuple[Message, ValueForm]] = {
    "other_names": (translatable("other names"), "codes"),
    "hosts": (translatable("hosts"), "codes"),
}
_DETAILS: dict[DetailsKind, dict[str, tuple[Message, ValueForm]]] = {
    "recipient": {
        "role": (translatable("role"), "text"),
        "country": (translatable("country"), "text"),
        # A "TBD" is kept, so that no other row's contract takes its place.
        "contract": (translatable("contract"), "code"),
        "contract_date": (translatable("date of the contract"), "code"),
        "safeguard": (translatable("safeguard"), "text"),
        **_OF_BOTH,
    },
    "system": {
        "provider": (translatable("provider"), "text"),
        "place": (translatable("where the data sits"), "text"),
        **_OF_BOTH,
        "tables": (translatable("tables"), "codes"),
    },
}
DETAILS = {
    kind: {name: _detail(f"{kind}_{name}", label, form, ()) for name, (label, form) in own.items()}
    for kind, own in _DETAILS.items()
}
"""What is said of a recipient or a system, and not of an entry. Each goes by its key in the config."""
OF_A_CONTRACT = ("contract", "contract_date")
"""The details of a recipient that state its contract."""
_KNOWN = {
    field.key: field
    for field in (
        *_TABLE,
        PERSONAL,
        *(OUTSIDE_HOSTS, UNEXPLAINED_READERS, CLASSIFIED_COLUMNS, NAMED_TABLES),
        *(one for own in DETAILS.values() for one in own.values()),
    )
}


def fields(*kinds: FieldKind, on: WrittenOn | None = None) -> list[Field]:
    return [field for field in _TABLE if field.kind in kinds and (on is None or on in field.written_on)]


def field_for(key: str) -> Field:
    """A key that the table does not have is a term by which a vocabulary classifies."""
    return _KNOWN.get(key) or term_field(key)


def term_field(key: str) -> Field:
    return _classification(key, key, None)

"""What lies where in a seal, and the description from which its record can be built again."""

import re
from collections.abc import Mapping
from datetime import date, datetime, timedelta
from typing import Annotated, Any

import msgspec
from msgspec import Struct

from qedro_core.model.printing import printable
from qedro_core.reports.fingerprint import FINGERPRINT_PATTERN, FINGERPRINT_VERSION
from qedro_core.reports.views import VIEWS
from qedro_core.sources.archive_index import INDEX, Index, decoded_index
from qedro_core.stored.seal.bag import MANIFEST, PAYLOAD, SIGNATURE, TAG_MANIFEST, BagFiles
from qedro_core.stored.seal.signing import NAMESPACE

FORMAT = 3
DESCRIPTION, RECORD, BY_PURPOSE = (
    f"{PAYLOAD}{name}.json" for name in ("seal", "record", "record-by-purpose")
)
PDF, PAGE = (f"{PAYLOAD}documents/authority.{suffix}" for suffix in ("pdf", "html"))
EVENTS, SETTINGS = f"{PAYLOAD}events/", f"{PAYLOAD}settings/"
TAG_FILES = INFORMATION, README = "bag-info.txt", "README.txt"


_OPTIONS_WITH_A_MEMBER = (
    *("config", "vocabulary", "activities", "register", "controller"),
    *("as_of", "since", "until", "days", "live", "lang"),
)


def further_options(options: Mapping[str, object]) -> dict[str, Any]:
    """A seal keeps a new option without being told. How the events were read does not change the record."""
    return {key: own for key, own in options.items() if key not in (*_OPTIONS_WITH_A_MEMBER, "reading")}


class LaterFormatError(Exception):
    """A later release made the seal, in a form that this one does not know."""


class SealedDocuments(Struct, kw_only=True, forbid_unknown_fields=True):
    """Paths are as the options and the config gave them."""

    files: dict[str, str] = {}
    """For each path, the file in the bag that holds what was read there."""
    folders: dict[str, list[str] | None] = {}
    same_as: dict[str, str] = {}
    """For a path that led to the same file as an earlier one, that one."""


class EntityCopy(Struct, frozen=True, forbid_unknown_fields=True):
    """The authority's copy for one legal entity."""

    fingerprint: str
    complete: bool


class SealDescription(Struct, kw_only=True, forbid_unknown_fields=True):
    """The members that have defaults were added by format 2."""

    qedro_seal: int
    version: Annotated[str, msgspec.Meta(pattern=r"^[\w.+!-]{1,40}$")]
    """Of the Qedro that made it. It proves nothing."""
    signed: bool
    has_pdf: bool
    view: str
    language: str | None
    controller: str | None
    as_of: date
    since: datetime | None
    until: datetime | None
    config: str | None
    vocabulary: str | None
    activities: str | None
    registers: list[str]
    documents: SealedDocuments
    source: str = "events"
    """What the record calls the sources that the events came from."""
    code: str | None = None
    """A digest of the source of the Qedro that made it. It proves nothing either."""
    libraries: dict[str, str] = {}
    """The versions of those that drew the copy."""
    plugins: list[str] = []
    """Those that could read its events and catalogues."""
    fingerprint_version: int | None = None
    entities: dict[str, EntityCopy] = {}
    made_at: datetime | None = None
    """By the clock of the machine. Without it, no event is in the future and no source is quiet."""
    is_live: bool = False
    """The window was to reach up to that moment."""
    options: dict[str, Any] = {}
    """Those that have no member above."""

    def records(self) -> dict[str, str]:
        """The files that hold the record, each with its view."""
        by_purpose = self.qedro_seal > 1 and self.view != "purposes"
        return {RECORD: self.view} | ({BY_PURPOSE: "purposes"} if by_purpose else {})

    def copies(self) -> list[str]:
        return [PAGE, PDF] if self.has_pdf else [PAGE]


def description_in(bag: BagFiles) -> SealDescription:
    """Raises ValueError with the reason."""
    try:
        members = msgspec.json.decode(bag.get(DESCRIPTION, b""), type=dict)
        if isinstance(version := members.get("qedro_seal"), int) and version > FORMAT:
            raise LaterFormatError(f"has the format version {version}")
        description = msgspec.convert(members, SealDescription)
    except (RecursionError, msgspec.DecodeError) as error:
        raise ValueError(error) from None
    if description.fingerprint_version != (FINGERPRINT_VERSION if description.qedro_seal > 1 else None):
        raise ValueError("its format has no such version of the fingerprint")
    if description.view not in VIEWS:
        raise ValueError(f"there is no view '{description.view}'")
    for key in ("since", "until", "made_at"):
        if (time := getattr(description, key)) and time.utcoffset() != timedelta(0):
            raise ValueError(f"'{key}' is no time in UTC")
    return description


def index_in(bag: BagFiles) -> Index | None:
    """That of the sealed events. None if there are none, or if it is damaged, which reading them reports."""
    try:
        return decoded_index(bag[EVENTS + INDEX])
    except (KeyError, ValueError):
        return None


def sources_named_in(bag: BagFiles, description: SealDescription) -> str:
    """Format 1 calls any source "events", but its archive knows their names."""
    if description.qedro_seal > 1:
        return description.source
    index = index_in(bag)
    return ", ".join(index.sources) if index else ""


def fingerprint_in(bag: BagFiles) -> str | None:
    """The one that the seal states."""
    information = bag.get(INFORMATION, b"").decode(errors="replace")
    found = re.search(rf"(?m)^External-Identifier: ({FINGERPRINT_PATTERN})$", information)
    return found[1] if found else None


def tag_files(
    payload: Mapping[str, bytes], fingerprint: str, entities: Mapping[str, EntityCopy]
) -> dict[str, bytes]:
    information = (
        "External-Description: A sealed record of processing activities (GDPR Art. 30)\n"
        f"External-Identifier: {fingerprint}\n"
        f"Payload-Oxum: {sum(map(len, payload.values()))}.{len(payload)}\n"
    )
    of_entities = "".join(
        f"The copy for {printable(entity)} alone has {copy.fingerprint}.\n"
        for entity, copy in entities.items()
    )
    readme = _HOW_TO_CHECK.format(fingerprint=fingerprint, of_entities=of_entities)
    return {INFORMATION: information.encode(), README: readme.encode()}


_HOW_TO_CHECK = f"""A sealed record of processing activities
========================================

The record's fingerprint is {{fingerprint}}.
It stands on every page of the copy for the authority.
{{of_entities}}
This seal is for the organisation and its auditor. It holds the whole register,
the owners' answers and the events. Hand an authority only the PDF in
data/documents. If that has several legal entities, draw the copy of one with
qedro verify SEAL.zip --controller ID --out copy.pdf

data/record.json   the record
data/documents     the copy for the authority
data/settings      the config, registers, answers, decisions and approvals
data/events        the events that the record rests on, cut down
data/seal.json     the window, the date and the other options

Check that no file has changed
------------------------------

Unpack the zip file, and go into the folder that holds this text. On Linux:

    sha256sum -c {TAG_MANIFEST} {MANIFEST}

In PowerShell:

    Get-Content {TAG_MANIFEST}, {MANIFEST} | ForEach-Object {{{{
      $sum, $file = $_ -split '  ', 2
      $found = (Get-FileHash -Algorithm SHA256 -LiteralPath $file).Hash
      if ($found -eq $sum) {{{{ "OK $file" }}}} else {{{{ "FAILED $file" }}}}
    }}}}

A file that neither list names is no part of the seal.

Check who signed it
-------------------

Anyone who changes a file can also change the checksums. Only a signature
prevents that. If there is a file {SIGNATURE}, get the signer's
public key from somewhere else than this seal. Write a NAME without spaces, such
as their e-mail address, and the key on one line into a file ALLOWED_SIGNERS.
Save it as UTF-8. On Linux:

    ssh-keygen -Y verify -f ALLOWED_SIGNERS -I NAME -n {NAMESPACE} -s {SIGNATURE} < {TAG_MANIFEST}

In PowerShell, run the same line as: cmd /c "..."

Check that the record follows from the events
---------------------------------------------

    qedro verify SEAL.zip --signers ALLOWED_SIGNERS

Add --out copy.pdf to draw a fresh copy for the authority from the checked
record, and hold the signed paper against that.

A seal cannot prove that the events were true or complete, or when it was made.
Without a signature that you trust, it cannot prove who made it.
"""

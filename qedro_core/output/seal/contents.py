"""What lies where in a seal, and the description from which its record can be built again."""

from collections.abc import Mapping
from datetime import date, datetime

from msgspec import Struct

from qedro_core.output.seal.bag import MANIFEST, PAYLOAD, SIGNATURE, TAG_MANIFEST
from qedro_core.output.seal.signing import NAMESPACE

FORMAT = 1
DESCRIPTION, RECORD = f"{PAYLOAD}seal.json", f"{PAYLOAD}record.json"
PDF, PAGE = (f"{PAYLOAD}documents/authority.{suffix}" for suffix in ("pdf", "html"))
EVENTS, SETTINGS = f"{PAYLOAD}events/", f"{PAYLOAD}settings/"


class SealedDocuments(Struct, kw_only=True, forbid_unknown_fields=True):
    """Paths are as the options and the config gave them."""

    files: dict[str, str] = {}
    """For each path, the file in the bag that holds what was read there."""
    folders: dict[str, list[str] | None] = {}
    same_as: dict[str, str] = {}
    """For a path that led to the same file as an earlier one, that one."""


class Description(Struct, kw_only=True, forbid_unknown_fields=True):
    qedro_seal: int = FORMAT
    version: str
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

    def derived_files(self) -> list[str]:
        return [RECORD, PAGE, PDF] if self.has_pdf else [RECORD, PAGE]


def tag_files(payload: Mapping[str, bytes], fingerprint: str) -> dict[str, bytes]:
    information = (
        "External-Description: A sealed record of processing activities (GDPR Art. 30)\n"
        f"External-Identifier: {fingerprint}\n"
        f"Payload-Oxum: {sum(map(len, payload.values()))}.{len(payload)}\n"
    )
    return {
        "bag-info.txt": information.encode(),
        "README.txt": _HOW_TO_CHECK.format(fingerprint=fingerprint).encode(),
    }


_HOW_TO_CHECK = f"""A sealed record of processing activities
========================================

The record's fingerprint is {{fingerprint}}.
It stands on every page of the copy for the authority.

This seal is for the organisation and its auditor. It holds the whole register,
the owners' answers and the events. Hand an authority only the PDF in
data/documents.

data/record.json   the record
data/documents     the copy for the authority
data/settings      the config, registers, answers and approvals that were used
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
public key from somewhere else than this seal. Write their name and the key on
one line into a file ALLOWED_SIGNERS. On Linux:

    ssh-keygen -Y verify -f ALLOWED_SIGNERS -I NAME -n {NAMESPACE} -s {SIGNATURE} < {TAG_MANIFEST}

In PowerShell, run the same line as: cmd /c "..."

Check that the record follows from the events
---------------------------------------------

    qedro verify SEAL.zip --signers ALLOWED_SIGNERS

A seal cannot prove that the events were true or complete, or when it was made.
Without a signature that you trust, it cannot prove who made it.
"""

"""Checks a seal, step by step. It reads nothing but the seal and the list of signers."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from qedro_core.api.sealed import SealedEvents, SealedRecord, description_in
from qedro_core.errors import QedroError, UsageError
from qedro_core.output.seal import bag, contents
from qedro_core.output.seal.comparing import differences
from qedro_core.output.seal.signing import signed_by
from qedro_core.reports.base import Header
from qedro_core.reports.verification import Verification
from qedro_core.reports.views import VIEWS
from qedro_core.wording import Message, translatable


@dataclass
class SealCheck:
    files: dict[str, bytes] = field(default_factory=dict)
    problems: list[Message] = field(default_factory=list)
    differences: list[Message] = field(default_factory=list)
    signature: Literal["none", "broken", "not-trusted", "trusted"] = "none"
    key: str | None = None
    signer: str | None = None
    record: SealedRecord | None = None


def verification_of(path: Path, signers: Path | None) -> Verification:
    check = checked(path, signers)
    # Only a signer whom the reader trusts can vouch that a difference comes from an older release.
    problems = check.problems + (check.differences if check.signature != "trusted" else [])
    return Verification(
        qedro=Header(projection="verify"),
        seal=str(path),
        verified=not problems,
        problems=tuple(map(str, problems)),
        differences=tuple(map(str, check.differences)),
        signature=check.signature,
        key=check.key,
        signer=check.signer,
        fingerprint=check.record.fingerprint if check.record else None,
    ).worded_as(problems, check.differences)


def checked(path: Path, signers: Path | None, *, only_the_record: bool = False) -> SealCheck:
    check = SealCheck()
    try:
        check.files = bag.unzipped(path)
    except bag.NoBagError as error:
        check.problems.append(error.what)
        return check
    check.problems += bag.faults_of(check.files)
    try:
        if not only_the_record:
            check.problems += _about_the_signature(check, signers)
        if not check.problems:
            check.problems += _about_the_contents(check, only_the_record)
    except Exception as error:  # A seal may hold anything, also values that Qedro never writes.
        check.problems.append(translatable("It cannot be checked: {cause}.", cause=_why(error)))
    return check


def _why(error: Exception) -> str:
    text = str(error) if isinstance(error, QedroError) else f"{type(error).__name__}: {error}"
    return text.encode(errors="backslashreplace").decode()


def _about_the_signature(check: SealCheck, signers: Path | None) -> Iterator[Message]:
    if bag.SIGNATURE not in check.files:
        if signers:
            yield translatable("It is not signed, and a signer was asked for.")
        return
    check.signature = "broken"
    check.key, check.signer = signed_by(
        check.files.get(bag.TAG_MANIFEST, b""), check.files[bag.SIGNATURE], signers
    )
    if not check.key:
        yield translatable("{file} is no valid signature of these files.", file=bag.SIGNATURE)
        return
    check.signature = "trusted" if check.signer else "not-trusted"
    if signers and not check.signer:
        yield translatable(
            "It is signed with the key {key}, which {signers} does not allow.",
            key=check.key,
            signers=str(signers),
        )


def _about_the_contents(check: SealCheck, only_the_record: bool) -> Iterator[Message]:
    files, description = check.files, description_in(check.files)
    if description.signed and bag.SIGNATURE not in files:
        yield translatable("{file} is missing.", file=bag.SIGNATURE)
    check.record = record = SealedRecord(files, description, SealedEvents(files))
    payload = {name: content for name, content in files.items() if name.startswith(bag.PAYLOAD)}
    derived = [contents.RECORD] if only_the_record else description.derived_files()
    rebuilt = {name: record.file(name) for name in derived}
    tag_files = contents.tag_files(payload, record.fingerprint)
    for name, content in (rebuilt | ({} if only_the_record else tag_files)).items():
        if name in files:
            check.differences += differences(name, files[name], content, description.version, record.paths)
        else:
            yield translatable("{file} is missing.", file=name)
    known = {*record.used, *description.derived_files(), *bag.with_manifests(tag_files), bag.SIGNATURE}
    for name in sorted(files.keys() - known):
        yield translatable(
            "{file} is neither used by the record nor made from it, so it cannot be checked.", file=name
        )


def sealed_json(path: Path, view: str | None) -> tuple[bytes, bool]:
    """The sealed record in this view, and whether it follows from the events inside the seal."""
    check = checked(path, None, only_the_record=True)
    if check.problems or not check.record:
        raise UsageError(f"{path} is not a whole seal: {check.problems[0]}")
    sealed = description_in(check.files).view
    if view in (None, sealed) and sealed not in ("recipients", "dpia"):
        return check.files[contents.RECORD], not check.differences
    if check.differences:
        raise UsageError(f"the record in {path} does not follow from its events: run `qedro verify` on it")
    try:
        return check.record.json(view if view in VIEWS and view else "purposes"), True
    except Exception as error:
        raise UsageError(f"the record in {path} cannot be built again: {_why(error)}") from None

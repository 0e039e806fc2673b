"""The call that checks a seal. It reads nothing but the seal and the auditor's lists of keys."""

from collections.abc import Iterable, Iterator
from datetime import date

from msgspec.structs import replace

from qedro_core.api.following import Rebuilt, rebuilt_from
from qedro_core.api.options import entity_of
from qedro_core.api.sealed import SealedRecord
from qedro_core.api.stored_copies import CopiesChecked, check_copies
from qedro_core.documents.words.dates import date_of
from qedro_core.errors import UsageError
from qedro_core.formats.base import Style
from qedro_core.model.paths import StrPath, local_path, one_or_more_paths, path_of
from qedro_core.model.times import When, moment, parse_time
from qedro_core.reports.base import Header
from qedro_core.reports.context import Context, whole_paths
from qedro_core.reports.derived import RecordVerdict
from qedro_core.reports.for_the_officer import has_pipelines
from qedro_core.reports.purposes.authority import AuthorityView
from qedro_core.reports.verification.result import Verification
from qedro_core.reports.views import BY_ENTRY
from qedro_core.stored.seal import contents
from qedro_core.stored.seal.opening import OpenedSeal, check_signature, opened
from qedro_core.stored.seal.signing import Trust
from qedro_core.stored.writing import checked_language, write
from qedro_core.wording import Message, translatable


def verify(
    path: StrPath,
    *,
    signers: StrPath | None = None,
    signed_at: When | None = None,
    revoked: StrPath | None = None,
    lang: str | None = None,
    out: StrPath | Iterable[StrPath] = (),
    format: str | None = None,
    style: Style | None = None,
    controller: str | None = None,
) -> Verification:
    """Check that a seal is unaltered, and that its record follows from what is inside.

    If it verifies, a fresh copy for the authority is written to `out`, as `write` would do it. With
    `controller` that is the copy of one legal entity.
    """
    trust, language = _trust(signers, signed_at, revoked), checked_language(lang)
    targets = one_or_more_paths(out)
    if controller is not None and not targets:
        raise UsageError("--controller chooses the copy that --out draws: add --out copy.pdf")
    seal = opened(path_of(path))
    check_signature(seal, trust)
    rebuilt, copies = Rebuilt(None, []), CopiesChecked()
    if seal.description:
        rebuilt = rebuilt_from(seal.files, seal.description)
        checked = None if seal.faults or rebuilt.differences else rebuilt.record
        copies = check_copies(seal.files, seal.description, checked)
    inputs = whole_paths(file for file in (path, signers, revoked) if file)
    glossary = rebuilt.record.settings.glossary if rebuilt.record else None
    result = _result(
        str(path), seal, rebuilt, copies, Context(language=language, glossary=glossary, inputs=inputs)
    )
    if targets and result.verified and rebuilt.record:
        copy = _fresh_copy(rebuilt.record, result, controller)
        context = Context(language=lang or copy.context.language, glossary=glossary, inputs=inputs)
        write(replace(copy, context=context), targets, format, style)
    return result


def _trust(signers: StrPath | None, signed_at: When | None, revoked: StrPath | None) -> Trust | None:
    if signers is None:
        if signed_at is not None or revoked is not None:
            option = "--revoked" if signed_at is None else "--signed-at"
            raise UsageError(f"{option} only has an effect with --signers: add it")
        return None
    allowed, refused = (
        local_path(signers, "--signers"),
        None if revoked is None else local_path(revoked, "--revoked"),
    )
    for what, file in (("signers", allowed), ("revoked keys", refused)):
        if file is not None and not file.is_file():
            raise UsageError(f"cannot read the list of {what} {file}: there is no such file")
    when = None if signed_at is None else _day_or_time(str(signed_at))
    return Trust(allowed, when, refused)


def _day_or_time(text: str) -> date:
    try:
        return moment(parse_time(text)[0])
    except ValueError:
        if day := date_of(text):
            return day
    raise UsageError(f"--signed-at {text!r} is not a date or time: write 2026-03-01 or 2026-03-01T09:00:00Z")


def _result(
    name: str, seal: OpenedSeal, rebuilt: Rebuilt, copies: CopiesChecked, context: Context
) -> Verification:
    faults, description = [*seal.faults, *copies.faults], seal.description
    problems, remarks = list(dict.fromkeys((*faults, *rebuilt.differences))), list(copies.remarks)
    entities = description.entities if description and not faults else {}
    copy = rebuilt.record.copy if rebuilt.record and not problems else None
    has_checked_fingerprint = bool(copy and description and description.fingerprint_version)
    if copy and description and not has_checked_fingerprint:
        remarks += _limits_of_the_first_format(description, copy)
    return Verification(
        qedro=Header(projection="verify"),
        seal=name,
        verified=copy is not None,
        unaltered=not faults,
        follows=not rebuilt.differences if description else None,
        problems=tuple(map(str, problems)),
        differences=tuple(map(str, rebuilt.differences)),
        unchecked=tuple(copies.unchecked),
        release=description.version if description else None,
        signature=seal.signature,
        key=seal.key,
        signer=seal.signer,
        fingerprint=None if faults else contents.fingerprint_in(seal.files),
        fingerprint_checked=has_checked_fingerprint,
        fingerprints={entity: own.fingerprint for entity, own in entities.items()},
        record=RecordVerdict.of(copy.findings) if copy else None,
        problem_messages=tuple(problems),
        remarks=tuple(remarks),
        has_pipelines=not copy or has_pipelines(copy.scope),
        context=context,
    )


def _limits_of_the_first_format(
    description: contents.SealDescription, copy: AuthorityView
) -> Iterator[Message]:
    yield translatable(
        "The fingerprint is as the seal states it: the format of 0.2.0 gives no way to check it."
    )
    if len(copy.controllers) > 1:
        yield translatable("It states none for the copy of a single controller.")
    if description.view not in BY_ENTRY:
        yield translatable(
            "It holds only the view '{view}', "
            "so the other values in a fresh copy were compared with nothing.",
            view=description.view,
        )


def _fresh_copy(record: SealedRecord, result: Verification, controller: str | None) -> AuthorityView:
    """It has the fingerprint that the seal states, because that is the one on the paper."""
    entity = entity_of(controller, record.settings)
    if entity and entity not in record.copy.controllers:
        raise UsageError(f"{result.seal} holds no record of the controller '{controller}'")
    copy, stated = record.copy, result.fingerprint
    if entity and record.entities():
        copy, stated = record.copy_for(entity), result.fingerprints.get(entity)
    return replace(copy, fingerprint=stated or copy.fingerprint)

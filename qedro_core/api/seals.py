"""The calls that make a seal, and that check one."""

import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Unpack

import msgspec

from qedro_core.api.building import RecordOptions, RecordRequest, sources_of
from qedro_core.api.options import day_of, paths_of
from qedro_core.api.reading import NO_SOURCES, Evidence, Locations, facet_readers, locations_of, open_sources
from qedro_core.errors import QedroError, UsageError
from qedro_core.evidence.scan import Reading
from qedro_core.model.times import optional_moment
from qedro_core.output.writing import StrPath, local_path, write_files
from qedro_core.reports.views import VIEWS
from qedro_core.statements.config import find_config
from qedro_core.statements.documents import documents_from
from qedro_core.version import __version__

if TYPE_CHECKING:
    from qedro_core.api.sealed import SealedEvents, SealedRecord
    from qedro_core.output.seal.contents import Description
    from qedro_core.reports.verification import Verification


class Sealed(NamedTuple):
    path: Path
    fingerprint: str
    complete: bool
    """Whether the sealed record by purpose has the mark."""
    has_pdf: bool


def seal(
    sources: Locations | None = None,
    *,
    out: StrPath,
    key: StrPath | None = None,
    view: str = "purposes",
    **options: Unpack[RecordOptions],
) -> Sealed:
    """Write a record into a zip file, with all that it was built from.

    The other options are those of `ropa`.
    """
    from qedro_core.api.sealed import SealedEvents, SealedRecord
    from qedro_core.output.seal import bag, contents
    from qedro_core.output.seal.secrets import without_secrets
    from qedro_core.output.seal.settings import NotingDisk
    from qedro_core.output.seal.signing import signature_of

    path, disk = local_path(out), NotingDisk()
    if path.suffix.lower() != ".zip":
        raise UsageError(f"a seal is a zip file, so {path} must end in .zip")
    if path.exists():
        raise UsageError(f"{path} exists, and a seal is never overwritten: choose another name")
    if view not in VIEWS:
        raise UsageError(f"there is no view '{view}': use one of {', '.join(VIEWS)}")
    if key is not None and not Path(key).is_file():
        raise UsageError(f"cannot sign with {key}: there is no such file")
    with documents_from(disk):
        request = RecordRequest(options)
    named = (
        options.get("config") or find_config(Path()),
        options.get("vocabulary"),
        options.get("activities"),
    )
    config, vocabulary, activities = (Path(given).as_posix() if given else None for given in named)
    description = contents.Description(
        version=__version__,
        signed=key is not None,
        has_pdf=bool(find_spec("typst")),
        view=view,
        language=request.settings.language,
        controller=request.entity,
        as_of=request.today,
        since=optional_moment(request.window.since),
        until=optional_moment(request.window.until),
        config=config,
        vocabulary=vocabulary,
        activities=activities,
        registers=[register.as_posix() for register in paths_of(options.get("register", ()))],
        documents=disk.sealed,
    )
    masked = {
        name: without_secrets(Path(given), disk.files[name]) for given, name in disk.sealed.files.items()
    }
    payload = masked | {
        contents.EVENTS + name: content for name, content in _events(sources, request).items()
    }
    payload[contents.DESCRIPTION] = msgspec.json.format(msgspec.json.encode(description), indent=2) + b"\n"
    events = SealedEvents(payload, request.reading.workers if request.reading else None)
    record = SealedRecord(disk.files, description, events)
    _refuse_a_changed_record(record, disk.files, masked, description, events)
    payload |= {name: record.file(name) for name in description.derived_files()}
    files = bag.with_manifests(payload | contents.tag_files(payload, record.fingerprint))
    if key is not None:
        files[bag.SIGNATURE] = signature_of(files[bag.TAG_MANIFEST], Path(key))
    write_files({path: bag.zipped(files)})
    return Sealed(path, record.fingerprint, record.complete, description.has_pdf)


def _refuse_a_changed_record(
    record: "SealedRecord",
    originals: dict[str, bytes],
    masked: dict[str, bytes],
    description: "Description",
    events: "SealedEvents",
) -> None:
    """The masked documents must give the record that the documents themselves gave."""
    from qedro_core.api.sealed import SealedRecord

    def give_the_same(documents: dict[str, bytes]) -> bool:
        if documents == originals:
            return True
        try:
            other = SealedRecord(documents, description, events)
        except QedroError:
            return False
        return all(other.json(view) == record.json(view) for view in {description.view, "authority"})

    if give_the_same(masked):
        return
    documents = dict(originals)
    for path, name in description.documents.files.items():
        documents[name] = masked[name]
        if not give_the_same(documents):
            raise UsageError(
                f"{path} holds a password or a token, and masking it would change the record: "
                "remove it or write *** in its place, and seal again"
            )


def _events(given: Locations | None, request: RecordRequest) -> dict[str, bytes]:
    """The files of an archive. Earlier events go in too, as their tags and STARTs count in the window."""
    from qedro_core.output.archive.folder import add_to_archive

    sources, reading = sources_of(given, request.settings), request.reading or Reading()
    if isinstance(sources, Evidence):
        raise UsageError("evidence holds no whole events: give the sources themselves")
    if sources is NO_SOURCES:
        return {}
    opened = open_sources(locations_of(sources), request.window, reading, request.settings.files)
    with tempfile.TemporaryDirectory(prefix="qedro-") as temporary:
        folder, readers = Path(temporary), facet_readers(columns=True)
        add_to_archive(
            folder, opened, readers, day_of(None), until=request.window.until, progress=reading.progress
        )
        paths = (path for path in folder.rglob("[!.]*") if path.is_file())
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def verify(path: StrPath, *, signers: StrPath | None = None, lang: str | None = None) -> "Verification":
    """Check a seal's files and signature, and build its record and documents again from what is inside."""
    from qedro_core.api.verifying import verification_of
    from qedro_core.output.writing import checked_language, protect

    if signers is not None and not Path(signers).is_file():
        raise UsageError(f"cannot read the list of signers {signers}: there is no such file")
    language = checked_language(lang)
    result = verification_of(Path(path), None if signers is None else Path(signers))
    vars(result)["_language"] = language
    protect(result, [path, signers] if signers else [path])
    return result

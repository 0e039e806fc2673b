"""The call that makes a seal."""

import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Unpack, cast

import msgspec

from qedro_core.api.comparisons import Saved, gate
from qedro_core.api.inputs import Inputs
from qedro_core.api.options import Options, day_of, document_paths, entity_of, paths_of
from qedro_core.api.reading import NO_SOURCES, Evidence, Locations, facet_readers, locations_of, open_sources
from qedro_core.api.sealed import READING_HOOKS, SealedRecord, sealed_evidence
from qedro_core.documents.config import find_config
from qedro_core.documents.settings import Settings
from qedro_core.errors import GateError, QedroError, UsageError
from qedro_core.evidence.scan import Reading
from qedro_core.model.paths import AnyPath, StrPath, local_path, path_of
from qedro_core.model.times import optional_moment
from qedro_core.plugins import plugins
from qedro_core.record.content.of_json import LISTS_OF_ENTRIES
from qedro_core.reports.fingerprint import FINGERPRINT_VERSION
from qedro_core.reports.purposes.view import PurposesView
from qedro_core.reports.views import view_named
from qedro_core.stored.archive.folder import Orders, add_to_archive
from qedro_core.stored.seal import bag, contents
from qedro_core.stored.seal.copies import code_digest, drawing_libraries
from qedro_core.stored.seal.secrets import without_secrets
from qedro_core.stored.seal.settings import NotingDisk
from qedro_core.stored.seal.signing import signature_of
from qedro_core.stored.writing import check_name_is_free, path_to_write, write_new_file
from qedro_core.version import __version__


@dataclass(frozen=True)
class Sealed:
    path: AnyPath
    fingerprint: str
    fingerprints: dict[str, str]
    """Of each legal entity's own copy, by the entity's id."""
    has_pdf: bool
    record: PurposesView
    waiting: int | None
    """How many proposals wait for the officer. None where the config names no folder of reviews."""

    @property
    def complete(self) -> bool:
        """Whether the record by purpose has the mark."""
        return self.record.complete


def seal(
    sources: Locations | None = None,
    *,
    out: StrPath,
    key: StrPath | None = None,
    view: str = "purposes",
    strict: bool = False,
    baseline: Saved | None = None,
    allow: str | Iterable[str] = (),
    fail_on: str | Iterable[str] = (),
    **options: Unpack[Options],
) -> Sealed:
    """Write a record into a zip file, with all that it was built from.

    The other options are those of `ropa` and `gate`. The gate judges the record by purpose. If it closes,
    nothing is written, and GateError is raised.
    """
    path, disk = path_to_write(out), NotingDisk()
    if path.suffix.lower() != ".zip":
        raise UsageError(f"a seal is a zip file, so {path} must end in .zip")
    check_name_is_free(path)
    view_named(view)
    if view not in LISTS_OF_ENTRIES:
        raise UsageError(
            f"a seal holds a record, and the view '{view}' only sums one up: use --view purposes"
        )
    key = None if key is None else local_path(key, "--key")
    if key is not None and not key.is_file():
        raise UsageError(f"cannot sign with {key}: there is no such file")
    inputs = Inputs(sources, options, disk=disk)
    settings, reading = inputs.settings(), options.get("reading") or Reading()
    description = _description(inputs, settings, disk.sealed, view, signed=key is not None)
    masked = {
        name: without_secrets(path_of(given), disk.files[name]) for given, name in disk.sealed.files.items()
    }
    description.source, events = _events(inputs, settings, reading)
    evidence = sealed_evidence(events, description.source, reading.workers, columns=bool(settings.reviews))
    record = SealedRecord(disk.files, description, evidence)
    _refuse_a_changed_record(record, disk.files, masked, description, evidence)
    by_purpose = cast(PurposesView, record.view("purposes"))
    if closing := gate(by_purpose, strict=strict, baseline=baseline, allow=allow, fail_on=fail_on):
        codes = ", ".join(dict.fromkeys(found.code for found in closing))
        raise GateError(f"{path} was not written, because the gate closed on: {codes}", by_purpose, closing)
    for entity in record.entities():
        copy = record.copy_for(entity)
        description.entities[entity] = contents.EntityCopy(copy.fingerprint, copy.complete)
    _write(path, _files(masked | events, description, record), key)
    fingerprints = {entity: copy.fingerprint for entity, copy in description.entities.items()}
    return Sealed(
        path, record.copy.fingerprint, fingerprints, description.has_pdf, by_purpose, record.copy.waiting
    )


def _description(
    inputs: Inputs, settings: Settings, documents: contents.SealedDocuments, view: str, *, signed: bool
) -> contents.SealDescription:
    given, *others = document_paths(inputs.options)
    config, vocabulary, activities = (
        path.as_posix() if path else None for path in (given or find_config(Path()), *others)
    )
    return contents.SealDescription(
        qedro_seal=contents.FORMAT,
        version=__version__,
        signed=signed,
        has_pdf=bool(find_spec("typst")),
        view=view,
        language=settings.language,
        controller=entity_of(inputs.options.get("controller"), settings),
        as_of=inputs.today,
        since=optional_moment(inputs.window.since),
        until=optional_moment(inputs.window.until),
        made_at=optional_moment(inputs.window.now),
        is_live=inputs.window.is_live,
        config=config,
        vocabulary=vocabulary,
        activities=activities,
        registers=[register.as_posix() for register in paths_of(inputs.options["register"])],
        options=contents.further_options(inputs.options),
        documents=documents,
        code=code_digest(),
        libraries=drawing_libraries(),
        plugins=plugins().offering(*READING_HOOKS),
        fingerprint_version=FINGERPRINT_VERSION,
    )


def _events(inputs: Inputs, settings: Settings, reading: Reading) -> tuple[str, dict[str, bytes]]:
    """What the sources are called, and the files of an archive of them.

    Events before the window go in too, as their tags and STARTs count in it.
    """
    sources = inputs.sources(settings)
    if sources is NO_SOURCES:
        return "", {}
    opened = open_sources(locations_of(cast(Locations, sources)), inputs.window, reading, settings.files)
    with tempfile.TemporaryDirectory(prefix="qedro-") as temporary:
        folder, readers = Path(temporary), facet_readers(columns=True)
        add_to_archive(folder, opened, readers, inputs.window, day_of(None), Orders(), reading)
        paths = (path for path in folder.rglob("[!.]*") if path.is_file())
        files = {contents.EVENTS + path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    return ", ".join(source.label for source in opened), files


def _refuse_a_changed_record(
    record: SealedRecord,
    originals: dict[str, bytes],
    masked: dict[str, bytes],
    description: contents.SealDescription,
    evidence: Evidence,
) -> None:
    """The masked documents must give the record that the documents themselves gave."""

    def give_the_same(documents: dict[str, bytes]) -> bool:
        if documents == originals:
            return True
        try:
            other = SealedRecord(documents, description, evidence)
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


def _files(
    inputs: bag.BagFiles, description: contents.SealDescription, record: SealedRecord
) -> dict[str, bytes]:
    payload = {
        **inputs,
        **{name: record.json(view) for name, view in description.records().items()},
        **{name: record.drawn(name) for name in description.copies()},
        contents.DESCRIPTION: msgspec.json.format(msgspec.json.encode(description), indent=2) + b"\n",
    }
    return bag.with_manifests(
        payload | contents.tag_files(payload, record.copy.fingerprint, description.entities)
    )


def _write(path: AnyPath, files: dict[str, bytes], key: Path | None) -> None:
    signature = {} if key is None else {bag.SIGNATURE: signature_of(files[bag.TAG_MANIFEST], key)}
    write_new_file(path, bag.zipped(files | signature), private=True)

"""Opens a seal, and finds out whether it is unaltered. It builds no record."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from qedro_core.errors import UsageError
from qedro_core.model.paths import AnyPath
from qedro_core.reports.verification.result import SignatureState
from qedro_core.sources.archive_index import INDEX
from qedro_core.stored.seal import bag, contents
from qedro_core.stored.seal.signing import Refusal, Trust, signer_of, signing_key
from qedro_core.wording import Message, translatable

_REFUSALS = {
    "not-listed": translatable(
        "It is signed with the key {key}, for which {file} has no valid line. ssh-keygen says: {reason}. "
        "A line needs a name without spaces and the key, in UTF-8. For a retired key, give --signed-at."
    ),
    "not-allowed": translatable(
        "It is signed with the key {key}, which {file} does not allow. ssh-keygen says: {reason}."
    ),
    "revoked": translatable(
        "It is signed with the key {key}. Either {file} has revoked it, or that is no list of keys. "
        "ssh-keygen says: {reason}."
    ),
}


@dataclass
class OpenedSeal:
    files: dict[str, bytes] = field(default_factory=dict)
    description: contents.SealDescription | None = None
    """None if it cannot be read."""
    faults: list[Message] = field(default_factory=list)
    """Empty if the seal is unaltered."""
    signature: SignatureState = "none"
    key: str | None = None
    signer: str | None = None


def opened(path: AnyPath) -> OpenedSeal:
    """With its files held to their checksums. Raises UsageError for a whole seal of a later format."""
    try:
        files = bag.unzipped(path)
    except bag.NoBagError as error:
        return OpenedSeal(faults=[error.what])
    seal = OpenedSeal(files, faults=list(bag.faults_of(files)))
    try:
        seal.description = contents.description_in(files)
    except contents.LaterFormatError as error:
        if not seal.faults:
            raise UsageError(f"{path} {error}: update Qedro to read it") from None
    except ValueError as error:
        what = translatable("{file} does not describe a seal: {cause}.")
        seal.faults = seal.faults or [what.filled(file=contents.DESCRIPTION, cause=str(error))]
    else:
        seal.faults = seal.faults or list(_missing_or_foreign(files, seal.description))
    return seal


def inputs_of(files: bag.BagFiles, description: contents.SealDescription) -> set[str]:
    """The files that the record was built from, as the description and the archive's index list them."""
    if index := contents.index_in(files):
        events = {contents.EVENTS + name for name in (INDEX, *(file.name for file in index.every_file()))}
    else:
        events = {name for name in files if name.startswith(contents.EVENTS)}
    return events | {
        name for name in description.documents.files.values() if name.startswith(contents.SETTINGS)
    }


def _missing_or_foreign(files: bag.BagFiles, description: contents.SealDescription) -> Iterator[Message]:
    made = {
        *description.records(),
        *description.copies(),
        *contents.TAG_FILES,
        *[bag.SIGNATURE] * description.signed,
    }
    for name in sorted(made - files.keys()):
        yield translatable("{file} is missing.", file=name)
    known = {*made, *inputs_of(files, description), *bag.OWN_FILES, contents.DESCRIPTION}
    for name in sorted(files.keys() - known):
        yield translatable(
            "{file} is neither used by the record nor made from it, so it cannot be checked.", file=name
        )


def check_signature(seal: OpenedSeal, trust: Trust | None) -> None:
    if bag.SIGNATURE not in seal.files:
        seal.faults += [translatable("It is not signed, and a signer was asked for.")] if trust else []
        return
    signed = seal.files.get(bag.TAG_MANIFEST, b""), seal.files[bag.SIGNATURE]
    seal.key = signing_key(*signed)
    seal.signature = "not-trusted" if seal.key else "broken"
    if not seal.key:
        seal.faults.append(translatable("{file} is no valid signature of these files.", file=bag.SIGNATURE))
    elif trust and isinstance(signer := signer_of(*signed, trust), Refusal):
        file = trust.revoked if signer.kind == "revoked" else trust.signers
        seal.faults.append(_REFUSALS[signer.kind].filled(key=seal.key, file=str(file), reason=signer.reason))
    elif trust:
        seal.signature, seal.signer = "trusted", str(signer)

"""Packs and unpacks a BagIt bag (RFC 8493) in a zip file. Nothing is ever unpacked to the disk."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator, Mapping
from hashlib import sha256

from qedro_core.errors import QedroError, cannot_read, cause
from qedro_core.model.paths import AnyPath
from qedro_core.wording import Message, translatable

MANIFEST, TAG_MANIFEST = "manifest-sha256.txt", "tagmanifest-sha256.txt"
SIGNATURE = f"{TAG_MANIFEST}.sig"
OWN_FILES = ("bagit.txt", MANIFEST, TAG_MANIFEST, SIGNATURE)
PAYLOAD = "data/"
_DECLARATION = b"BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n"
_FOLDER = "seal/"
_MOST_BYTES = 2 << 30
_MOST_EXPANSION, _ALWAYS_ALLOWED = 200, 64 << 20
# The names that Qedro gives. None needs escaping in a manifest, or leads out of the folder.
_NAME = re.compile(r"(?:\w[\w.-]*/)*\w[\w.-]*", re.ASCII)
_ADDED_BY_MACOS = re.compile(r"__MACOSX/(?:.*/)?\._[^/]*|(?:.*/)?\.DS_Store")

BagFiles = Mapping[str, bytes]
"""By their paths inside the bag."""


class NoBagError(Exception):
    def __init__(self, what: Message) -> None:
        self.what = what


def with_manifests(files: BagFiles) -> dict[str, bytes]:
    """The tag manifest covers the other manifest, so a signature of it covers every file."""
    bag = {**files, "bagit.txt": _DECLARATION}
    bag[MANIFEST] = _manifest({name: content for name, content in bag.items() if name.startswith(PAYLOAD)})
    bag[TAG_MANIFEST] = _manifest(
        {name: content for name, content in bag.items() if not name.startswith(PAYLOAD)}
    )
    return bag


def _manifest(files: BagFiles) -> bytes:
    return "".join(
        f"{sha256(content).hexdigest()}  {name}\n" for name, content in sorted(files.items())
    ).encode()


def zipped(bag: BagFiles) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in sorted(bag.items()):
            member = zipfile.ZipInfo(_FOLDER + name)
            member.external_attr = 0o600 << 16
            archive.writestr(
                member, content, zipfile.ZIP_STORED if name.endswith(".gz") else zipfile.ZIP_DEFLATED
            )
    return out.getvalue()


def unzipped(path: AnyPath) -> dict[str, bytes]:
    try:
        file = path.open("rb")
    except (OSError, ValueError) as error:
        raise QedroError(cannot_read(path, error)) from None
    try:
        with file, zipfile.ZipFile(file) as archive:
            members = [
                member
                for member in archive.infolist()
                if not (member.is_dir() or _ADDED_BY_MACOS.fullmatch(member.filename))
            ]
            allowed = min(_MOST_BYTES, _ALWAYS_ALLOWED + _MOST_EXPANSION * file.seek(0, io.SEEK_END))
            # zipfile never reads a member past the size that it declares.
            if sum(member.file_size for member in members) > allowed:
                raise NoBagError(
                    translatable("It expands past the limit of {count} MiB.", count=allowed >> 20)
                )
            names = _inside_the_folder([member.filename for member in members])
            return {name: archive.read(member) for name, member in zip(names, members, strict=True)}
    except NoBagError:
        raise
    except Exception as error:  # zipfile passes on whatever its decompressors raise.
        raise NoBagError(
            translatable("It is no zip file that can be read: {cause}.", cause=cause(error))
        ) from None


def _inside_the_folder(names: list[str]) -> list[str]:
    """Whoever zips a bag again may call its folder otherwise, or leave it out."""
    folder = min((name for name in names if name.rpartition("/")[2] == "bagit.txt"), key=len, default=None)
    if folder is None:
        raise NoBagError(translatable("It holds no bag: the file bagit.txt is missing."))
    folder = folder.removesuffix("bagit.txt")
    counts = Counter(name.casefold() for name in names)
    for name in names:
        if (
            not (name.startswith(folder) and _NAME.fullmatch(name[len(folder) :]))
            or counts[name.casefold()] > 1
        ):
            raise NoBagError(translatable("{file} does not belong in a seal, or is in it twice.", file=name))
    return [name[len(folder) :] for name in names]


def faults_of(bag: BagFiles) -> Iterator[Message]:
    """The manifests must be exactly those of the other files."""
    expected = with_manifests(
        {name: content for name, content in bag.items() if name not in (MANIFEST, TAG_MANIFEST, SIGNATURE)}
    )
    listed = {
        name: digest
        for manifest in (MANIFEST, TAG_MANIFEST)
        for digest, name in re.findall(r"(?m)^(\w+)  (.+)$", bag.get(manifest, b"").decode(errors="replace"))
    }
    faults = [] if TAG_MANIFEST in bag else [translatable("{file} is missing.", file=TAG_MANIFEST)]
    for name in sorted({*listed, *bag, *expected} - {TAG_MANIFEST, SIGNATURE}):
        if name not in bag:
            faults.append(translatable("{file} is missing.", file=name))
        elif name not in listed:
            faults.append(translatable("{file} has no checksum, so it was added later.", file=name))
        elif sha256(bag[name]).hexdigest() != listed[name]:
            faults.append(translatable("{file} was changed: it does not have its checksum.", file=name))
    changed = [name for name in ("bagit.txt", MANIFEST, TAG_MANIFEST) if bag.get(name) != expected[name]]
    yield from faults or [translatable("{file} was changed.", file=name) for name in changed[:1]]

"""Makes keys, and changes seals as somebody would who has unpacked one."""

import json
import subprocess

from qedro_core.stored.seal import bag, contents
from qedro_core.stored.seal.signing import signature_of
from tests.support.command import DATA
from tests.support.machine import program

SAVED_SEALS = DATA / "saved" / "seals-0.2.0"


def new_key(folder, name):
    """Writes the key, and a list of signers that allows it. Gives the public key."""
    subprocess.run(
        [program("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", folder / name], check=True
    )
    public = (folder / f"{name}.pub").read_text().strip()
    (folder / f"{name}.signers").write_text(f"{name}@quillfern.example {public}\n")
    return public


def repacked(seal, folder, change, *, mend=True, key=None):
    """A copy of the seal after `change` has edited its files. With `mend`, the checksums fit again."""
    files = bag.unzipped(seal)
    change(files)
    if mend:
        files |= bag.with_manifests({name: own for name, own in files.items() if name not in bag.OWN_FILES})
    if key:
        files[bag.SIGNATURE] = signature_of(files[bag.TAG_MANIFEST], key)
    (folder / "changed.zip").write_bytes(bag.zipped(files))
    return folder / "changed.zip"


def replacing(name, old, new):
    def change(files):
        assert old in files[name]
        files[name] = files[name].replace(old, new)

    return change


def editing(edit, name=contents.RECORD):
    """`edit` changes the file's JSON value in place."""

    def change(files):
        edit(value := json.loads(files[name]))
        files[name] = json.dumps(value).encode()

    return change


def verdicts(result):
    assert result.verified == bool(result.unaltered and result.follows) == (not result.problems)
    return result.unaltered, result.follows

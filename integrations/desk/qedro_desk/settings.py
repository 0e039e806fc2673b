"""Reads the config for the desk's forms, and changes it without losing a comment."""

import copy
import io
import re
import secrets
import tomllib
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.error import YAMLError

from qedro_core import CONFIG_NAMES, AnyPath, Project, UsageError, translatable, write_file
from qedro_desk.files import at, to_write
from qedro_desk.refusals import StaleError

Document = dict[str, Any]

_BY_HAND = translatable(
    "Qedro cannot change {name} without losing something in it. Ask your IT department to make this change."
)


def config_file() -> AnyPath | None:
    return next((path for path in map(at, CONFIG_NAMES) if path.exists()), None)


def config_option() -> AnyPath | None:
    """On a disk a project finds the config by itself, and objects if there are two."""
    return None if isinstance(at(), Path) else config_file()


def current() -> Document:
    """Every value is text. It is empty if there is no config, or a broken one. Do not change it."""
    path = config_file()
    return (_parsed(path.read_bytes(), path.suffix) or {}) if path else {}


def listed(value: object) -> list[Any]:
    """In the config, one value may stand for a list of one."""
    return [own for own in (value if isinstance(value, list) else [value]) if own]


def list_in(document: Document, key: str) -> list[Any]:
    """The list under this key, for changing it. A single value becomes one."""
    if not isinstance(document.get(key), list):
        document[key] = listed(document.get(key))
    found: list[Any] = document[key]
    return found


def registers() -> list[Document]:
    given = (own if isinstance(own, dict) else {"path": own} for own in listed(current().get("register")))
    return [own for own in given if isinstance(own.get("path"), str)]


def registers_in_a_store() -> dict[str, AnyPath]:
    """By their paths in the config."""
    places = {own["path"]: at(own["path"]) for own in registers()}
    return {path: place for path, place in places.items() if not isinstance(place, Path)}


def sources() -> list[str]:
    return [own for own in listed(current().get("sources")) if isinstance(own, str)]


def companies() -> dict[str, Document]:
    """By id. The one under `controller:` has the empty id."""
    document = current()
    given = document.get("controllers") or (
        {"": document["controller"]} if document.get("controller") else {}
    )
    pairs = given.items() if isinstance(given, dict) else ()
    return {key: own if isinstance(own, dict) else {"name": own or ""} for key, own in pairs}


def change(edit: Callable[[Document], None]) -> None:
    """The new file takes the old one's place only if it differs in nothing but the edit, and can be read."""
    path = to_write(config_file() or at(CONFIG_NAMES[0]))
    before = path.read_bytes() if path.exists() else b""
    if (
        path.suffix not in (".yaml", ".yml")
        or (wanted := copy.deepcopy(_parsed(before, path.suffix))) is None
    ):
        raise UsageError(_BY_HAND.filled(name=path.name))
    edit(wanted)
    try:
        after = _edited(before, edit)
    except YAMLError:
        after = None
    if after is None or _parsed(after, path.suffix) != _as_text(wanted):
        raise UsageError(_BY_HAND.filled(name=path.name))
    # Paths in a config are relative to it, so the draft lies beside it.
    write_file(draft := at(f".qedro-{secrets.token_hex(8)}.yaml"), after)
    try:
        Project(config=draft).check_config()
    finally:
        draft.unlink(missing_ok=True)
    if before and path.read_bytes() != before:
        raise StaleError
    write_file(path, after)


@lru_cache(maxsize=4)
def _parsed(content: bytes, suffix: str) -> Document | None:
    with suppress(YAMLError, ValueError, RecursionError):
        found = tomllib.loads(content.decode()) if suffix == ".toml" else YAML(typ="base").load(content)
        if isinstance(found, dict | None):
            return dict(_as_text(found or {}))
    return None


def _as_text(value: Any) -> Any:
    """As Qedro reads it, with one spelling of a blank."""
    if isinstance(value, dict):
        return {key: _as_text(own) for key, own in value.items()}
    if isinstance(value, list):
        return list(map(_as_text, value))
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return "" if value in (None, "~", "null") else text


def _edited(before: bytes, edit: Callable[[Document], None]) -> bytes:
    yaml, out = YAML(), io.StringIO()
    yaml.preserve_quotes, yaml.width = True, 1 << 20
    yaml.indent(mapping=2, sequence=4, offset=2)
    document = yaml.load(before) or CommentedMap()
    edit(document)
    yaml.dump(document, out)
    # A comment belongs to a key, and would go with it. It is kept at the end instead.
    text = out.getvalue()
    lost = Counter(_comments(before)) - Counter(_comments(text.encode()))
    text += "".join(f"{comment}\n" for comment in lost.elements())
    return (text.replace("\n", "\r\n") if b"\r\n" in before else text).encode()


def _comments(content: bytes) -> list[str]:
    found: list[str] = []

    def gather(comments: Any) -> None:
        for own in comments or ():
            if isinstance(own, list):
                gather(own)
            elif own:
                found.extend(re.findall(r"#.*\S|#", getattr(own, "value", own)))

    for token in YAML().scan(io.BytesIO(content)):
        gather(token.comment)
    return found

"""Describes what may stand where in a hand-written document.

A `Shape` checks and reads one part of the document, and gives the JSON schema of that part.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from qedro_core.documents.syntax import DocumentError, Parsed, errors_in, parse, read_bytes
from qedro_core.model.paths import AnyPath

Schema = dict[str, Any]

_TYPES_IN_WORDS: dict[type, str] = {str: "text", list: "a list", dict: "a mapping"}


class Shape(ABC):
    @abstractmethod
    def read(self, node: Parsed, key: str) -> Any:
        """None where nothing was written."""

    @abstractmethod
    def schema(self) -> Schema: ...


def load(path: AnyPath, shape: Shape | Callable[[Parsed], Shape], root: Parsed | None = None) -> Any:
    """Read a document, or its `root` if that has been parsed. A shape may depend on the document itself."""
    root = root or root_of(path)
    with errors_in(path):
        return (shape if isinstance(shape, Shape) else shape(root)).read(root, "the document")


def root_of(path: AnyPath) -> Parsed:
    with errors_in(path):
        root = parse(read_bytes(path), path.suffix)
    return root if root.value is not None else Parsed({}, 1)


def nearest(word: str, valid: Iterable[str]) -> str | None:
    from difflib import get_close_matches

    spelt = word[:100].lower().replace("-", "_").replace(" ", "_")
    return next(iter(get_close_matches(spelt, list(valid), n=1, cutoff=0.6)), None)


def _wrong(node: Parsed, key: str, wanted: str, fix: str = "") -> DocumentError:
    found = _TYPES_IN_WORDS[type(node.value)]
    return DocumentError(node.line, f"{key} must be {wanted}, not {found}{fix and f': {fix}'}")


@dataclass(frozen=True)
class TextShape(Shape):
    choices: tuple[str, ...] = ()
    required: str = ""
    """Why it may not be left blank."""
    keeps_lines: bool = False

    def read(self, node: Parsed, key: str) -> str | None:
        if not isinstance(node.value, str | None):
            raise _wrong(node, key, "text", "write one value, in quotes if it holds ': '")
        text = (node.value or "").strip() if self.keeps_lines else " ".join((node.value or "").split())
        if self.required and text.lower() in ("", "true", "false", "yes", "no"):
            raise DocumentError(node.line, f"{key} needs {self.required}")
        if text and self.choices and text.lower() not in self.choices:
            raise DocumentError(node.line, f"{key} must be one of {', '.join(self.choices)}, not '{text}'")
        return (text.lower() if self.choices else text) or None

    def schema(self) -> Schema:
        return {"enum": list(self.choices)} if self.choices else {"type": ["string", "number", "null"]}


class Flag(Shape):
    def read(self, node: Parsed, key: str) -> bool | None:
        text = TextShape(("true", "false", "yes", "no")).read(node, key)
        return None if text is None else text in ("true", "yes")

    def schema(self) -> Schema:
        return {"type": "boolean"}


@dataclass(frozen=True)
class ListOf(Shape):
    """One item may stand for a list of one."""

    item: Shape

    def read(self, node: Parsed, key: str) -> list[Any] | None:
        if isinstance(node.value, list):
            items = [self.item.read(child, f"each entry of {key}") for child in node.value]
        else:
            items = [self.item.read(node, key)]
        return [item for item in items if item is not None] or None

    def schema(self) -> Schema:
        return {"anyOf": [self.item.schema(), {"type": "array", "items": self.item.schema()}]}


class Members(dict[str, Any]):
    """What was read in one mapping."""

    line = 0


@dataclass(frozen=True)
class Keys(Shape):
    members: Mapping[str, Shape]
    required: tuple[str, ...] = ()

    def read(self, node: Parsed, key: str) -> dict[str, Any] | None:
        if node.value is None and not self.required:
            return None
        if not isinstance(node.value, dict | None):
            raise _wrong(node, key, "a mapping", f"its keys are {', '.join(self.members)}")
        values = Members()
        values.line = node.line
        for name, member in (node.value or {}).items():
            if name not in self.members:
                guess = nearest(name, self.members)
                fix = f"Did you mean '{guess}'?" if guess else f"The keys are {', '.join(self.members)}"
                raise DocumentError(member.line, f"unknown key '{name}' in {key}. {fix}")
            if (value := self.members[name].read(member, f"'{name}'")) is not None:
                values[name] = value
        for name in self.required:
            if name not in values:
                raise DocumentError(node.line, f"{key} has no '{name}': add it")
        return values

    def schema(self) -> Schema:
        return {
            "type": "object" if self.required else ["object", "null"],
            "properties": {name: shape.schema() for name, shape in self.members.items()},
            "additionalProperties": False,
            **({"required": list(self.required)} if self.required else {}),
        }


@dataclass(frozen=True)
class MapOf(Shape):
    """Keys of the user's choosing, in the order written."""

    member: Shape

    def read(self, node: Parsed, key: str) -> dict[str, Any] | None:
        if node.value is None:
            return None
        if not isinstance(node.value, dict):
            raise _wrong(node, key, "a mapping", "write each entry as 'name: ...', without a dash")
        return {name: self.member.read(member, f"'{name}'") for name, member in node.value.items()}

    def schema(self) -> Schema:
        return {"type": ["object", "null"], "additionalProperties": self.member.schema()}


@dataclass(frozen=True)
class Either(Shape):
    """A mapping, or a shorter way to write one."""

    mapping: Shape
    short: Shape

    def read(self, node: Parsed, key: str) -> Any:
        return (self.mapping if isinstance(node.value, dict) else self.short).read(node, key)

    def schema(self) -> Schema:
        return {"anyOf": [self.mapping.schema(), self.short.schema()]}


@dataclass(frozen=True)
class Then(Shape):
    """A shape whose value is converted. A ValueError becomes an error at the node's line."""

    shape: Shape
    convert: Callable[[Any], Any]

    def read(self, node: Parsed, key: str) -> Any:
        value = self.shape.read(node, key)
        try:
            return None if value is None else self.convert(value)
        except ValueError as error:
            raise DocumentError(node.line, f"{key} {error}") from None

    def schema(self) -> Schema:
        return self.shape.schema()


def _encoding(name: str) -> str:
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise ValueError(f"must be one such as utf-8, cp1252, mac-roman or cp850, not '{name}'") from None
    return name


TEXT = TextShape()
ENCODING = Then(TEXT, _encoding)
TEXTS = ListOf(TEXT)

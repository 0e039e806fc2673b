"""Parses YAML, JSON and TOML into one tree that keeps lines, and keeps every scalar as text."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from qedro_core.documents.disk import documents
from qedro_core.errors import UsageError, cannot_read
from qedro_core.model.paths import AnyPath
from qedro_core.sources.streams import wide_encoding
from qedro_core.wording import Message, Text, translatable

MOST_BYTES = 16 << 20
TOO_LARGE = translatable("the limit of {size} MiB", size=MOST_BYTES >> 20)
_MOST_DEPTH = 32
_NODE_WEIGHT = 8
_JSON_TOKEN = re.compile(r'"(?:[^"\\]+|\\.)*+"|[{}\[\]\n]|[^\s{}\[\]",:]+')


class Parsed(NamedTuple):
    """A member of a mapping has the line of its key."""

    value: "str | list[Parsed] | dict[str, Parsed] | None"
    line: int


class DocumentError(Exception):
    """`wording` is as for a `QedroError`."""

    def __init__(self, line: int, message: Text, wording: Message | None = None) -> None:
        self.line, self.message = line, str(message)
        self.wording = wording or (message if isinstance(message, Message) else None)


@contextmanager
def errors_in(path: AnyPath | str) -> Iterator[None]:
    """Gives each `DocumentError` its file, and makes it an error that users see."""
    try:
        yield
    except DocumentError as error:
        place = f"{path}:{error.line}" if error.line else str(path)
        wording = error.wording and translatable("{place}: {problem}.", place=place, problem=error.wording)
        raise UsageError(f"{place}: {error.message}", wording=wording) from None


def read_bytes(path: AnyPath) -> bytes:
    return check_size(first_bytes(path, MOST_BYTES + 1), path)


def first_bytes(path: AnyPath, most: int) -> bytes:
    try:
        return documents().read(path, most)
    except (OSError, ValueError) as error:
        raise UsageError(cannot_read(path, error)) from None


def check_size(data: bytes, path: AnyPath) -> bytes:
    if len(data) > MOST_BYTES:
        raise UsageError(
            translatable(
                "{path} is over {limit} for a hand-written document", path=str(path), limit=TOO_LARGE
            )
        )
    return data


def decoded(data: bytes) -> str:
    try:
        text = data.decode(wide_encoding(data) or "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise DocumentError(line, "the text is not UTF-8: save the file with that encoding") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def parse(data: bytes, suffix: str) -> Parsed:
    text, suffix = decoded(data), suffix.lower()
    try:
        if suffix == ".toml":
            return _toml(text)
        return _json(text) if suffix == ".json" else _yaml(text)
    except RecursionError:
        raise _too_deep(0) from None


def _too_deep(line: int) -> DocumentError:
    return DocumentError(line, f"the document is nested deeper than the limit of {_MOST_DEPTH}")


class _Builder:
    """Builds the tree from a flat run of openings, values and closings."""

    def __init__(self) -> None:
        self.root = Parsed(None, 1)
        self._open: list[tuple[list[Parsed], bool, int]] = []

    def open(self, line: int, *, mapping: bool) -> None:
        if len(self._open) >= _MOST_DEPTH:
            raise _too_deep(line)
        self._open.append(([], mapping, line))

    def close(self) -> Parsed:
        children, mapping, line = self._open.pop()
        return self.add(Parsed(_members(children) if mapping else children, line))

    def add(self, node: Parsed) -> Parsed:
        if isinstance(node.value, str) and not node.value.isascii():
            node = Parsed(node.value.encode("utf-8", "backslashreplace").decode(), node.line)
        if self._open:
            self._open[-1][0].append(node)
        else:
            self.root = node
        return node


def _members(children: list[Parsed]) -> dict[str, Parsed]:
    members: dict[str, Parsed] = {}
    inherited: dict[str, Parsed] = {}
    for key, value in zip(children[::2], children[1::2], strict=True):
        if not isinstance(key.value, str):
            raise DocumentError(key.line, "a key must be text: put it in quotes")
        if key.value == "<<":
            for base in value.value if isinstance(value.value, list) else [value]:
                if not isinstance(base.value, dict):
                    raise DocumentError(key.line, "'<<' can only merge mappings")
                inherited = base.value | inherited
        elif key.value in members:
            first = members[key.value].line
            raise DocumentError(key.line, f"'{key.value}' is repeated (first on line {first}): join the two")
        else:
            members[key.value] = Parsed(value.value, key.line)
    return inherited | members


def _json(text: str) -> Parsed:
    try:
        json.loads(text, parse_int=str, parse_float=str)
    except json.JSONDecodeError as error:
        raise DocumentError(error.lineno, f"not valid JSON: {error.msg}") from None
    builder, line = _Builder(), 1
    for found in _JSON_TOKEN.finditer(text):
        token = found[0]
        if token == "\n":
            line += 1
        elif token in "{[":
            builder.open(line, mapping=token == "{")
        elif token in "}]":
            builder.close()
        else:
            builder.add(Parsed(json.loads(token) if token[0] == '"' or token == "null" else token, line))
    return builder.root


def _yaml(text: str) -> Parsed:
    import yaml

    if odd := re.search("(?m)(?:^ *-?|^[^#\"'\n]*?\\w:)\xa0", text):
        line = text.count("\n", 0, odd.end()) + 1
        raise DocumentError(line, "YAML does not take a no-break space for a space: type it again")
    builder = _Builder()
    anchors: dict[str, tuple[Parsed, int]] = {}
    opened: list[tuple[str | None, int]] = []
    weight = documents = 0
    for event, line in _yaml_events(text):
        anchor, before = getattr(event, "anchor", None), weight
        if isinstance(event, yaml.CollectionStartEvent):
            builder.open(line, mapping=isinstance(event, yaml.MappingStartEvent))
            opened.append((anchor, weight))
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            node, (anchor, before) = builder.close(), opened.pop()
            weight += _NODE_WEIGHT
        elif isinstance(event, yaml.ScalarEvent):
            if event.tag and not event.tag.startswith("tag:yaml.org"):
                raise DocumentError(line, f"YAML reads '{event.tag}' as a tag: put the text in quotes")
            empty = not event.style and event.value in ("", "~", "null")
            node = builder.add(Parsed(None if empty else event.value, line))
            weight += len(event.value) + 1
        elif isinstance(event, yaml.AliasEvent):
            if anchor not in anchors:
                raise DocumentError(line, f"YAML reads '*{anchor}' as an alias: put the text in quotes")
            node, size = anchors[anchor]
            builder.add(Parsed(node.value, line))
            weight, anchor = weight + size + _NODE_WEIGHT, None
        else:
            documents += isinstance(event, yaml.DocumentStartEvent)
            if documents > 1:
                raise DocumentError(line, "a second YAML document starts here: remove the '---'")
            continue
        if weight > MOST_BYTES:
            raise DocumentError(line, f"with its aliases the document expands past {TOO_LARGE}")
        if anchor:
            anchors[anchor] = node, weight - before
    return builder.root


def _yaml_events(text: str) -> Iterator[tuple[Any, int]]:
    import yaml

    try:
        for event in yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            yield event, event.start_mark.line + 1 if event.start_mark else 0
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line if error.problem_mark else 0
        if "nesting depth" in str(error.problem):
            raise _too_deep(line + 1) from None
        source = text.split("\n")[line : line + 1]
        fix = "Check the indentation, and put text in quotes if it holds ': ' or starts with a symbol"
        if source and "\t" in source[0]:
            fix = "Indent with spaces, not tabs"
        elif text.lstrip().startswith("```"):
            fix = "Remove the ``` lines"
        raise DocumentError(line + 1, f"not valid YAML: {error.problem}. {fix}") from None
    except (yaml.YAMLError, ValueError, OverflowError):
        control = re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f]", text)
        line = text.count("\n", 0, control.start()) + 1 if control else 0
        raise DocumentError(line, "not valid YAML: remove the control character or bad escape") from None


def _toml(text: str) -> Parsed:
    import tomllib

    # tomllib takes quadratic time over a long dotted key.
    if dotted := re.search(rf"^[ \t\[]*+(?:[\w\"' -]{{1,200}}+\.){{{_MOST_DEPTH}}}", text, re.MULTILINE):
        raise _too_deep(text.count("\n", 0, dotted.start()) + 1)
    try:
        tree = tomllib.loads(text, parse_float=str)
    except ValueError as error:
        found = re.search(r"at line (\d+)", str(error))
        fault = re.sub(r" \(at .*\)", "", str(error)).replace("Cannot overwrite a value", "a key is repeated")
        line = int(found[1]) if found else text.rstrip().count("\n") + 1
        raise DocumentError(line, f"not valid TOML: {fault}. Text and patterns need quotes") from None
    # tomllib keeps no lines, so each key is looked for at or after the line of its table.
    lines: dict[str, list[int]] = {}
    for number, source in enumerate(text.split("\n"), 1):
        for key in re.finditer(r"""(?:"([^"]*+)"|'([^']*+)'|([\w-]++)|#.*)\s*+([=.\]]?)""", source):
            if key[4]:
                lines.setdefault(key[1] or key[2] or key[3] or "", []).append(number)
    return _located(tree, 1, lines, 0)


def _located(value: Any, line: int, lines: dict[str, list[int]], depth: int) -> Parsed:
    from bisect import bisect_left

    if depth > _MOST_DEPTH:
        raise _too_deep(line)
    if isinstance(value, list):
        return Parsed([_located(item, line, lines, depth + 1) for item in value], line)
    if not isinstance(value, dict):
        return Parsed(str(value).lower() if isinstance(value, bool) else str(value), line)
    members = {}
    for key, member in value.items():
        found = lines.get(key, [])
        place = bisect_left(found, line)
        members[key] = _located(member, found[place] if place < len(found) else line, lines, depth + 1)
    return Parsed(members, line)

"""Lists what differs between two folders of results."""

import json
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatch
from itertools import zip_longest
from pathlib import Path
from typing import Any

_ABSENT = "(absent)"


def print_differences(old: Path, new: Path, pattern: str, examples: int) -> bool:
    """Gives whether the results are the same, and there are any."""
    names = sorted(_results(old, pattern) | _results(new, pattern))
    groups: dict[str, list[str]] = defaultdict(list)
    for name in names:
        if found := _difference(old / name, new / name):
            how, detail = found
            groups[f"{how}: {name.name.split('.')[0]} ({name.suffix[1:]})"].append(f"{name}{detail}")
    for group, lines in sorted(groups.items()):
        print(f"\n{group}: {len(lines)}")
        for line in lines[:examples]:
            print(f"  {line}")
    inputs, differing = len({name.parent for name in names}), sum(map(len, groups.values()))
    print(f"\n{inputs} inputs, {len(names)} results, {differing} differ")
    for side in (old, new):
        print(f"tracebacks in {side}: {sum(name.suffix == '.traceback' for name in _results(side, pattern))}")
    return bool(names) and not groups


def _results(folder: Path, pattern: str) -> set[Path]:
    return {path.relative_to(folder) for path in folder.glob("[!.]*/*") if fnmatch(path.parent.name, pattern)}


def _difference(old: Path, new: Path) -> tuple[str, str] | None:
    if not (old.exists() and new.exists()):
        side, path = ("old", old) if old.exists() else ("new", new)
        failed = path.suffix in (".error", ".traceback")
        return f"only in {side}", f"\n    {_lines(path)[-1][:200]}" if failed else ""
    if old.read_bytes() == new.read_bytes():
        return None
    if old.suffix == ".json":
        return _json_difference(json.loads(old.read_bytes()), json.loads(new.read_bytes()))
    before, after = _lines(old), _lines(new)
    if old.suffix == ".traceback":  # The frames name each install's own files.
        return None if before[-1] == after[-1] else ("content", _pair("exception", before[-1], after[-1]))
    how = "order of lines only" if before != after and sorted(before) == sorted(after) else "content"
    for number, (first, second) in enumerate(zip_longest(before, after, fillvalue=_ABSENT), 1):
        if first != second:
            return how, _pair(f"line {number}", first, second)
    return "line ends only", ""


def _lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8", errors="replace").splitlines()


def _json_difference(old: Any, new: Any) -> tuple[str, str]:
    if json.dumps(old) == json.dumps(new):
        return "spacing or escapes only", ""
    if json.dumps(old, sort_keys=True) == json.dumps(new, sort_keys=True):
        return "order of keys only", _pair(*next(_unequal(old, new, "$", key_order=True)))
    how = "order of list items only" if _unordered(old) == _unordered(new) else "content"
    places = list(_unequal(old, new, "$", key_order=False))
    path, first, second = places[0]
    return how, _pair(f"{path} (1 of {len(places)} places)", first, second)


def _unordered(value: Any) -> str:
    """The same text for values that differ only in order."""
    if isinstance(value, dict):
        return "{" + ",".join(sorted(f"{key!r}:{_unordered(own)}" for key, own in value.items())) + "}"
    return "[" + ",".join(sorted(map(_unordered, value))) + "]" if isinstance(value, list) else repr(value)


def _unequal(old: Any, new: Any, path: str, *, key_order: bool) -> Iterator[tuple[str, str, str]]:
    if isinstance(old, dict) and isinstance(new, dict):
        if key_order and list(old) != list(new):
            yield path, ", ".join(old), ", ".join(new)
        for key in old | new:
            pair = old.get(key, _ABSENT), new.get(key, _ABSENT)
            yield from _unequal(*pair, f"{path}.{key}", key_order=key_order)
    elif isinstance(old, list) and isinstance(new, list):
        for number, pair in enumerate(zip_longest(old, new, fillvalue=_ABSENT)):
            yield from _unequal(*pair, f"{path}[{number}]", key_order=key_order)
    elif repr(old) != repr(new):
        yield path, json.dumps(old, ensure_ascii=False), json.dumps(new, ensure_ascii=False)


def _pair(place: str, old: str, new: str) -> str:
    """Both texts, from shortly before where they part."""
    parting = (number for number, (first, second) in enumerate(zip_longest(old, new)) if first != second)
    start = max(0, next(parting, 0) - 50)
    return f"  {place}\n    - {old[start : start + 160]}\n    + {new[start : start + 160]}"

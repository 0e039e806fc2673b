"""Keeps track of which parts of one dataset may still hold what was erased."""

from dataclasses import dataclass, field

from qedro_core.model.dataset_keys import DatasetPart


@dataclass(slots=True)
class _Folder:
    stale: bool
    """Whether the rows that lie in none of `children` may hold the data."""
    children: dict[str, "_Folder"] = field(default_factory=dict)
    stale_children: int = 0

    @property
    def is_clear(self) -> bool:
        return not (self.stale or self.stale_children)


class PartsHolding:
    """At first nothing is known, so all of the dataset may hold the data."""

    def __init__(self) -> None:
        self._root = _Folder(stale=True)
        self._parts_are_known = False

    def is_clear(self, part: DatasetPart) -> bool:
        folder = self._root
        for name in part:
            if name not in folder.children:
                return not folder.stale
            folder = folder.children[name]
        return folder.is_clear

    def clear(self, part: DatasetPart) -> None:
        self._set(self._root, part, stale=False)

    def taint(self, part: DatasetPart) -> None:
        self._set(self._root, part, stale=True)

    def keep_to_known_parts(self) -> bool:
        """Takes the dataset to consist of the parts that events name, and no others. True the first time."""
        if self._parts_are_known:
            return False
        self._root, self._parts_are_known = _Folder(stale=False), True
        return True

    def _set(self, folder: _Folder, part: DatasetPart, *, stale: bool) -> None:
        passed = []
        for name in part:
            if name not in folder.children:
                folder.children[name] = _Folder(folder.stale)
                folder.stale_children += folder.stale
            child = folder.children[name]
            passed.append((folder, child, child.is_clear))
            folder = child
        folder.stale, folder.children, folder.stale_children = stale, {}, 0
        for parent, child, was_clear in reversed(passed):
            parent.stale_children += was_clear - child.is_clear

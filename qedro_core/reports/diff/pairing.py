"""Finds the entry of a later document that each entry of an earlier one has become.

Rows are sorted, renumbered and renamed between the two, so an id alone does not say that.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import NamedTuple

from qedro_core.documents.reviews.entry_names import comparable_title
from qedro_core.documents.words.party_names import has_name
from qedro_core.model.fields import BY_KEY
from qedro_core.record.content.of_json import Content, ContentKey
from qedro_core.record.reviews.names import without_place

EntriesByKey = Mapping[ContentKey, Content]
_Sign = Callable[[Content], Hashable]


class Pair(NamedTuple):
    before: ContentKey | None
    after: ContentKey | None
    is_a_guess: bool = False
    """Only what the two say suggests that they are one."""


def title_in_content(entry: Content) -> str:
    return without_place(next(iter(entry.texts("title")), entry.name)) or entry.name


def by_id(before: EntriesByKey, after: EntriesByKey) -> list[Pair]:
    return [
        Pair(key if key in before else None, key if key in after else None) for key in {**before, **after}
    ]


def by_what_they_are(before: EntriesByKey, after: EntriesByKey) -> list[Pair]:
    old, new, pairs = dict(before), dict(after), []

    def take(first: ContentKey, second: ContentKey, *, is_a_guess: bool = False) -> None:
        pairs.append(Pair(first, second, is_a_guess))
        del old[first], new[second]

    def pair_by(sign: _Sign, *, is_a_guess: bool = False) -> None:
        # A guess needs a sign that no other entry has, not even one that has been paired.
        earlier = _unique(sign, old, (before if is_a_guess else old).values())
        later = _unique(sign, new, (after if is_a_guess else new).values())
        for value in (value for value in earlier if value in later):
            take(earlier[value], later[value], is_a_guess=is_a_guess)

    for sign in (_permanent_id, _name_and_content, _name_and_owner, _name):
        pair_by(sign)
    for key in [key for key in old if key in new and _is_a_lasting_id(old[key], new[key])]:
        take(key, key)
    for sign in (_purpose, _content_and_number, _all_but_the_controller):
        pair_by(sign, is_a_guess=True)
    earlier, later = (_unique(_number, own, whole.values()) for own, whole in ((old, before), (new, after)))
    for number in earlier.keys() & later.keys():
        titles = title_in_content(old[earlier[number]]), title_in_content(new[later[number]])
        if has_name(*titles) or has_name(*titles[::-1]):
            take(earlier[number], later[number], is_a_guess=True)
    return [*pairs, *(Pair(key, None) for key in old), *(Pair(None, key) for key in new)]


def _unique(sign: _Sign, entries: EntriesByKey, among: Iterable[Content]) -> dict[Hashable, ContentKey]:
    counts = Counter(map(sign, among))
    return {value: key for key, entry in entries.items() if (value := sign(entry)) and counts[value] == 1}


def _is_a_lasting_id(old: Content, new: Content) -> bool:
    """A row's number goes to another row when one is deleted."""
    is_a_number = not old.id.rpartition("/")[2].strip(".0123456789")
    return not is_a_number or _name(old) == _name(new)


def _permanent_id(entry: Content) -> Hashable:
    return entry.saved.get("permanent_id")


def _controller(entry: Content) -> Hashable:
    return tuple(entry.texts("controller"))


def _content(entry: Content) -> Hashable:
    return frozenset((value.field, value.text) for value in entry.of(*BY_KEY, "owner"))


def _name(entry: Content) -> Hashable:
    return _controller(entry), comparable_title(title_in_content(entry))


def _name_and_owner(entry: Content) -> Hashable:
    return _name(entry), tuple(entry.texts("owner"))


def _name_and_content(entry: Content) -> Hashable:
    return _name(entry), _content(entry)


def _purpose(entry: Content) -> Hashable:
    purposes = frozenset(entry.texts("purpose"))
    return purposes and (_controller(entry), purposes, tuple(entry.texts("owner")))


def _all_but_the_controller(entry: Content) -> Hashable:
    said = frozenset((value.field, value.text) for value in entry.of(*BY_KEY) if value.field != "controller")
    return bool(entry.of("purpose")) and (comparable_title(title_in_content(entry)), said)


def _number(entry: Content) -> Hashable:
    numbers = tuple(entry.texts("reference"))
    return numbers and (_controller(entry), numbers, tuple(entry.texts("owner")))


def _content_and_number(entry: Content) -> Hashable:
    numbers = tuple(entry.texts("reference"))
    return numbers and bool(entry.of("purpose")) and (_controller(entry), numbers, _content(entry))

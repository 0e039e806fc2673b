"""Masks the secrets in a facet, without changing what its readers find in it."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import astuple

from qedro_core.evidence.numbering import masked_fact
from qedro_core.model.facts import Fact
from qedro_core.model.identity import mask
from qedro_core.model.passwords import MASK, is_secret, without_passwords

_ADDRESSES = ("namespace", "url", "repoUrl", "producer", "_producer")


class _Suspect(NamedTuple):
    """A value that looks like a secret, or like a text with one in it."""

    holder: Any
    place: str | int
    forms: list[Any]
    """From the most masked to the least."""


def mask_facet(
    facet: dict[str, Any], needed: Mapping[str, Any] | None, facts_in: Callable[[dict[str, Any]], list[Fact]]
) -> None:
    """Changes the facet in place. `needed` is the tree of the members that its readers need."""
    if not (suspects := list(_suspects(facet, needed, ()))):
        return
    meaning = _meaning(facts_in(facet))
    originals = [holder[place] for holder, place, _ in suspects]
    for holder, place, forms in suspects:
        holder[place] = forms[0]
    if _meaning(facts_in(facet)) == meaning:
        return
    # One of them only looks like a secret, as the partition {"token": "ethereum"} does.
    for (holder, place, _), original in zip(suspects, originals, strict=True):
        holder[place] = original
    for holder, place, forms in suspects:
        for form in forms:
            holder[place] = form
            if _meaning(facts_in(facet)) == meaning:
                break


def holds_a_secret(fact: Fact) -> bool:
    return masked_fact(fact) != fact or any(
        isinstance(value, str) and without_passwords(value) != value for value in _values(fact)
    )


def _suspects(holder: Any, needed: Mapping[str, Any] | None, keys: tuple[str, ...]) -> Iterator[_Suspect]:
    """`keys` are those that may say that a value in `holder` is a secret."""
    for place, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        own, inner = keys, needed
        if isinstance(place, str):
            inner = needed and needed.get(place, needed.get("*"))
            if place == "value" and isinstance(tag := holder.get("key"), str):
                own = (tag.strip(), place)
            elif needed and "*" in needed and place not in needed:
                own = ()  # The key is the name of a task or a column, such as refresh_token.
            else:
                # All that lies in the value of a secret tag is secret.
                own = (*keys, place) if "value" in keys[1:] else (place,)
        if isinstance(value, dict | list):
            yield from _suspects(value, inner, own)
        elif value is not None and not isinstance(value, bool) and (forms := _forms(value, own))[0] != value:
            yield _Suspect(holder, place, forms)


def _forms(value: str | float, keys: tuple[str, ...]) -> list[Any]:
    whole = [MASK] if any(is_secret(key, str(value)) for key in keys) else []
    if not isinstance(value, str):
        return [*whole, value]
    address = "://" in value or any(key in _ADDRESSES for key in keys[-1:])
    least = without_passwords(value)
    return [*whole, mask(value, address=address), least]


def _meaning(facts: list[Fact]) -> set[tuple[type, frozenset[object]]]:
    """All that the facts say, apart from the texts in which a secret is masked.

    Sets, because two names that differ only in a password become one.
    """
    return {
        (
            type(fact),
            frozenset(
                (position, value)
                for position, member in enumerate(astuple(masked_fact(fact)))
                for value in _values(member)
                if not (isinstance(value, str) and MASK in without_passwords(value))
            ),
        )
        for fact in facts
    }


def _values(value: object) -> Iterator[object]:
    if isinstance(value, Struct):
        yield from _values(astuple(value))
    elif isinstance(value, dict):
        yield from _values(list(value.items()))
    elif isinstance(value, tuple | list):
        for member in value:
            yield from _values(member)
    else:
        yield value

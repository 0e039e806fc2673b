"""The one merge: from all statements about something to those that the record shows.

Statements about the thing itself come first. Where two documents give one field of an entry, a job or a
controller, the stronger route overrules the other. What is left meets the statements about its parts and
datasets, by the rule that the field table names:

- `whole`: only what is said of the thing itself counts.
- `joined`: the same, but no document overrules another.
- `named`: what is said of the thing itself, or else what its parts say.
- `listed`: everything that anybody lists. "None" holds if it is said of the whole, or of every part.
- `held`: everything that a dataset holds, and whatever people add to that.
- `basis`: that of each part. What is said of the whole covers the parts that have none.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import chain
from typing import NamedTuple, get_args

from qedro_core.documents.words.periods import comparable
from qedro_core.model.fields import Field, MergeRule, field_for
from qedro_core.model.statements import Route, Statement, Statements
from qedro_core.model.values import Value

_ROUTES = get_args(Route)

# Whatever is said of a dataset or a declared activity adds up.
_WHERE_ONE_ROUTE_COUNTS = ("entry", "job", "rule", "controller")


class Merged(NamedTuple):
    shown: Statements
    """What the record says. Each value keeps the statements that gave it."""
    own: Statements
    """Those about the thing itself that are in force."""
    parts: tuple[Statements, ...]
    """Those about each of its parts that are in force."""
    overruled: tuple[Statement, ...]
    """Those that a stronger route or a correction has set aside."""

    def is_covered(self, test: Callable[[Statements], object]) -> bool:
        """Whether the test holds for what is said of the whole, or for each part."""
        return bool(test(self.own) or (self.parts and all(map(test, self.parts))))

    def conflicts(self) -> list[str]:
        """The fields for which an overruled document says something else."""
        said: dict[tuple[str, Route, str], set[Value]] = defaultdict(set)
        for statement in self.overruled:
            said[statement.field, statement.route, statement.via].add(statement.value)
        return sorted({key for (key, *_), values in said.items() if values != set(self.own.values(key))})


class _Said(NamedTuple):
    """The statements in force about one field."""

    own: list[Statement]
    parts: list[list[Statement]]
    datasets: list[Statement]

    @property
    def of_parts(self) -> list[Statement]:
        return [statement for part in self.parts for statement in part]


def merge(
    own: Iterable[Statement],
    parts: Sequence[Statements] = (),
    datasets: Sequence[Statements] = (),
    corrected: Collection[Statement] = (),
) -> Merged:
    """`parts` are an entry's jobs and declared activities, or a job's exposures.

    `corrected` are those of their statements that an answer has replaced.
    """
    own = tuple(own)
    given = Statements(own)
    if not (parts or datasets or corrected) and len(given.fields) == len(own):
        return Merged(
            given, given, (), ()
        )  # Every rule keeps a lone statement, and most jobs have only such.
    outranked = [found for key in given.fields for found in _outranked(field_for(key), given.of(key))]
    in_force = Statements(found for found in given if found not in outranked) if outranked else given
    if corrected:
        parts = [Statements(found for found in part if found not in corrected) for part in parts]
    held = Statements(chain.from_iterable(datasets))
    shown: list[Statement] = []
    for key in dict.fromkeys(chain(held.fields, *(part.fields for part in parts), in_force.fields)):
        said = _Said(in_force.of(key), [part.of(key) for part in parts], held.of(key))
        # A vocabulary may give datasets a field that otherwise only entries have.
        shown += _RULES["held" if said.datasets else field_for(key).merge](said)
    return Merged(Statements(shown), in_force, tuple(parts), (*outranked, *corrected))


def _outranked(field: Field, statements: list[Statement]) -> list[Statement]:
    """Of two documents that came by one route, the earlier counts."""
    if (
        len(statements) == 1
        or field.merge == "joined"
        or statements[0].subject.kind not in _WHERE_ONE_ROUTE_COUNTS
    ):
        return []
    first = min(
        statements, key=lambda found: (found.route != field.preferred_route, _ROUTES.index(found.route))
    )
    return [found for found in statements if (found.route, found.via) != (first.route, first.via)]


def _listed(said: _Said) -> list[Statement]:
    if listing := [found for found in (*said.own, *said.of_parts) if not found.value.says_none]:
        return listing
    return said.own or (said.of_parts if all(said.parts) else [])


def _held(said: _Said) -> list[Statement]:
    """What a person only repeats is shown as the datasets have it, and what several repeat is shown once."""

    def spelling(found: Statement) -> tuple[str, str]:
        return found.value.about, comparable(found.field, found.value.text)

    if said.own and said.own[0].subject.kind == "dataset":
        has_a_rule = any(found.route == "rule" for found in said.own)
        emitted = {spelling(found) for found in said.own if has_a_rule and found.origin.is_evidence}
        return [found for found in said.own if found.route != "rule" or spelling(found) not in emitted]
    by_hand = {spelling(found): found for found in (*said.of_parts, *said.own)}
    known = set(map(spelling, said.datasets)) if by_hand else set()
    return [*said.datasets, *(found for text, found in by_hand.items() if text not in known)]


def _basis(said: _Said) -> list[Statement]:
    of_parts = said.of_parts
    repeated = {found.value.text for found in of_parts} if all(said.parts) else set()
    return [*of_parts, *(found for found in said.own if found.value.text not in repeated)]


_RULES: dict[MergeRule, Callable[[_Said], list[Statement]]] = {
    "whole": lambda said: said.own,
    "joined": lambda said: said.own,
    "named": lambda said: said.own or said.of_parts,
    "listed": _listed,
    "held": _held,
    "basis": _basis,
}

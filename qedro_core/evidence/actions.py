"""Gives each action of a Spark application as a write of its own, for the reports that follow data in time.

The record counts the application as one run. That run may last for weeks, or never end, so its own times
and outcome say little about any one write.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from qedro_core.evidence.facets.tags import ERASURE
from qedro_core.evidence.history import MergedFacets, Profile
from qedro_core.evidence.relatives import names_no_input
from qedro_core.evidence.steps import UNSIGNED
from qedro_core.model.facts import JobKind, JobTag
from qedro_core.model.identity import Name, sorted_names


class Action(NamedTuple):
    job: Name
    profile: Profile
    started: int
    ended: int
    row: int


class ActionWrites:
    """Keeps the profiles that it makes, since every night's application has the same ones."""

    def __init__(self) -> None:
        self._as_part = cache(_as_part_of)
        self._only_writing = cache(only_writing)

    def of(self, application: Action, whole: Profile, actions: Sequence[Action]) -> Iterator[Action]:
        """`whole` is the application together with its actions, which come in the order of their ends."""
        written = {name for action in actions for name in action.profile.datasets.writes}
        if own := frozenset(application.profile.datasets.writes) - written:
            yield application._replace(profile=self._only_writing(whole, own))
        last_tries = {action.job: action.profile for action in actions}.values()
        unfinished = {
            name
            for profile in last_tries
            if profile.outcome != "completed"
            for name in profile.datasets.writes
        }
        tagged = [
            own for own in actions if _has_erasure_tag(own.profile) or _has_erasure_tag(application.profile)
        ]
        under_the_tag = whole.writes_under_its_tag or sorted_names(
            {name for action in tagged for name in action.profile.datasets.writes}
        )
        last_write = max((action.ended for action in actions if action.profile.datasets.writes), default=0)
        waiting = sorted(actions, key=lambda action: action.started, reverse=True)
        read = set(application.profile.datasets.reads)
        for action in actions:
            while waiting and waiting[-1].started <= action.ended:
                # What the application had filled anew holds only what it read before that.
                reads = waiting.pop().profile.datasets.reads
                read.update(name for name in reads if not whole.datasets.cleared_unread.get(name))
            datasets = action.profile.datasets
            if datasets.writes or (datasets.reads and action.started > last_write):
                vouches = unfinished.isdisjoint(datasets.writes)
                yield action._replace(
                    profile=self._as_part(
                        application.profile,
                        action.profile,
                        frozenset(read),
                        under_the_tag,
                        vouches=vouches,
                        is_unsigned=whole.signed() is False,
                    )
                )


def _as_part_of(
    application: Profile,
    action: Profile,
    read: frozenset[Name],
    under_the_tag: tuple[Name, ...],
    *,
    vouches: bool,
    is_unsigned: bool,
) -> Profile:
    """A program can carry what it has `read` into any later write.

    The tag `erasure` vouches for nothing while another action on the same dataset has not completed, since
    that one may be the deletion.
    """
    facets = application.facets + action.facets + (UNSIGNED if is_unsigned else MergedFacets())
    if not vouches:
        facets = MergedFacets(tuple(item for item in facets.current if not _is_erasure_tag(item[1])))
    datasets = action.datasets
    carried = {
        output: inputs
        for output in (() if names_no_input(action) else datasets.writes)
        if (inputs := sorted_names(read - {output, *datasets.inputs_of(output)}))
    }
    return replace(
        action,
        facets=facets,
        datasets=replace(datasets, possible_inputs=datasets.possible_inputs | carried),
        declared=application.declared,
        kind=JobKind(action.kind.kind, action.kind.streaming or application.kind.streaming),
        writes_under_its_tag=under_the_tag,
    )


def only_writing(profile: Profile, outputs: Collection[Name]) -> Profile:
    datasets = profile.datasets
    of_outputs = {name: facets for name, facets in datasets.output_facets.items() if name in outputs}
    return replace(
        profile, datasets=replace(datasets, writes=sorted_names(of_outputs), output_facets=of_outputs)
    )


def _has_erasure_tag(profile: Profile) -> bool:
    return any(_is_erasure_tag(fact) for _, fact in profile.facets.current)


def _is_erasure_tag(fact: object) -> bool:
    return isinstance(fact, JobTag) and fact.key == ERASURE

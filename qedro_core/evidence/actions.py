"""Gives each action of a Spark application as a write of its own, for the reports that follow data in time.

The record counts the application as one run. That run may last for weeks, or never end, so its own times
and outcome say little about any one write.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from qedro_core.evidence.facets.tags import is_erasure_tag
from qedro_core.evidence.history import MergedFacets, Profile, SharedTag, TimeSpan
from qedro_core.evidence.relatives import names_no_input
from qedro_core.evidence.steps import UNSIGNED
from qedro_core.model.facts import JobKind
from qedro_core.model.identity import Name, sorted_names


@dataclass
class Action:
    job: Name
    profile: Profile
    span: TimeSpan
    row: int
    earlier_reads: dict[Name, TimeSpan] = field(default_factory=dict)
    """When the application last read each dataset that this action does not name."""


class ActionWrites:
    """Keeps the profiles that it makes, since every night's application has the same ones."""

    def __init__(self) -> None:
        self._as_part = cache(_as_part_of)
        self._only_writing = cache(only_writing)
        self._inside = cache(_inside)

    def of(self, application: Action, whole: Profile, actions: Sequence[Action]) -> Iterator[Action]:
        """`whole` is the application together with its actions, which come in the order of their ends."""
        tagged = [action for action in actions if _has_erasure_tag(action.profile)]
        is_all_tagged = len(tagged) == len(actions) and whole.outcome == "completed"
        if is_all_tagged or _has_erasure_tag(application.profile):
            # The tag does not say which action is the deletion, so only their whole can vouch.
            yield replace(application, profile=whole)
            return
        if own := frozenset(application.profile.datasets.writes) - _writes_of(actions):
            yield replace(application, profile=self._only_writing(whole, own))
        last_tries = {action.job: action for action in tagged}.values()
        unfinished = _writes_of([own for own in last_tries if own.profile.outcome != "completed"])
        under_the_tag = whole.shared_tag._replace(
            writes=whole.shared_tag.writes or sorted_names(_writes_of(tagged))
        )
        _note_earlier_reads(application, actions)
        accounted = {
            name
            for action in actions
            if action.profile.datasets.filled
            for name in (*action.profile.datasets.facets, *action.earlier_reads)
        }
        around = [action for action in actions if action.profile.datasets.written_by_sibling]
        for action in actions:
            profile = action.profile
            if profile.datasets.writes or not accounted.issuperset(profile.datasets.reads):
                for outer in around:
                    if outer.span.start <= action.span.start and action.span.end <= outer.span.end:
                        profile = self._inside(profile, outer.profile)
                profile = self._as_part(
                    application.profile,
                    profile,
                    frozenset(action.earlier_reads),
                    under_the_tag,
                    vouches=unfinished.isdisjoint(profile.datasets.writes),
                    is_unsigned=whole.signed() is False,
                )
                yield replace(action, profile=profile)


def _note_earlier_reads(application: Action, actions: Sequence[Action]) -> None:
    """What the application had filled anew holds only what it read before that, and is left out."""
    read = dict.fromkeys(application.profile.datasets.reads, application.span)
    waiting = sorted(actions, key=lambda action: action.span, reverse=True)
    own_work: set[Name] = set()
    for action in actions:
        while waiting and waiting[-1].span.start <= action.span.end:
            reader = waiting.pop()
            read.update((name, reader.span) for name in reader.profile.datasets.reads if name not in own_work)
        datasets = action.profile.datasets
        action.earlier_reads = {name: span for name, span in read.items() if name not in datasets.reads}
        if action.profile.outcome == "completed":
            own_work.update(name for name in datasets.writes if datasets.last_change_of(name) == "OVERWRITE")


def _inside(action: Profile, outer: Profile) -> Profile:
    """CREATE OR REPLACE AS SELECT is an action that replaces the table, around one that fills it."""
    datasets, shared = action.datasets, outer.datasets.written_by_sibling - action.datasets.written_by_sibling
    changes = {
        name: facets + outer.datasets.output_facets[name]
        for name, facets in datasets.output_facets.items()
        if name in shared and outer.outcome == "completed"
    }
    return replace(action, datasets=replace(datasets, output_facets=datasets.output_facets | changes))


def _as_part_of(
    application: Profile,
    action: Profile,
    read: frozenset[Name],
    under_the_tag: SharedTag,
    *,
    vouches: bool,
    is_unsigned: bool,
) -> Profile:
    """A program can carry what it has `read` into any later write.

    The tag `erasure` vouches for nothing while another tagged action on the same dataset has not completed,
    since that one may be the deletion.
    """
    facets = application.facets + action.facets + (UNSIGNED if is_unsigned else MergedFacets())
    if not vouches:
        facets = MergedFacets(tuple(item for item in facets.current if not is_erasure_tag(item[1])))
    datasets = action.datasets
    carried = {
        output: inputs
        for output in (() if names_no_input(action) else datasets.filled)
        if (inputs := sorted_names(read - {output}))
    }
    return replace(
        action,
        facets=facets,
        datasets=replace(datasets, possible_inputs=datasets.possible_inputs | carried),
        declared=application.declared,
        kind=JobKind(action.kind.kind, action.kind.streaming or application.kind.streaming),
        shared_tag=under_the_tag,
    )


def only_writing(profile: Profile, outputs: Collection[Name]) -> Profile:
    datasets = profile.datasets
    of_outputs = {name: facets for name, facets in datasets.output_facets.items() if name in outputs}
    return replace(
        profile, datasets=replace(datasets, writes=sorted_names(of_outputs), output_facets=of_outputs)
    )


def _writes_of(actions: Sequence[Action]) -> set[Name]:
    return {name for action in actions for name in action.profile.datasets.writes}


def _has_erasure_tag(profile: Profile) -> bool:
    return any(is_erasure_tag(fact) for _, fact in profile.facets.current)

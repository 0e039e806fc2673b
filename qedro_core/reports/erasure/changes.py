"""What a run did to the rows that a dataset held before."""

from typing import Literal

from qedro_core.evidence.facets.tags import BARE, is_erasure_tag
from qedro_core.evidence.finding_datasets import datasets_called
from qedro_core.evidence.graph import finished_writing
from qedro_core.evidence.history import History, Profile
from qedro_core.model.dataset_keys import DatasetPart
from qedro_core.model.facts import REMOVALS, JobTag, Lifecycle
from qedro_core.model.identity import Name

LifecycleChange = Literal["DROP", "TRUNCATE", "OVERWRITE", "RENAME", "CREATE"]

REPLACEMENTS = (*REMOVALS, "OVERWRITE", "RENAME")
"""After one of these, nothing is left of what the dataset held. RENAME put another table in its place."""


def change_to(profile: Profile, dataset: Name, part: DatasetPart) -> LifecycleChange | None:
    """None for a write that only added rows, or did not finish."""
    changes = profile.datasets.parts_of_output(dataset)[part].of(Lifecycle)
    if not (changes and finished_writing(profile, dataset)):
        return None
    if any(change.clears for change in changes):
        last = changes[-1].change
        return "DROP" if last == "DROP" else "TRUNCATE" if last == "TRUNCATE" else "OVERWRITE"
    if any(change.change == "RENAME" and change.previous for change in changes):
        return "RENAME"
    return "CREATE" if changes[0].change == "CREATE" else None


def erasure_tags(profile: Profile) -> list[str]:
    """The names in the run's tag `erasure`, and `true` for the bare tag."""
    return [tag.value for tag in profile.facets.of(JobTag) if is_erasure_tag(tag)]


def is_tagged_as_erasure(
    profile: Profile, dataset: Name, history: History, *, is_a_copy: bool = False
) -> bool:
    """A name that fits several of the run's outputs vouches for none, and so does the bare tag.

    To clear a copy, a tag that runs share must single it out among all that they wrote, since one of them may
    only keep their log.
    """
    writes = (is_a_copy and profile.shared_tag.writes) or profile.datasets.writes
    # A step or a task that failed may have been the deletion, and need not have named its output.
    return (
        finished_writing(profile, dataset)
        and not (profile.has_failed_step or profile.shared_tag.is_incomplete)
        and any(
            (writes if name == BARE else datasets_called(name, history, writes)) == (dataset,)
            for name in erasure_tags(profile)
        )
    )

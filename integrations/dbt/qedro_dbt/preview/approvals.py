"""Finds the approvals that a change would make stale, from the view by purpose of both versions."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import qedro_core
from qedro_core import translatable
from qedro_dbt import trial
from qedro_dbt.check import purpose_of
from qedro_dbt.preview.changes import Change
from qedro_dbt.preview.graph import Graph


def approval_changes(
    base: Graph, head: Graph, affected: set[str], namespace: str, config: str | Path | None
) -> list[Change]:
    """The affected nodes show which entries may change. Only those entries are then built whole."""

    def entries(graph: Graph, keys: set[str]) -> dict[str, Any]:
        events = trial.events_of(keys & graph.parsed.activities.keys(), graph.nodes, namespace)
        if not events:
            return {}
        view = qedro_core.ropa(qedro_core.evidence_of(events), config=config, view="purposes")
        return {entry.id: entry for entry in view.purposes}

    def compared(keys: set[str]) -> list[tuple[Any, Change]]:
        before, after = entries(base, keys), entries(head, keys)
        return [
            (entry, change) for key, entry in after.items() for change in _changes(entry, before.get(key))
        ]

    unaffected = sorted(head.parsed.activities.keys() - affected)
    others = {key: (purpose_of(head.nodes[key]) or "").strip() for key in unaffected}
    # One node of each purpose shows which purposes an entry includes.
    first = affected | set({purpose: key for key, purpose in others.items()}.values())
    suspected = compared(first)
    # A job rule may put a node that has no purpose into any entry.
    purposes = {purpose for entry, _ in suspected for purpose in ("", *entry.includes)}
    whole = first | {key for key, purpose in others.items() if purpose in purposes}
    return [change for _, change in (suspected if whole == first else compared(whole))]


def _changes(entry: Any, old: Any) -> Iterator[Change]:
    """What already differs from the approval in BASE is not this change's doing."""
    approval = entry.approval
    if approval.state == "none":
        if entry.jobs and not (old and old.jobs):
            what = translatable("The entry '{entry}' gets its first model, and nobody has approved it.")
            yield Change("approval-needed", entry.id, what.filled(entry=entry.title))
    elif new := [change for change in approval.changes if not (old and change in old.approval.changes)]:
        added, removed = (
            tuple(sorted(f"{change.field}: {change.value}" for change in new if change.change == kind))
            for kind in ("added", "removed")
        )
        if added and removed:
            how = translatable("It gains {added}, and loses {removed}.")
        else:
            how = translatable("It gains {added}.") if added else translatable("It loses {removed}.")
        what = translatable(
            "The approval that {by} gave the entry '{entry}' on {on} would go stale. {how}",
            entry=entry.title,
            by=approval.by,
            on=approval.on,
            how=how.filled(added=", ".join(added), removed=", ".join(removed)),
        )
        yield Change("approval-stale", entry.id, what, removed, added)

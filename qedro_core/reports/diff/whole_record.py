"""Compares what belongs to no entry of two records: the mark, the findings, the scope and the datasets."""

from collections.abc import Collection
from typing import Any

from qedro_core.record.content.of_json import LISTS_OF_ENTRIES
from qedro_core.reports.account import without_account
from qedro_core.reports.diff.differences import WHOLE_RECORD, Difference, difference
from qedro_core.reports.diff.remainder import other_changes
from qedro_core.reports.diff.sides import RecordSide
from qedro_core.reports.views import BY_ENTRY
from qedro_core.wording import some, translatable

# These repeat what has been compared already, and add a little.
_REPEAT = ("scope", "datasets", "controllers", "details", "general_measures")
_SHOWN_IN_ENTRIES = ("job", "activity", "entry", "dataset", "controller", "rule")


def with_those_of_the_whole(
    of_entries: list[Difference], before: RecordSide, after: RecordSide, skip: Collection[str]
) -> list[Difference]:
    found = list(of_entries)
    old, new = (_of_the_whole(side, explained=bool(of_entries)) for side in (before, after))
    if before.has_mark != after.has_mark:
        found.append(_of_the_mark(after))
        for whole in (old, new):
            whole["findings"] = [finding for finding in whole["findings"] if not finding.get("withholds")]
    is_plain = after.view in BY_ENTRY
    # Findings follow from the entries, and beside their changes would say the same again.
    follow = ["findings"] if is_plain and of_entries else []
    found += other_changes(WHOLE_RECORD, old, new, skip={*skip, *follow, *_REPEAT}, is_plain=is_plain)
    # The scope counts datasets, which comes out otherwise where names were joined otherwise.
    if any(old["scope"].get(key) != new["scope"].get(key) for key in ("spellings", "declared_names")):
        skip = {*skip, "scope"}
    return found or list(other_changes(WHOLE_RECORD, old, new, skip=skip, is_plain=is_plain))


def _of_the_whole(side: RecordSide, *, explained: bool) -> dict[str, Any]:
    """What belongs to no entry.

    If changed entries have `explained` it, also without what follows from them.
    """
    content = without_account(side.saved)
    left_out = ["qedro", "complete", "controller", "reading_findings", "not_checked"]
    left_out += LISTS_OF_ENTRIES[side.view]
    left_out += ("meanings", "open_items") if explained else ()
    whole = {key: value for key, value in content.items() if key not in left_out}
    whole["findings"] = [
        *(
            {key: finding.get(key) for key in ("code", "subject", "aspects", "withholds")}
            for finding in content["findings"]
            if not (explained and finding.get("subject_kind") in _SHOWN_IN_ENTRIES)
        ),
        *({"code": code, "withholds": code != "credentials-masked"} for code in content["reading_findings"]),
    ]
    return whole


def _of_the_mark(after: RecordSide) -> Difference:
    if after.has_mark:
        what = translatable("The record now earns its mark.")
        return difference(
            "evidence-gained", WHOLE_RECORD, what, field="complete", before="false", after="true"
        )
    findings = after.saved.get("findings") or ()
    codes = sorted({str(finding.get("code")) for finding in findings if finding.get("withholds")})
    what = translatable("The record has lost its mark.")
    if codes and after.view not in BY_ENTRY:
        what = translatable("The record has lost its mark: {codes}.", codes=some(codes, 8))
    return difference(
        "evidence-lost",
        WHOLE_RECORD,
        what,
        field="complete",
        before="true",
        after="false",
        loses_evidence=True,
    )

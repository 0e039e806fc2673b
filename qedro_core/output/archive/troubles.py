"""Decides which troubles of earlier runs still stand. One goes only when a later run has read that place."""

import os
from collections.abc import Sequence

from qedro_core.output.archive.intake import Found, Intake
from qedro_core.sources.archive_index import Index, NotedProblem, Trouble
from qedro_core.sources.base import Source
from qedro_core.sources.kafka.source import TopicSource


def troubles_after(
    index: Index, intake: Intake, sources: Sequence[Source], today: str
) -> tuple[list[Trouble], list[Found]]:
    """Those of earlier runs that stay, and those of this run."""
    found = list(intake.found)
    for source in sources:
        read_before = index.sources.get(source.label)
        if (removed := intake.removed_by_kafka.get(source.label)) and not _nothing_missed(
            source, read_before
        ):
            found.append(Found(removed))
        if source.label not in intake.heard and read_before is None and len(sources) > 1:
            empty = NotedProblem("empty-source", "it holds no event")
            found.append(
                Found(Trouble(source=source.label, place=source.label, day=today, problems=(empty,)))
            )
    cut_short = {new.trouble.source for new in found if _has(new.trouble, "source-cut-short")}
    read_whole = intake.heard - cut_short - intake.removed_by_kafka.keys()
    again = {_identity(new.trouble) for new in found if not new.flawed}
    of_pages = {source.label for source in sources if source.unit == "page"}

    def is_settled(old: Trouble) -> bool:
        if old.flawed:
            return all(name in intake.met for name in old.flawed_names)
        if _identity(old) in again:
            return True
        if old.events_read:
            return old.source not in cut_short and _was_read_again(old, intake, old.source in of_pages)
        if _has(old, "unread-file") or old.place in intake.events_in:
            inside = os.path.join(old.place, "")
            counts = [
                n for name, n in intake.events_in.items() if name == old.place or name.startswith(inside)
            ]
            return any(counts) if counts else old.source in read_whole and _holds_something(old.place)
        # A damaged file that has only vanished was never read. A row of a table is no file.
        is_no_file = (
            old.place == old.source or old.place.startswith(f"{old.source} ") or _has(old, "source-cut-short")
        )
        return is_no_file and old.source in read_whole and (not old.witness or old.witness in intake.met)

    return [old for old in index.troubles if not is_settled(old)], found


def awaited_by(index: Index) -> set[str]:
    return {name for trouble in index.troubles for name in (trouble.witness, *trouble.flawed_names) if name}


def _was_read_again(old: Trouble, intake: Intake, is_page: bool) -> bool:
    met = intake.met.get(old.witness or "", ())
    if is_page:
        # Retention removes what stood before the witness.
        return any(meeting.line >= old.witness_line for meeting in met)
    # Under another name, it may only be a copy of what could be read.
    return any(
        meeting.place == old.place or intake.events_in[meeting.place] > old.events_read for meeting in met
    )


def offsets_after(index: Index, intake: Intake, sources: Sequence[Source]) -> dict[str, dict[int, int]]:
    known = dict(index.sources)
    for source in sources:
        if source.label in intake.heard or source.label in known:
            read = source.offsets_read if isinstance(source, TopicSource) else {}
            known[source.label] = known.get(source.label, {}) | {
                partition: own.stop for partition, own in read.items()
            }
    return known


def _nothing_missed(source: Source, read_before: dict[int, int] | None) -> bool:
    """Kafka may remove what an earlier run has already archived."""
    offsets = source.offsets_read if isinstance(source, TopicSource) else {}
    return bool(read_before and offsets) and all(
        own.start <= (read_before or {}).get(partition, 0) for partition, own in offsets.items()
    )


def _holds_something(path: str) -> bool:
    """A file that is empty now has lost what could not be read."""
    return os.path.isdir(path) or (os.path.isfile(path) and os.path.getsize(path) > 0)


def _has(trouble: Trouble, code: str) -> bool:
    return any(problem.code == code for problem in trouble.problems)


def _identity(trouble: Trouble) -> tuple[object, ...]:
    if trouble.events_read:
        return (trouble.witness,)
    return (trouble.place, *(problem.code for problem in trouble.problems[:1]))

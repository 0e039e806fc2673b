"""Holds each Kafka topic against what the archive has read of it before."""

from collections.abc import Iterator, Sequence

from qedro_core.sources.archive_index import Index, NotedProblem, TopicRead, Trouble
from qedro_core.sources.base import Source
from qedro_core.sources.kafka.retention import MARGIN
from qedro_core.sources.kafka.source import TopicSource, TopicState
from qedro_core.stored.archive.intake import Intake

_NOT_READ = TopicRead(None, {})


def remind_topics(index: Index, sources: Sequence[Source]) -> None:
    """Must come before they are read."""
    for label, state in _topics(sources):
        state.earlier = index.topics.get(label, _NOT_READ)


def losses_of_topics(index: Index, intake: Intake, sources: Sequence[Source]) -> Iterator[Trouble]:
    for label, state in _topics(sources):
        read_before = index.sources.get(label, {})
        if _was_made_anew(state, read_before):
            # Nobody knows what the old topic received after it was last read.
            what = f"the topic was made anew by {intake.today}, so events from before then may be missing"
            clear_from = intake.window.now and intake.window.now + MARGIN
            problem = NotedProblem("source-cut-short", what, clear_from=clear_from)
            yield Trouble(source=label, place=label, day=intake.today, problems=(problem,))
        elif (removed := intake.removed_by_kafka.get(label)) and not (
            read_before
            and state.offsets
            and all(own.start <= read_before.get(partition, 0) for partition, own in state.offsets.items())
        ):
            yield removed


def note_topics(index: Index, sources: Sequence[Source]) -> None:
    for label, state in _topics(sources):
        if _was_made_anew(state, index.sources.get(label, {})):
            index.sources[label], index.topics[label] = {}, _NOT_READ
        if label in index.sources:
            known = index.topics.get(label, _NOT_READ)
            index.sources[label] |= {partition: own.stop for partition, own in state.offsets.items()}
            index.topics[label] = TopicRead(state.id or known.id, known.last_messages | state.last_messages)


def _was_made_anew(state: TopicState, read_before: dict[int, int]) -> bool:
    """Offsets only ever grow."""
    return state.was_made_anew or any(
        own.stop < read_before.get(partition, 0) for partition, own in state.offsets.items()
    )


def _topics(sources: Sequence[Source]) -> Iterator[tuple[str, TopicState]]:
    return ((source.label, source.state) for source in sources if isinstance(source, TopicSource))

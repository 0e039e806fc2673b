"""Reads a topic's partitions in turn, and accounts for the offsets that gave no event."""

from collections.abc import Iterator

from qedro_core.sources.archive_index import digest_of
from qedro_core.sources.base import Notice, Part, SourceRequest
from qedro_core.sources.kafka.client import KafkaClient, OpenTransactionError
from qedro_core.sources.kafka.retention import TopicRetention
from qedro_core.sources.kafka.source import TopicState
from qedro_core.sources.pages import Pages
from qedro_core.wording import translatable, translatable_count


class TopicReader:
    def __init__(self, client: KafkaClient, label: str, request: SourceRequest, state: TopicState) -> None:
        self._client = client
        self._label = label
        self._offsets = client.offsets()
        self._state = state
        self._pages = Pages(label, request.max_events)
        self._retention = TopicRetention(self._offsets)
        self._tombstones = 0
        self._has_gaps = self._held_back = False

    def parts(self) -> Iterator[Part | Notice]:
        for partition in self._offsets:
            place = f"{self._label} partition {partition}"
            yield from self._pages.of(self._values(partition), place, "offset")
            if self._pages.stopped:
                return
        if earlier := self._state.earlier:
            self._state.id = self._client.topic_id()
            self._state.was_made_anew |= bool(earlier.id and self._state.id and earlier.id != self._state.id)
        yield from self._notices()

    def _values(self, partition: int) -> Iterator[tuple[int, bytes]]:
        offsets, count, last = self._offsets[partition], 0, None
        earlier = self._state.earlier.last_messages.get(partition) if self._state.earlier else None
        try:
            for offset, value, written in self._client.read(partition, offsets):
                count, last = count + 1, (offset, value or b"")
                if earlier and offset == earlier[0]:
                    self._state.was_made_anew |= digest_of(value or b"") != earlier[1]
                self._retention.see(partition, value or b"", written)
                if value is None:
                    self._tombstones += 1
                else:
                    yield offset, value
        except OpenTransactionError:
            self._held_back = True
        else:
            self._has_gaps |= count < offsets.stop - offsets.start
            self._state.offsets[partition] = offsets
            if last:
                self._state.last_messages[partition] = last[0], digest_of(last[1])

    def _notices(self) -> Iterator[Notice]:
        if notice := self._retention.notice(self._label):
            yield notice
        if self._held_back:
            message = translatable("a transaction is still open, and the messages after it cannot be read")
            yield Notice("source-cut-short", self._label, message)
        # Transactions leave gaps too, and lose nothing. Only the topic's settings tell the two apart.
        if self._has_gaps and (compacted := self._client.is_compacted()) is not False:
            message = (
                translatable("the topic is compacted, and its offsets have gaps, so events may be missing")
                if compacted
                else translatable(
                    "the offsets have gaps, and the broker does not say whether compaction has removed events"
                )
            )
            yield Notice("source-cut-short", self._label, message)
        if self._tombstones:
            message = translatable_count(
                "{count} message is a tombstone, which holds no event",
                "{count} messages are tombstones, which hold no event",
                self._tombstones,
            )
            yield Notice("note", self._label, message)

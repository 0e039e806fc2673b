"""Reads a topic's partitions. It joins no group, commits no offset and creates no topic."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

from confluent_kafka import Consumer, KafkaError, KafkaException, TopicPartition

from qedro_core.errors import QedroError, UsageError
from qedro_core.sources.kafka.settings import TopicAddress, secrets_in
from qedro_core.sources.servers import message_without_secrets, timeout_seconds

_POLL_SECONDS = 0.2
_FIRST_TRY_SECONDS = 3
_REFUSALS = (KafkaError._ALL_BROKERS_DOWN, KafkaError._AUTHENTICATION)


class KafkaMessage(NamedTuple):
    offset: int
    value: bytes | None
    """None in a tombstone."""
    written: int | None
    """Kafka's timestamp, in microseconds."""


class OpenTransactionError(Exception):
    """The rest of a partition waits behind a transaction that has not ended."""


class KafkaClient:
    def __init__(self, address: TopicAddress, settings: dict[str, str]) -> None:
        self._address = address
        self._settings = settings
        self._timeout = timeout_seconds()
        self._errors: dict[int, str] = {}
        """What the library reported in the background: the latest text for each code."""
        self._consumer = self._new_consumer({})

    def close(self) -> None:
        self._consumer.close()

    def offsets(self) -> dict[int, range]:
        """The offsets that each partition has now."""
        # A reader of committed messages is told that a partition ends where an open transaction begins.
        with closing(self._new_consumer({"isolation.level": "read_uncommitted"})) as consumer:
            offsets = {}
            for partition in self._partitions(consumer):
                with self._explained(consumer):
                    asked = TopicPartition(self._address.topic, partition)
                    low, high = consumer.get_watermark_offsets(asked, self._timeout) or (-1, -1)
                if not 0 <= low <= high:
                    raise self._failed(f"the broker did not say where partition {partition} begins and ends")
                offsets[partition] = range(low, high)
            return offsets

    def read(self, partition: int, offsets: range) -> Iterator[KafkaMessage]:
        """Ends only once the end of `offsets` has been reached. Anything less raises."""
        if not offsets:
            return
        with self._explained(self._consumer):
            self._consumer.assign([TopicPartition(self._address.topic, partition, offsets.start)])
            position, held_back = offsets.start, False
            while position < offsets.stop:
                message = self._next_message(partition)
                if message is None:
                    if held_back and not self._errors:
                        raise OpenTransactionError
                    raise self._failed(
                        f"partition {partition} sent nothing for {self._timeout:g} seconds at offset "
                        f"{position}{self._background_cause()}"
                    )
                error, offset = message.error(), message.offset()
                if error is None:
                    position, held_back = offset + 1, False
                    if offset < offsets.stop:
                        kind, milliseconds = message.timestamp()
                        written = milliseconds * 1000 if kind and milliseconds > 0 else None
                        yield KafkaMessage(offset, message.value(), written)
                elif error.code() == KafkaError._PARTITION_EOF:
                    # The last offsets may hold no message, only the marker that ends a transaction.
                    position, held_back = max(position, offset), True
                    self._errors.clear()
                elif error.code() == KafkaError._AUTO_OFFSET_RESET:
                    raise self._failed(f"partition {partition} lost messages during the read. Try again")
                else:
                    raise self._failed(f"partition {partition}, offset {position}: {error.str()}")

    def is_compacted(self) -> bool | None:
        """None where the broker does not say, as when we may not see the topic's settings."""
        from confluent_kafka.admin import AdminClient, ConfigResource  # type: ignore[attr-defined]

        try:
            admin = AdminClient(dict(self._settings))
            topic = ConfigResource("topic", self._address.topic)
            (reply,) = admin.describe_configs([topic], request_timeout=self._timeout).values()
            policy = reply.result(self._timeout + 1)["cleanup.policy"].value
        except (KafkaException, KeyError, TimeoutError):
            return None
        return "compact" in policy if policy else None

    def topic_id(self) -> str | None:
        """A topic that is made anew gets another one. None where the broker does not say."""
        from confluent_kafka import TopicCollection
        from confluent_kafka.admin import AdminClient

        try:
            # Without a controller, the library would wait for one until the timeout.
            cluster = self._consumer.list_topics(self._address.topic, self._timeout)
            if cluster.controller_id not in cluster.brokers:
                return None
            admin = AdminClient(dict(self._settings))
            (reply,) = admin.describe_topics(
                TopicCollection([self._address.topic]), request_timeout=self._timeout
            ).values()
            found = reply.result(self._timeout + 1).topic_id
        except (KafkaException, TimeoutError):
            return None
        return str(found) if found and found.get_most_significant_bits() else None

    def _new_consumer(self, changes: dict[str, str]) -> Any:
        errors = self._errors

        def remember(error: KafkaError) -> None:
            if not _is_about_the_group(error):
                errors.pop(error.code(), None)
                errors[error.code()] = error.str()

        try:
            return Consumer({**self._settings, **changes, "error_cb": remember})
        except (KafkaException, ValueError, TypeError, AttributeError) as error:
            why = message_without_secrets(_text_of(error), secrets_in(self._settings))
            raise UsageError(f"the settings that QEDRO_KAFKA_CONFIG names cannot be used: {why}") from None

    def _partitions(self, consumer: Any) -> list[int]:
        # All topics are listed, as asking for one by its name can make a broker create it.
        first_try = min(_FIRST_TRY_SECONDS, self._timeout)
        with self._explained(consumer):
            try:
                topics = consumer.list_topics(timeout=first_try).topics
            except KafkaException:
                consumer.poll(0)
                # A broker that is only slow gets the rest of the time.
                if first_try == self._timeout or self._errors.keys() & _REFUSALS:
                    raise
                topics = consumer.list_topics(timeout=self._timeout - first_try).topics
        topic = topics.get(self._address.topic)
        if topic is None:
            raise self._failed("there is no such topic, or these credentials may not see it")
        if topic.error or not topic.partitions:
            raise self._failed(topic.error.str() if topic.error else "the topic has no partitions")
        return sorted(topic.partitions)

    def _next_message(self, partition: int) -> Any:
        deadline = time.monotonic() + self._timeout
        while time.monotonic() < deadline:
            message = self._consumer.poll(_POLL_SECONDS)
            # An error that concerns no partition has none, or -1.
            if (
                message is not None
                and message.partition() in (partition, None, -1)
                and not _is_about_the_group(message.error())
            ):
                return message
        return None

    @contextmanager
    def _explained(self, consumer: Any) -> Iterator[None]:
        try:
            yield
        except KafkaException as error:
            consumer.poll(0)  # This delivers the background errors, which name the real cause.
            raise self._failed(_text_of(error) + self._background_cause()) from None

    def _background_cause(self) -> str:
        causes = [text for code, text in self._errors.items() if code != KafkaError._ALL_BROKERS_DOWN]
        return f" ({causes[-1]})" if causes else ""

    def _failed(self, why: str) -> QedroError:
        why = message_without_secrets(why, secrets_in(self._settings))
        return QedroError(f"cannot read {self._address.label}: {why}")


def _is_about_the_group(error: KafkaError | None) -> bool:
    """The library asks for its group's coordinator although it never joins, and may be refused."""
    return error is not None and error.code() == KafkaError.GROUP_AUTHORIZATION_FAILED


def _text_of(error: Exception) -> str:
    inner = error.args[0] if error.args else None
    return inner.str() if isinstance(inner, KafkaError) else str(error)

"""A topic as a source."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from importlib.util import find_spec

from qedro_core.errors import missing_extra
from qedro_core.sources.archive_index import TopicRead
from qedro_core.sources.base import Notice, Part, Source, SourceRequest
from qedro_core.sources.kafka.settings import client_settings, parse_topic_address


@dataclass
class TopicState:
    """What reading found out about a topic, for an archive that reads it again and again."""

    offsets: dict[int, range] = field(default_factory=dict)
    """Each partition that has been read to its end, with the offsets that it had."""
    id: str | None = None
    last_messages: dict[int, tuple[int, str]] = field(default_factory=dict)
    """For each partition, an offset and its message's digest."""
    earlier: TopicRead | None = None
    """What the last reading found. Only an archive sets this, and only then is `id` asked for."""
    was_made_anew: bool = False


@dataclass(frozen=True)
class TopicSource(Source):
    state: TopicState = field(default_factory=TopicState, compare=False)


def topic_source(request: SourceRequest) -> TopicSource:
    address = parse_topic_address(request.location)
    if not find_spec("confluent_kafka"):
        raise missing_extra("kafka", "kafka://")
    settings = client_settings(address)
    state = TopicState()

    def parts() -> Iterator[Part | Notice]:
        from qedro_core.sources.kafka.client import KafkaClient
        from qedro_core.sources.kafka.reader import TopicReader

        with closing(KafkaClient(address, settings)) as client:
            yield from TopicReader(client, address.label, request, state).parts()

    return TopicSource(address.label, parts(), "page", state)

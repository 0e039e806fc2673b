"""A topic as a source."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from importlib.util import find_spec

from qedro_core.errors import missing_extra
from qedro_core.sources.base import Notice, Part, Source, SourceRequest
from qedro_core.sources.kafka.settings import client_settings, parse_address


@dataclass(frozen=True)
class TopicSource(Source):
    offsets_read: dict[int, range] = field(default_factory=dict, compare=False)
    """Each partition that has been read to its end, with the offsets that it had. Reading fills this."""


def topic_source(request: SourceRequest) -> TopicSource:
    address = parse_address(request.location)
    if not find_spec("confluent_kafka"):
        raise missing_extra("kafka", "kafka://")
    settings = client_settings(address)
    offsets_read: dict[int, range] = {}

    def parts() -> Iterator[Part | Notice]:
        from qedro_core.sources.kafka.client import Client
        from qedro_core.sources.kafka.reader import TopicReader

        with closing(Client(address, settings)) as client:
            yield from TopicReader(client, address.label, request, offsets_read).parts()

    return TopicSource(address.label, parts(), "page", offsets_read)

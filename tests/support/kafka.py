"""A stand-in for a Kafka cluster: librdkafka's mock cluster, which speaks the protocol on loopback.

It has offsets, groups and retention by size. It does not compact, hides nothing of a transaction that is
open or aborted, and does not answer questions about a topic's settings.
"""

import json
from itertools import count

from confluent_kafka import Consumer, Producer, TopicPartition

PARTITIONS = range(4)


class KafkaStandIn:
    def __init__(self):
        # The cluster lives as long as the client that started it.
        self._owner = Producer({"test.mock.num.brokers": 1, "log_level": 0})
        (broker,) = self._owner.list_topics(timeout=10).brokers.values()
        self.settings = {"bootstrap.servers": f"{broker.host}:{broker.port}", "log_level": 0}
        self._numbers = count(1)

    def stop(self):
        self._owner = None

    def new_topic(self):
        topic = f"lineage-{next(self._numbers)}"
        self._owner.list_topics(topic, timeout=10)  # A producer's question creates it.
        return topic

    def url(self, topic):
        return f"kafka://{self.settings['bootstrap.servers']}/{topic}"

    def send(self, topic, values, partition=0, **options):
        for value in values:
            value = json.dumps(value) if isinstance(value, dict) else value
            self._owner.produce(topic, value, partition=partition, **options)
        assert self._owner.flush(10) == 0

    def overflow(self, topic, partition=0, **options):
        """Pushes out what the partition holds, as the cluster keeps 5 MB. What is left is tombstones."""
        for _ in range(7):
            self.send(topic, [None], partition, key=b"k" * 900_000, **options)

    def topics(self):
        return set(self._owner.list_topics(timeout=10).topics)

    def committed(self, group, topic):
        consumer = Consumer(self.settings | {"group.id": group})
        found = consumer.committed([TopicPartition(topic, number) for number in PARTITIONS], timeout=10)
        consumer.close()
        return [partition.offset for partition in found if partition.offset >= 0]

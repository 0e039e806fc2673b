"""A stand-in for a Kafka cluster: librdkafka's mock cluster, which speaks the protocol on loopback.

It has offsets, groups and retention by size. It does not compact, hides nothing of a transaction that is
open or aborted, and does not answer questions about a topic's settings.
"""

import ctypes
import json
import socket
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from threading import Thread

import confluent_kafka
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


class Front:
    """One loopback address for whichever stand-in is `behind` it. A topic made anew keeps its address."""

    def __init__(self, behind):
        self.behind, self.server = behind, socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.server.getsockname()[1]}"
        Thread(target=self._serve, daemon=True).start()

    def _serve(self):
        with suppress(OSError):
            while client := self.server.accept()[0]:
                host, port = self.behind.settings["bootstrap.servers"].split(":")
                broker = socket.create_connection((host, int(port)))
                for ends in ((client, broker), (broker, client)):
                    Thread(target=_forward, args=ends, daemon=True).start()


def _forward(source, target):
    with source, suppress(OSError):
        while data := source.recv(1 << 16):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)


@contextmanager
def cluster_without_rights_on_groups():
    """The address of a mock cluster that answers FindCoordinator as a broker does for such a login."""
    libraries = Path(confluent_kafka.__file__).parents[1] / "confluent_kafka.libs"
    library = ctypes.CDLL(str(next(libraries.glob("librdkafka*"))))
    for name in ("rd_kafka_new", "rd_kafka_mock_cluster_new"):
        getattr(library, name).restype = ctypes.c_void_p
    library.rd_kafka_mock_cluster_bootstraps.restype = ctypes.c_char_p
    owner = ctypes.c_void_p(library.rd_kafka_new(0, None, None, ctypes.c_size_t(0)))
    cluster = ctypes.c_void_p(library.rd_kafka_mock_cluster_new(owner, 1))
    find_coordinator, refusals = 10, [confluent_kafka.KafkaError.GROUP_AUTHORIZATION_FAILED] * 1000
    library.rd_kafka_mock_push_request_errors_array(
        cluster, find_coordinator, ctypes.c_size_t(len(refusals)), (ctypes.c_int * len(refusals))(*refusals)
    )
    try:
        yield library.rd_kafka_mock_cluster_bootstraps(cluster).decode()
    finally:
        library.rd_kafka_mock_cluster_destroy(cluster)
        library.rd_kafka_destroy(owner)

import json
import socket
import sys
import traceback
from concurrent.futures import Future
from datetime import timedelta
from types import SimpleNamespace

import confluent_kafka
import confluent_kafka.admin
import pytest
from openlineage.client import OpenLineageClient
from openlineage.client.event_v2 import InputDataset, Job, OutputDataset, Run, RunEvent, RunState
from openlineage.client.facet_v2 import job_type_job, parent_job, parent_run
from openlineage.client.transport.kafka import KafkaConfig, KafkaTransport

import qedro_core as qedro
from qedro_core.reports.account import without_account
from qedro_core.sources.kafka import client
from qedro_core.sources.kafka.retention import TopicRetention
from qedro_core.sources.kafka.source import topic_source
from qedro_openlineage import CutDownTransformer
from tests.support.command import DEMO, shell
from tests.support.kafka import Front, KafkaStandIn, cluster_without_rights_on_groups
from tests.support.lineage import START, as_json, at, codes, event, run
from tests.support.machine import free_port

SECRET = "made-up-secret"


@pytest.fixture(scope="module")
def kafka():
    stand_in = KafkaStandIn()
    yield stand_in
    stand_in.stop()


@pytest.fixture
def topic(kafka, estate):
    return kafka.new_topic()


@pytest.fixture
def configure(estate, monkeypatch):
    return lambda text: monkeypatch.setenv("QEDRO_KAFKA_CONFIG", str(estate.write("kafka.properties", text)))


def milliseconds(hours):
    return int((START + timedelta(hours=hours)).timestamp() * 1000)


def parent_facet(run, job, **_):
    return parent_run.ParentRunFacet(parent_run.Run(**run), parent_run.Job(**job))


def messages(report):
    return " ".join(finding.message for finding in report.findings)


def change_what_is_polled(monkeypatch, change):
    """A stand-in for what a real broker does and the mock cluster does not."""

    class Changed(confluent_kafka.Consumer):
        def poll(self, timeout):
            message = super().poll(timeout)
            return None if message is None else change(message)

    monkeypatch.setattr(client, "Consumer", Changed)


def answer_about_cleanup(monkeypatch, policy):
    """A stand-in for the reply to DescribeConfigs, in the shape that confluent-kafka documents."""

    def describe_configs(self, resources, **options):
        reply = Future()
        reply.set_result({"cleanup.policy": confluent_kafka.admin.ConfigEntry("cleanup.policy", policy)})
        return {resources[0]: reply}

    monkeypatch.setattr(confluent_kafka.admin.AdminClient, "describe_configs", describe_configs)


def test_a_topic_that_the_openlineage_transport_filled_gives_the_record_that_files_give(
    kafka, topic, monkeypatch
):
    monkeypatch.setitem(sys.modules, "airflow.version", None)  # The transport looks for Airflow.
    monkeypatch.setitem(sys.modules, "airflow", None)
    files, config = DEMO / "lineage-declared", DEMO / "qedro.yaml"
    transport = KafkaTransport(KafkaConfig(config=kafka.settings, topic=topic, flush=False))
    for sent in qedro.iter_events(files):
        facets = sent["run"].get("facets", {})
        if "parent" in facets:  # The transport makes the message's key from it.
            facets["parent"] = parent_facet(**facets["parent"])
        transport.emit(
            RunEvent(
                eventType=RunState(sent["eventType"]),
                eventTime=sent["eventTime"],
                producer=sent["producer"],
                run=Run(**sent["run"]),
                job=Job(**sent["job"]),
                inputs=[InputDataset(**dataset) for dataset in sent.get("inputs", ())],
                outputs=[OutputDataset(**dataset) for dataset in sent.get("outputs", ())],
            )
        )
    assert transport.close(10)
    record, expected = (qedro.ropa(source, config=config) for source in (kafka.url(topic), files))
    assert without_account(as_json(record)) == without_account(as_json(expected))
    assert (record.complete, record.scope.source) == (True, kafka.url(topic))
    assert record.scope.pages > 1  # The transport spread the events over the partitions.


def test_no_settings_make_it_commit_or_create_a_topic(kafka, topic, configure):
    configure(
        "# Shared with other consumers\r\ngroup.id = audit\n"
        "enable.auto.commit=true\nauto.commit.interval.ms=1\n"
        "topic.auto.commit.enable=true\nenable.auto.offset.store=true\nallow.auto.create.topics=true\n"
        f"enable.partition.eof=false\nmetadata.broker.list=127.0.0.1:{free_port()}\n"
    )
    kafka.send(topic, [event(), event()])
    assert [qedro.events(kafka.url(topic)).scope.events for _ in range(2)] == [2, 2]
    assert kafka.committed("audit", topic) == []
    with pytest.raises(qedro.QedroError, match="/misspelt: there is no such topic"):
        qedro.events(kafka.url("misspelt"))
    assert "misspelt" not in kafka.topics()


def test_each_partition_is_read_to_the_end_that_it_had_at_the_start(kafka, topic):
    kafka.send(topic, [event("first")], 0)
    kafka.send(topic, [event("last")], 3)
    reading = qedro.iter_events(kafka.url(topic))
    assert next(reading)["job"]["name"] == "first"
    for partition in (0, 1, 3):
        kafka.send(topic, [event("late")], partition)
    assert [sent["job"]["name"] for sent in reading] == ["last"]


def test_an_empty_topic_earns_no_mark(kafka, topic):
    assert codes(qedro.events(kafka.url(topic))) == ["no-events"]


def test_a_message_that_is_no_event_is_located_and_a_tombstone_is_none(kafka, topic):
    kafka.send(topic, [event(), None])
    report = qedro.events(kafka.url(topic))
    assert report.complete
    assert "1 message is a tombstone" in report.scope.notes[0]
    kafka.send(topic, [b"\0\0\0\0\7avro", event(), None, b"", event() | {"eventTime": "soon"}], 2)
    report = qedro.events(kafka.url(topic))
    assert (report.scope.events, codes(report)) == (2, ["unusable-record"])
    assert {finding.subject.partition(" ")[2] for finding in report.findings} == {
        "partition 2 offset 0",
        "partition 2 offset 3",
        "partition 2 from offset 1:4",
    }


def test_max_events_counts_over_all_partitions(kafka, topic):
    for partition in (0, 2):
        kafka.send(topic, [event(), event()], partition)
    reports = [qedro.events(kafka.url(topic), reading=qedro.Reading(max_events=most)) for most in (2, 3, 4)]
    assert [(report.scope.events, codes(report)) for report in reports] == [
        (2, ["source-cut-short"]),
        (3, ["source-cut-short"]),
        (4, []),
    ]


def test_retention_withholds_the_mark_unless_the_window_begins_well_after_it(kafka, topic):
    url = kafka.url(topic)
    for partition, hours in ((0, 1), (1, 24)):
        kafka.send(topic, [event("removed")], partition)
        kafka.overflow(topic, partition, timestamp=milliseconds(hours))
    kafka.send(topic, run("kept", 24 * 20, 24 * 20 + 1))
    for since in (None, at(0), at(24 * 8 - 1)):
        report = qedro.events(url, since=since)
        assert (report.scope.events, codes(report)) == (2, ["source-cut-short"])
        assert "sent before 2026-03-02T00:00:00+00:00" in messages(report)
    report = qedro.events(url, since=at(24 * 8))
    assert report.complete
    assert "older symlinks and tags are not in view" in report.scope.notes[-1]

    source = topic_source(qedro.SourceRequest(url))
    (notice,) = (part for part in source.parts if getattr(part, "code", None) == "source-cut-short")
    assert (notice.place, notice.problem.clear_from) == (source.label, milliseconds(24 * 8) * 1000)
    assert [(offsets.start > 0, offsets.stop) for offsets in source.state.offsets.values()] == [
        *((True, 10), (True, 8)),
        *((False, 0), (False, 0)),
    ]

    kafka.send(topic, [event("began-long-ago", 24 * 21)])
    assert "may have removed the START" in messages(qedro.events(url, since=at(24 * 8)))


def test_an_emptied_partition_and_an_event_that_was_sent_late():
    emptied = TopicRetention({0: range(5, 5)}).notice("topic")
    assert (emptied.code, emptied.problem.clear_from) == ("source-cut-short", None)
    late = TopicRetention({0: range(5, 6)})
    late.see(0, json.dumps(event(when=0)).encode(), milliseconds(24 * 29) * 1000)
    assert late.notice("topic").problem.clear_from == milliseconds(24 * (29 + 7)) * 1000


def test_an_archive_that_began_after_retention_gives_the_verdicts_of_the_topic(kafka, topic):
    kafka.send(topic, [event("removed")])
    kafka.overflow(topic, timestamp=milliseconds(24))
    kafka.send(topic, run("kept", 24 * 20, 24 * 20 + 1))
    assert qedro.archive(kafka.url(topic), to="archive").problems
    for since, expected in ((None, False), (at(24 * 8 - 1), False), (at(24 * 8), True)):
        verdicts = {qedro.events(source, since=since).complete for source in ("archive", kafka.url(topic))}
        assert verdicts == {expected}


@pytest.mark.parametrize("messages_in_the_new_topic", [1, 2, 5])
def test_an_archive_notices_a_topic_that_was_made_anew(estate, messages_in_the_new_topic):
    old, new = KafkaStandIn(), KafkaStandIn()
    topic, front = old.new_topic(), Front(old)
    url = f"kafka://{front.address}/{topic}"
    with front.server:
        old.send(topic, [event(when=0), event(when=1)])
        assert [qedro.archive(url, to="archive").problems for _ in range(2)] == [(), ()]
        front.behind = new
        new.send(topic, [event(when=50 + number) for number in range(messages_in_the_new_topic)])
        for _ in range(2):
            (problem,) = qedro.archive(url, to="archive").problems
            assert ("made anew" in problem, codes(qedro.events("archive"))) == (True, ["source-cut-short"])
        qedro.archive(url, to="archive", accept_loss=True, by="Officer")
        assert (qedro.archive(url, to="archive").problems, qedro.events("archive").complete) == ((), True)


def test_a_login_needs_no_right_on_a_group(estate):
    with cluster_without_rights_on_groups() as address:
        producer = confluent_kafka.Producer({"bootstrap.servers": address, "log_level": 0})
        for _ in range(3):
            producer.produce("lineage", json.dumps(event()))
        assert producer.flush(10) == 0
        del producer
        report = qedro.events(f"kafka://{address}/lineage")
    assert (report.scope.events, report.complete) == (3, True)


def test_messages_that_are_removed_during_the_read_are_an_error(kafka, topic):
    kafka.send(topic, [event()], 0)
    kafka.send(topic, [event()], 1)
    reading = qedro.iter_events(kafka.url(topic))
    next(reading)
    kafka.overflow(topic, 1)
    with pytest.raises(qedro.QedroError, match="partition 1 lost messages during the read"):
        list(reading)


def test_the_gaps_that_transactions_leave_are_no_loss(kafka, topic, configure, monkeypatch):
    configure("check.crcs=false")  # The mock cluster gives a transaction's marker no checksum.
    producer = confluent_kafka.Producer(kafka.settings | {"transactional.id": topic})
    producer.init_transactions(10)
    for _ in range(2):
        producer.begin_transaction()
        producer.produce(topic, json.dumps(event()), partition=0)
        producer.commit_transaction(10)
    monkeypatch.setenv("QEDRO_API_TIMEOUT", "2")
    assert "does not say whether compaction" in messages(qedro.events(kafka.url(topic)))
    answer_about_cleanup(monkeypatch, "delete")
    report = qedro.events(kafka.url(topic))
    assert (report.scope.events, report.complete) == (2, True)


@pytest.mark.parametrize("removed", [0, 1, 2])
def test_the_gaps_that_compaction_leaves_withhold_the_mark(kafka, topic, monkeypatch, removed):
    kafka.send(topic, [event(), event(), event()])
    answer_about_cleanup(monkeypatch, "compact,delete")
    change_what_is_polled(monkeypatch, lambda message: None if message.offset() == removed else message)
    report = qedro.events(kafka.url(topic))
    assert (report.scope.events, codes(report)) == (2, ["source-cut-short"])
    assert "the topic is compacted" in messages(report)


def test_a_transaction_that_stays_open_withholds_the_mark(kafka, topic, monkeypatch):
    kafka.send(topic, [event(), event(), event()])
    end = SimpleNamespace(
        error=lambda: confluent_kafka.KafkaError(confluent_kafka.KafkaError._PARTITION_EOF),
        offset=lambda: 1,
        partition=lambda: 0,
    )
    change_what_is_polled(monkeypatch, lambda message: {0: message, 1: end}.get(message.offset()))
    monkeypatch.setenv("QEDRO_API_TIMEOUT", "2")
    report = qedro.events(kafka.url(topic))
    assert (report.scope.events, codes(report)) == (1, ["source-cut-short"])
    assert "a transaction is still open" in messages(report)


def test_a_broker_that_is_lost_midway_is_an_error(monkeypatch):
    kafka = KafkaStandIn()
    topic = kafka.new_topic()
    for partition in (0, 1):
        kafka.send(topic, [event()], partition)
    monkeypatch.setenv("QEDRO_API_TIMEOUT", "2")
    reading = qedro.iter_events(kafka.url(topic))
    next(reading)
    kafka.stop()
    with pytest.raises(qedro.QedroError, match="partition 1 sent nothing for 2 seconds at offset 0"):
        list(reading)


def test_a_broker_that_refuses_or_is_silent_gives_one_line_without_the_password(
    estate, configure, monkeypatch
):
    configure(
        f"security.protocol=sasl_plaintext\nsasl.mechanism=PLAIN\nsasl.username=u\nsasl.password={SECRET}"
    )
    monkeypatch.setenv("QEDRO_API_TIMEOUT", "0.5")
    done = shell(f"qedro events kafka://127.0.0.1:{free_port()}/lineage", estate.folder)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "Connection refused" in done.stderr
    assert SECRET not in done.stderr
    with (
        socket.create_server(("127.0.0.1", 0)) as silent,
        pytest.raises(qedro.QedroError, match="cannot read"),
    ):
        qedro.events(f"kafka://127.0.0.1:{silent.getsockname()[1]}/lineage")


@pytest.mark.parametrize(
    ("address", "settings", "message"),
    [
        (f"u:{SECRET}@BROKER/t", "", "put credentials and other settings in the file"),
        (f"BROKER/t?sasl.password={SECRET}", "", "put credentials and other settings in the file"),
        ("BROKER", "", "write kafka://HOST:PORT/TOPIC"),
        ("BROKER/t", f"\nsasl.password: {SECRET}=", r"kafka.properties:2: write one setting"),
        ("BROKER/t", f"sasl.pasword={SECRET}", 'No such configuration property: "sasl.pasword"'),
        ("BROKER/t", f'sasl.jaas.config=Plain required password="{SECRET}";', "JAAS"),
        ("BROKER/t", "stats_cb=mine", "cannot be used"),
        ("BROKER/t", b"\xff\xfe", "it is not UTF-8"),
    ],
)
def test_a_wrong_address_or_setting_is_a_usage_error_that_shows_no_secret(
    configure, address, settings, message
):
    configure(settings)
    with pytest.raises(qedro.UsageError, match=message) as raised:
        qedro.events("kafka://" + address.replace("BROKER", f"127.0.0.1:{free_port()}"))
    assert SECRET not in "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize("on", ["job", "run"])
def test_an_event_that_was_cut_down_keeps_its_key(kafka, topic, on):
    run_id = "0190b0a0-0000-7000-8000-000000000001"
    of_job = {"jobType": job_type_job.JobTypeJobFacet("BATCH", "DBT", "MODEL")}
    of_run = {}
    if on == "job":
        of_job["parent"] = parent_job.ParentJobFacet(job=parent_job.ParentJobFacetJob("quillfern", "nightly"))
    else:
        of_run["parent"] = parent_run.ParentRunFacet(
            parent_run.Run(run_id), parent_run.Job("quillfern", "nightly")
        )
    sent = RunEvent(
        eventType=RunState.COMPLETE,
        eventTime=at(0),
        run=Run(run_id, of_run),
        job=Job("quillfern", "child", of_job),
    )
    plain = {"type": "kafka", "topic": topic, "flush": True, "config": kafka.settings}
    cut = {
        "type": "transform",
        "transformer_class": "qedro_openlineage.CutDownTransformer",
        "transport": plain,
    }
    for transport in (plain, cut):
        OpenLineageClient(config={"transport": transport}).emit(sent)
    consumer = confluent_kafka.Consumer(kafka.settings | {"group.id": "keys"})
    consumer.assign([confluent_kafka.TopicPartition(topic, number, 0) for number in range(4)])
    keys = [message.key() for message in consumer.consume(2, 20)]
    consumer.close()
    assert keys == [b"run:quillfern/nightly"] * 2
    assert CutDownTransformer({}).transform(sent).job.facets["jobType"].integration == "DBT"

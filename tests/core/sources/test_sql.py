import json
import re
import socket
import sqlite3
import traceback
from contextlib import closing
from itertools import count
from pathlib import Path
from urllib.parse import quote

import psycopg2
import pytest

import qedro_core as qedro
from qedro_core.reports.account import without_account
from qedro_core.sources import pages
from qedro_core.sources.sql.address import database_file, parse_address, with_database_file
from qedro_core.sources.sql.source import table_source
from tests.support.command import DATA, shell
from tests.support.lineage import as_json, at, codes, data, event, flat, lines, run
from tests.support.machine import free_port

SECRET = "made-up-secret"
# The columns that Marquez's migrations V17.2 and later leave. Marquez itself is not run.
MARQUEZ_COLUMNS = (
    "event_time timestamptz, event jsonb, event_type text, job_name text, job_namespace text, producer text, "
    "run_uuid uuid, created_at timestamptz, _event_type varchar(64) default 'RUN_EVENT'"
)

_database_numbers = count(1)


class Database:
    def __init__(self, server):
        self.server, self.name = server, f"events_{next(_database_numbers)}"
        server.sql(f"create database {self.name}")
        self.url = f"postgresql://{server.user}@{server.host}:{server.port}/{self.name}"

    def sql(self, statement):
        return self.server.sql(statement, self.name)

    def insert(self, into, values):
        with closing(psycopg2.connect(self.url)) as connection, connection:
            connection.cursor().executemany(f"insert into {into} values (%s)", [[value] for value in values])


@pytest.fixture
def database(postgres, estate):
    return Database(postgres)


def sqlite(values, name="events.db"):
    with closing(sqlite3.connect(name)) as connection, connection:
        connection.execute("create table events (EVENT_JSON)")
        connection.executemany("insert into events values (?)", [[value] for value in values])
    return f"sqlite:///{quote(name)}#events"


def texts(events):
    return [json.dumps(sent) for sent in flat(events)]


def content(report):
    return without_account(as_json(report))


def failure(location, kind=qedro.QedroError):
    with pytest.raises(qedro.QedroError) as raised:
        qedro.events(location)
    assert type(raised.value) is kind
    assert SECRET not in "".join(traceback.format_exception(raised.value))
    return str(raised.value)


@pytest.mark.parametrize("scheme", ["postgresql", "postgres", "postgresql+psycopg"])
def test_marquez_s_table_gives_the_record_that_files_give(database, scheme):
    capture = DATA / "captures" / "airflow3.jsonl"
    database.sql(f"create table lineage_events ({MARQUEZ_COLUMNS})")
    database.insert("lineage_events (event)", capture.read_text().splitlines())
    url = f"{database.url.replace('postgresql', scheme)}#lineage_events"
    record = qedro.ropa(url)
    assert content(record) == content(qedro.ropa(capture))
    assert (len(record.activities), record.scope.source) == (10, url)


def test_every_kind_of_column_keeps_text_and_digits_as_they_are(database):
    sent = event("größe", facets={"tags": {"tags": [{"key": "version", "value": "VERSION"}]}})
    text = json.dumps(sent, indent=2, ensure_ascii=False).replace('"VERSION"', "1.10")
    for kind in ("text", "json", "jsonb", "bytea"):
        database.sql(f"create table as_{kind} (payload {kind})")
        database.insert(f"as_{kind}", [text.encode() if kind == "bytea" else text])
        url = f"{database.url}#as_{kind}:payload"
        assert list(qedro.iter_events(url)) == [json.loads(text)]
        (page,) = table_source(qedro.SourceRequest(url)).parts
        assert b"1.10" in page.open().read()


def test_a_window_still_sees_earlier_tags_symlinks_and_starts(estate):
    link = {"symlinks": {"identifiers": [{"namespace": "wh", "name": "people", "type": "TABLE"}]}}
    events = [
        event("tagger", 0, writes=[data("lake/files", link, data_category="contact")]),
        run("long", 1, 24 * 300, reads=["people"], writes=["out"]),
    ]
    record = qedro.ropa(sqlite(texts(events)), since=at(24 * 299))
    assert content(record) == content(qedro.ropa(estate.write("e.jsonl", lines(events)), since=at(24 * 299)))
    (activity,) = record.activities
    assert [(entry.key, entry.value) for entry in activity.classification] == [("data_category", "contact")]


@pytest.mark.parametrize(
    "value",
    [
        None,
        "",
        "prose",
        7,
        b"\xff\0",
        "[]",
        "]}",
        '{"n": 1}',
        '{"events": []}',
        '{"eventTime": "2026',
        "{}{}",
    ],
)
def test_a_row_that_is_no_event_is_located_and_costs_only_itself(estate, value):
    url = sqlite([*texts([event()]), value, *texts([event()])])
    report = qedro.events(url)
    assert (report.scope.events, codes(report)) == (2, ["unusable-record"])
    assert [finding.subject for finding in report.findings] == [f"{url} row 2"]


def test_rows_are_numbered_in_order_of_time_over_pages(database, monkeypatch):
    monkeypatch.setattr(pages, "_PAGE_BYTES", 1000)
    database.sql("create table events (event_json text, event_time serial)")
    database.insert("events", texts(event(when="soon" if number == 9 else 0) for number in range(1, 13)))
    database.sql("update events set event_json = event_json where event_time < 5")  # Stores them last.
    report = qedro.events(f"{database.url}#events")
    first, line = map(int, re.search(r"from row (\d+):(\d+)$", report.findings[0].subject).groups())
    assert (report.scope.events, first > 1, first + line - 1) == (11, True, 9)


def test_many_bad_rows_are_all_counted_but_not_all_listed(estate):
    report = qedro.events(sqlite([*texts([event()]), *[None] * 5000]))
    assert report.scope.problems == {"unusable-record": 5000}
    assert len(report.findings) < 2100


def test_max_events_stops_the_read_and_says_so(estate):
    url = sqlite(texts(event() for _ in range(5)))
    short, whole = (qedro.events(url, reading=qedro.Reading(max_events=most)) for most in (4, 5))
    assert (short.scope.events, codes(short), whole.complete) == (4, ["source-cut-short"], True)
    assert short.findings[0].subject == url


def test_it_only_selects_in_a_transaction_that_cannot_write(database):
    database.sql(
        "create table events (event_json text); create table visits (n int); "
        "create function visit() returns text language sql "
        "as $$insert into visits values (1) returning ''$$; "
        "create view writing as select visit() as event_json; "
        f"alter database {database.name} set log_statement = 'all'"
    )
    database.insert("events", texts([event()]))
    log = Path(database.sql("show data_directory")).with_name("log")
    before = log.stat().st_size
    assert qedro.events(f"{database.url}#events").complete
    statements = re.findall(r"statement: (.*)", log.read_bytes()[before:].decode())
    allowed = r"(?i)select |show |begin|rollback|declare \S+ cursor without hold for select |fetch |close "
    allowed += "|set local lock_timeout "
    assert [statement for statement in statements if not re.match(allowed, statement)] == []
    assert any(statement.startswith("FETCH") for statement in statements)
    assert "read-only transaction" in failure(f"{database.url}#writing")
    assert database.sql("select count(*) from visits") == "0"


def test_names_are_quoted_as_identifiers(database):
    name = 'e"; drop table kept; -- 100% a.b:c'
    quoted = '"My Schema"."{}"'.format(name.replace('"', '""'))
    database.sql(f'create table kept (); create schema "My Schema"; create table {quoted} ("select" text)')
    database.insert(quoted.replace("%", "%%"), texts([event()]))
    table = f"My Schema.{quote(name).replace('.', '%2E')}:select"
    for fragment in (table, f"{database.name}.{table}"):
        assert qedro.events(f"{database.url}#{fragment}").scope.events == 1
    assert "does not exist" in failure(f"{database.url}#kept; drop table kept")
    assert database.sql("select count(*) from kept") == "0"


def test_a_connection_that_is_lost_midway_is_an_error(database, monkeypatch):
    monkeypatch.setattr(pages, "_PAGE_BYTES", 1000)
    database.sql(
        f"create table events as select '{json.dumps(event())}'::text as event from generate_series(1, 3000)"
    )

    def disconnect(events):
        others = f"datname = '{database.name}' and pid <> pg_backend_pid()"
        if not ended:
            ended.append(
                database.sql(f"select pg_terminate_backend(pid) from pg_stat_activity where {others}")
            )

    ended = []
    with pytest.raises(qedro.QedroError, match=r"cannot read .*#events: .*(terminating|closed)"):
        qedro.events(f"{database.url}#events", reading=qedro.Reading(progress=disconnect))
    assert ended == ["t"]


def test_the_password_comes_from_the_environment_or_the_driver(database, estate, monkeypatch):
    password = f"{SECRET}@/#%41"
    database.sql(
        f"create table events (event text); create role keyed login password '{password}'; "
        "grant select on events to keyed"
    )
    database.insert("events", texts([event()]))
    rules = Path(database.sql("show hba_file"))
    rules.write_text("host all keyed 127.0.0.1/32 scram-sha-256\n" + rules.read_text())
    database.sql("select pg_reload_conf()")
    url = f"{database.url.replace('postgres@', 'keyed@')}#events"
    assert "no password supplied" in failure(url)
    for variable in ("PGPASSWORD", "QEDRO_DB_PASSWORD"):
        done = shell(f"qedro events '{url}' --format json", estate.folder, {variable: password})
        assert json.loads(done.stdout)["complete"]
        assert SECRET not in done.stdout + done.stderr
    monkeypatch.setenv("QEDRO_DB_PASSWORD", SECRET)
    assert "password authentication failed" in failure(url)
    monkeypatch.delenv("QEDRO_DB_PASSWORD")
    settings = estate.write("db.properties", f"# The login\r\npassword = {password}\r\nconnect_timeout=5\r\n")
    monkeypatch.setenv("QEDRO_DB_CONFIG", str(settings))
    assert qedro.events(url).complete
    for wrong, kind, message in [
        (f"password={SECRET}\nsslmode={SECRET}", qedro.QedroError, "invalid sslmode"),
        (f"\npassword: {SECRET}", qedro.UsageError, "db.properties:2: write one setting"),
    ]:
        settings.write_text(wrong)
        assert message in failure(url, kind)


@pytest.mark.parametrize(
    "address",
    [
        "postgresql://u:SECRET@SERVER/db#t",
        "postgresql://u:SECRET@SERVER/db",
        "postgresql://u@corp:1/a#?SECRET@SERVER/db#t",
        "postgresql://:SECRET@SERVER/db#t",
        "postgresql://u@SERVER/db?password=SECRET#t",
        "postgresql://u@SERVER/db?sslmode=require&SSL%50assword=a#SECRET#t",
        "postgresql://u@SERVER/db?dsn=user%3Du+password%3DSECRET#t",
        "mssql+pyodbc:///?odbc_connect=Server%3DSERVER%3BPWD%3DSECRET#t",
        "trino://SERVER/db?access_token=SECRET#t",
    ],
)
def test_an_address_with_a_secret_is_a_usage_error(address):
    address = address.replace("SECRET", SECRET).replace("SERVER", f"127.0.0.1:{free_port()}")
    assert "QEDRO_DB_PASSWORD" in failure(address, qedro.UsageError)


def test_a_label_shows_only_the_parameters_that_name_the_database():
    address = parse_address(f"postgresql://u@/db?host=/run/pg&passfile=/p&unheard_of={SECRET}#t")
    assert address.label == "postgresql://u@/db?host=/run/pg&passfile=***&unheard_of=***#t"


def test_what_cannot_be_read_says_why(database, monkeypatch):
    database.sql("create table other (id int, body text)")
    for fragment, message in [
        ("", "names no table"),
        ("#a..b", "names no table"),
        ("#other:", "names no table"),
        ("#a%00", "names no table"),
        ("#other", "name the column of events as in #TABLE:COLUMN. Its columns are id, body"),
        ("#other:payload", "has no column 'payload'"),
    ]:
        assert message in failure(database.url + fragment, qedro.UsageError)
    assert "not a valid address" in failure("postgresql://127.0.0.1:port/db#t", qedro.UsageError)
    assert 'relation "missing" does not exist' in failure(f"{database.url}#missing")
    assert codes(qedro.events(f"{database.url}#other:body")) == ["no-events"]
    assert "Connection refused" in failure(f"postgresql://127.0.0.1:{free_port()}/db#t")
    assert "does not know nosuchdb://" in failure(f"nosuchdb://127.0.0.1:{free_port()}/db#t")
    assert "its driver is not installed" in failure(f"mssql+pymssql://127.0.0.1:{free_port()}/db#t")
    monkeypatch.setenv("QEDRO_API_TIMEOUT", "1")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        assert "timeout expired" in failure(f"postgresql://127.0.0.1:{silent.getsockname()[1]}/db#t")


def test_it_gives_up_on_a_locked_table_and_on_a_query_that_does_not_end(database, monkeypatch):
    database.sql("create table events (event text); create view slow as select pg_sleep(8)::text as event")
    monkeypatch.setenv("QEDRO_API_TIMEOUT", "0.5")
    with closing(psycopg2.connect(database.url)) as other:
        other.cursor().execute("lock table events")
        assert "lock timeout" in failure(f"{database.url}#events")
    assert "sent nothing for 0.5 seconds" in failure(f"{database.url}#slow")


def test_a_sqlite_file_is_never_created_or_changed(estate):
    for scheme in ("sqlite", "duckdb"):
        assert "No such file" in failure(f"{scheme}:///missing.db#events")
    for address in ("sqlite://missing.db#events", "sqlite:///file:missing.db?mode=rwc&uri=true#events"):
        assert "three slashes" in failure(address, qedro.UsageError)
    assert list(estate.folder.iterdir()) == []
    url, file = sqlite(texts([event()]), "100% #1?.db"), Path("100% #1?.db")
    before = file.read_bytes()
    report = qedro.events(url)
    assert report.complete
    with pytest.raises(qedro.UsageError, match="is an input of this report"):
        qedro.write(report, file, "json")
    assert (file.read_bytes(), list(Path().iterdir())) == (before, [file])
    estate.write("text.db", lines([event()]))
    assert "not a database" in failure("sqlite:///text.db#events")


def test_a_sqlite_address_can_be_moved_to_another_folder(estate):
    (folder := estate.folder / "a #1").mkdir()
    sqlite(texts([event()]), str(folder / "events.db"))
    url = "sqlite:///events.db#events"
    assert qedro.events(with_database_file(url, folder / database_file(url))).complete


def test_a_login_is_used_for_its_own_server_only(postgres):
    postgres.needs_a_password("of_a_login", "s3cret/@")
    postgres.sql("CREATE TABLE for_a_login (event_json text); GRANT SELECT ON for_a_login TO of_a_login")
    server = f"127.0.0.1:{postgres.port}"
    reading = qedro.Reading(login=qedro.Login(f"postgresql://of_a_login@{server}/other", "s3cret/@"))
    assert qedro.events(f"postgres://{server}/postgres#for_a_login", reading=reading).scope.events == 0
    for other in (f"localhost:{postgres.port}/postgres", f"{server}/postgres?host=localhost"):
        with pytest.raises(qedro.QedroError, match="no password supplied"):
            qedro.events(f"postgresql://of_a_login@{other}#for_a_login", reading=reading)
    assert "s3cret" not in repr(reading)

import asyncio
import enum
import inspect
import sys
import threading
import uuid

import pytest

from art30_emit import declare
from tests.emit.support import names, pair, read_events, states, tags

PAIR = {"purpose": "care", "legal_basis": "contract"}


@pytest.fixture
def emitted(event_file):
    """The last event of a block with these arguments."""

    def emit(job="clinic/visits", **arguments):
        with declare(job, **arguments):
            pass
        return read_events(event_file)[-1]

    return emit


def outcomes(path):
    ends = (event for event in read_events(path) if event["eventType"] != "START")
    return {event["run"]["runId"]: event["eventType"] for event in ends}


def test_a_block_sends_start_on_entry_and_complete_on_exit(event_file, caplog):
    classify = {"wh/b": {"data_category": ["contact", "location"], "retention": "P7Y"}}
    with declare("clinic/visits", reads="wh/a", writes=["wh/b"], classify=classify, **PAIR) as run_id:
        assert states(read_events(event_file)) == ["START"]
    events = read_events(event_file)
    assert states(events) == ["START", "COMPLETE"]
    for event in events:
        assert (event["run"]["runId"], pair(event)) == (run_id, PAIR)
        assert names([event["job"], *event["inputs"]]) == [("clinic", "visits"), ("wh", "a")]
        assert tags(event["inputs"][0]) == []
        assert tags(event["outputs"][0]) == [
            ("data_category", "contact"),
            ("data_category", "location"),
            ("retention", "P7Y"),
        ]
    assert caplog.messages == []


@pytest.mark.parametrize("error", [ValueError("row 7"), KeyboardInterrupt("row 7"), SystemExit("row 7")])
def test_an_exception_sends_fail_and_goes_on(event_file, error):
    with pytest.raises(type(error)) as raised, declare("clinic/visits", **PAIR):
        raise error
    last = read_events(event_file)[-1]
    error_facet = last["run"]["facets"]["errorMessage"]
    assert raised.value is error
    assert (last["eventType"], pair(last)) == ("FAIL", PAIR)
    assert error_facet["message"] == type(error).__name__
    assert error_facet["stackTrace"].endswith("in test_an_exception_sends_fail_and_goes_on\n")


def test_a_clean_exit_is_complete(event_file):
    with pytest.raises(SystemExit), declare("clinic/visits", **PAIR):
        sys.exit(0)
    assert states(read_events(event_file)) == ["START", "COMPLETE"]


def test_no_event_quotes_an_exception_or_its_cause(event_file):
    address = "anna@example.org"
    error = KeyError(address)
    error.__notes__ = [address]
    with pytest.raises(KeyError), declare("clinic/visits", **PAIR):
        raise error from ValueError("anna@example.org")
    assert states(read_events(event_file)) == ["START", "FAIL"]
    assert address not in event_file.read_text()


def test_a_very_long_trace_is_shortened(event_file):
    def there():
        back()

    def back():
        there()

    with pytest.raises(RecursionError), declare("clinic/visits", **PAIR):
        there()
    assert "characters left out" in read_events(event_file)[-1]["run"]["facets"]["errorMessage"]["stackTrace"]


def test_each_call_of_a_decorated_function_is_a_run(event_file):
    @declare("clinic/visits", reads=iter(["wh/a"]), **PAIR)
    def factorial(n):
        """Recursive."""
        return n * factorial(n - 1) if n else 1

    assert not event_file.exists()
    assert (factorial(3), factorial.__doc__) == (6, "Recursive.")
    assert list(outcomes(event_file).values()) == ["COMPLETE"] * 4
    assert all(names(event["inputs"]) == [("wh", "a")] for event in read_events(event_file))


def test_a_coroutine_is_recorded_while_it_runs(event_file):
    @declare("clinic/visits", **PAIR)
    async def work():
        await asyncio.sleep(0)
        return states(read_events(event_file))

    assert inspect.iscoroutinefunction(work)
    assert asyncio.run(work()) == ["START"]
    assert states(read_events(event_file)) == ["START", "COMPLETE"]


@pytest.mark.parametrize("head_start", [0, 0.2])
def test_a_cancelled_coroutine_fails(event_file, head_start):
    async def main():
        task = asyncio.create_task(declare("clinic/visits", **PAIR)(asyncio.sleep)(60))
        await asyncio.sleep(head_start)
        task.cancel()
        await task

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(main())
    assert states(read_events(event_file)) == ["START", "FAIL"]


def test_a_generator_is_recorded_until_it_ends(event_file):
    @declare("clinic/visits", **PAIR)
    def rows():
        yield (yield 1)

    first, second = rows(), rows()
    assert (next(first), next(second), first.send(2)) == (1, 1, 2)
    with pytest.raises(KeyError):
        first.throw(KeyError())
    second.close()
    started = [event["run"]["runId"] for event in read_events(event_file)[:2]]
    assert outcomes(event_file) == dict(zip(started, ["FAIL", "COMPLETE"], strict=True))


def test_an_async_generator_is_recorded_until_it_ends(event_file):
    @declare("clinic/visits", **PAIR)
    async def rows():
        yield (yield 1)

    async def main():
        left = rows()
        assert [await left.asend(None), await left.asend(2)] == [1, 2]
        assert states(read_events(event_file)) == ["START"]
        await left.aclose()
        return [row async for row in rows()]

    assert asyncio.run(main()) == [1, None]
    assert states(read_events(event_file)) == ["START", "COMPLETE"] * 2


def test_threads_that_share_a_declaration_keep_their_own_outcomes(event_file):
    job, entered, leave, ids = declare("clinic/visits", **PAIR), threading.Event(), threading.Event(), {}

    def other():
        with job as ids["COMPLETE"]:
            entered.set()
            leave.wait()

    def fail_first():
        with job as ids["FAIL"]:
            thread.start()
            entered.wait()
            raise KeyError

    thread = threading.Thread(target=other)
    with pytest.raises(KeyError):
        fail_first()
    leave.set()
    thread.join()
    assert outcomes(event_file) == {run_id: state for state, run_id in ids.items()}


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ("wh/crm/people", ("wh", "crm/people")),
        ("postgres://db:5432/crm.public.people", ("postgres://db:5432", "crm.public.people")),
        ("s3://bucket/a/b.csv", ("s3://bucket", "a/b.csv")),
        ("file:///data/a.csv", ("file", "/data/a.csv")),
        (("team/a", "b"), ("team/a", "b")),
    ],
)
def test_ids_split(emitted, given, name):
    event = emitted(given, reads=[given, given], **PAIR)
    assert names([event["job"], *event["inputs"]]) == [name, name]


@pytest.mark.parametrize(
    ("given", "sent", "warning"),
    [
        ({}, None, "neither a purpose nor a legal basis"),
        ({"purpose": "care", "legal_basis": " "}, {"purpose": "care"}, "no legal basis"),
        ({"legal_basis": "consent"}, {"legal_basis": "consent"}, "no purpose"),
        (PAIR | {"legal_basis": "Contract"}, PAIR | {"legal_basis": "Contract"}, "did you mean 'contract'"),
        (PAIR | {"purpose": object()}, PAIR | {"purpose": {"notText": "object"}}, "purpose must be text"),
        (PAIR | {"reads": [None]}, PAIR, "reads has None where"),
        (PAIR | {"reads": ["people"]}, PAIR, "'people' is not of the form"),
        (PAIR | {"classify": ["wh/a"]}, PAIR, "classify must map"),
        (PAIR | {"classify": {"wh/a": "contact"}}, PAIR, "classify['wh/a'] must map"),
        (PAIR | {"classify": {"wh/a": {"residency": False}}}, PAIR, "needs text as key and value"),
        (PAIR | {"classify": {"wh/a": {"residency": "eu"}}}, PAIR, "neither read nor written"),
    ],
)
def test_a_mistake_is_a_warning_and_nothing_is_filled_in(emitted, caplog, given, sent, warning):
    assert pair(emitted(**given)) == sent
    (message,) = caplog.messages
    assert message.startswith("job 'clinic/visits': ")
    assert warning in message


def test_an_enum_is_sent_by_its_value(emitted):
    basis = enum.Enum("Basis", {"CONTRACT": "contract"})
    assert pair(emitted(purpose="care", legal_basis=basis.CONTRACT)) == PAIR


def test_a_run_id_is_kept_or_stands_for_one_uuid(emitted):
    given = uuid.uuid4()
    assert emitted(run_id=given)["run"]["runId"] == str(given)
    first, again, other = (emitted(run_id=text)["run"] for text in ("night-1", "night-1", "night-2"))
    assert uuid.UUID(first["runId"]) == uuid.UUID(again["runId"]) != uuid.UUID(other["runId"])
    assert ("run_id", "night-1") in tags(first)


def test_a_broken_client_does_not_stop_the_job(monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "art30_emit.delivery", None)
    assert declare("clinic/visits", **PAIR)(lambda: "ran")() == "ran"
    assert "START was not recorded" in caplog.text

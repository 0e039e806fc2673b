"""Provenance and erasure against plain, slow references, on histories with cycles, failures and overlaps."""

import tempfile
from pathlib import Path
from typing import NamedTuple

from hypothesis import given, settings
from hypothesis import strategies as st

import qedro_core as qedro
from tests.support.lineage import changed, lines, run


class Run(NamedTuple):
    id: str
    started: int
    ended: int
    outcome: str
    reads: frozenset
    writes: dict

    @property
    def completed(self):
        return self.outcome == "COMPLETE"


@st.composite
def histories(draw):
    datasets, runs = st.sampled_from("abcd"), []
    for number in range(draw(st.integers(1, 12))):
        started = draw(st.integers(0, 16))
        outcome = draw(st.sampled_from(["COMPLETE"] * 5 + ["FAIL", "ABORT"]))
        writes = draw(
            st.dictionaries(
                datasets, st.sampled_from([None, "OVERWRITE", "OVERWRITE", "DROP"]), min_size=1, max_size=2
            )
        )
        runs.append(
            Run(
                f"{number:02}",
                started,
                started + draw(st.integers(0, 3)),
                outcome,
                draw(st.frozensets(datasets, max_size=2)),
                writes,
            )
        )
    return [*runs, Run("erase", 4, 5, "COMPLETE", frozenset(), {"a": "OVERWRITE"})]


def report(function, runs, **arguments):
    events = [
        run(
            "job",
            writer.started,
            writer.ended,
            writer.outcome,
            run=writer.id,
            reads=sorted(writer.reads),
            writes=[changed(name, change) if change else name for name, change in writer.writes.items()],
        )
        for writer in runs
    ]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "e").write_text(lines(events))
        return function(folder, dataset="a", **arguments)


def last(runs):
    return max(runs, key=lambda writer: (writer.ended, writer.started, writer.id), default=None)


def plain_provenance(runs):
    """Each dataset with each run whose rows may have gone into `a`, or with None where no run wrote it."""
    found = set()

    def walk(dataset, reader, written=None):
        completed = [writer for writer in runs if writer.completed and dataset in writer.writes]
        writes = [writer for writer in completed if writer is not reader]
        if reader:
            writes = [writer for writer in writes if writer.ended <= reader.started] or [
                writer for writer in writes if writer.ended <= reader.ended
            ]
        if not (producer := last(writes)):
            # A table that reads itself was empty before its first run.
            found.update([] if reader and dataset == written else [(dataset, None)])
            return
        earlier = [writer for writer in completed if writer.ended <= producer.ended]
        replaced = max((writer.ended for writer in earlier if writer.writes[dataset]), default=-1)
        remaining = [
            writer
            for writer in earlier
            if replaced < producer.ended
            and writer.ended >= replaced
            and (writer.reads or writer.writes[dataset] != "DROP")
        ]
        read_from, read_until = (reader.started, reader.ended) if reader else (99, 99)
        failed = [
            writer
            for writer in runs
            if not writer.completed and dataset in writer.writes
            if (writer.started <= read_until and writer.ended >= producer.ended)
            or (
                replaced <= writer.ended < producer.ended
                and (writer.reads or writer.writes[dataset] != "DROP")
            )
        ]
        during = [own for own in completed if read_from < own.ended <= read_until and own is not reader]
        for writer in (producer, *remaining, *failed, *during):
            if (dataset, writer.id) not in found:
                found.add((dataset, writer.id))
                for source in writer.reads:
                    walk(source, writer, dataset)

    walk("a", None)
    return found


@settings(max_examples=300)
@given(histories())
def test_provenance(runs):
    chain, expected = report(qedro.provenance, runs, depth=99), plain_provenance(runs)
    steps = {(step.dataset[3:], step.production and step.production.run_id) for step in chain.steps}
    assert steps <= expected
    assert len(chain.steps) + chain.scope.older_writes == len(expected)
    unproduced = {finding.subject[3:] for finding in chain.findings if finding.code == "unproduced"}
    assert unproduced == {name for name, run_id in expected if run_id is None}


def plain_erasure(runs):
    affected = {"a"}
    for _ in "abcd":
        affected |= {name for writer in runs if writer.reads & affected for name in writer.writes}
    replacing = [writer for writer in runs if writer.completed and writer.writes.get("a")]
    fills = [
        writer
        for writer in runs
        if "a" in writer.writes and not (writer.completed and writer.writes["a"] == "DROP")
    ]
    real = [
        writer
        for writer in replacing
        if (
            writer.reads == {"a"}
            if writer.writes["a"] == "OVERWRITE"
            else all(fill.ended <= writer.ended for fill in fills)
        )
    ]
    erasure = last(real or replacing)
    stale = {}  # For each write, the time from which it passed on what was erased.

    def inputs(writer, name):
        usual = {source for other in runs if name in other.writes and name != "a" for source in other.reads}
        return writer.reads or usual - {name}

    def clear(dataset, start, end):
        """Did something clear it before `start`, with no stale write from then until `end`?"""
        spans = [
            (writer.started, writer.ended, (writer.id, dataset) in stale)
            for writer in runs
            if writer.completed and writer.writes.get(dataset)
        ]
        if dataset == "a":
            spans = [
                (erasure.ended, erasure.ended, False),
                *(span for span in spans if span[1] > erasure.ended),
            ]
        tainted = [writer for writer in runs if (writer.id, dataset) in stale]
        return any(
            ended < start
            and not bad
            and not any(writer.ended >= began and stale[writer.id, dataset] <= end for writer in tainted)
            for began, ended, bad in spans
        )

    while more := {
        (writer.id, name): time
        for writer in runs
        for name, change in writer.writes.items()
        if not (change == "DROP" and writer.completed) and (writer, name) != (erasure, "a")
        for time in reversed(range(writer.started, stale.get((writer.id, name), writer.ended + 1)))
        if any(not clear(source, writer.started, time) for source in inputs(writer, name) & affected)
    }:
        stale |= more
    return {f"wh/{name}": clear(name, 99, 99) for name in affected - {"a"}}


@settings(max_examples=400)
@given(histories())
def test_erasure(runs):
    assert {copy.dataset: copy.reached for copy in report(qedro.erasure, runs).descendants} == plain_erasure(
        runs
    )

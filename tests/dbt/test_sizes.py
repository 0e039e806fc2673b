"""How the package keeps an event within a column, and a statement within a warehouse's limit."""

import json
from random import Random

import pytest

import qedro_core
from qedro_dbt.macros import Macros
from qedro_dbt.trial import events_of
from tests.support.lineage import codes

art30 = Macros({}, {})
PAIR = {"processing": {"purpose": "billing", "legal_basis": "contract"}}


def node(name, meta=PAIR, columns=0, reads=()):
    return {
        "unique_id": f"model.shop.{name}",
        "resource_type": "model",
        "name": name,
        "original_file_path": f"{name}.sql",
        "config": {"materialized": "table", "meta": meta},
        "columns": {f"größe's_{n}": {"meta": {"data_category": "contact"}} for n in range(columns)},
        "depends_on": {"nodes": [parent["unique_id"] for parent in reads]},
    }


def last_event(model, *others):
    return events_of([model["unique_id"]], {own["unique_id"]: own for own in (model, *others)}, "wh")[0]


def record_of(events):
    return qedro_core.ropa(qedro_core.evidence_of(events))


def split(event, most):
    rows = art30.rows_of([event], most)
    assert max(len(row["json"].encode()) for row in rows) <= most
    return [json.loads(row["json"]) for row in rows]


@pytest.mark.parametrize("seed", range(12))
def test_a_split_event_gives_the_same_record(seed):
    random = Random(seed)
    parents = [
        node(f"parent{n}", columns=random.choice([0, 3, 200])) for n in range(random.choice([0, 2, 40]))
    ]
    event = last_event(node("wide", columns=random.choice([0, 50, 900]), reads=parents), *parents)
    whole, parts = record_of([event]), record_of(split(event, random.choice([4000, 8000, 60000])))
    assert (parts.activities, parts.datasets, parts.findings) == (
        whole.activities,
        whole.datasets,
        whole.findings,
    )


@pytest.mark.parametrize(
    "meta",
    [
        {"processing": {"purpose": "long " * 20000, "legal_basis": "contract"}},
        PAIR | {"retention": "long " * 20000},
    ],
    ids=["purpose", "classification"],
)
def test_evidence_that_fits_in_no_event_is_never_shortened_and_costs_the_mark(meta):
    events = split(last_event(node("a", meta)), 60000)
    assert ("long" in str(events), "unusable-field" in codes(record_of(events))) == (False, True)


def test_a_start_with_thousands_of_nodes_names_them_all():
    planned = [{"node": f"model.shop.m{n}", "namespace": "wh", "name": f"m{n}"} for n in range(4000)]
    invocation = {"id": "i", "project": "shop", "started": "2026-07-01T00:00:00.000000Z"}
    rows = art30.invocation_rows("START", planned, invocation)
    events = [json.loads(row["json"]) for row in rows]
    assert max(len(row["json"]) for row in rows) <= 60000
    assert [name for own in events[1:] for name in own["run"]["facets"]["art30_run"]["planned"]] == planned
    assert "source-cut-short" in codes(record_of(events))


def test_a_batch_is_closed_before_it_passes_the_limit():
    values = ["x" * size for size in Random(1).choices([900, 59000, 120000], k=60)]
    batches = art30.batches(values)
    assert [value for batch in batches for value in batch] == values
    assert max(len(",\n".join(batch)) for batch in batches) <= 240000

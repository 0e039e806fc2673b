"""What the fuzzer and the seeded tests both run. Any exception but a QedroError is a fault."""

import gzip
import json
import tempfile
from contextlib import suppress
from datetime import date
from functools import partial
from io import BytesIO
from pathlib import Path

import qedro_core as qedro
from qedro_core.documents.config import load_settings
from qedro_core.documents.registers.register import load_register
from qedro_core.documents.settings import Settings
from qedro_core.documents.vocabulary import load_vocabulary
from qedro_core.evidence.account import ReadingAccount
from qedro_core.evidence.fold import fold
from qedro_core.evidence.settle import settle
from qedro_core.model.times import Window
from qedro_core.plugins import plugins
from qedro_core.record.build import build_record
from qedro_core.record.suggestions.structures import Structures
from qedro_core.reports.jobs_view import jobs_view
from qedro_core.reports.quality.build import build_quality
from tests.support.command import DATA, DEMO

SUFFIXES = [".yaml", ".json", ".toml", ".csv"]
_scratch = tempfile.TemporaryDirectory()


def framing(data):
    ledger = fold(
        [qedro.Part("events", partial(BytesIO, data), len(data))], plugins().collected("qedro_facet_readers")
    )
    history, settings = settle(ledger, ReadingAccount(), Window(), Settings().naming), Settings()
    for report in (
        jobs_view(build_record(history, Structures(history), settings, date(2026, 1, 1))),
        build_quality(history, settings, []),
    ):
        json.loads(qedro.render(report, "json"))
        qedro.render(report, "text")
    (summary,) = ledger.summaries
    assert summary.events or summary.problems, "a file was neither used nor accounted for"


def documents(data):
    """The first byte chooses the syntax."""
    path = Path(_scratch.name, "document" + SUFFIXES[data[0] % 4 if data else 0])
    path.write_bytes(data[1:])
    adapters = plugins().collected("qedro_catalog_adapters")
    loaders = [
        lambda: load_register(path),
        lambda: load_vocabulary(path),
        lambda: load_settings(path, None, None, adapters),
    ]
    for load in loaders:
        with suppress(qedro.QedroError):
            load()


def framing_seeds():
    seeds = [path.read_bytes()[:3000] for path in sorted((DATA / "cases").glob("*/lineage/*.*"))]
    events = [
        json.loads(line)
        for line in (DEMO / "lineage-declared" / "billing.ndjson").read_text().splitlines()[1:3]
    ]
    texts = [
        json.dumps(events),
        json.dumps({"events": events}, indent=1),
        f"INFO ConsoleTransport: {json.dumps(events[0])}\n",
    ]
    return [*seeds, *(text.encode() for text in texts), gzip.compress(seeds[0], mtime=0)]


def document_seeds():
    return [
        *(b"\0" + (DEMO / f"{name}.yaml").read_bytes() for name in ("qedro", "register")),
        b"\0terms: {a: &x {closed: true, art30_item: c, values: {b: {eea: no}}}, b: {<<: *x}}",
        b'\1{"controller": {"name": "\\u00e4"}, "domains": [1, null], '
        b'"jobs": {"*": {"transfers": [{"country": "US"}]}}}',
        b'\2controller = "Q"\ndomains = [1, 2.0, 2026-01-01]\n'
        b'[jobs."*"]\npurpose = """x"""\n[[catalogs]]\ntype = "purview"\n',
        b'\3Title\n\nid;job;purpose;recipients\na;"b\nc";d;e\n',
    ]


TARGETS = {"framing": (framing, framing_seeds), "documents": (documents, document_seeds)}

"""--allow, --fail-on and baselines, and two properties that no single case can show."""

import copy
import json
import random
from typing import get_args

import pytest

import qedro_core as qedro
from qedro_core.reports.codes import codes_of, reports_with
from qedro_core.reports.diff.differences import DifferenceCode
from tests.support.command import DATA
from tests.support.lineage import as_json, data, event, lines, tags
from tests.support.manual import all_codes


def closing(report, **options):
    return [found.code for found in qedro.gate(report, **options)]


def test_allow_tolerates_only_its_own_code(estate):
    record = estate.ropa(event(pair=None), event("other", pair=("billing", "whim")))
    assert closing(record, strict=True, allow="not-declared") == ["unrecognised-value"]
    assert closing(record, strict=True, allow=["not-declared", "unrecognised-value"]) == []
    assert not record.complete


def test_fail_on_closes_on_a_finding_or_open_item_that_leaves_the_mark(estate):
    view = estate.ropa(event(when=0), event(when=1, pair=("dunning", "contract")), view="purposes")
    assert view.complete
    assert closing(view, fail_on=["purpose-changed", "no-recipients", "leaves-eea"]) == [
        "purpose-changed",
        *["no-recipients"] * 2,
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fail_on": "no-retention"}, "belongs to --view purposes"),
        ({"fail_on": "unsigned"}, "belongs to `qedro provenance`"),
        ({"fail_on": "not-declard"}, "Did you mean 'not-declared'"),
        ({"fail_on": "silent-domain"}, "cannot occur without 'domains:'"),
        ({"allow": "not-declared"}, "only has an effect with --strict"),
        ({"strict": True, "allow": "never-ran", "fail_on": "never-ran"}, "given to both"),
    ],
)
def test_a_gate_that_could_never_act_is_refused(estate, options, message):
    with pytest.raises(qedro.UsageError, match=message):
        qedro.gate(estate.ropa(event()), **options)


def test_every_code_belongs_to_a_report():
    assert [code for code in all_codes() - {*get_args(DifferenceCode)} if not reports_with(code)] == []


def test_each_report_has_only_the_codes_listed_for_it(monkeypatch):
    for lineage in (DATA / "cases" / "marks").rglob("lineage"):
        monkeypatch.chdir(lineage.parent)
        evidence = qedro.read(lineage)
        record = qedro.ropa(evidence)
        reports = [record, qedro.quality(evidence), qedro.ropa(evidence, view="deployer")]
        for dataset in record.datasets:
            reports += (
                trace(evidence, dataset=dataset.dataset) for trace in (qedro.erasure, qedro.provenance)
            )
        for report in reports:
            listed = codes_of(report.qedro.view or report.qedro.projection)
            assert {finding.code for finding in report.findings} <= listed


def runs(*declares):
    return [
        event(when=hour, pair=("invoicing", "contract") if yes else None) for hour, yes in enumerate(declares)
    ]


@pytest.mark.parametrize(
    ("before", "after", "closes"),
    [
        ((0, 1), (0, 1, 1), False),
        ((1, 0), (1, 0, 1, 0), False),
        ((1, 1, 0), (1, 1, 0, 0), True),
        ((0, 1), (0, 1, 0, 1), True),
        ((0, 0, 0, 1), (0, 0, 0, 1, 1, 1, 0), True),
    ],
)
def test_a_baseline_closes_when_a_job_declares_less(estate, before, after, closes):
    baseline = estate.ropa(*runs(*before))
    assert bool(qedro.new_gaps(estate.ropa(*runs(*after)), baseline)) == closes


def test_a_known_fault_in_another_job_is_new(estate):
    faulty = [data("invoices", tags(owner={"team": "x"}))]
    baseline = estate.ropa(event(writes=faulty), event("other"))
    (gap,) = qedro.new_gaps(estate.ropa(event(writes=faulty), event("other", writes=faulty)), baseline)
    assert gap.parameters["job"] == "qf.billing/other"


def test_a_known_fault_stays_known_in_other_words_and_a_further_one_is_new(estate):
    def record(*facets):
        return estate.ropa(*(event(when=hour, writes=[data("a", own)]) for hour, own in enumerate(facets)))

    no_text, no_key = tags(owner={"team": "x"}), {"tags": {"tags": [{"value": "x"}]}}
    reworded = json.dumps(as_json(record(no_text))).replace("neither text nor", "not text or").encode()
    assert b"not text or" in reworded
    assert not qedro.new_gaps(record(no_text, no_text), reworded)
    assert qedro.new_gaps(record(no_text, no_key), reworded)


def test_a_baseline_of_0_1_0_knows_a_fault_although_it_names_no_job(estate):
    faulty = event(writes=[data("a", tags(owner={"team": "x"}))])
    saved = as_json(estate.ropa(faulty))
    kept = ("code", "subject", "message", "withholds", "aspects")
    saved["findings"] = [{key: finding[key] for key in kept} for finding in saved["findings"]]
    baseline, other = (
        json.dumps(saved).encode(),
        event(when=2, writes=[data("a", {"tags": {"tags": [{"value": "x"}]}})]),
    )
    assert not qedro.new_gaps(estate.ropa(event(when=1), faulty), baseline)
    assert qedro.new_gaps(estate.ropa(faulty, other), baseline)


def test_unusable_records_may_move_in_their_file_and_may_not_grow(estate):
    def report(good, bad):
        return qedro.events(estate.write("e.ndjson", lines([event()] * good) + '{"a": 1}\n' * bad))

    assert not qedro.new_gaps(report(2, 1), report(1, 1))
    assert qedro.new_gaps(report(1, 5000), report(1, 1500))


def test_diff_sees_recipients_move_between_the_jobs_of_an_entry(estate):
    before, after = (
        estate.ropa(
            event("a"),
            event("b"),
            view="purposes",
            config=f"jobs: {{a: {{recipients: {one}}}, b: {{recipients: {other}}}}}",
        )
        for one, other in (("tax office", "ads"), ("ads", "tax office"))
    )
    assert [found.field for found in qedro.diff(before, after).findings] == ["recipients"]


def test_the_verdict_counts_every_unusable_record(estate):
    estate.write("many.ndjson", json.dumps(event()) + "\n" + "{broken\n" * 5000)
    assert qedro.events(estate.folder / "many.ndjson").reasons[0].startswith("5,000 records cannot be used")


# These say how and when the events were read, or repeat other members in words.
NO_CONTENT = {
    *(
        "qedro",
        "reasons",
        "not_checked",
        "message",
        "wording",
        "parameters",
        "subject_kind",
        "aliases",
        "spellings",
        "parts",
    ),
    *("source", "files", "pages", "objects", "passed_over", "notes", "problems", "times_assumed_utc"),
    *("window", "first_seen", "last_seen", "latest_run", "last_run"),
}


def leaves(value, path=()):
    if isinstance(value, dict):
        for key, member in value.items():
            if key not in NO_CONTENT and not key.startswith(("runs", "events")):
                yield from leaves(member, (*path, key))
    elif isinstance(value, list):
        for number, item in enumerate(value):
            yield from leaves(item, (*path, number))
    elif value is not None:
        yield path, value


def another(path, value):
    if {"provenance", "owner_provenance"} & {*path}:
        return "declared" if value == "facet" else "facet"
    return not value if isinstance(value, bool) else value + 1 if isinstance(value, int) else f"{value}x"


@pytest.mark.parametrize("view", ["art30", "purposes", "deployer"])
def test_any_single_change_of_content_appears_in_diff(demo, view):
    record = as_json(qedro.ropa("lineage-declared", view=view, activities="activities.yaml"))
    by_field = {}
    # The statements repeat the values, and add only where each stands. `seen` is a digest of them.
    for path, value in (leaf for leaf in leaves(record) if not {"statements", "seen"} & {*leaf[0]}):
        by_field.setdefault(tuple(key for key in path if isinstance(key, str)), []).append((path, value))
    assert len(by_field) > 50
    by_field.pop(("details", "kind"), None)  # With another, the record is refused as damaged.
    choose, missed = random.Random(1).choice, []
    for path, value in map(choose, by_field.values()):
        holder = changed = copy.deepcopy(record)
        for key in path[:-1]:
            holder = holder[key]
        holder[path[-1]] = another(path, value)
        if not qedro.diff(json.dumps(record).encode(), json.dumps(changed).encode()).findings:
            missed.append(path)
    assert missed == []


def test_another_night_and_a_key_that_one_record_lacks_are_no_difference(demo):
    earlier = as_json(qedro.ropa("lineage-declared", since="2026-07-01", until="2026-07-25"))
    for activity in earlier["activities"]:
        del activity["recipients"], activity["environments"]
    later = qedro.ropa("lineage-declared", since="2026-07-01", until="2026-07-27")
    assert qedro.diff(json.dumps(earlier).encode(), later).findings == ()


TAGS = {
    "data_category": ["contact", "health", "none", None, None],
    "special_category": ["health", "none", None, None, None],
    "subject_type": ["customer", "customer", "none", None],
    "retention": ["1y", "1y", "a while", None],
    "residency": ["eu", "us", None, None],
}


def test_removing_the_tags_of_a_dataset_never_fills_an_entry(estate):
    chance, were_filled = random.Random(2), set()
    for _ in range(60):
        stated = "".join(chance.sample([", retention: 3y", ", subject_type: customer", "", ""], 2))
        config = (
            f"purposes: {{invoicing: {{recipients: none, transfers: none, security_measures: lock{stated}}}}}"
        )
        chosen = [
            {key: chance.choice(values) for key, values in TAGS.items()} for _ in range(chance.randint(1, 3))
        ]
        for bare in range(-1, len(chosen)):
            tables = [
                data(f"t{number}", **{key: value for key, value in own.items() if value and number != bare})
                for number, own in enumerate(chosen)
            ]
            filled = estate.ropa(event(writes=tables), config=config, view="purposes").scope.entries_filled
            were_filled.add(filled)
            assert bare == -1 or not filled
    assert were_filled == {0, 1}


def test_a_baseline_closes_when_a_job_that_declared_half_declares_nothing(estate):
    half = event(pair=("invoicing", None))
    baseline = estate.ropa(half)
    assert not qedro.new_gaps(estate.ropa(half, event(when=60, pair=("invoicing", None))), baseline)
    assert [
        found.code for found in qedro.new_gaps(estate.ropa(half, event(when=60, pair=None)), baseline)
    ] == ["not-declared"]


def test_a_baseline_takes_progress_on_an_open_item_and_no_new_job_that_lacks_it(estate):
    def view(*jobs, stated="{}"):
        return estate.ropa(*map(event, jobs), config=f"jobs: {{a: {stated}}}", view="purposes")

    baseline = view("a", "b")
    assert not qedro.gate(view("a", "b", stated="{recipients: the bank}"), strict=True, baseline=baseline)
    closing = qedro.gate(view("a", "b", "c"), baseline=baseline, fail_on="no-recipients")
    assert [item.code for item in closing] == ["no-recipients"]


def test_a_baseline_closes_on_a_second_finding_about_one_entry(estate):
    def view(*names):
        recipients = [{"name": name, "role": "processor"} for name in names]
        return estate.ropa(
            event(), config=f"purposes: {{invoicing: {{recipients: {recipients}}}}}", view="purposes"
        )

    gate = {"baseline": view("Printer"), "fail_on": "processor-without-contract"}
    assert not qedro.gate(view("Printer"), **gate)
    assert qedro.gate(view("Printer", "Mailer"), **gate)


@pytest.mark.parametrize("has_aspects", [True, False], ids=["today's", "as 0.2.0 wrote it"])
@pytest.mark.parametrize(
    ("code", "tags"),
    [
        ("disputed", {"retention": "2y"}),
        ("no-art9-condition", {"special_category": "health"}),
        ("residency-outside-eea", {"residency": "us"}),
        ("no-categories", {}),
    ],
)
def test_a_baseline_closes_when_an_open_item_spreads_to_a_further_table(estate, code, tags, has_aspects):
    def view(*names):
        sent = event(writes=[data(name, **tags) for name in names])
        return estate.ropa(sent, config="purposes: {invoicing: {retention: 1y}}", view="purposes")

    saved = as_json(view("a"))
    for item in saved["purposes"][0]["open_items"] * (not has_aspects):
        del item["aspects"]
    gate = {"baseline": json.dumps(saved).encode(), "fail_on": code}
    assert not qedro.gate(view("a"), **gate)
    assert [item.code for item in qedro.gate(view("a", "b"), **gate)] == [code]


def test_a_job_that_gains_its_purpose_brings_no_new_open_item(estate):
    def view(pair):
        return estate.ropa(event(pair=pair, writes=[data("a")]), view="purposes")

    assert not qedro.gate(view(("invoicing", "contract")), strict=True, baseline=view(None))

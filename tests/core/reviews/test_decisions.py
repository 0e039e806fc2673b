"""What the officer decides by herself, how long it holds, and how it is kept."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import qedro_core as qedro
from tests.support.command import DATA, shell
from tests.support.lineage import as_text, codes, data, event
from tests.support.office import row
from tests.support.reviews import INVOICING, NEWSLETTER

RISKY = {
    "subjects": "Beschäftigte",
    "data": "Gesundheitsdaten",
    "basis": "Art. 9 Abs. 2 lit. b, Art. 6 Abs. 1 lit. c DSGVO",
}


def recipients(office, name="A"):
    return office.entry(name).recipients.values


@pytest.mark.parametrize(
    ("key", "column", "text"),
    [
        ("retention", "retention", "10 Jahre"),
        ("Empfänger", "recipients", "ortelix (av)"),
        ("transfers", "transfers", "USA (Standardvertragsklauseln)"),
        ("legal_basis", "basis", "Vertrag"),
        ("title", "title", "invoicing"),
        ("includes", "includes", "invoicing"),
        ("ended", "ended", "31.01.2026"),
        ("ended", "ended", "31.01.2030"),
        ("recipients", "recipients", ""),
        ("dpia_criteria", "DSFA-Kriterien", "evaluation: yes; monitoring: no"),
    ],
)
def test_a_decided_value_does_what_the_same_cell_would(office, key, column, text):
    office.keeps(row("A", **{column: text})).has_jobs(INVOICING)
    expected = office.view()
    office.keeps(row("A")).set("A", **{key: text})
    view = office.view()
    assert (qedro.diff(expected, view).findings, view.complete, view.findings) == (
        (),
        expected.complete,
        expected.findings,
    )


def test_an_added_entry_is_a_declared_activity_and_can_be_ended(company):
    assert company.view().complete
    company.decide(add="Canteen", values={"purpose": "Serving meals", "owner": "Facility"})
    assert (codes(company.view()), company.entry("Canteen").owner) == (["declared-activity"], "Facility")
    with pytest.raises(qedro.UsageError, match="withholds the mark"):
        company.decide(explain="declared-activity", reason="It has no pipeline")
    with pytest.raises(qedro.UsageError, match="already"):
        company.decide(add="canteen")
    company.decide(entry="Canteen", end="2026-03-31")
    assert (company.view().complete, [entry.id for entry in company.view().ended]) == (True, ["Canteen"])


def test_an_end_does_not_hide_a_job_that_still_runs(company):
    company.decide(entry="invoicing", end="2020-01-31")
    assert (company.entry().jobs, "ran-after-end" in [own.code for own in company.view().findings]) == (
        ("qf.billing/invoices",),
        True,
    )


def test_her_value_returns_to_the_inbox_when_the_cell_changes(office):
    office.keeps(row("A")).set("A", recipients="Talvio")
    office.keeps(row("A", recipients="Die Bank"))
    (returned,) = office.inbox()
    assert (returned.kind, returned.current, returned.proposed) == ("decision", ("Die Bank",), ("Talvio",))
    assert (recipients(office), office.items("A")) == (("Die Bank",), ["answer-outdated"])
    (again,) = office.decide(returned, accept=True).ids
    assert (recipients(office), office.inbox()) == (("Talvio",), [])
    office.decide(withdraw=again)
    office.decide(*office.inbox(), reject=True)
    assert (recipients(office.keeps(row("A"))), office.inbox()) == (("Ortelix (AV)",), [])


def test_a_reason_holds_until_what_it_was_about_changes(office):
    office.keeps(row("A", **RISKY))
    office.decide(entry="A", explain="dpia-indicated", reason="Twelve people")
    for view in ("purposes", "dpia"):
        assert not qedro.gate(qedro.ropa(view=view), fail_on="dpia-indicated")
    assert "says Officer (2026-05-25): Twelve people" in as_text(office.view())
    office.keeps(row("B"), row("A", **RISKY, owner="Personal"))
    assert office.inbox() == []
    office.keeps(row("A", **RISKY | {"data": "Gesundheitsdaten; biometrische Daten"}))
    assert "dpia-indicated" in codes(office.view(), False)
    office.decide(*office.inbox("decision"), accept=True)
    assert ([own.reason for own in office.entry("A").explained], office.inbox()) == (["Twelve people"], [])


def test_a_blank_that_needs_no_action_is_still_not_stated(office):
    office.keeps(row("A", retention="")).decide(entry="A", explain="no-retention", reason="Being worked out")
    assert (office.items("A"), office.entry("A").not_stated, office.view().scope.entries_filled) == (
        [],
        ("retention",),
        0,
    )
    assert qedro.ropa(view="authority").copy().purposes[0].remarks == {"retention": ("not-stated",)}


def test_a_finding_about_a_job_takes_a_reason_and_one_is_chosen_among_several(company):
    company.states(rest="jobs: {invoices: {legal_basis: consent}, mail: {legal_basis: contract}}")
    with pytest.raises(qedro.UsageError, match="--about"):
        company.decide(explain="config-disagrees", reason="Known")
    company.decide(explain="config-disagrees", about="qf.billing/mail", reason="Known")
    view = company.view()
    assert [own.subject for own in view.findings if own.code == "config-disagrees"] == ["qf.billing/invoices"]
    assert [own.subject for own in view.explained] == ["qf.billing/mail"]


def test_a_forged_reason_lifts_nothing_that_withholds_the_mark(office):
    (path,) = office.keeps(row("A", retention="")).decide(entry="A", explain="no-retention", reason="x").paths
    head = path.read_text().partition("decisions:\n- ")[0]
    path.write_text(
        f"{head}decisions:\n- {{id: d1, action: explain, code: declared-activity, subject: A, seen: [A]}}"
    )
    assert codes(office.view()) == ["declared-activity"]


def test_a_later_decision_withdraws_an_earlier_one_and_no_file_changes(office):
    office.keeps(row("A"))
    (first,), (second,) = (office.set("A", recipients=name).ids for name in ("Talvio", "Die Bank"))
    files = {path: path.read_bytes() for path in office.reviews.iterdir()}
    with pytest.raises(qedro.UsageError, match="withdraw that first"):
        office.decide(withdraw=first)
    office.decide(withdraw=second)
    assert recipients(office) == ("Talvio",)
    office.decide(withdraw=first)
    assert recipients(office) == ("Ortelix (AV)",)
    assert all(path.read_bytes() == content for path, content in files.items())
    steps = [(step.action, step.is_withdrawn) for step in office.entry("A").history]
    assert steps == [("set", True), ("set", True), ("withdraw", False), ("withdraw", False)]
    assert len(qedro.inbox(decided=True).decided) == 4


def test_an_umlaut_that_is_stored_in_two_parts_is_no_change(office):
    office.keeps(row("A")).approve()
    assert office.keeps(row("A", security="Verschlu\u0308sselung")).approvals() == {"A": "approved"}


def test_an_approval_can_be_withdrawn(office):
    office.keeps(row("A"), row("B")).approve()
    office.decide(withdraw=office.entry("A").history[0].id)
    assert office.approvals() == {"A": "none", "B": "approved"}


def at_once(office, *calls):
    """Each decides on a copy of the folder, as on two laptops, and then the folders are synced."""
    written = {}
    for call in calls:
        for path in call().paths:
            written[path] = path.read_bytes()
            path.unlink()
    for path, content in written.items():
        path.write_bytes(content)


def test_two_people_who_decide_one_answer_differently_settle_nothing(office):
    office.keeps(row("A")).ask("facility").correct("A", "Recipients", "Talvio").save()
    (proposal,) = office.inbox()
    at_once(
        office,
        lambda: office.decide(proposal, accept=True),
        lambda: office.decide(proposal, by="Deputy", reject=True),
    )
    assert (recipients(office.accept()), [own.id for own in office.inbox()]) == (
        ("Ortelix (AV)",),
        [proposal.id],
    )
    office.decide(proposal, reject=True)
    assert (recipients(office), office.inbox()) == (("Ortelix (AV)",), [])


def test_two_people_who_set_one_value_differently_leave_it_as_it_was(office):
    office.keeps(row("A")).set("A", recipients="Talvio")
    at_once(
        office, *(lambda name=name: office.set("A", recipients=name) for name in ("Die Bank", "Die Post"))
    )
    assert (recipients(office), office.items("A")) == (("Talvio",), ["answers-differ"])
    office.decide(*(own for own in office.inbox() if own.proposed == ("Die Post",)), accept=True)
    assert (recipients(office), office.inbox()) == (("Die Post",), [])


def test_a_conflict_is_not_hidden_by_one_side_updating_the_register(office):
    def then_update(decided):
        office.update()
        return decided

    office.keeps(row("A")).ask("facility").correct("A", "Recipients", "Talvio").confirm("A").save()
    (proposal,) = office.inbox()
    at_once(
        office,
        lambda: office.decide(proposal, by="Deputy", reject=True),
        lambda: then_update(office.decide(proposal, accept=True)),
    )
    assert ([own.kind for own in office.inbox()], office.approvals()) == (["answer"], {"A": "none"})
    office.decide(*office.inbox(), reject=True)
    assert recipients(office) == ("Ortelix (AV)",)
    at_once(
        office,
        lambda: office.set("A", retention="1 Jahr"),
        lambda: then_update(office.set("A", retention="9 Jahre")),
    )
    (returned,) = office.inbox("decision")
    assert (returned.current, returned.proposed) == (("9 Jahre",), ("1 Jahr",))
    office.decide(returned, reject=True)
    assert office.inbox("decision") == []


@pytest.mark.parametrize("second", ["Die Bank", "Die Post"])
def test_two_people_who_add_one_entry_lose_no_value(office, second):
    office.keeps(row("A"))
    at_once(
        office,
        *(
            lambda name=name: office.decide(add="B", values={"recipients": name})
            for name in ("Die Bank", second)
        ),
    )
    if second == "Die Post":
        assert (list(office.approvals()), len(office.inbox("new"))) == (["A"], 2)
        office.decide(*(own for own in office.inbox() if "recipients: Die Post" in own.proposed), accept=True)
    assert (office.entry("B").recipients.values, office.inbox()) == ((second,), [])


def test_an_entry_that_two_people_added_is_one_after_either_updates_the_register(office):
    def add_and_update():
        decided = office.decide(add="B", values={"recipients": "Die Post"})
        office.update()
        return decided

    office.keeps(row("A"))
    at_once(office, lambda: office.decide(add="B", values={"recipients": "Die Bank"}), add_and_update)
    office.decide(*office.inbox(), accept=True)
    assert (office.entry("B").recipients.values, office.inbox()) == (("Die Bank",), [])


def test_a_title_that_is_added_again_after_a_rename_is_another_entry(office):
    office.keeps(row("A")).decide(add="B", values={"recipients": "Die Bank"})
    office.approve("B", on="2026-05-26")
    office.update()
    office.saves([["C" if cell == "B" else cell for cell in cells] for cells in office.cells()])
    office.decide(add="B")
    assert office.approvals() == {"A": "none", "B": "none", "C": "approved"}


def test_an_entry_is_added_to_the_legal_entity_that_the_command_is_about(office):
    entities = "controllers: {gmbh: {name: GmbH, default: true}, sas: {name: SAS}}\n"
    office.uses("vvt.csv", entities).keeps(row("A"))
    qedro.decide(by="Officer", add="Jeu", controller="sas")
    assert list(office.approvals()) == ["gmbh/A", "sas/Jeu"]


def test_many_who_decide_at_the_same_moment_lose_nothing(office):
    office.keeps(*(row(f"Row {number}") for number in range(8)))
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: office.set(f"Row {number}", recipients=f"Firm {number}"), range(8)))
    shutil.copy(next(office.reviews.iterdir()), office.reviews / "conflicted copy.yaml")
    assert [(*own.recipients.values, len(own.history)) for own in office.view().purposes] == [
        (f"Firm {number}", 1) for number in range(8)
    ]


def test_what_has_changed_since_she_saw_it_is_refused(office):
    office.keeps(row("A", recipients="")).ask("facility").answer("A", "receives", "Talvio").save()
    (proposal,), seen = office.inbox(), office.entry("A").seen
    office.keeps(row("B"), row("A", recipients=""))
    assert ([own.id for own in office.inbox()], office.entry("A").seen) == ([proposal.id], seen)
    office.set("A", recipients="Die Bank")
    files = set(office.reviews.iterdir())
    with pytest.raises(qedro.ChangedError, match="the record says 'Die Bank'"):
        office.decide(proposal, accept=True)
    with pytest.raises(qedro.ChangedError):
        office.decide(entry="A", values={"retention": "1 Jahr"}, seen=seen)
    with pytest.raises(qedro.ChangedError):
        qedro.approve(by="Officer", entries="A", seen=seen)
    assert set(office.reviews.iterdir()) == files


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", "say what to decide"),
        ("p1 --accept --reject", "say what to decide"),
        ("--all --text x", "say what to decide"),
        ("p1234567890 --accept", "no proposal"),
        ("--entry A --set retension=x", "Did you mean 'retention'"),
        ("--entry A --set retention", "FIELD=TEXT"),
        ("--entry A --set retention=TBD", "says nothing"),
        ("--entry A --set controller=Somebody", "none of the controllers"),
        ("--entry A --set title=", "needs a title"),
        ("--entry A --end soon", "must be a date"),
        ("--entry Z --end 2026-01-31", "no entry 'Z'"),
        ("--entry A --explain no-retention --reason x", "has no 'no-retention'"),
        ("--entry A --explain not-approved --reason x", "approve the entry"),
        ("--withdraw d1", "no decision"),
        ("--add ''", "is empty"),
    ],
)
def test_a_wrong_call_writes_nothing(office, arguments, words):
    office.keeps(row("A"))
    done = shell(f"qedro decide --by Officer {arguments}", ".")
    assert (done.returncode, words in done.stderr, list(office.reviews.iterdir())) == (2, True, []), (
        done.stderr
    )


@pytest.mark.parametrize(
    "text", ["no", "null", "~", "1e3", "a: b # c", "=1+1", "2026-01-31", "<b>ü\u2028x</b>", "'x"]
)
def test_her_text_stays_text(office, text):
    office.keeps(row("A")).decide(entry="A", values={"note": text}, reason=text)
    step = office.entry("A").history[0]
    assert (step.values, step.reason) == ((" ".join(text.split()),), " ".join(text.split()))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("qedro_decisions: 1", "qedro_decisions: 2", "update Qedro"),
        ("action: set", "action: other", "put it back"),
        ("  entry:", "  other:", "not whole"),
        ("- Talvio", "- {role: processor}", "not whole"),
    ],
)
def test_a_damaged_file_is_an_error_that_names_it(office, old, new, words):
    (path,) = office.keeps(row("A")).set("A", recipients="Talvio").paths
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(qedro.UsageError, match=f"{path.name}.*{words}"):
        office.view()


def test_a_seal_holds_the_decisions_and_no_waiting_answer(office, monkeypatch):
    monkeypatch.setattr("qedro_core.api.seals.find_spec", lambda name: None)
    office.keeps(row("A")).set("A", recipients="Talvio")
    office.ask("facility").correct("A", "Retention", "9 Jahre").save()
    assert qedro.seal(out="seal.zip").waiting == 1
    shutil.rmtree(office.reviews)
    assert qedro.verify("seal.zip", out="copy.txt").verified
    text = (office.folder / "copy.txt").read_text()
    assert ("Talvio" in text, "9 years" in text or "9 Jahre" in text) == (True, False)


def test_a_decision_on_a_table_returns_when_its_tags_change(company):
    company.decide(*company.inbox("classification"), text="financial data")
    company.ran(event("invoices", writes=[data("invoices", data_category="location")]), NEWSLETTER)
    assert [(own.kind, own.subject, own.proposed) for own in company.inbox()] == [
        ("decision", "wh/invoices", ("financial",))
    ]


APPROVED = {"Freigegeben von": "Geschäftsführung", "Freigabedatum": "15.03.2026"}


def test_an_approval_in_the_register_covers_the_row_and_nothing_that_came_later(office):
    office.keeps(
        row("invoicing", basis="Vertrag", retention="nach Bedarf", **APPROVED),
        row("B", **APPROVED),
        row("C", **APPROVED | {"Freigabedatum": ""}),
    )
    office.has_jobs(INVOICING)
    assert office.approvals() == {"invoicing": "approved", "B": "approved", "C": "none"}
    assert (office.items("invoicing"), office.entry().further) == (["to-check"], {})
    office.has_jobs(INVOICING, event("b", reads=[data("x", special_category="health")])).set(
        "B", recipients="Talvio"
    )
    for _ in range(2):
        assert office.approvals() == {"invoicing": "changed", "B": "changed", "C": "none"}
        office.update()


def test_an_approval_in_the_register_covers_no_outside_host(office):
    office.keeps(row("invoicing", basis="Vertrag", **APPROVED))
    office.has_jobs(event("b", writes=[{"namespace": "sftp://broker.example", "name": "a"}]))
    assert [own.value for own in office.entry().approval.changes] == ["sftp://broker.example"]


@pytest.mark.parametrize(
    ("recipient", "values", "changed"),
    [
        ("Ortelix", {"country": "Indien"}, "A"),
        ("Ortelix", {"other_names": "Talvio"}, "B"),
        ("Talvio", {"country": "Indien", "safeguard": "SCC"}, "B"),
        ("Ortelix", {"contract": "AVV 7"}, None),
    ],
)
def test_an_approval_in_the_register_covers_no_transfer_that_was_decided_later(
    office, recipient, values, changed
):
    office.uses("vvt.csv", "recipients: {Ortelix: {country: USA, safeguard: SCC}}")
    rows = (
        row("A", transfers="USA (SCC)", **APPROVED),
        row("B", transfers="", recipients="Talvio", **APPROVED),
    )
    office.keeps(*rows).decide(recipient=recipient, values=values)
    assert office.approvals() == {name: "changed" if name == changed else "approved" for name in "AB"}


def test_she_is_asked_once_whether_the_register_names_a_person_as_approving(office):
    texts = {"A": "Storniert", "B": "Storniert", "C": "Dorn", "D": "Facility"}
    office.keeps(*(row(title, **APPROVED | {"Freigegeben von": by}) for title, by in texts.items()))
    word, name = office.inbox("text")
    assert (word.current, name.current) == (("Storniert",), ("Dorn",))
    office.decide(word, reject=True)
    office.decide(name, accept=True)
    assert list(office.approvals().values()) == ["none", "none", "approved", "approved"]
    assert office.inbox("text") == []


def test_what_was_decided_of_a_purpose_is_asked_about_once_it_joins_a_row(office):
    office.keeps(row("Kundenpost", recipients="")).has_jobs(NEWSLETTER).set("newsletter", recipients="Talvio")
    office.decide(*office.inbox("purpose"), accept=True, entry="Kundenpost")
    office.decide(*office.inbox("renamed"), accept=True)
    assert office.entry("Kundenpost").recipients.values == ("Talvio",)


def test_a_row_that_was_changed_after_its_approval_is_not_approved(office):
    office.keeps(row("A", **APPROVED, Stand="01.04.2026"), row("B", **APPROVED, Stand="01.03.2026"))
    assert office.approvals() == {"A": "changed", "B": "approved"}


OLD_APPROVAL = """qedro_approval: 1
by: Officer
date: 2026-08-25
entries:
  Fuhrpark: {recipients: [Ortelix (AV)], retention: [3 years]}
"""


def test_an_answer_of_0_2_0_counts_if_an_approval_file_holds_its_value(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(DATA / "cases" / "decisions" / "no-write-back", tmp_path / "case"))
    Path("returned/approval.yaml").write_text(OLD_APPROVAL)
    (entry,) = qedro.ropa(view="purposes").purposes
    assert (entry.recipients.values, entry.retention[0].period) == (("Ortelix (AV)",), "3 years")
    assert [own.proposed for own in qedro.inbox().proposals if own.field == "retention" and own.by] == [
        ("5 Jahre",)
    ]

"""`qedro notify`, with a real mail server and a webhook on loopback."""

import json
import logging
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import qedro_core as qedro
from qedro_core.documents.contacts import addresses_in
from qedro_core.reports.news.plain_text import as_plain_text
from qedro_core.sending import Sender
from tests.core.evidence.test_missing_nodes import invocation
from tests.support.command import DATA, shell
from tests.support.lineage import data, event
from tests.support.machine import free_port
from tests.support.office import row
from tests.support.post import HOOK_SECRET, own_certificate, running_post
from tests.support.reviews import CUSTOMERS, INVOICING, NEWSLETTER

OFFICER, CRM, BILLING = "dpo@quillfern.example", "crm@quillfern.example", "hook"
CONTACTS = f"""
quiet_after: never
notify: {{officer: {OFFICER}}}
owners:
  crm: {{address: {CRM}, language: de}}
  Billing: $HOOK
"""
INJURIES = data("injuries", special_category="health")
WITH_HEALTH = event("mail", 24, pair=("newsletter", "consent"), reads=[CUSTOMERS, INJURIES])
BILLING_WITH_HEALTH = event("invoices", 24, reads=[INJURIES])


def notify(as_of="2026-06-01", **options):
    return qedro.notify(as_of=as_of, **options)


@pytest.fixture
def approved(company, post):
    """Both entries are approved, and everybody has had the first message."""
    company.states(rest=CONTACTS).approve()
    assert not notify().problems
    post.collect()
    return company


def test_the_owner_and_the_officer_hear_of_health_data_once(approved, post):
    approved.ran(INVOICING, NEWSLETTER, WITH_HEALTH)
    assert shell("qedro notify --as-of 2026-06-01", ".").stdout.count("sent to") == 2
    got = post.collect()
    assert got.keys() == {OFFICER, CRM}
    assert got[OFFICER].subject == "Record of processing activities: 1 approved entry has changed"
    assert (
        "• 'newsletter' was approved on 2026-04-01. New in it: special categories (data concerning health)."
    ) in got[OFFICER].text
    assert "„newsletter“ wurde am 01.04.2026 freigegeben" in got[CRM].text
    assert "Gesundheitsdaten" in got[CRM].text
    assert got[CRM].raw.get_content_type() == "text/plain"
    assert shell("qedro notify --as-of 2026-06-02", ".").stdout == "Nothing is new.\n"
    assert not post.collect()


def test_an_owner_hears_nothing_of_the_entries_of_others(approved, post):
    approved.ran(INVOICING, NEWSLETTER, WITH_HEALTH, BILLING_WITH_HEALTH)
    notify()
    got = post.collect()
    named = {to: re.findall("invoicing|newsletter", own.text) for to, own in got.items()}
    assert {to: set(own) for to, own in named.items()} == {
        OFFICER: {"invoicing", "newsletter"},
        CRM: {"newsletter"},
        BILLING: {"invoicing"},
    }
    assert got[BILLING].raw[0] == f"/in/{HOOK_SECRET}?key=a%2Fb"


def test_a_further_change_is_told_without_the_earlier_one(approved, post):
    approved.ran(INVOICING, NEWSLETTER, WITH_HEALTH)
    notify()
    post.collect()
    places = event(
        "mail", 48, pair=("newsletter", "consent"), reads=[data("trips", data_category="location")]
    )
    approved.ran(INVOICING, NEWSLETTER, WITH_HEALTH, places)
    notify()
    text = post.collect()[OFFICER].text
    assert ("location" in text, "health" in text) == (True, False)


def test_what_was_over_is_told_again_when_it_comes_back(approved, post):
    heard = []
    for recipients in ("Ortelix", "", "Ortelix"):
        approved.states(f"recipients: {recipients}", CONTACTS)
        notify()
        heard.append(BILLING in post.collect())
    assert heard == [True, False, True]


def test_the_first_run_sends_one_short_summary(office, post):
    office.uses("vvt.csv", CONTACTS).keeps(*(row(f"Tätigkeit {number}") for number in range(300))).approve()
    office.keeps(*(row(f"Tätigkeit {number}", retention="9 Jahre") for number in range(300)))
    notify()
    (summary,) = post.collect().values()
    assert summary.subject.endswith("300 approved entries have changed")
    assert all(words in summary.text for words in ("first message", "292 more", "were not told: Facility"))
    assert len(summary.text) < 1500
    assert notify().messages == ()


def test_the_officer_has_a_first_message_even_if_nothing_is_open(office, post):
    office.uses("vvt.csv", CONTACTS).keeps(row("Fuhrpark", recipients="keine", owner="CRM")).approve()
    done = notify()
    assert [(own.to, own.text.endswith("Nothing is waiting.")) for own in done.messages] == [(OFFICER, True)]
    assert done.unknown_owners == ("Billing",)


def test_a_failed_delivery_is_tried_again_alone(approved, post):
    approved.ran(INVOICING, NEWSLETTER, WITH_HEALTH, BILLING_WITH_HEALTH)
    post.refused = {CRM, BILLING}
    done = shell("qedro notify --as-of 2026-06-01", ".")
    assert (done.returncode, post.collect().keys()) == (1, {OFFICER})
    assert all(words in done.stderr for words in (CRM, "No such mailbox", "$HOOK", "500"))
    assert HOOK_SECRET not in done.stdout + done.stderr
    post.refused = {CRM}
    assert (len(notify().problems), post.collect().keys()) == (1, {BILLING})
    post.refused = set()
    assert (notify().problems, post.collect().keys()) == ((), {CRM})
    assert notify().messages == ()


@pytest.mark.filterwarnings("ignore:Session.login_data")
def test_mail_with_a_login_goes_only_to_a_server_whose_certificate_is_trusted(company, monkeypatch):
    company.states(rest=f"notify: {{officer: {OFFICER}}}")
    with running_post(own_certificate()) as post:
        server = f"qedro%40quillfern.example:p%40ss%2Fw0rd@127.0.0.1:{post.mail_port}"
        monkeypatch.setenv("QEDRO_MAIL_SERVER", f"mailtos://{server}?from=qedro@quillfern.example")
        assert ("certificate" in notify().problems[0], post.collect()) == (True, {})
        monkeypatch.setenv("SSL_CERT_FILE", "certificate.pem")
        assert notify().problems == ()
        assert post.collect()[OFFICER].raw["From"].addresses[0].addr_spec == "qedro@quillfern.example"


def test_no_error_or_log_shows_a_secret(approved, post, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("HOOK", f"http://127.0.0.1:{free_port()}/in/{HOOK_SECRET}")
    monkeypatch.setenv(
        "QEDRO_MAIL_SERVER", f"mailto://me:hunter%402@127.0.0.1:{free_port()}?from=a@b.example"
    )
    approved.ran(INVOICING, NEWSLETTER, BILLING_WITH_HEALTH)
    problems = notify().problems
    assert len(problems) == 2
    assert not re.search(
        f"{HOOK_SECRET}|hunter", f"{problems} {caplog.text} {Path('qedro-told.json').read_text()}"
    )


@pytest.mark.parametrize(
    ("variable", "value", "words"),
    [
        ("HOOK", "", "HOOK is not set"),
        ("HOOK", "nonsense-t0ken", "HOOK holds no mail address"),
        ("HOOK", "http://[t0ken", "HOOK holds no mail address"),
        ("QEDRO_MAIL_SERVER", "", "QEDRO_MAIL_SERVER is not set"),
        ("QEDRO_MAIL_SERVER", "smtp://me:t0ken@127.0.0.1", "names no mail server"),
    ],
)
def test_an_address_that_cannot_work_is_named_on_a_quiet_night(approved, monkeypatch, variable, value, words):
    monkeypatch.setenv(variable, value)
    (problem,) = notify().problems
    assert words in problem
    assert "t0ken" not in problem
    assert qedro.Project().check_addresses() == [problem]


def test_nothing_is_sent_unless_the_config_asks(company, post):
    company.states(rest=f"owners: {{CRM: {CRM}}}")
    done = shell("qedro notify", ".")
    assert (done.returncode, post.collect()) == (2, {})
    assert "add 'notify: {officer: ADDRESS}'" in done.stderr


def test_a_dry_run_prints_and_leaves_no_trace(approved, post):
    approved.ran(INVOICING, NEWSLETTER, WITH_HEALTH)
    before = {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}
    printed = shell("qedro notify --dry-run --as-of 2026-06-01", ".").stdout
    assert (post.collect(), {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}) == (
        {},
        before,
    )
    notify()
    for own in post.collect().values():
        assert f"To: {own.to}\nSubject: {own.subject}\n\n{own.text.strip()}\n" in printed


def test_a_review_is_told_when_it_is_near_and_when_it_is_overdue(approved, post):
    def on(day):
        notify(day)
        return {to: own.text for to, own in post.collect().items()}

    assert on("2027-03-01") == {}
    near = on("2027-03-02")
    assert "is due on 2027-04-01: 'invoicing'." in near[BILLING]
    assert "is due on 2027-04-01: 'invoicing', 'newsletter'." in near[OFFICER]
    assert on("2027-04-01") == {}
    assert "overdue since 2027-04-01: 'invoicing'." in on("2027-04-02")[BILLING]
    assert on("2027-05-01") == {}


def test_a_workbook_that_is_late_and_the_answer_that_comes(approved, post):
    book = approved.ask(day="2026-06-01", due="2026-06-10")
    notify("2026-06-11")
    assert "was due on 2026-06-10, and is not back: Billing." in post.collect()[BILLING].text
    book.state("invoicing", "recipients", "Mrs Private of /srv/secret").save()
    notify("2026-06-12")
    got = post.collect()
    assert got.keys() == {OFFICER}
    assert "Decide on the owners' answers (1): 'invoicing'." in got[OFFICER].text
    assert "Private" not in got[OFFICER].text


def test_a_lost_mark_is_told_each_time_that_it_is_lost(approved, post):
    heard = []
    for further in ([event("adhoc", pair=None)], [event("adhoc", pair=None)], [], [event("b", pair=None)]):
        approved.ran(INVOICING, NEWSLETTER, *further)
        notify()
        heard.append("no longer rests on evidence" in "".join(own.text for own in post.collect().values()))
    assert heard == [True, False, False, True]


def test_a_quiet_source_is_told_without_its_path(company, post):
    last = datetime.now(UTC) - timedelta(days=3)
    company.ran(event(when=last.isoformat())).states(rest=CONTACTS.replace("never", "5 days"))
    qedro.notify()
    assert "quiet" not in post.collect()[OFFICER].text
    company.states(rest=CONTACTS.replace("never", "2 days"))
    qedro.notify()
    (message,) = post.collect().values()
    assert f"has been quiet since {last.date()}." in message.text
    assert "ndjson" not in message.text
    assert qedro.notify(config=company.folder / "qedro.yaml").messages == ()


@pytest.mark.parametrize(("name", "content"), [("events.ndjson", None), ("reviews/x.xlsx", b"PK\x03\x04")])
def test_what_cannot_be_read_is_told_and_nothing_is_repeated_afterwards(approved, post, name, content):
    approved.ran(INVOICING, NEWSLETTER, WITH_HEALTH)
    notify()
    post.collect()
    path = Path(name)
    path.write_bytes(content) if content else path.unlink()
    assert [name in notify().problems[0] for _ in range(2)] == [True, True]
    (message,) = post.collect().values()
    assert ("cannot be read" in message.text, path.name in message.text) == (True, False)
    path.unlink() if content else approved.ran(INVOICING, NEWSLETTER, WITH_HEALTH)
    assert notify().messages == ()


def test_the_summary_waits_for_a_night_on_which_the_record_can_be_built(company, post):
    company.states(rest=CONTACTS)
    Path("events.ndjson").unlink()
    assert [["first message" in own.text for own in notify().messages] for _ in range(2)] == [[False], []]
    company.ran(INVOICING)
    assert "first message" in notify().messages[0].text


def test_a_value_that_is_not_quoted_is_called_neither_new_nor_gone(approved, post):
    approved.states("recipients: [Ortelix, Quendra]", CONTACTS).approve()
    approved.states("recipients: [Ortelix]", CONTACTS)
    assert "on 2026-04-01. Changed in it: recipients.\n" in notify().messages[0].text


@pytest.mark.parametrize("events", [[INVOICING, NEWSLETTER], []], ids=["whole", "with events missing"])
def test_a_failure_before_it_is_told_once_until_a_night_succeeds(approved, post, events):
    approved.ran(*events)
    notify()
    heard = [notify(after_failure=has_failed).messages for has_failed in (True, True, False, True)]
    assert [[own.to for own in night] for night in heard] == [[OFFICER], [], [], [OFFICER]]
    assert "may be out of date" in heard[0][0].text


def test_dbt_that_may_still_be_running_is_no_alarm_until_it_cannot_be(approved, post):
    def told(*further):
        approved.ran(INVOICING, NEWSLETTER, invocation(1, ends=False), *further)
        assert not approved.view().complete
        return "".join(own.text for own in notify().messages)

    assert told() == ""
    assert "source-cut-short" in told(event("invoices", 24))


def test_an_empty_source_makes_the_memory_forget_nothing(approved, post):
    approved.ran(INVOICING, NEWSLETTER, WITH_HEALTH)
    notify()
    approved.ran()
    assert "are missing" in notify().messages[0].text
    approved.ran(INVOICING, NEWSLETTER, WITH_HEALTH)
    assert notify().messages == ()


def test_sorting_and_updating_the_register_is_no_news(office, post):
    rows = [row("Fuhrpark", owner="CRM", transfers="vielleicht"), row("Kantine")]
    office.uses("vvt.csv", CONTACTS).keeps(*rows).approve()
    rows[0]["retention"] = "9 Jahre"
    office.keeps(*rows)
    assert len(notify().messages) == 2
    office.keeps(*reversed(rows))
    assert notify().messages == ()
    office.update()
    assert notify().messages == ()


def test_a_text_in_a_further_row_is_no_news_for_the_first_owner(office, post):
    rows = [row("Fuhrpark", owner="CRM", transfers="vielleicht")]
    office.uses("vvt.csv", CONTACTS).keeps(*rows)
    notify()
    office.keeps(*rows, row("Kantine", owner="Billing", transfers="vielleicht"))
    assert [own.to for own in notify().messages] == [OFFICER, "$HOOK"]


def test_a_new_row_is_told_and_so_is_sensitive_data_that_it_gains(office, post):
    office.uses("vvt.csv", CONTACTS).keeps(row("Fuhrpark")).approve()
    notify()
    heard = []
    for holds in ("Kontaktdaten", "Kontaktdaten; Bankdaten", "Gesundheitsdaten", "Gesundheitsdaten"):
        office.keeps(row("Fuhrpark"), row("Zugang", owner="Billing", data=holds))
        heard.append([re.search(r"Not approved yet:\n• (.*)", own.text)[1] for own in notify().messages])
    assert heard == [
        ["'Zugang'."] * 2,
        [],
        ["'Zugang', with sensitive data: data concerning health."] * 2,
        [],
    ]


def test_an_approved_row_that_is_renamed_or_deleted(office, post):
    office.uses("vvt.csv", CONTACTS).keeps(
        row("Fuhrpark"), other := row("Kantine", purpose="Essen")
    ).approve()
    office.keeps(row("Fuhrpark", retention="9 Jahre"), other)
    notify()
    office.keeps(renamed := row("Flotte", retention="9 Jahre"), other)
    office.decide(*office.inbox("renamed"), accept=True)
    assert notify().messages == ()
    office.keeps(renamed)
    assert "No longer in the register under that name: 'Kantine'." in notify().messages[0].text


@pytest.mark.parametrize(
    ("cell", "told", "not_told"),
    [
        ("CRM, Billing", [CRM, "$HOOK"], None),
        ("Legal; Billing", ["$HOOK"], "Legal"),
        ("Smith, Jo; CRM", [CRM, "jo@b.example"], None),
        ("Smith, Al", [], "Smith, Al"),
    ],
)
def test_several_owners_in_one_cell_and_a_comma_in_one_name(office, post, cell, told, not_told):
    smiths = '  "Smith, Jo": jo@b.example\n  Smith: another@b.example\n'
    office.uses("vvt.csv", CONTACTS + smiths).keeps(row("Fuhrpark", owner=cell))
    hers, *others = notify().messages
    assert [own.to for own in others] == told
    assert re.findall(r"were not told: (.*?)\.", hers.text) == [not_told] * bool(not_told)


def test_sensitive_data_in_the_words_of_an_approved_row_is_named(office, post):
    office.uses("vvt.csv", CONTACTS).keeps(row("Fuhrpark")).approve()
    office.keeps(row("Fuhrpark", data="Kontaktdaten; Gesundheitsdaten; Vorstrafen", basis="Einwilligung"))
    (line,) = re.findall("• 'Fuhrpark' was.*", notify().messages[0].text)
    assert re.search(r"sensitive data: .*data concerning health", line)
    assert ("offences" in line, "Changed in it: legal basis" in line) == (True, False)


def test_people_who_share_an_address_get_one_message(approved, post):
    approved.states(rest=CONTACTS.replace("$HOOK", OFFICER.upper()))
    approved.ran(INVOICING, NEWSLETTER, BILLING_WITH_HEALTH)
    notify()
    assert post.collect().keys() == {OFFICER}


def test_of_two_runs_at_once_only_one_sends(approved, post):
    approved.ran(INVOICING, NEWSLETTER, WITH_HEALTH)
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: notify(), range(3)))
    assert sorted(len(own.messages) for own in runs) == [0, 0, 2]
    assert post.collect().keys() == {OFFICER, CRM}


@pytest.mark.parametrize(
    ("content", "words"),
    [("", "no memory of what was told"), ("[1]", "no memory"), ('{"qedro_told": 2}', "needs a later Qedro")],
)
def test_a_damaged_memory_stays_and_nothing_is_sent(approved, post, content, words):
    Path("qedro-told.json").write_text(content)
    with pytest.raises(qedro.QedroError, match=words):
        notify()
    assert (post.collect(), Path("qedro-told.json").read_text()) == ({}, content)


def test_nothing_is_sent_that_could_not_be_remembered(company, post):
    company.states(rest=f"notify: {{officer: {OFFICER}, memory: events.ndjson/told.json}}")
    with pytest.raises(qedro.QedroError, match="cannot write"):
        notify()
    assert not post.collect()


HOSTILE = "<!channel> @here *x* [a](http://e.example) <at>b</at>\nBcc: e@e.example"


def test_a_title_stays_text_and_no_value_is_quoted(office, post):
    office.uses("vvt.csv", CONTACTS).keeps(row(HOSTILE, owner="Billing")).approve()
    office.keeps(row(HOSTILE, owner="Billing", recipients="sftp://host/path", data="select 1 from x"))
    notify()
    got = post.collect()
    assert got.keys() == {OFFICER, BILLING}
    for own in got.values():
        assert "channel" in own.text
        assert not re.search(r"[<>@*\[\]]|://|sftp|select|^Bcc", own.subject + own.text, re.MULTILINE)


@given(st.text(st.sampled_from("<>@#*_~`[]()&;:|\\/ \n\r\u202eab1"), max_size=20) | st.text())
def test_any_name_becomes_one_line_without_markup(name):
    text = as_plain_text(name)
    assert not re.search(r"[<>@#*~`\[\]|\\\r\n\u202e]|:\S|&\w+;|\b_|_\b", text)


@pytest.mark.parametrize("name", ["fraud_detection", "R&D (Köln): Lohn- und Gehalt, 100 % / Jahr", "l'été"])
def test_a_usual_name_stays_as_it_is(name):
    assert as_plain_text(name) == name


@pytest.mark.filterwarnings("ignore:Unverified HTTPS")
@pytest.mark.parametrize("service", ["slack://T0/B0/dummy", "workflow://127.0.0.1:{port}/ab/dummy"])
def test_what_slack_and_teams_are_sent(office, monkeypatch, service):
    """The webhook on loopback stands in for both."""
    from apprise.plugins.slack import NotifySlack

    office.uses("vvt.csv", "notify: {officer: $HOOK}").keeps(row(HOSTILE, transfers="vielleicht"))
    with running_post(own_certificate()) as post:
        monkeypatch.setattr(NotifySlack, "webhook_url", f"https://127.0.0.1:{post.hook_port}")
        monkeypatch.setenv("HOOK", service.format(port=post.hook_port) + "?verify=no")
        assert getattr(Sender("$HOOK")._service, "webhook_url", "https://127.").startswith("https://127.")
        assert not notify().problems
        content = json.dumps(post.collect()["hook"].raw[1], ensure_ascii=False)
    assert "channel" in content
    assert not re.search(r"[<>@]|\\\\|mention|github|Apprise", content)


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("https://hooks.slack.com/services/T0000/B0000/dummy", "NotifySlack"),
        ("https://p.logic.azure.com/workflows/ab/triggers/manual/paths/invoke?sig=dummy", "NotifyWorkflows"),
    ],
)
def test_their_webhooks_are_recognised_as_they_are_copied(monkeypatch, url, name):
    monkeypatch.setenv("HOOK", url)
    assert type(Sender("$HOOK")._service).__name__ == name


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("a@b.example; ${HOOK}, mailto:c@d.example", ["a@b.example", "$HOOK", "c@d.example"]),
        ("Müller, Jo <jo@b.example>; Team <t@b.example>", ["jo@b.example", "t@b.example"]),
        ("post@müller.example", ["post@xn--mller-kva.example"]),
        ("a@b.example, Team <t@b.example>", ["a@b.example", "t@b.example"]),
    ],
)
def test_addresses_as_people_type_them(typed, meant):
    assert addresses_in(typed) == meant


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ("notify: {officer: 'https://hooks.example/t0ken'}", "put it into an environment variable"),
        ("notify: {officer: t0ken}", "must be a mail address"),
        ("notify: {officer: {language: de}}", "needs the officer's address"),
        ("owners: {CRM: a@b.example, crm: c@d.example}", "one owner in two spellings"),
    ],
)
def test_a_wrong_address_in_the_config_is_named_by_its_line(company, written, words):
    company.states(rest=written)
    with pytest.raises(qedro.UsageError, match=rf"qedro.yaml:\d+: .*{words}") as raised:
        qedro.Project().check_config()
    assert "t0ken" not in str(raised.value)


def test_an_owner_has_the_workbook_in_their_language(approved):
    names = [path.name for path in qedro.ask(out="out", as_of="2026-06-01")]
    assert {"2026-06-01-fragen-crm.xlsx", "2026-06-01-questions-billing.xlsx"} <= set(names)
    assert all("questions" in path.name for path in qedro.ask(out="out", as_of="2026-06-01", lang="en"))


def test_a_saved_memory_still_knows_what_was_told(tmp_path, monkeypatch, post):
    monkeypatch.chdir(shutil.copytree(DATA / "saved" / "told-1", tmp_path / "told-1"))
    assert notify("2027-03-15").messages == ()
    Path("qedro-told.json").unlink()
    assert len(notify("2027-03-15").messages) == 3

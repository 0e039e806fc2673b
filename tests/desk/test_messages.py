"""The officer says at the desk where messages go."""

from pathlib import Path

import qedro_core as qedro


def test_she_gives_addresses_and_the_nightly_run_uses_them(desk, post):
    page = desk.open("/messages")
    assert "Nothing is sent to anybody" in page.text
    assert "Facility no address" in page.text
    desk.send(desk.open("/messages/to"), "contact", address="dpo@quillfern.example")
    owner = desk.open("/messages/to", owner="Personal")
    page = desk.send(owner, "contact", address="Team, HR <hr@quillfern.example>", language="fr")
    assert "Personal hr@quillfern.example Français" in page.text
    assert "Nothing is sent" not in page.text
    desk.send(desk.open("/round"), "ask", due="2026-06-02")
    assert "To: hr@quillfern.example" in desk.open("/round/mail.eml", owner="Personal").html
    qedro.notify(as_of="2026-06-03")
    got = post.collect()
    assert got.keys() == {"dpo@quillfern.example", "hr@quillfern.example"}
    assert "Le classeur de questions" in got["hr@quillfern.example"].text


def test_a_wrong_or_secret_address_is_refused_beside_its_box(desk):
    before = Path("qedro.yaml").read_text()
    for typed in ("the HR team", "https://hooks.example/secret"):
        page = desk.send(desk.open("/messages/to", owner="Personal"), "contact", address=typed)
        assert (page.status, page.typed("contact", "address")) == (422, typed)
        assert "Give a mail address" in page.text
    assert Path("qedro.yaml").read_text() == before


def test_the_engineers_spelling_variables_and_memory_stay(office, desk):
    office.uses(
        "vvt.csv", "notify: {officer: $HOOK, memory: m.json}\nowners: {PERSONAL: [$HR], Gone: a@b.example}"
    )
    assert "Gone owns no entry" in desk.open("/messages").text
    desk.send(desk.open("/messages/to", owner="PERSONAL"), "contact", language="de")
    desk.send(desk.open("/messages/to", owner="Gone"), "contact", address="")
    desk.send(desk.open("/messages/to"), "contact", language="de")
    record = qedro.Project().snapshot()
    assert record.owners == {"Facility": ((), None, True), "PERSONAL": (("$HR",), "de", True)}
    assert (record.officer.addresses, "m.json" in Path("qedro.yaml").read_text()) == (("$HOOK",), True)


def test_without_her_address_nothing_is_sent_any_more(office, desk):
    office.uses("vvt.csv", "notify: {officer: a@b.example}")
    assert "Nothing is sent to anybody" in desk.send(desk.open("/messages/to"), "contact", address="").text
    assert "notify" not in Path("qedro.yaml").read_text()


def test_saving_an_address_loses_no_key_and_no_comment(office, desk):
    office.uses(
        "vvt.csv",
        "owners:\n  Personal: a@b.example  # HR\n# HR reads this\n"
        "notify: {officer: a@b.example, memory: m.json}",
    )
    desk.send(desk.open("/messages/to", owner="Personal"), "contact", address="")
    assert desk.send(desk.open("/messages/to"), "contact", address="").status == 422
    text = Path("qedro.yaml").read_text()
    assert (text.count("# HR"), "m.json" in text, "Personal" in text) == (2, True, False)


def test_a_form_that_has_gone_stale_is_refused(office, desk):
    page = desk.open("/messages/to", owner="Personal")
    office.uses("vvt.csv", "owners: {Personal: other@b.example}")
    assert desk.send(page, "contact", address="mine@b.example").status == 409

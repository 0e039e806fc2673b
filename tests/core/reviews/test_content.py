"""`diff`, approvals and the fingerprint agree on what has changed in an entry."""

import pytest

import qedro_core as qedro
from qedro_core.model.fields import FIELDS
from tests.support.lineage import data, event
from tests.support.reviews import CUSTOMERS

VALUES = {
    "legal_basis": ("contract", "consent"),
    "retention": ("1y", "2y"),
    "special_category": ("health", "biometric"),
}
ROUTES = [
    (field, route)
    for field in FIELDS
    for route in ("purpose", "job", "dataset", "event")
    if route in field.written_on or (route == "event" and field.kind == "classification")
    if field.key != "purpose"
]


@pytest.mark.parametrize(("field", "route"), ROUTES, ids=[f"{field.key}-{route}" for field, route in ROUTES])
def test_a_changed_value_shows_in_each_of_them(company, field, route):
    def state(value):
        said = f"{field.key}: {value}"
        tables = [CUSTOMERS, data("a", **{field.key: value} if route == "event" else {})]
        company.ran(event(pair=("invoicing", None), reads=tables))
        role = "role: processor\n" * (field.key == "on_behalf_of")
        rules = {"job": f"jobs: {{invoices: {{{said}}}}}", "dataset": f"datasets: {{wh/a: {{{said}}}}}"}
        company.states(role + said * (route == "purpose"), rules.get(route, ""))

    first, second = VALUES.get(field.key, ("first", "second"))
    state(first)
    before, paper = company.view(), qedro.ropa(view="authority").fingerprint
    state(second)
    assert field.key in {difference.field for difference in qedro.diff(before, company.view()).findings}
    assert qedro.ropa(view="authority").fingerprint != paper

    state(first)
    qedro.approve(by="Officer", entries="invoicing", as_of="2026-04-01")
    state(second)
    assert {change.field for change in company.entry().approval.changes} == (
        {field.key} if field.is_approved else set()
    )

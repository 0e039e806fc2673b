import json
import re

import pytest
from jsonschema import Draft202012Validator

import art30_emit
import qedro_core
from art30_emit import declare
from art30_emit.declaration import LEGAL_BASES
from art30_emit.schema import schema_text
from tests.emit.support import FACET_SCHEMA, facet_errors, read_events, spec_errors, states
from tests.support.manual import page


@pytest.fixture
def full_declaration(event_file):
    job = declare(
        "bank.crm/sync",
        purpose="customer-care",
        legal_basis="contract",
        reads=["wh/crm_raw.people"],
        writes=["wh/crm.people"],
        classify={"wh/crm.people": {"data_category": ["contact", "location"], "retention": "P7Y"}},
        run_id="nightly-7",
    )
    with job:
        pass
    with pytest.raises(ZeroDivisionError), job:
        _ = 1 / 0
    events = read_events(event_file)
    assert states(events) == ["START", "COMPLETE", "START", "FAIL"]
    return events


def documented_facet():
    example = re.search(r"```json\n(.*?)```", page("art30-facet"), re.DOTALL)
    return json.loads(example[1])["job"]["facets"]["processing"]


def test_the_published_schema_is_the_models():
    assert FACET_SCHEMA.read_text() == schema_text(), f"run: python -m art30_emit.schema > {FACET_SCHEMA}"
    Draft202012Validator.check_schema(json.loads(schema_text()))


def test_a_full_declaration_fits_the_facets_schema(full_declaration):
    for event in full_declaration:
        facet = event["job"]["facets"]["processing"]
        assert facet_errors(facet) == []
        assert facet["_schemaURL"] == (
            "https://github.com/cordata-tech/qedro/blob/main/schemas/openlineage-art30-processing-facet.json"
        )


def test_a_full_declaration_fits_openlineage(full_declaration):
    assert [spec_errors(event) for event in full_declaration] == [[]] * 4
    assert spec_errors(full_declaration[0] | {"eventTime": "yesterday"})


def test_the_documented_example_fits_the_schema():
    assert facet_errors(documented_facet()) == []


@pytest.mark.parametrize(
    "change", [{"purpose": None}, {"legal_basis": None}, {"purpose": " "}, {"legal_basis": "goodwill"}]
)
def test_the_schema_refuses(change):
    facet = {key: value for key, value in (documented_facet() | change).items() if value is not None}
    assert len(facet_errors(facet)) == 1


def test_the_emitter_and_the_core_agree():
    assert sorted(LEGAL_BASES) == sorted(qedro_core.legal_bases())
    assert art30_emit.__version__ == qedro_core.__version__

"""The facet `sql` is read without its query, unless a plugin asks for that."""

import pytest

import qedro_core as qedro
from qedro_core.evidence.facets import STANDARD_READERS
from qedro_core.evidence.fold import fold
from qedro_core.evidence.profiles import Profiles
from qedro_core.model.facts import RanSql
from tests.support.lineage import event, lines


def read(facet, readers=STANDARD_READERS):
    """The job's facets, and the codes of the problems."""
    ledger = fold([qedro.Part.of("e", lines([event(pair=None, facets={"sql": facet})]).encode())], readers)
    problems = [problem.code for problem in ledger.summaries[0].problems]
    return dict(Profiles(ledger.shared_values).facets(ledger.event_rows[3])), problems


@pytest.mark.parametrize(
    ("facet", "facets", "problems"),
    [
        ({"query": "CALL p()"}, {"sql": (RanSql(),)}, []),
        ({"_producer": 1, "query": float("nan")}, {"sql": (RanSql(),)}, []),
        ({}, {"sql": (RanSql(),)}, []),
        ({"_deleted": True, "query": "CALL p()"}, {"sql": None}, []),
        (None, {}, []),
        ("CALL p()", {}, ["unusable-field"]),
        (["CALL p()"], {}, ["unusable-field"]),
    ],
)
def test_each_shape_of_the_facet(facet, facets, problems):
    assert read(facet) == (facets, problems)


def test_a_plugin_gets_the_query_whatever_it_says_that_it_needs():
    reader = qedro.FacetReader("job", "sql", lambda facet: [qedro.Remark("query", facet["query"])], needs=())
    facets, _ = read({"query": "CALL p()"}, [*STANDARD_READERS, reader])
    assert facets == {"sql": (RanSql(), qedro.Remark("query", "CALL p()"))}

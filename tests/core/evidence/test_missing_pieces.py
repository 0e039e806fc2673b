"""Takes away one piece of input that something else refers to. The mark must not survive that."""

import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import qedro_core as qedro
from tests.support.lineage import CONTROLLER, dag_run, lines, parent, run

CONFIG = """
sources: [{source}]
vocabulary: terms.yaml
register: register.csv
reviews: returned
catalogs: [{{type: lakeformation, path: lf.json}}]
"""
DOCUMENTS = {
    "terms.yaml": "extends: gdpr\nterms: {}",
    "register.csv": "Processing activity,Purpose,Legal basis,Recipients\ninvoicing,invoicing,contract,none\n",
    "lf.json": '{"TableList": []}',
    "returned/.gitkeep": "",
}
EMPTY = ("airflow.operators.empty.EmptyOperator", False)


@st.composite
def estates(draw):
    """The events of each run of a task, and those of the DAGs."""
    of_tasks, of_dags = [], []
    for dag in draw(st.sets(st.sampled_from(["night", "night.eu", "week"]), min_size=1)):
        tasks = sorted(draw(st.sets(st.sampled_from(["load", "load.more", "send"]), min_size=1)))
        listed = {"begin": EMPTY} | dict.fromkeys(tasks, ("own.Operator", True))
        for day in draw(st.sets(st.integers(0, 4), min_size=1)):
            hour = draw(st.sampled_from([1, 23]))
            run_id, start = f"{dag}-{day}", 24 * day + hour
            states = {task: draw(st.sampled_from(["success", "failed"])) for task in tasks}
            of_dags += dag_run(
                dag, start, start + 3, states | {"begin": "success"}, run=run_id, listed=listed
            )
            links = [parent(run_id, dag), {"airflowDagRun": {"dagRun": {"run_id": run_id}}}]
            link = draw(
                st.sampled_from(links + [{}] * (hour == 23))
            )  # Time alone cannot part runs that overlap.
            for task, state in states.items():
                outcome = "COMPLETE" if state == "success" else "FAIL"
                of_tasks.append(
                    run(f"{dag}.{task}", start + 0.5, start + 2, outcome, reads=["a"], run_facets=link)
                )
    return of_tasks, of_dags


def has_the_mark():
    try:
        return qedro.ropa(view="purposes").complete
    except qedro.QedroError:
        return False


@pytest.mark.parametrize("piece", ["events of a task", "day of the archive", "named file"])
@settings(max_examples=25)
@given(estates(), st.booleans(), st.data())
def test_no_piece_can_go_unnoticed(piece, estate_events, from_archive, data):
    of_tasks, of_dags = estate_events
    from_archive |= piece == "day of the archive"

    def write(runs):
        shutil.rmtree("archive", ignore_errors=True)
        Path("events.jsonl").write_text(lines([*runs, *of_dags]))
        if from_archive:
            qedro.archive("events.jsonl", to="archive")

    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        source = "archive" if from_archive else "events.jsonl"
        Path("returned").mkdir()
        for name, text in (DOCUMENTS | {"qedro.yaml": CONTROLLER + CONFIG.format(source=source)}).items():
            Path(name).write_text(text)
        write(of_tasks)
        assert qedro.ropa(view="purposes").reasons == ()
        if piece == "events of a task":
            lost = data.draw(st.sampled_from(of_tasks))
            write([own for own in of_tasks if own is not lost])
        else:
            named = [*(Path(name).parts[0] for name in DOCUMENTS), source]
            days = sorted(map(str, Path().glob("archive/[!.]*")))
            gone = Path(data.draw(st.sampled_from(days if piece == "day of the archive" else named)))
            shutil.rmtree(gone) if gone.is_dir() else gone.unlink()
        assert not has_the_mark()

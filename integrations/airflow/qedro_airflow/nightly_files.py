"""The files that `qedro airflow init` writes: the DAG, the transport's settings and a first config."""

import json
import re
import shlex
from dataclasses import dataclass
from importlib.metadata import version

from qedro_core import AnyPath

DAG_ID = "qedro_nightly"
SETTINGS = "qedro.env"


@dataclass(frozen=True)
class Nightly:
    """`folder` is the one that the nightly run shares with the officer."""

    folder: AnyPath
    database: str | None
    """The id of a connection."""
    events_table: str | None
    sources: tuple[str, ...]
    """Where Airflow sends its events already. Without any, they are to go into the folder."""

    @property
    def events(self) -> AnyPath:
        return self.folder / "events"

    @property
    def survey(self) -> str | None:
        name = re.sub(r"[^\w-]+", "-", self.database or "")
        return f"surveys/{name}.json" if name else None

    def dag(self, config_name: str) -> str:
        named = [_quoted(source) for source in self.sources] or ['f"{FOLDER}/events"']
        source = named[0] if len(named) == 1 else f"[{', '.join(named)}]"
        login = f"db_conn_id={_quoted(self.database)}"
        table = f"\n            {login},\n            events_table={_quoted(self.events_table)},"
        survey = f'\n        SurveyOperator(task_id="survey", {login}, out=f"{{FOLDER}}/{self.survey}"),'
        operators = "ArchiveOperator, NotifyOperator, RopaOperator" + ", SurveyOperator" * bool(self.database)
        module = "airflow" if version("apache-airflow").startswith("2.") else "airflow.sdk"
        return f'''"""Keeps the Art. 30 record each night, and tells people what has changed."""

from datetime import UTC, datetime

from {module} import DAG

from qedro_airflow import {operators}

FOLDER = {_quoted(str(self.folder))}
CONFIG = f"{{FOLDER}}/{config_name}"
START = datetime(2026, 1, 1, tzinfo=UTC)

with DAG("{DAG_ID}", schedule="0 3 * * *", start_date=START, catchup=False, max_active_runs=1):
    evidence = [
        ArchiveOperator(
            task_id="archive",
            source={source},{table * bool(self.events_table)}
            to=f"{{FOLDER}}/archive",
        ),{survey * bool(self.database)}
    ]
    evidence >> RopaOperator(
        task_id="publish",
        config=CONFIG,
        view="purposes",
        out=[f"{{FOLDER}}/documents/record.{{suffix}}" for suffix in ("html", "xlsx", "json")],
        previous=f"{{FOLDER}}/documents/record.json",
        fail_on="approval-changed",
    )
    # It runs also when an earlier task has failed, and then tells the officer so.
    evidence >> NotifyOperator(task_id="notify", config=CONFIG, trigger_rule="all_done", retries=2)
'''

    def transport(self) -> str:
        """The officer can read the folder, so no SQL and no `conf` may arrive there."""
        cut_down = {
            "type": "transform",
            "transformer_class": "qedro_openlineage.CutDownTransformer",
            "transport": {"type": "file", "log_file_path": str(self.events / "event")},
        }
        return (
            "# For the scheduler, the DAG processor and each worker. Install Qedro in all of them first.\n"
            f"AIRFLOW__OPENLINEAGE__TRANSPORT={shlex.quote(json.dumps(cut_down))}\n"
        )

    def config(self, controller: str | None, officer: str | None, lang: str | None) -> str:
        lines = [
            "# `qedro desk` can change these settings. Paths start in this file's folder.",
            *([f"controller:\n  name: {_quoted(controller)}"] if controller else ()),
            *([f"language: {_quoted(lang)}"] if lang else ()),
            "sources: [archive]",
            *([f"surveys: [{self.survey}]"] if self.survey else ()),
            "reviews: returned",
            *([f"notify:\n  officer: {_quoted(officer)}"] if officer else ()),
        ]
        return "".join(f"{line}\n" for line in lines)


def _quoted(text: str | None) -> str:
    """Python and YAML both read a text as JSON writes it."""
    return json.dumps(text, ensure_ascii=False)

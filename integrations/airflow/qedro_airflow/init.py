"""The command `qedro airflow init`."""

import os
import re
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

import qedro_core
from qedro_airflow.process import answer_of
from qedro_airflow.provider import NEEDS_AIRFLOW
from qedro_core import QedroError, UsageError, printable

if TYPE_CHECKING:
    from qedro_core import AnyPath


@click.command()
@click.argument("folder")
@click.option(
    "--controller", metavar="NAME", help="For a new config: the organisation that keeps the record."
)
@click.option("--officer", metavar="ADDRESS", help="For a new config: her mail address, or '$VARIABLE'.")
@click.option("--lang", metavar="CODE", help="For a new config: her language, such as de.")
@click.option("--database", metavar="CONN_ID", help="The connection of the database to survey.")
@click.option(
    "--events-table", metavar="NAME", help="With --database: the table of the dbt package's events."
)
@click.option(
    "--source", "sources", multiple=True, help="Where Airflow sends its events already. May be repeated."
)
@click.option(
    "--dags", type=click.Path(file_okay=False, path_type=Path), help="Default: Airflow's folder of DAGs."
)
def init(
    folder: str,
    database: str | None,
    events_table: str | None,
    sources: tuple[str, ...],
    dags: Path | None,
    **for_a_config: str | None,
) -> None:
    """Write the nightly DAG, and say what is still missing.

    FOLDER is shared with the officer, such as s3://privacy/record. It gets the config, the archive and the
    record. No file is ever replaced, so run it again to see what is missing then.
    """
    from qedro_airflow.missing import in_airflow, in_the_config, in_the_dags
    from qedro_airflow.nightly_files import DAG_ID, SETTINGS, Nightly

    if not find_spec("airflow"):
        raise QedroError(NEEDS_AIRFLOW)
    if events_table and not database:
        raise UsageError("--events-table needs --database, with the connection of its database")
    if events_table and not re.fullmatch(r"[^\s.#]+(\.[^\s.#]+){0,2}", events_table):
        raise UsageError(f"--events-table must be a name such as audit.art30_events, not '{events_table}'")
    if any("://" in source and ("?" in source or ":" in _login_in(source)) for source in sources):
        raise UsageError(
            "a --source may hold a secret, and would stand in the DAG: leave out its password and query"
        )
    whole = tuple(source if "://" in source else os.path.abspath(source) for source in sources)
    shared = qedro_core.path_of(folder if "://" in folder else os.path.abspath(folder))
    nightly = Nightly(shared, database, events_table, whole)
    try:
        config = next((path for name in qedro_core.CONFIG_NAMES if (path := shared / name).exists()), None)
        first_config = nightly.config(**for_a_config)
        _check_config(first_config)
        dags = dags or _airflows_folder()
        if config:
            is_other = any(for_a_config.values()) and config.read_bytes() != first_config.encode(
                errors="replace"
            )
            unused = ", and left it as it is: --controller, --officer and --lang are only for a new one"
            click.echo(printable(f"kept {config}{unused * is_other}"))
        else:
            qedro_core.write_file(shared / "returned" / ".gitkeep", b"")
            _write(config := shared / qedro_core.CONFIG_NAMES[0], first_config)
        _write(dags / f"{DAG_ID}.py", nightly.dag(config.name))
        if not sources:
            _write(Path(SETTINGS), nightly.transport())
            if isinstance(nightly.events, Path):
                nightly.events.mkdir(exist_ok=True)  # The transport makes no folder.
        found = answer_of("settings", dags, dags.absolute(), *qedro_core.legal_bases())
        missing = [
            *in_airflow(found, nightly.events),
            *in_the_dags(found, dags),
            *in_the_config(found, config),
        ]
    except OSError as error:
        raise QedroError(f"cannot use {error.filename or shared}: {error.strerror or error}") from None
    click.echo("\nStill missing, as seen from this shell:" if missing else "\nNothing is missing.")
    for sentence in missing:
        click.echo(printable(f"- {sentence}"))
    click.echo(f"\nThen run your DAGs, and after them {DAG_ID}.")
    click.echo(printable(f"The officer opens her desk with: qedro desk {shared}"))


def _airflows_folder() -> Path:
    folder = Path(answer_of("settings", "its settings")["dags_folder"])
    if not folder.parent.is_dir():
        raise UsageError("Airflow is not set up in this shell: set AIRFLOW_HOME, or give --dags")
    return folder


def _login_in(address: str) -> str:
    return address.partition("://")[2].rpartition("@")[0]


def _check_config(text: str) -> None:
    """Before anything is written, since a config in a store is not easily mended."""
    with TemporaryDirectory() as folder:
        (path := Path(folder, "qedro.yaml")).write_bytes(text.encode(errors="replace"))
        try:
            qedro_core.Project(config=path).check_config()
        except UsageError as error:
            raise UsageError(str(error).removeprefix(str(path)).partition(": ")[2]) from None


def _write(path: "AnyPath", text: str) -> None:
    content = text.encode(errors="replace")
    if not path.exists():
        qedro_core.write_file(path, content)
        click.echo(printable(f"wrote {path}"))
    elif path.read_bytes() == content:
        click.echo(printable(f"kept {path}"))
    else:
        click.echo(printable(f"kept {path}, which is not what these options give: delete it to get that"))

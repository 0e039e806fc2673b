"""The calls that survey a database, and that sum a survey up."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from importlib.util import find_spec

from qedro_core.documents.disk import documents
from qedro_core.documents.surveys import load_survey
from qedro_core.errors import UsageError, cannot_write, missing_extra
from qedro_core.model.paths import AnyPath, StrPath, path_of
from qedro_core.model.survey import START_OF_THE_FILE, Survey
from qedro_core.record.surveys.scope import not_seen_in_words
from qedro_core.sources.sql.address import Login, parse_database_address
from qedro_core.stored.writing import path_to_write, write_files
from qedro_core.wording import some


@dataclass(frozen=True)
class Surveyed:
    path: AnyPath
    namespace: str
    databases: tuple[str, ...]
    taken_at: datetime | None
    """None for a CSV file."""
    tables: int
    """With the views."""
    columns: int
    roles: int
    not_seen: tuple[str, ...]
    """A sentence for each thing that the survey could not see."""


def survey(url: str, *, out: StrPath, login: Login | None = None) -> Surveyed:
    """Write what a database's catalogue says into a file: what exists, and who may read it.

    It reads no row. An earlier survey of that database at `out` is replaced, and no other file is.
    """
    path, address = path_to_write(out), replace(parse_database_address(url), login=login)
    _check_target(path)
    if not (find_spec("sqlalchemy") and find_spec("sqlglot")):
        raise missing_extra("sql", "a survey")
    from qedro_core.sources.survey.taking import take_survey

    taken = take_survey(address, datetime.now(UTC).replace(microsecond=0))
    done = _summed_up(taken, path)
    if (earlier := _databases_in(path)) and earlier.isdisjoint(done.databases):
        raise UsageError(f"{path} is the survey of {some(sorted(earlier))}, so it stays: choose another name")
    write_files({path: taken.as_file()})
    return done


def read_survey(path: StrPath) -> Surveyed:
    """What a survey or a CSV file of access has. Raises UsageError if it is neither."""
    return _summed_up(load_survey(path_of(path)).survey, path_of(path))


def _summed_up(taken: Survey, path: AnyPath) -> Surveyed:
    return Surveyed(
        path,
        taken.namespace,
        tuple(sorted({table.schema.partition(".")[0] for table in taken.tables})),
        taken.taken_at,
        len(taken.tables),
        sum(len(table.columns) for table in taken.tables),
        len(taken.roles),
        tuple(str(not_seen_in_words(own)) for own in taken.not_seen),
    )


def _databases_in(path: AnyPath) -> set[str]:
    try:
        return set(read_survey(path).databases) if path.is_file() else set()
    except (OSError, UsageError):
        return set()


def _check_target(path: AnyPath) -> None:
    try:
        if path.is_file() and documents().read(path, len(START_OF_THE_FILE)) not in (b"", START_OF_THE_FILE):
            raise UsageError(f"{path} exists and is no survey, so it stays: choose another name")
    except (OSError, ValueError) as error:
        raise cannot_write(path, error) from None

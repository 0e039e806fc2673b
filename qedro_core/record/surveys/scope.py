"""What each survey covers, and what it could not see."""

from collections.abc import Collection, Iterator
from datetime import date, datetime

from msgspec import Struct

from qedro_core.evidence.history import History
from qedro_core.model.identity import Name
from qedro_core.model.survey import NotSeen, UnseenPart
from qedro_core.wording import Message, some, translatable, translatable_count

TABLES_BEHIND_UNKNOWN = translatable("It is not known in full which tables are behind {names}.")
READERS_UNKNOWN = translatable("No survey shows who can read {datasets}.")
_NOT_SEEN: dict[UnseenPart, Message] = {
    "tables": translatable("This database may hide the tables on which the login has no right."),
    "structure": translatable(
        "The file shows only the tables and roles that it lists, and no columns, views or members of roles."
    ),
    "schemas": translatable("The tables of {names} could not be listed."),
    "columns": translatable("The columns of {names} could not be seen."),
    "comments": translatable("The comment on {names} could not be seen."),
    "foreign-keys": translatable("The foreign keys of {names} could not be seen."),
    "made-from": TABLES_BEHIND_UNKNOWN,
    "readers": translatable("It is not known which roles may read the tables."),
    "functions": translatable(
        "Whoever may call these functions reads with their owner's rights, and is not listed: {names}."
    ),
    "queries": translatable("It is not known which role did read what, as pg_stat_statements is not set up."),
    "hidden-queries": translatable(
        "The queries of {names} could not be seen. For that, the login needs pg_read_all_stats."
    ),
    "unparsed-queries": translatable_count(
        "{count} query of {names} was not understood.", "{count} queries of {names} were not understood."
    ),
    "ambiguous-names": translatable("Queries name {names} without a schema, and several schemas have that."),
}


def not_seen_in_words(not_seen: NotSeen) -> Message:
    return _NOT_SEEN[not_seen.what].filled(names=some(not_seen.names, 5), count=not_seen.count)


class SurveyRead(Struct, frozen=True, kw_only=True):
    file: str
    namespace: str
    taken_on: date | None
    """None for a CSV file, which does not say."""
    days_old: int | None
    """None also for one that was taken after the report's day."""
    tables: int
    """With the views."""
    in_lineage: int
    """How many of them an event in the window names."""
    in_entries: int | None
    """How many belong to an entry. None in a report that has no entries."""
    not_seen: tuple[NotSeen, ...]


def surveys_read(
    history: History, today: date | None, in_entries: Collection[Name] | None = None
) -> Iterator[SurveyRead]:
    today = today.date() if isinstance(today, datetime) else today
    for file, datasets in history.surveys.datasets_of.items():
        day = file.survey.taken_at.date() if file.survey.taken_at else None
        yield SurveyRead(
            file=file.place,
            namespace=file.survey.namespace,
            taken_on=day,
            days_old=(today - day).days if day and today and day <= today else None,
            tables=len(datasets),
            in_lineage=len(datasets & history.datasets),
            in_entries=None if in_entries is None else len(datasets.intersection(in_entries)),
            not_seen=file.survey.not_seen,
        )

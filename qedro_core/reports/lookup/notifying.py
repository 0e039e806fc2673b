"""Who has to notify a breach, and by when."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from msgspec import Struct

from qedro_core.documents.glossary import own_words
from qedro_core.model import document as doc
from qedro_core.record.entry import Entry
from qedro_core.record.record import Record
from qedro_core.reports.cells import line
from qedro_core.reports.purposes.entry_cells import shown_title
from qedro_core.wording import current_language, say, some


class TimeLimit(Struct, frozen=True, kw_only=True):
    aware: datetime
    ends: datetime
    has_time_of_day: bool
    """If not, the limit is counted from the start of that day."""
    is_ahead: bool
    """`aware` had not come yet when the sheet was made."""


class Notifier(Struct, frozen=True, kw_only=True):
    """A controller of affected entries."""

    controller: str | None
    """The id of the legal entity, where the config has several."""
    name: str | None
    is_settled: bool
    """False for entries that name another company, or none of several."""
    is_sure: bool
    """False if its entries are only possibly affected."""
    entries: tuple[str, ...]
    """Their titles."""


def notifiers(record: Record, affected: Sequence[Entry], possible: Sequence[Entry]) -> Iterator[Notifier]:
    """A processor tells its controller, and notifies no authority."""
    titles: dict[tuple[str | None, str | None, bool, bool], list[str]] = defaultdict(list)
    for is_sure, entries in ((True, affected), (False, possible)):
        for entry in (entry for entry in entries if entry.role == "controller"):
            controller = record.controllers.get(entry.controller or "", record.controller)
            name = controller.name if entry.is_ours else entry.own.text("controller")
            if is_sure or (entry.controller, name, entry.is_ours, True) not in titles:
                titles[entry.controller, name, entry.is_ours, is_sure].append(entry.title)
    for (entity, name, is_ours, is_sure), own in titles.items():
        yield Notifier(controller=entity, name=name, is_settled=is_ours, is_sure=is_sure, entries=tuple(own))


def notifier_in_words(notifier: Notifier) -> str:
    values = {
        "name": own_words(notifier.name) if notifier.name else say("not stated"),
        "entries": some(map(shown_title, notifier.entries), 5, separator="; "),
    }
    if not notifier.is_settled:
        return say(
            "It is not settled who must notify for: {entries}. The controller named there: {name}.", **values
        )
    if not notifier.is_sure:
        return say("Perhaps {name}, for: {entries}", **values)
    return say("{name}, for: {entries}", **values)


def time_limit_lines(limit: TimeLimit | None) -> Iterator[doc.Line]:
    if not limit:
        yield line("limit", say("time limit"), say("72 hours from becoming aware of the breach"))
        return
    remarks = [
        *[say("No time of day was given, so the hours are counted from midnight.")]
        * (not limit.has_time_of_day),
        *[say("That time has not come yet. Check it.")] * limit.is_ahead,
    ]
    yield line("aware", say("aware since"), doc.Items([_in_words(limit.aware), *remarks], stacked=True))
    yield line("limit", say("time limit"), say("The 72 hours end on {time}.", time=_in_words(limit.ends)))


def _in_words(time: datetime) -> str:
    from babel.dates import format_date

    language = current_language()
    weekday, offset = format_date(time, "EEEE", language.code), time.isoformat(timespec="minutes")[16:]
    return f"{weekday}, {language.day(time.date())} {time:%H:%M} (UTC{offset})"

"""The functions that each ask one thing of a new project."""

from collections.abc import Callable, Iterable
from datetime import date
from typing import TYPE_CHECKING, Any, Literal, Unpack, overload

from qedro_core.api.choice import Choice
from qedro_core.api.options import Options
from qedro_core.api.project import Project
from qedro_core.api.reading import Sources
from qedro_core.evidence.scan import Reading
from qedro_core.model.paths import AnyPath, StrPath
from qedro_core.model.times import When

if TYPE_CHECKING:
    from qedro_core.api.deciding import Decided
    from qedro_core.api.notifying import Notified
    from qedro_core.reports.deployer import DeployerView
    from qedro_core.reports.dpia import DpiaView
    from qedro_core.reports.erasure.reach import Reach
    from qedro_core.reports.events import Events
    from qedro_core.reports.inbox import Inbox
    from qedro_core.reports.jobs_view import JobsView
    from qedro_core.reports.lookup.access_sheet import AccessSheet
    from qedro_core.reports.lookup.breach_sheet import BreachSheet
    from qedro_core.reports.provenance.chain import Chain
    from qedro_core.reports.purposes.view import PurposesView
    from qedro_core.reports.quality.quality import Quality
    from qedro_core.reports.recipients.view import RecipientsView
    from qedro_core.reports.retention.view import RetentionView
    from qedro_core.reports.status.view import StatusView
    from qedro_core.reports.suggest import Suggestions
    from qedro_core.reports.views import AnyView


def events(
    sources: Sources | None = None,
    *,
    since: When | None = None,
    until: When | None = None,
    days: int | None = None,
    reading: Reading | None = None,
    lang: str | None = None,
) -> "Events":
    """Say whether the lineage is readable."""
    return Project(
        sources, columns=False, since=since, until=until, days=days, reading=reading, lang=lang
    ).events()


@overload
def ropa(
    sources: Sources | None = None,
    *,
    view: Literal["art30"] = ...,
    **options: Unpack[Options],
) -> "JobsView": ...
@overload
def ropa(
    sources: Sources | None = None,
    *,
    view: Literal["purposes", "authority"],
    **options: Unpack[Options],
) -> "PurposesView": ...
@overload
def ropa(
    sources: Sources | None = None,
    *,
    view: Literal["deployer"],
    **options: Unpack[Options],
) -> "DeployerView": ...
@overload
def ropa(
    sources: Sources | None = None,
    *,
    view: Literal["recipients"],
    **options: Unpack[Options],
) -> "RecipientsView": ...
@overload
def ropa(
    sources: Sources | None = None,
    *,
    view: Literal["dpia"],
    **options: Unpack[Options],
) -> "DpiaView": ...
@overload
def ropa(
    sources: Sources | None = None,
    *,
    view: Literal["status"],
    previous: StrPath | None = None,
    **options: Unpack[Options],
) -> "StatusView": ...


@overload
def ropa(
    sources: Sources | None = None, *, view: Literal["retention"], **options: Unpack[Options]
) -> "RetentionView": ...


@overload
def ropa(sources: Sources | None = None, *, view: str, **options: Unpack[Options]) -> "AnyView": ...
def ropa(
    sources: Sources | None = None,
    *,
    view: str = "art30",
    previous: StrPath | None = None,
    **options: Unpack[Options],
) -> "AnyView":
    """Build the Art. 30 record, in one of its views."""
    return Project(sources, columns=False, **options).ropa(view, previous=previous)


@overload
def lookup(sources: Sources | None = None, *, subject: str, **options: Unpack[Options]) -> "AccessSheet": ...
@overload
def lookup(
    sources: Sources | None = None,
    *,
    datasets: str | Iterable[str] = (),
    entries: str | Iterable[str] = (),
    recipients: str | Iterable[str] = (),
    systems: str | Iterable[str] = (),
    aware: When | None = None,
    **options: Unpack[Options],
) -> "BreachSheet": ...
def lookup(
    sources: Sources | None = None,
    *,
    datasets: str | Iterable[str] = (),
    entries: str | Iterable[str] = (),
    recipients: str | Iterable[str] = (),
    systems: str | Iterable[str] = (),
    aware: When | None = None,
    subject: str | None = None,
    **options: Unpack[Options],
) -> "BreachSheet | AccessSheet":
    """The fact sheet for a breach of which we are `aware` since then, or the worksheet for a `subject`."""
    return Project(sources, columns=False, **options).lookup(
        datasets=datasets,
        entries=entries,
        recipients=recipients,
        systems=systems,
        aware=aware,
        subject=subject,
    )


def suggest(sources: Sources | None = None, **options: Unpack[Options]) -> "Suggestions":
    """Propose a classification for each unclassified dataset."""
    return Project(sources, **options).suggest()


def ask(
    sources: Sources | None = None, *, out: StrPath, due: str | date | None = None, **options: Unpack[Options]
) -> list[AnyPath]:
    """Write a workbook of questions for each owner into the folder `out`."""
    return Project(sources, **options).ask(out, due=due)


def inbox(sources: Sources | None = None, *, decided: bool = False, **options: Unpack[Options]) -> "Inbox":
    """What waits for the officer."""
    return Project(sources, **options).inbox(decided=decided)


class _ChoiceAndOptions(Choice, Options):
    pass


def decide(
    ids: str | Iterable[str] = (),
    *,
    by: str,
    sources: Sources | None = None,
    on_problem: Callable[[str], None] | None = None,
    **given: Unpack[_ChoiceAndOptions],
) -> "Decided":
    """Decide the proposals with these `ids`, or something that nobody has proposed. `as_of` is its date."""
    choice: Any = {key: own for key, own in given.items() if key in Choice.__annotations__}
    options: Any = {key: own for key, own in given.items() if key not in choice}
    return Project(sources, **options).decide(ids, by=by, on_problem=on_problem, **choice)


def approve(
    sources: Sources | None = None,
    *,
    by: str,
    entries: str | Iterable[str] = (),
    all_entries: bool = False,
    general_measures: bool = False,
    seen: str | Iterable[str] = (),
    on_problem: Callable[[str], None] | None = None,
    on_open: Callable[[str], None] | None = None,
    **options: Unpack[Options],
) -> AnyPath:
    """Approve entries as they stand. `as_of` is the approval's date."""
    return Project(sources, **options).approve(
        by=by,
        entries=entries,
        all_entries=all_entries,
        general_measures=general_measures,
        seen=seen,
        on_problem=on_problem,
        on_open=on_open,
    )


def notify(
    sources: Sources | None = None,
    *,
    dry_run: bool = False,
    after_failure: bool = False,
    **options: Unpack[Options],
) -> "Notified":
    """Send the officer and the owners what is new to them. A dry run sends and remembers nothing."""
    options["live"] = True
    return Project(sources, **options).notify(dry_run=dry_run, after_failure=after_failure)


def quality(
    sources: Sources | None = None,
    *,
    config: StrPath | None = None,
    domains: str | Iterable[str] = (),
    since: When | None = None,
    until: When | None = None,
    days: int | None = None,
    reading: Reading | None = None,
    lang: str | None = None,
) -> "Quality":
    """Show which datasets were checked, and which were not."""
    return Project(
        sources, columns=False, config=config, since=since, until=until, days=days, reading=reading, lang=lang
    ).quality(domains)


def provenance(
    sources: Sources | None = None,
    *,
    dataset: str,
    depth: int = 10,
    config: StrPath | None = None,
    since: When | None = None,
    until: When | None = None,
    days: int | None = None,
    reading: Reading | None = None,
    lang: str | None = None,
) -> "Chain":
    """Trace a dataset back to the runs and commits that made it."""
    return Project(
        sources, columns=False, config=config, since=since, until=until, days=days, reading=reading, lang=lang
    ).provenance(dataset, depth)


def erasure(
    sources: Sources | None = None,
    *,
    dataset: str,
    depth: int = 10,
    config: StrPath | None = None,
    since: When | None = None,
    until: When | None = None,
    days: int | None = None,
    reading: Reading | None = None,
    lang: str | None = None,
) -> "Reach":
    """Show whether a deletion reached every copy of a dataset."""
    return Project(
        sources, columns=False, config=config, since=since, until=until, days=days, reading=reading, lang=lang
    ).erasure(dataset, depth)

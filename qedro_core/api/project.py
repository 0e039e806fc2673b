"""A project: one set of sources, documents and options, from which any number of reports are drawn."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import date
from functools import partial
from typing import TYPE_CHECKING, TypeVar, Unpack

from msgspec import Struct
from msgspec.structs import replace as replace_members

from qedro_core.api.choice import Choice, check_choice
from qedro_core.api.inputs import Inputs, Need, context_of
from qedro_core.api.options import Options, day_of, document_paths, entity_of, one_or_more
from qedro_core.api.reading import Sources
from qedro_core.documents.attempts import DocumentKind, Failure
from qedro_core.documents.config import CONFIG_NAMES
from qedro_core.documents.settings import Settings
from qedro_core.documents.words.answers import is_answer
from qedro_core.errors import QedroError, UsageError
from qedro_core.evidence.history import History
from qedro_core.model.findings import ordered, reasons
from qedro_core.model.identity import mask
from qedro_core.model.paths import AnyPath, StrPath, path_of
from qedro_core.model.times import When
from qedro_core.record.reading import NOT_READ
from qedro_core.reports.context import Context
from qedro_core.reports.views import view_named
from qedro_core.stored.writing import checked_language, path_to_write
from qedro_core.wording import translatable

if TYPE_CHECKING:
    from qedro_core.api.deciding import Decided
    from qedro_core.api.notifying import Notified
    from qedro_core.api.snapshot import Snapshot
    from qedro_core.record.inbox.proposal import Proposal
    from qedro_core.record.record import Record
    from qedro_core.reports.erasure.reach import Reach
    from qedro_core.reports.events import Events
    from qedro_core.reports.inbox import Inbox
    from qedro_core.reports.lookup.access_sheet import AccessSheet
    from qedro_core.reports.lookup.breach_sheet import BreachSheet
    from qedro_core.reports.provenance.chain import Chain
    from qedro_core.reports.quality.quality import Quality
    from qedro_core.reports.register_update import RegisterUpdate
    from qedro_core.reports.suggest import Suggestions
    from qedro_core.reports.views import AnyView

R = TypeVar("R", bound=Struct)

_WITHOUT_A_RECORD: tuple[DocumentKind, ...] = ("vocabulary", "catalog", "survey", "review")
_CONFIG_LEFT_OUT = "the whole config was left out, with its rules and the documents that it names"
_WINDOW_ONLY, _WITH_COLUMNS, _ALL_HISTORY = Need(), Need(columns=True), Need(earlier_events=True)


class Project:
    """Reads its events once, when they are first needed. Each call sees the documents as they are then.

    Several threads may use one project. They take turns.
    With `columns=False`, column lineage is not read until a suggestion needs it.
    """

    def __init__(
        self, sources: Sources | None = None, *, columns: bool = True, **options: Unpack[Options]
    ) -> None:
        self._inputs = Inputs(sources, options, columns=columns)

    @classmethod
    def _of(cls, inputs: Inputs) -> "Project":
        project = cls.__new__(cls)
        project._inputs = inputs
        return project

    def ropa(
        self, view: str = "art30", *, controller: str | None = None, previous: StrPath | None = None
    ) -> "AnyView":
        """The Art. 30 record, in one of its views. `controller` takes the place of the project's.

        `previous` is a seal or a JSON record, since which the view `status` shows the changes.
        """
        drawing = view_named(view)
        if previous is not None and view != "status":
            raise UsageError(
                "--previous only has an effect with --view status: add that, or use `qedro diff`"
            )
        with self._inputs.lock:
            settings = self._inputs.settings()
            counts = view == "authority" and settings.reviews and not settings.is_before_decisions
            record, context = self._record(
                settings, _WITH_COLUMNS if counts else _WINDOW_ONLY, controller=controller
            )
            if previous is not None:
                from qedro_core.api.comparisons import status_since

                return status_since(previous, record, settings, context)
            if counts:
                context = replace(context, waiting=len(self._proposals(record)))
            return replace_members(drawing(record), context=context)

    def snapshot(self, lang: str | None = None) -> "Snapshot":
        """The record as it is now, for showing it page by page. It is the same object until that changes.

        A document or a source that cannot be read is left out, and named under its `unread`.
        """
        from qedro_core.api.snapshot import Snapshot

        inputs = self._inputs
        with inputs.lock:
            settings = self._what_can_be_read()
            record, context = self._record_despite_failures(settings, Need(columns=True, may_be_empty=True))
            language = checked_language(lang or context.language)
            proposals = self._proposals(record)
            return inputs.keep(
                ("snapshot", language), id(record), lambda: Snapshot(record, proposals, context, language)
            )

    def check_config(self) -> None:
        """Raises UsageError if the config cannot be read, whether or not its registers and reviews can."""
        with self._inputs.lock:
            self._inputs.settings(needs=(), with_registers=False)

    def controllers(self) -> list[str]:
        """The ids of the legal entities under `controllers:` in the config."""
        with self._inputs.lock:
            return list(self._inputs.settings().controllers)

    def suggest(self) -> "Suggestions":
        """Propose a classification for each unclassified dataset."""
        from qedro_core.reports.suggest import build_suggestions

        with self._inputs.lock:
            record, context = self._record(self._inputs.settings(), _WITH_COLUMNS)
            return replace_members(build_suggestions(record), context=context)

    def ask(self, out: StrPath, *, due: str | date | None = None) -> list[AnyPath]:
        """Write a workbook of questions for each owner into the folder `out`.

        With `due`, a note of who was asked goes into the folder of reviews, for the inbox.
        """
        from qedro_core.stored.reviews import write_round

        folder, day = path_to_write(out), None if due is None else day_of(due, "--due")
        with self._inputs.lock:
            settings = self._inputs.settings()
            if day and not settings.reviews:
                raise UsageError("--due needs a folder for the answers: add 'reviews: FOLDER' to the config")
            if day and day < self._inputs.today:
                raise UsageError(f"--due is {day}, which is before {self._inputs.today}")
            record, context = self._record(settings, _WITH_COLUMNS)
            return write_round(record, folder, context.language, day)

    def inbox(self, *, decided: bool = False) -> "Inbox":
        """What waits for the officer. With `decided`, also the decisions that were made."""
        from qedro_core.reports.inbox import build_inbox

        with self._inputs.lock:
            record, context = self._record(self._inputs.settings(), _WITH_COLUMNS)
            return replace_members(build_inbox(record, with_decided=decided), context=context)

    def decide(
        self,
        ids: str | Iterable[str] = (),
        *,
        by: str,
        controller: str | None = None,
        on_problem: Callable[[str], None] | None = None,
        **choice: Unpack[Choice],
    ) -> "Decided":
        """Decide the proposals with these `ids`, or something that nobody has proposed.

        It raises ChangedError, and writes nothing, if what is decided has changed since it was listed.
        """
        from qedro_core.api.deciding import decide

        wanted = one_or_more(ids)
        check_choice(wanted, choice)
        with self._inputs.lock:
            record = self._record_to_sign(by, controller, on_problem)
            waiting = self._proposals(record) if wanted or choice.get("all_answers") else ()
            return decide(record, waiting, " ".join(by.split()), wanted, choice)

    def approve(
        self,
        *,
        by: str,
        entries: str | Iterable[str] = (),
        all_entries: bool = False,
        general_measures: bool = False,
        seen: str | Iterable[str] = (),
        controller: str | None = None,
        on_problem: Callable[[str], None] | None = None,
        on_open: Callable[[str], None] | None = None,
    ) -> AnyPath:
        """Approve entries as they stand, in a new file in the folder of reviews.

        `on_problem` is called with a sentence for what could not be read, and `on_open` with one for each
        open item, waiting proposal and entry that is passed over. `seen` has the digests that were shown.
        """
        from qedro_core.api.deciding import approve, approve_measures

        wanted = one_or_more(entries)
        if bool(wanted) + all_entries + general_measures != 1:
            raise UsageError("say what to approve: give either --entry ID or --all, or --general-measures")
        with self._inputs.lock:
            record = self._record_to_sign(by, controller, on_problem)
            if general_measures:
                return approve_measures(record, " ".join(by.split()))
            return approve(
                record,
                self._proposals(record),
                " ".join(by.split()),
                wanted,
                one_or_more(seen),
                on_open or (lambda _: None),
            )

    def notify(self, *, dry_run: bool = False, after_failure: bool = False) -> "Notified":
        """Send the officer and the owners what is new to them. A dry run sends and remembers nothing.

        `after_failure` says that archiving or surveying has failed, which the record cannot show.
        """
        from qedro_core.api.notifying import notify

        def build() -> "tuple[Record, list[Proposal]]":
            record, _ = self._record(self._inputs.settings(), _WITH_COLUMNS)
            return record, self._proposals(record)

        with self._inputs.lock:
            day_of(self._inputs.options.get("as_of"))
            if self._inputs.options.get("controller") is not None or not self._inputs.window.is_live:
                raise UsageError("notify needs a project with live=True, and with no controller")
            return notify(
                self._inputs.settings(needs=()), build, dry_run=dry_run, after_failure=after_failure
            )

    def check_addresses(self) -> list[str]:
        """A sentence for each address in the config to which nothing could be sent from here."""
        from qedro_core.api.notifying import unusable_addresses

        with self._inputs.lock:
            return unusable_addresses(self._inputs.settings(needs=(), with_registers=False))

    def update_register(self, path: StrPath, *, out: StrPath | None = None) -> "RegisterUpdate":
        """Write a copy of one of the project's registers, with what was decided in its cells.

        Without `out`, it only lists the cells that would change.
        """
        from qedro_core.api.updating import check_target, write_updated_copy

        target = None if out is None else path_to_write(out)
        if target:
            check_target(path_of(path), target)
        with self._inputs.lock:
            if self._inputs.options.get("controller") is not None:
                raise UsageError("a register is updated as a whole: leave out --controller")
            record, context = self._record(self._inputs.settings())
            return write_updated_copy(record, context, path_of(path), target)

    def _proposals(self, record: "Record") -> "list[Proposal]":
        from qedro_core.record.inbox.proposals import proposals_of

        # What is kept holds on to the record, so no later one can have its id.
        return self._inputs.keep(
            ("proposals", record.entity), id(record), lambda: (record, proposals_of(record))
        )[1]

    def _record_to_sign(
        self, by: str, controller: str | None, on_problem: Callable[[str], None] | None
    ) -> "Record":
        settings, today = self._inputs.settings(), self._inputs.today
        if not is_answer(by):
            raise UsageError(
                f"--by needs the name of the person who decides, not '{by}'",
                wording=translatable("'{text}' is no name.", text=by),
            )
        if today > day_of(None):
            raise UsageError(f"nothing can be approved or decided in the future, and --as-of is {today}")
        if not settings.reviews:
            raise UsageError("approvals and decisions need a folder: add 'reviews: FOLDER' to the config")
        record, _ = self._record(settings, _WITH_COLUMNS, controller=controller)
        if on_problem:
            for reason in reasons(found for found in ordered(record.findings) if found.code in NOT_READ):
                on_problem(reason)
        return record

    def lookup(
        self,
        *,
        datasets: str | Iterable[str] = (),
        entries: str | Iterable[str] = (),
        recipients: str | Iterable[str] = (),
        systems: str | Iterable[str] = (),
        aware: When | None = None,
        subject: str | None = None,
    ) -> "BreachSheet | AccessSheet":
        """The fact sheet for a breach of which we are `aware` since then, or the worksheet for a `subject`.

        Data stays where it is after its job last ran, so `since` leaves nothing out. This is for
        emergencies, so a document or a source that cannot be read is named, and the rest answers.
        """
        from qedro_core.api.incidents import parties_named, time_limit_from
        from qedro_core.reports.lookup.access import access_sheet
        from qedro_core.reports.lookup.breach import breach_sheet

        names, ids, people = one_or_more(datasets), one_or_more(entries), (subject or "").strip()
        parties, limit = parties_named(recipients, systems), None if aware is None else time_limit_from(aware)
        if bool(names or ids or parties) == bool(people) or (people and limit):
            raise UsageError(
                "give --dataset, --entry, --recipient or --system for a breach, perhaps with --aware, "
                "or else --subject for an access request"
            )
        with self._inputs.lock:
            # A developer's copy is a copy, so every environment counts.
            settings = replace(self._what_can_be_read(), environments=())
            since_ignored = self._inputs.window.since is not None
            try:
                record, context = self._record_despite_failures(settings, _ALL_HISTORY)
                settings = replace(settings, unreadable=record.unreadable)
                if people:
                    return replace_members(
                        access_sheet(record, people, since_ignored=since_ignored), context=context
                    )
                return replace_members(
                    breach_sheet(record, names, ids, parties, limit, since_ignored=since_ignored),
                    context=context,
                )
            except UsageError as error:
                # What was asked for may stand in just that document.
                raise UsageError(
                    "\n".join((*(own.cause for own in settings.unreadable), str(error))),
                    wording=error.wording,
                ) from None

    def events(self) -> "Events":
        """Say whether the lineage is readable."""
        from qedro_core.reports.events import build_events

        with self._inputs.lock:
            settings = self._inputs.settings(["vocabulary"], with_registers=False)
            if (
                self._inputs.given is not None
            ):  # They may have nothing to do with the config's names and environments.
                settings = Settings(language=settings.language, quiet_after=settings.quiet_after)
            return self._from_history(build_events, settings)

    def quality(self, domains: str | Iterable[str] = ()) -> "Quality":
        """Show which datasets were checked, and which were not."""
        from qedro_core.reports.quality.build import build_quality

        with self._inputs.lock:
            settings = self._inputs.settings(_WITHOUT_A_RECORD, with_registers=False)
            return self._from_history(
                partial(build_quality, settings=settings, wanted=sorted(set(one_or_more(domains)))), settings
            )

    def provenance(self, dataset: str, depth: int = 10) -> "Chain":
        """Trace a dataset back to the runs and commits that made it."""
        from qedro_core.reports.provenance.build import build_chain

        return self._traced(build_chain, dataset, depth)

    def erasure(self, dataset: str, depth: int = 10) -> "Reach":
        """Show whether a deletion reached every copy of a dataset."""
        from qedro_core.reports.erasure.build import build_reach

        return self._traced(build_reach, dataset, depth)

    def _traced(self, build: Callable[[History, Settings, str, int], R], dataset: str, depth: int) -> R:
        """A developer's copy is a copy, and their write is a write, so every environment counts here."""
        with self._inputs.lock:
            settings = replace(
                self._inputs.settings(_WITHOUT_A_RECORD, with_registers=False), environments=()
            )
            if depth < 1:
                raise UsageError(f"--depth must be at least 1, not {depth}")
            return self._from_history(
                lambda history: build(history, settings, dataset, depth), settings, _ALL_HISTORY
            )

    def _from_history(
        self, build: Callable[[History], R], settings: Settings, need: Need = _WINDOW_ONLY
    ) -> R:
        settled = self._inputs.settled(settings, self._inputs.window, need)
        return replace_members(build(settled.history), context=context_of(settings, settled))

    def _record(
        self, settings: Settings, need: Need = _WINDOW_ONLY, *, controller: str | None = None
    ) -> tuple["Record", Context]:
        inputs = self._inputs
        # A wrong option fails before any event is read.
        day_of(inputs.options.get("as_of"))
        entity = entity_of(inputs.options.get("controller") if controller is None else controller, settings)
        window = replace(inputs.window, since=None) if need.earlier_events else inputs.window
        settled = inputs.settled(settings, window, need)
        context = context_of(settings, settled)
        only = entity or (settings.default_controller if len(settings.controllers) == 1 else None)
        context = replace(context, language=settings.languages.get(only or "", context.language))
        return inputs.record(settings, settled.history, entity), context

    def _what_can_be_read(self) -> Settings:
        document_paths(self._inputs.options)
        try:
            return self._inputs.settings(needs=())
        except QedroError as error:
            rest = self._inputs.settings(needs=(), with_config=False)
            config = self._inputs.options.get("config") or next(filter(os.path.exists, CONFIG_NAMES), "")
            return replace(
                rest,
                unreadable=(
                    Failure(str(config), f"{_CONFIG_LEFT_OUT}: {error}", error.wording),
                    *rest.unreadable,
                ),
            )

    def _record_despite_failures(self, settings: Settings, need: Need) -> tuple["Record", Context]:
        try:
            return self._record(settings, need._replace(despite_failures=True))
        except QedroError as error:
            if not need.may_be_empty and (
                isinstance(error, UsageError) or not (settings.registers or settings.surveys)
            ):
                raise
            alone = Project._of(
                Inputs(None, self._inputs.options | {"reading": None}, window=self._inputs.window)
            )
            given = self._inputs.sources(settings)
            places: Iterable[object] = given if isinstance(given, list | tuple) else [given]
            failure = Failure(
                mask(", ".join(map(str, places)), address=True), str(error), error.wording, True
            )
            return alone._record(
                replace(settings, sources=(), unreadable=(*settings.unreadable, failure)), need
            )

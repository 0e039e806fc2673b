"""The status for management. Its lists are cut to fit two pages, and a spreadsheet has them whole."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from typing import ClassVar, Literal

from msgspec import Struct
from msgspec.structs import astuple, replace

from qedro_core.documents.glossary import own_words
from qedro_core.documents.settings import Controller
from qedro_core.model import document as doc
from qedro_core.model.findings import Finding, in_words
from qedro_core.model.printing import capitalised
from qedro_core.reports import cells
from qedro_core.reports.cells import column, line
from qedro_core.reports.derived import Derived
from qedro_core.reports.diff.comparison import Compared
from qedro_core.reports.diff.differences import Difference
from qedro_core.reports.diff.tables import names_of, sentences_of
from qedro_core.reports.for_the_officer import for_the_officer
from qedro_core.reports.purposes.entry_cells import day_cell, shown_title
from qedro_core.reports.record_cells import one_of_several
from qedro_core.wording import Message, say, say_count, some

DAYS_AHEAD = 90
_MOST_DEPARTMENTS, _MOST_DUE, _MOST_KINDS, _MOST_CHANGES = 20, 6, 6, 6
_LONGEST_NAME, _LONGEST_TITLE, _LONGEST_CHANGE = 44, 50, 180


class Counts(Struct, frozen=True, kw_only=True):
    entries: int
    stated: int
    """The entries in which no item is blank."""
    checked: int
    """Those that a person has approved as they stand."""
    stated_and_checked: int
    open_items: int
    overdue: int
    """The entries whose review was due before today."""


class Department(Struct, frozen=True, kw_only=True):
    controller: str | None
    owner: str | None
    counts: Counts


class Due(Struct, frozen=True, kw_only=True):
    kind: Literal["review", "general measures", "answers"]
    on: date
    owner: str | None
    entries: tuple[str, ...] = ()
    """Their titles."""


class OpenKind(Struct, frozen=True, kw_only=True):
    """The open items and findings of one kind."""

    codes: tuple[str, ...]
    count: int
    entries: tuple[str, ...]
    """Their titles."""
    general_measures: int
    """How many are about a controller's general security measures."""
    message: str
    """That of the first."""
    kind: Message


class Changes(Struct, frozen=True, kw_only=True):
    since: Compared
    of_substance: tuple[Difference, ...]
    others: int


class StatusView(Derived, frozen=True, kw_only=True):
    as_of: date
    controller: Controller
    controllers: dict[str, Controller]
    total: Counts
    """Its open items include those that belong to no entry."""
    departments: tuple[Department, ...]
    """Those with the most to do come first."""
    due: tuple[Due, ...]
    weightiest: tuple[OpenKind, ...]
    not_checked: tuple[Finding, ...]
    changes: Changes | None
    findings: tuple[Finding, ...] = ()

    NOT_IN_JSON: ClassVar[tuple[str, ...]] = ("context", "findings")

    def document(self) -> doc.Document:
        total = self.total
        statement = say_count(
            "Every item is stated in {stated} of {count} entry, and a person has checked {checked}. "
            "Open items: {open}. Overdue reviews: {overdue}.",
            "Every item is stated in {stated} of {count} entries, and a person has checked {checked}. "
            "Open items: {open}. Overdue reviews: {overdue}.",
            total.entries,
            stated=total.stated,
            checked=total.checked,
            open=total.open_items,
            overdue=total.overdue,
        )
        names = [own.name for own in self.controllers.values() or [self.controller] if own.name]
        scope = self._scope(say("This counts what is stated and checked. It does not say what is lawful."))
        verdict = self._verdict(statement)
        if verdict.reasons:
            verdict = replace(verdict, reasons=[say("Some reports of the data pipelines could not be read.")])
        document = doc.Document(
            say("Status of the record of processing activities"),
            verdict,
            replace(scope, lines=[own for own in scope.lines if own.key in ("registers", "window")]),
            self,
            self._body,
            [
                line(
                    "controller", say("controller"), str(some(map(own_words, names), 4)) or cells.not_stated()
                ),
                line("as-of", say("date of issue"), day_cell(self.as_of)),
            ],
            opens_with_verdict=True,
            is_brief=True,
        )
        return for_the_officer(document, self.scope, has_signs=False)

    def _body(self) -> list[doc.Block]:
        return [self._departments(), self._weightiest(), self._due(), *self._changes()]

    def _departments(self) -> doc.Table:
        def row(name: str, counts: Counts, *, has_bar: bool = True) -> doc.Row:
            both = counts.stated_and_checked
            bar = [both, counts.stated - both, counts.entries - counts.stated] if has_bar else []
            numbers = counts.entries, counts.stated, counts.checked, counts.open_items, counts.overdue
            return doc.Row([name, *numbers], bar=bar)

        named = [(self._name_of(own), own.counts) for own in self.departments]
        shown = [row(_short_name(name), counts) for name, counts in named[:_MOST_DEPARTMENTS]]
        if rest := [counts for _, counts in named[_MOST_DEPARTMENTS:]]:
            sums = dict(
                zip(Counts.__struct_fields__, map(sum, zip(*map(astuple, rest), strict=True)), strict=True)
            )
            others = say_count("{count} other department", "{count} other departments", len(rest))
            shown.append(row(others, Counts(**sums), has_bar=False))
        last = [row(say("Total"), self.total, has_bar=False)]
        if of_none := self.total.open_items - sum(counts.open_items for _, counts in named):
            last.insert(0, doc.Row([say("The whole record"), "", "", "", of_none, ""]))
        columns = [
            column("owner", say("department")),
            column("entries", say("entries")),
            column("stated", say("stated")),
            column("checked", say("checked")),
            column("open_items", say("open items")),
            column("overdue", say("overdue")),
        ]
        whole = doc.Table(say("By department"), columns, [*(row(*own) for own in named), *last], main=True)
        chart = [say("stated and checked"), say("stated, and not checked"), say("not stated in full")]
        return replace(whole, rows=[*shown, *last], chart=chart, as_grid=whole)

    def _name_of(self, department: Department) -> str:
        name = own_words(department.owner) if department.owner else say("no owner named")
        entity = one_of_several(self.controllers, department.controller)
        return f"{name} ({entity.name or department.controller})" if entity else name

    def _weightiest(self) -> doc.Table:
        def rows(*, is_short: bool) -> list[doc.Row]:
            return [
                doc.Row(
                    [
                        capitalised(str(own.kind)),
                        max(own.count, len(own.entries)),  # One missing column concerns many entries.
                        "; ".join(
                            filter(
                                None,
                                (
                                    say("General security measures") * bool(own.general_measures),
                                    _titles(own.entries, is_short=is_short),
                                ),
                            )
                        )
                        or doc.Absent(say("no single entry")),
                    ]
                )
                for own in self.weightiest
            ]

        columns = [
            column("kind", say("kind")),
            column("count", say("number")),
            column("entries", say("entries")),
        ]
        whole = doc.Table(
            say("The weightiest items"),
            columns,
            rows(is_short=False),
            empty=say("No item is open."),
            intro=" ".join(dict.fromkeys(map(in_words, self.not_checked))),
        )
        return _cut(whole, rows(is_short=True), _MOST_KINDS)

    def _due(self) -> doc.Table:
        def row(due: Due, *, is_short: bool) -> doc.Row:
            what = {
                "review": say("Review of: {entries}", entries=_titles(due.entries, is_short=is_short)),
                "general measures": say("Review of the general security measures"),
                "answers": say("Answers to the questions"),
            }
            day = say("{day} (overdue)", day=due.on) if due.on < self.as_of else say("{day}", day=due.on)
            owner = own_words(due.owner) if due.owner else say("no owner named")
            return doc.Row([day, _short_name(owner) if is_short else owner, what[due.kind]])

        columns = [
            column("due", say("due on")),
            column("owner", say("department")),
            column("what", say("what is due")),
        ]
        whole = doc.Table(
            say("Due within {count} days", count=DAYS_AHEAD),
            columns,
            [row(own, is_short=False) for own in self.due],
            empty=say("Nothing is due. An entry that was never approved has no date for its review."),
        )
        # What is overdue has been counted above, and must not crowd out what lies ahead.
        overdue = [own for own in self.due if own.on < self.as_of]
        ahead = self.due[len(overdue) :]
        first = overdue[: max(_MOST_DUE // 2, _MOST_DUE - len(ahead))]
        return _cut(whole, [row(own, is_short=True) for own in (*first, *ahead)], _MOST_DUE)

    def _changes(self) -> list[doc.Table]:
        if not self.changes:
            return []
        by_activity: dict[str, list[Difference]] = defaultdict(list)
        for found in self.changes.of_substance:
            by_activity[found.activity].append(found)
        names = names_of(self.changes.of_substance)
        said = [(names[key], " ".join(sentences_of(own))) for key, own in by_activity.items()]
        whole = doc.Table(
            say("Changes of substance"),
            [column("entry", say("entry")), column("change", say("difference"))],
            [doc.Row(own) for own in said],
            intro=say("Compared with {record}", record=self.changes.since),
        )
        short = [
            doc.Row([_shortened(name, _LONGEST_TITLE), _shortened(text, _LONGEST_CHANGE)])
            for name, text in said
        ]
        return [_cut(whole, short, _MOST_CHANGES)]


def _short_name(name: str) -> str:
    """Of a department. Those that begin alike differ at their end."""
    if len(name) <= _LONGEST_NAME:
        return name
    start = _LONGEST_NAME * 3 // 5
    return f"{name[:start]}…{name[start + 1 - _LONGEST_NAME :]}"


def _shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[:longest].rsplit(' ', 1)[0]} …"


def _titles(titles: Iterable[str], *, is_short: bool) -> str:
    shown = map(shown_title, titles)
    return (
        str(some((_shortened(own, _LONGEST_TITLE) for own in shown), 2, separator="; "))
        if is_short
        else "; ".join(shown)
    )


def _cut(whole: doc.Table, rows: Sequence[doc.Row], most: int) -> doc.Table:
    intro = whole.intro
    if len(rows[:most]) < len(whole.rows):
        left_out = say(
            "This shows {shown} of {total} rows. The workbook has them all.",
            shown=len(rows[:most]),
            total=len(whole.rows),
        )
        intro = f"{intro} {left_out}".strip()
    return replace(whole, rows=rows[:most], intro=intro, as_grid=whole)

"""The deletion concept, and its document."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import ClassVar

from msgspec import Struct
from msgspec.structs import replace

from qedro_core.documents.glossary import label_of, own_words
from qedro_core.documents.settings import Controller
from qedro_core.documents.words.lists import plain
from qedro_core.documents.words.periods import is_spelt_plainly, period
from qedro_core.model import document as doc
from qedro_core.model.findings import Finding, OpenItem
from qedro_core.model.origins import Origin
from qedro_core.model.placing import Placing
from qedro_core.reports import cells, record_cells
from qedro_core.reports.cells import column, line, line_if, listed
from qedro_core.reports.derived import Derived
from qedro_core.reports.for_the_officer import for_the_officer
from qedro_core.reports.purposes.entry_cells import day_cell, titles_apart
from qedro_core.reports.record_cells import owner_named
from qedro_core.wording import say, say_count, some


class StatedPeriod(Struct, frozen=True, kw_only=True):
    text: str
    """As a person wrote it."""
    start: str | None
    ground: str | None
    """Both are quoted from the text, or from a column of their own."""
    is_understood: bool
    """If not, the text may have a start or a ground that is not quoted."""


class Reported(Struct, frozen=True, kw_only=True):
    """A period that a pipeline or a catalogue gives."""

    period: str
    origin: Origin
    datasets: tuple[str, ...]
    differs: bool
    """A person stated a period, and this is not known to be the same."""


class Keeping(Struct, frozen=True, kw_only=True):
    """One kind of data in one entry."""

    entry: str
    title: str
    owner: str | None
    has_ended: bool
    is_ours: bool
    periods: tuple[StatedPeriod, ...]
    start: str | None
    ground: str | None
    """Both from columns of their own, where nobody stated a period."""
    reported: tuple[Reported, ...]
    without_period: tuple[str, ...]
    """The datasets and declared activities that its periods do not cover."""
    systems: tuple[str, ...]
    """Those of the entry. Not each need hold this kind."""
    datasets: tuple[str, ...]

    @property
    def lacks_a_period(self) -> bool:
        return bool(self.without_period) or not (self.periods or self.reported)

    @property
    def differs(self) -> bool:
        return any(own.differs for own in self.reported)


class KindOfData(Struct, frozen=True, kw_only=True):
    category: str | None
    """None for data of no stated category."""
    entries: tuple[Keeping, ...]


class RetentionView(Derived, frozen=True, kw_only=True):
    as_of: date
    controller: Controller
    controllers: dict[str, Controller]
    kinds: tuple[KindOfData, ...]
    processor_entries: int
    """How many are left out, as they are a processor's and state no period."""
    open_items: tuple[OpenItem, ...]
    findings: tuple[Finding, ...] = ()

    NOT_IN_JSON: ClassVar[tuple[str, ...]] = ("context", "findings")

    def document(self) -> doc.Document:
        limits = say(
            "The periods stand as they were written. This does not show that they are lawful, "
            "or that anything was deleted."
        )
        left_out = line_if("processor", say("entries as a processor, left out"), self.processor_entries)
        document = doc.Document(
            say("Deletion concept"),
            self._verdict(" ".join(self._sentences())),
            self._scope(limits, left_out),
            self,
            self._body,
            [
                *record_cells.head_lines(self.controller, self.controllers),
                line("as-of", say("date of issue"), day_cell(self.as_of)),
            ],
            opens_with_verdict=True,
        )
        return for_the_officer(document, self.scope)

    def _sentences(self) -> Iterator[str]:
        lacking = sum(any(own.lacks_a_period for own in kind.entries) for kind in self.kinds)
        if self.kinds and not lacking:
            yield say("Every kind of data has a period.")
        else:
            yield say_count(
                "A period is missing for {lacking} of {count} kind of data.",
                "A period is missing for {lacking} of {count} kinds of data.",
                len(self.kinds),
                lacking=lacking,
            )
        if differing := sum(any(own.differs for own in kind.entries) for kind in self.kinds):
            yield say_count(
                "For {count} kind, a pipeline reports another period.",
                "For {count} kinds, a pipeline reports another period.",
                differing,
            )
        if to_check := len({entry for entry, _ in self._to_check}):
            yield say_count(
                "In {count} entry the period is still to be checked.",
                "In {count} entries the period is still to be checked.",
                to_check,
            )

    @property
    def _to_check(self) -> set[tuple[str | None, str]]:
        """Each such text, with its entry."""
        items = (item for item in self.open_items if item.code in ("to-check", "retention-not-a-period"))
        return {(item.entry, text) for item in items for text in item.aspects or [""]}

    def _body(self) -> list[doc.Block]:
        """Entries that keep a kind equally long share a row, and so do the kinds of the same entries."""
        titles = titles_apart({own.entry: own.title for kind in self.kinds for own in kind.entries})
        named = sorted(((_name_of(kind), kind) for kind in self.kinds), key=lambda pair: plain(pair[0]))
        shared: dict[tuple[Keeping, ...], list[str]] = defaultdict(list)
        for name, kind in named:
            alike: dict[object, list[Keeping]] = defaultdict(list)
            for own in kind.entries:
                reported = frozenset((one.period, one.differs) for one in own.reported)
                alike[own.periods, own.start, own.ground, reported, own.lacks_a_period].append(own)
            for group in alike.values():
                shared[tuple(group)].append(name)
        columns = [
            column("data_category", say("kind of data")),
            column("retention", say("period")),
            column("start", say("start")),
            column("ground", say("ground")),
            column("reported", say("reported by pipelines"), optional=True),
            column("entry", say("entry"), filters=True),
            column("systems", say("systems"), optional=True),
            column("datasets", say("datasets"), optional=True),
            column("owner", say("owner"), filters=True),
        ]
        to_check = self._to_check
        each = [_row([name], [own], titles, to_check) for name, kind in named for own in kind.entries]
        whole = doc.Table(
            say("Periods by kind of data"), columns, each, empty=say("No activity was found."), main=True
        )
        rows = [_row(names, group, titles, to_check) for group, names in shared.items()]
        return [replace(whole, rows=rows, as_grid=whole)]


def _name_of(kind: KindOfData) -> str:
    return label_of("data_category", kind.category) if kind.category else say("data of no stated category")


def _in_words(text: str) -> str:
    """A code such as `7y` is spelt out. A person's words stay."""
    return label_of("retention", text) if period(text) and is_spelt_plainly(text) else own_words(text)


def _part(periods: Sequence[StatedPeriod], name: str) -> doc.Cell:
    """It is not stated only if nothing is left of the text that could state it."""
    is_translated = any(own_words(own.text) != own.text for own in periods)
    texts = () if is_translated else (text for own in periods if (text := getattr(own, name)))
    see_period = doc.Absent(say("see the period"), key="see-period")
    is_known = not is_translated and all(own.is_understood for own in periods)
    return _stacked(texts, cells.not_stated() if is_known else see_period)


def _stacked(texts: Iterable[doc.Cell], otherwise: doc.Absent) -> doc.Cell:
    return listed(dict.fromkeys(texts), otherwise, stacked=True)


def _title_of(keeping: Keeping, titles: Mapping[str, str]) -> str:
    title = titles[keeping.entry]
    if not keeping.is_ours:
        return say("{entry} (controller not settled)", entry=title)
    return say("{entry} (has ended)", entry=title) if keeping.has_ended else title


def _row(
    names: Sequence[str],
    group: Sequence[Keeping],
    titles: Mapping[str, str],
    to_check: set[tuple[str | None, str]],
) -> doc.Row:
    first = group[0]
    periods: list[doc.Cell] = [_in_words(own.text) for own in first.periods]
    if not periods:
        periods = [doc.Sourced(_in_words(own.period), own.origin) for own in first.reported]
    if uncovered := [name for own in group for name in own.without_period]:
        periods.append(doc.Absent(say("not stated for {holders}", holders=some(dict.fromkeys(uncovered)))))
    texts = ("", *(own.text for own in first.periods), *(own.period for own in first.reported))
    if any((own.entry, text) in to_check for own in group for text in texts):
        periods.append(doc.Absent(say("still to be checked"), key="to-check"))
    by_period: dict[tuple[str, bool], dict[str, None]] = defaultdict(dict)
    for reported in (one for own in group for one in own.reported):
        by_period[reported.period, reported.differs] |= dict.fromkeys(reported.datasets)
    of_pipelines = (
        doc.Sourced(
            say("{period} in {datasets}", period=_in_words(text), datasets=some(held)),
            Origin.DECLARED,
            say("differs") * differs,
        )
        for (text, differs), held in by_period.items()
    )
    problem = say("a pipeline reports another period") if first.differs else ""
    return doc.Row(
        [
            doc.Items(names, stacked=True),
            _stacked(periods, cells.not_stated()),
            first.start or _part(first.periods, "start"),
            first.ground or _part(first.periods, "ground"),
            _stacked(of_pipelines, cells.none_reported()),
            _stacked((_title_of(own, titles) for own in group), cells.none()),
            _stacked((own_words(name) for own in group for name in own.systems), cells.not_stated()),
            _stacked(sorted({name for own in group for name in own.datasets}), cells.none_reported()),
            _stacked((owner_named(own.owner) for own in group), cells.none()),
        ],
        placing=Placing(
            problem=problem or (say("no retention period stated") if first.lacks_a_period else "")
        ),
    )

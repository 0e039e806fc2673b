"""Gives each answer, decision and approval to its subject, and accounts for those that find none."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import date
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace as replace_members

from qedro_core.documents.entries import WrittenEntry
from qedro_core.documents.reviews.decision_files import Decision
from qedro_core.documents.reviews.entry_names import EntryName
from qedro_core.documents.reviews.stored_values import restored
from qedro_core.documents.reviews.values import FORMAT, Answer, GivenApproval, Reviews, Unclear
from qedro_core.documents.settings import Settings
from qedro_core.model.fields import DETAILS, REMARK, DetailsKind, field_for
from qedro_core.model.findings import Finding, OpenItem, Subject
from qedro_core.model.statements import Statements
from qedro_core.model.values import Values
from qedro_core.record.directory import EntryKey
from qedro_core.record.findings import REVIEW_NOT_USED
from qedro_core.record.open_items import ANSWER_UNCLEAR
from qedro_core.record.reviews.decided_rows import added_rows, decided_row, with_decided
from qedro_core.record.reviews.decided_values import Said
from qedro_core.record.reviews.decisions import Decisions
from qedro_core.record.reviews.earlier_approvals import RowsByContent
from qedro_core.record.reviews.names import EntryNames, NamedEntry, StoredNames
from qedro_core.record.reviews.review_items import review_gaps
from qedro_core.record.reviews.subjects import SubjectReview
from qedro_core.record.reviews.wording import answer_in_words
from qedro_core.wording import translatable


class Review:
    """`settings` has the controllers as they were decided. The rows come before the other entries."""

    def __init__(self, settings: Settings, today: date) -> None:
        self.reviews = reviews = settings.reviews or Reviews(Path())
        self.decisions, self.today = Decisions(reviews.decisions), today
        self.entries: dict[EntryKey, NamedEntry] = {}
        """By the keys that they have in the record."""
        self.of_entries: dict[NamedEntry, SubjectReview] = {}
        self.of_datasets: dict[str, SubjectReview] = {}
        self.found: dict[EntryName, NamedEntry | None] = {}
        self.about_names: dict[EntryName, Said] = defaultdict(Said)
        self._about: dict[tuple[str, str], Said] = defaultdict(Said)
        self._used_datasets: set[str] = set()
        self._old_approvals = [
            own for own in reviews.approvals if own.source == "file" and own.format < FORMAT
        ]
        self._signatures = {(own.by, own.on) for own in reviews.approvals}
        self.dealt_with = {seen for answer in reviews.answers for seen in answer.shown.seen}
        """What a later workbook of the format 1 or 2 asked about again, and got an answer to."""
        for answer in reviews.answers:
            self._said(answer.name, answer.topic.kind, answer.topic.subject).answers.append(answer)
        for unclear in {own.id: own for own in reviews.unclear if own.old_id not in self.dealt_with}.values():
            self._said(unclear.name, "record", "").unclear.append(unclear)
        for approval in reviews.approvals:
            self.about_names[approval.name].approvals.append(approval)
        for decision in self.decisions.standing:
            subject = "" if decision.about == "record" else decision.subject
            self._said(decision.entry, decision.about, subject).decisions.append(decision)
        # These are only listed, in an entry's history.
        for name in filter(
            None, (*(own.entry for own in self.decisions.all), *(own.name for own in reviews.unclear))
        ):
            self.about_names.setdefault(name, Said())
        self.of_the_record = self._about["record", ""]
        self.of_controllers = dict(self._controllers(settings))
        written = {
            name: with_decided(
                settings.written_controllers.get(name, Statements()),
                own.decided.values(),
                Subject("controller", name),
            )
            for name, own in self.of_controllers.items()
        }
        self.settings = replace(settings, written_controllers=written)
        self.names = EntryNames({}, StoredNames(), self.settings)

    def _said(self, name: EntryName | None, about: str, subject: str) -> Said:
        return self.about_names[name] if name else self._about[about, subject]

    def _joined(self, parts: Iterable[Said]) -> Said:
        whole = Said()
        for part in parts:
            whole.answers += part.answers
            whole.unclear += part.unclear
            whole.approvals += part.approvals
            whole.decisions += part.decisions
        whole.decisions.sort(key=lambda own: self._order[id(own)])
        return whole

    @cached_property
    def _order(self) -> dict[int, int]:
        return {id(own): place for place, own in enumerate(self.decisions.standing)}

    def _without_a_name(self, about: str, subjects: Iterable[str]) -> Said:
        said = self._joined(self._about[about, own] for own in subjects if (about, own) in self._about)
        said.approvals = self._old_approvals if said.answers else []
        return said

    def _controllers(self, settings: Settings) -> Iterator[tuple[str, SubjectReview]]:
        default = settings.default_controller or ""
        for name in dict.fromkeys((*settings.written_controllers, default)):
            # The default controller keeps what was said of it before the config had `controllers:`.
            said = self._without_a_name("controller", {name, ""} if name == default else [name])
            written = settings.written_controllers.get(name, Statements())
            yield (
                name,
                SubjectReview("controller", name, said, written.values, self.decisions, settings, self.today),
            )

    def subjects_of(self, kind: str) -> list[str]:
        """The datasets, recipients or systems that the reviews name."""
        return [subject for about, subject in self._about if about == kind]

    def of_details(
        self, kind: DetailsKind, name: str, spellings: Iterable[str], documents: Callable[[str], Values]
    ) -> SubjectReview:
        said = self._without_a_name(kind, spellings)
        return SubjectReview(kind, name, said, documents, self.decisions, self.settings, self.today)

    def of_dataset(
        self, name: str, spellings: Iterable[str], documents: Callable[[str], Values]
    ) -> SubjectReview:
        said = self._without_a_name("dataset", spellings)
        self._used_datasets.update(spellings)
        self.of_datasets[name] = SubjectReview(
            "dataset", name, said, documents, self.decisions, self.settings, self.today
        )
        return self.of_datasets[name]

    def added_rows(self) -> Iterable[WrittenEntry]:
        settled = {own for approval in self.reviews.approvals for own in approval.settled}
        return added_rows(self.decisions.standing, settled, self.settings)

    def decided_rows(self, rows: Mapping[EntryKey, WrittenEntry]) -> list[WrittenEntry]:
        links = {
            key: own.entry if own.action == "same" else None
            for own in self.decisions.standing
            if own.action in ("same", "reject")
            for key in own.settles
        }
        changes = [
            (own.entry, replace_members(own.entry, **{key: value.text}))
            for own in self.decisions.all
            for key, values in ({own.field: own.values} if own.action == "set" else own.fields).items()
            if own.entry and key in ("title", "purpose")
            for value in restored(key, values)
        ]
        self.names = EntryNames(rows, StoredNames(self.about_names, links, changes), self.settings)
        self._hand_out(self.names.rows)
        return [
            decided_row(row.written, self.of_entries[row], row.written.review.taken_over)
            for row in self.names.rows
        ]

    def meet(self, rows: Iterable[EntryKey], others: Mapping[EntryKey, WrittenEntry]) -> None:
        """`rows` are the keys that the decided rows were given, in their order."""
        added = self.names.add_others(others)
        self._hand_out(added)
        self.entries = dict(zip((*rows, *others), (*self.names.rows, *added), strict=True))

    def _hand_out(self, entries: list[NamedEntry]) -> None:
        by_content = RowsByContent(self.names, self._old_approvals, self.settings.vocabulary)
        parts: dict[NamedEntry | None, list[Said]] = defaultdict(list)
        for name, said in self.about_names.items():
            if self.found.get(name) is None:
                found = self.names.find(name)
                if not found and said.approvals and self.names.is_known_by_id_alone(name):
                    found = by_content.find(said.approvals[0])
                self.found[name] = found
                parts[found].append(said)
        for entry in entries:
            written = entry.written
            self.of_entries[entry] = SubjectReview(
                "entry",
                "",
                self._joined(parts.get(entry, ())),
                written.statements.values,
                self.decisions,
                self.settings,
                self.today,
                written,
            )

    def of_entry(self, key: EntryKey) -> SubjectReview:
        return self.of_entries[self.entries[key]]

    def name_of(self, key: EntryKey) -> EntryName:
        """The name by which a new file refers to the entry."""
        return self._names_to_store[self.entries[key]]

    @cached_property
    def _names_to_store(self) -> dict[NamedEntry, EntryName]:
        return self.names.names_to_store(self.found)

    @cached_property
    def taken_over(self) -> set[str]:
        """The ids of the decisions that were written into any row."""
        return {own for row in self.names.rows for own in row.written.review.taken_over}

    def has_copied_approval(self, key: EntryKey) -> bool:
        """Whether its row's approval was only copied there, by `register --update` or with another row."""
        entry = self.entries[key]
        row = entry.written.review
        is_a_copy = row.permanent_id and not entry.name.has_permanent_id and self.names.is_a_copy(entry)
        return bool(row.approval) and (row.approval in self._signatures or bool(is_a_copy))

    def can_be_told_apart(self, key: EntryKey) -> bool:
        return self.names.find(self.name_of(key)) is self.entries[key]

    @cached_property
    def _listed(
        self,
    ) -> tuple[dict[NamedEntry | None, list[Decision]], dict[NamedEntry | None, list[Unclear]]]:
        decisions, refusals = defaultdict(list), defaultdict(list)
        for decision in self.decisions.all:
            decisions[self.found[decision.entry] if decision.entry else None].append(decision)
        for unclear in self.reviews.unclear:
            if unclear.refused_on and unclear.name:
                refusals[self.found[unclear.name]].append(unclear)
        return decisions, refusals

    def every_decision_on(self, key: EntryKey) -> list[Decision]:
        """Also those that were withdrawn."""
        return self._listed[0].get(self.entries[key], [])

    def refusals_of(self, key: EntryKey) -> list[Unclear]:
        return self._listed[1].get(self.entries[key], [])

    def unclear_of_the_record(self) -> list[Unclear]:
        return [own for own in self.of_the_record.unclear if not self.decisions.settling(own.id)]

    def open_items(self) -> Iterator[OpenItem]:
        """Those that belong to no entry."""
        for review in self.of_controllers.values():
            gaps = review_gaps(review, lambda _: (), self.settings.vocabulary)
            yield from (gap.kind.of(None, gap.what, field=REMARK) for gap in gaps)
        for unclear in self.unclear_of_the_record():
            yield ANSWER_UNCLEAR.of(None, unclear.what.filled(place=unclear.place))

    def without_an_entry(self) -> dict[EntryName, Said]:
        """What is said of rows that cannot be found, unless the officer has said that they are gone."""
        return {
            name: said
            for name, said in self.about_names.items()
            if not self.found[name] and not self.names.is_gone(name)
        }

    def not_used(self, entity: str | None = None) -> Iterator[Finding]:
        """With an `entity`, without what is said of another's entries."""
        others = self.of_controllers.keys() - {entity, ""} if entity else ()
        for place in self.reviews.passed_over:
            what = translatable(
                "{place} is neither a workbook nor an approval, and was not read.", place=place
            )
            yield REVIEW_NOT_USED.about("place", place, what)
        lost = [
            (str(name), said)
            for name, said in self.without_an_entry().items()
            if name.controller not in others
        ]
        for (about, subject), said in self._about.items():
            known = self._used_datasets if about == "dataset" else {"", *self.of_controllers}
            lost += [(subject, said)] if subject not in known and about not in DETAILS else ()
        for subject, said in lost:
            answers = (own for own in said.answers if not self.decisions.settling(own.id))
            values = (own for own in said.decisions if own.action in ("set", "join"))
            for listed in (answers, values, said.approvals):
                yield from (_not_used(subject, own) for own in listed)
        for approval in self.reviews.approvals:
            if approval.on > self.today and self.found[approval.name]:
                what = translatable(
                    "{place}: the approval of '{subject}' is dated {on}, which is after {today}, "
                    "and is refused.",
                    place=approval.place,
                    subject=str(approval.name),
                    on=approval.on,
                    today=self.today,
                )
                yield REVIEW_NOT_USED.about("place", approval.place, what)


def _not_used(subject: str, said: Answer | Decision | GivenApproval) -> Finding:
    if isinstance(said, Answer):
        what = translatable(
            "{place}: this record has no '{subject}', so the answer {answer} about {field} is not used.",
            answer=answer_in_words(said),
            field=field_for(said.topic.field).title,
        )
    elif isinstance(said, Decision):
        what = translatable("{place}: this record has no '{subject}', so a decision about it is not used.")
    else:
        what = translatable("{place}: this record has no '{subject}', so its approval is not used.")
    return REVIEW_NOT_USED.about("place", said.place, what.filled(place=said.place, subject=subject))

"""Puts topics into one short message. Call it in the language being drawn.

A message leaves the organisation's own systems. So its only texts from users are the names of entries,
owners and controllers, and the vocabulary's terms. Its subject has none.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from qedro_core.documents.glossary import label_of, own_words
from qedro_core.documents.settings import Settings
from qedro_core.model.fields import WEIGHTY_FIELDS, field_for
from qedro_core.record.entry import Change
from qedro_core.record.inbox.proposal import Proposal
from qedro_core.record.record import Record
from qedro_core.reports.inbox import WHAT_TO_DO, title_among_namesakes
from qedro_core.reports.news.addressees import owners_without_an_address
from qedro_core.reports.news.plain_text import as_plain_text
from qedro_core.reports.news.topics import NewsItem, NewsKind
from qedro_core.reports.purposes.entry_cells import shown_title
from qedro_core.wording import labelled, say, say_count, some

_MOST_LINES = 8


class Wording:
    """`record` is None where it could not be built. `waiting` counts all proposals."""

    def __init__(self, settings: Settings, record: Record | None, waiting: int) -> None:
        self._settings, self._record, self._waiting = settings, record, waiting

    def subject(self, topics: Sequence[NewsItem], *, is_first: bool) -> str:
        if changed := {topic.entry.id for topic in topics if topic.kind == "change" and topic.entry}:
            return say_count(
                "Record of processing activities: {count} approved entry has changed",
                "Record of processing activities: {count} approved entries have changed",
                len(changed),
            )
        if is_first:
            return say("Record of processing activities: how things stand")
        return say("Record of processing activities: what is new")

    def text(self, topics: Sequence[NewsItem], *, is_first: bool, is_for_the_officer: bool) -> str:
        def of(*kinds: NewsKind) -> list[NewsItem]:
            return [topic for topic in topics if topic.kind in kinds]

        sections = [
            _section(say("Changed since the approval:"), self._changes(of("change"))),
            _section(say("Not approved yet:"), self._unapproved(of("unapproved"))),
            _section(
                say("The evidence:"),
                _evidence(of("no record", "out of date", "unread events", "quiet", "no mark"), is_first),
            ),
            _section(say("To be checked again:"), self._reviews(of("overdue", "workbook", "due"))),
            _section(say("For your inbox:"), self._proposals(of("proposal")))
            if is_for_the_officer
            else self._open_questions(of("proposal")),
        ]
        closing = (
            self._for_the_officer(topics)
            if is_for_the_officer
            else [say("Please tell your data protection officer if something is not as it should be.")]
        )
        return "\n\n".join(filter(None, (self._opening(is_first), *sections, " ".join(closing))))

    def _opening(self, is_first: bool) -> str:
        controllers = self._settings.controllers.values() or [self._settings.controller]
        names = [as_plain_text(own_words(own.name)) for own in controllers if own.name]
        whose = say("This is about the record kept by {names}.", names=some(names)) if names else ""
        first = say(
            "From now on, Qedro tells you what is new in it. This first message sums up what is open."
        )
        return " ".join((whose or say("This is about your record."), *[first] * is_first))

    def _title(self, topic: NewsItem) -> str:
        if not (topic.entry and self._record):
            return say("the general security measures of {name}", name=as_plain_text(topic.name or ""))
        title = shown_title(title_among_namesakes(topic.entry, self._record))
        controllers, key = self._record.controllers, topic.entry.controller or ""
        if len(controllers) > 1 and key in controllers:
            whose = f"({controllers[key].name or key})"
            return f"{_quoted(title)} {as_plain_text(whose)}"
        return _quoted(title)

    def _changes(self, topics: Iterable[NewsItem]) -> Iterator[str]:
        def weight(own: list[NewsItem]) -> tuple[bool, bool]:
            keys = {topic.change.field for topic in own if topic.change and topic.change.change == "added"}
            return not any(topic.sensitive for topic in own), keys.isdisjoint(WEIGHTY_FIELDS)

        for own in sorted(_by_entry(topics), key=weight):
            sentences = [
                say("{entry} was approved on {day}.", entry=self._title(own[0]), day=own[0].day),
                *self._what_changed(topic.change for topic in own if topic.change),
            ]
            # A person's own words are not quoted, so what they name is said here.
            worded = (topic for topic in own if topic.change and topic.change.value not in topic.sensitive)
            if kinds := self._sensitive_in(worded):
                sentences.append(say("It has sensitive data: {kinds}.", kinds=kinds))
            yield " ".join(sentences)

    def _term(self, key: str, value: str) -> str | None:
        """Any value but a term of the vocabulary may be a path, an address or a piece of data."""
        is_a_term = value in self._settings.vocabulary.term(key).values
        return as_plain_text(label_of(key, value)) if is_a_term else None

    def _sensitive_in(self, topics: Iterable[NewsItem]) -> str:
        labels = (
            self._term("special_category", term)
            or self._term("data_category", term)
            or say("special categories")
            for topic in topics
            for term in topic.sensitive
        )
        return str(some(dict.fromkeys(labels), 5))

    def _what_changed(self, changes: Iterable[Change]) -> Iterator[str]:
        terms: dict[str, dict[str, list[str]]] = {"added": defaultdict(list), "removed": defaultdict(list)}
        others = []
        for change in sorted(changes, key=lambda own: own.field != "special_category"):
            label = as_plain_text(str(field_for(change.field).title))
            if term := self._term(change.field, change.value):
                terms[change.change][label].append(term)
            else:
                others.append(label)
        added, gone = (
            "; ".join(f"{label} ({some(own, 5)})" for label, own in found.items()) for found in terms.values()
        )
        if added:
            yield say("New in it: {fields}.", fields=added)
        if gone:
            yield say("No longer in it: {fields}.", fields=gone)
        if rest := [
            own for own in dict.fromkeys(others) if not any(own in found for found in terms.values())
        ]:
            yield say("Changed in it: {fields}.", fields="; ".join(rest))

    def _unapproved(self, topics: Iterable[NewsItem]) -> Iterator[str]:
        others = []
        for own in _by_entry(topics):
            if kinds := self._sensitive_in(own):
                yield say("{entry}, with sensitive data: {kinds}.", entry=self._title(own[0]), kinds=kinds)
            else:
                others.append(own[0])
        if others:
            yield f"{some(map(self._title, others), 5)}."

    def _reviews(self, topics: Iterable[NewsItem]) -> Iterator[str]:
        alike: dict[tuple[object, ...], list[NewsItem]] = defaultdict(list)
        for topic in topics:
            alike[topic.kind == "due", topic.day, topic.kind].append(topic)
        for own in (alike[key] for key in sorted(alike)):
            kind, day = own[0].kind, own[0].day
            if kind == "workbook":
                names = some(
                    [as_plain_text(topic.name) if topic.name else say("no owner") for topic in own], 5
                )
                yield say(
                    "The workbook of questions was due on {day}, and is not back: {names}.",
                    day=day,
                    names=names,
                )
            elif kind == "overdue":
                yield say(
                    "The review has been overdue since {day}: {entries}.",
                    day=day,
                    entries=some(map(self._title, own), 5),
                )
            else:
                yield say(
                    "The review is due on {day}: {entries}.", day=day, entries=some(map(self._title, own), 5)
                )

    def _proposals(self, topics: Iterable[NewsItem]) -> Iterator[str]:
        """They come in the order of the inbox, the weightiest first."""
        by_kind: dict[str, list[NewsItem]] = defaultdict(list)
        for topic in topics:
            by_kind[topic.proposal.kind if topic.proposal else ""].append(topic)
        for kind, own in by_kind.items():
            proposals = {topic.proposal.id: topic.proposal for topic in own if topic.proposal}.values()
            # The subject of this kind is the title of a row that is gone.
            gone = [one.subject or "" for one in proposals if kind == "renamed" and not one.entries]
            if gone:
                yield say(
                    "No longer in the register under that name: {entries}.",
                    entries=some(map(_quoted, gone), 5),
                )
            titles = self._titles(own)
            line = say("{task} ({count})", task=WHAT_TO_DO[kind], count=len(proposals))
            line = str(labelled(line, some(titles))) if titles else line
            yield " ".join((f"{line}.", *_urgency(proposals)))

    def _open_questions(self, topics: Sequence[NewsItem]) -> str:
        """Only the officer can decide them, so an owner needs no list."""
        if not topics:
            return ""
        sentence = say(
            "Qedro has questions about {entries}. Your data protection officer may come to you with them.",
            entries=some(self._titles(topics), 5),
        )
        is_sensitive = _may_be_sensitive(topic.proposal for topic in topics if topic.proposal)
        return " ".join((sentence, *[say("Sensitive data may be involved.")] * is_sensitive))

    def _titles(self, topics: Iterable[NewsItem]) -> list[str]:
        return list(map(self._title, {topic.entry.id: topic for topic in topics if topic.entry}.values()))

    def _for_the_officer(self, topics: Sequence[NewsItem]) -> Iterator[str]:
        if not topics:
            yield say("Nothing is waiting.")
            return
        if unreached := owners_without_an_address(topics, self._settings):
            names = some(map(as_plain_text, unreached), 5)
            yield say("These owners have no address, and were not told: {names}.", names=names)
        if self._waiting:
            yield say_count(
                "Your inbox has {count} proposal in all.",
                "Your inbox has {count} proposals in all.",
                self._waiting,
            )
        yield say("Open Qedro for the details.")


def _by_entry(topics: Iterable[NewsItem]) -> list[list[NewsItem]]:
    by_id: dict[str | None, list[NewsItem]] = defaultdict(list)
    for topic in topics:
        by_id[topic.entry.id if topic.entry else None].append(topic)
    return list(by_id.values())


def _quoted(title: str) -> str:
    return say("'{value}'", value=as_plain_text(title))


def _may_be_sensitive(proposals: Iterable[Proposal]) -> bool:
    return any(
        own.field == "special_category" or (own.is_weighty and own.kind in ("classification", "table"))
        for own in proposals
    )


def _urgency(proposals: Collection[Proposal]) -> Iterator[str]:
    if _may_be_sensitive(proposals):
        yield say("Sensitive data may be involved.")
    elif any(own.is_weighty or own.field in WEIGHTY_FIELDS for own in proposals):
        yield say("Please look at this soon.")


def _evidence(topics: Iterable[NewsItem], is_first: bool) -> Iterator[str]:
    for topic in topics:
        if topic.kind == "no record":
            yield say("A document or a source cannot be read. Until that is mended, nothing else is checked.")
        elif topic.kind == "out of date":
            yield say("Fetching the latest evidence failed, so the record may be out of date.")
        elif topic.kind == "unread events":
            yield say("Reports of the data pipelines are missing, or could not be read.")
        elif topic.kind == "quiet" and topic.day:
            yield say(
                "A source of reports from the data pipelines has been quiet since {day}.", day=topic.day
            )
        elif topic.kind == "quiet":
            yield say("No data pipeline has reported to one of the sources yet.")
        else:
            state = (
                say(
                    "The record has no mark, "
                    "because not all that it says about the data pipelines rests on evidence."
                )
                if is_first
                else say(
                    "The record has no mark, "
                    "because some of what it says about the data pipelines no longer rests on evidence."
                )
            )
            yield " ".join((state, say("Ask your engineers about: {codes}.", codes=some(topic.codes, 5))))


def _section(heading: str, sentences: Iterable[str]) -> str:
    lines = list(dict.fromkeys(sentences))
    shown = [f"• {line}" for line in lines[:_MOST_LINES]]
    more = ["• " + say("{count} more", count=len(lines) - _MOST_LINES)] if lines[_MOST_LINES:] else []
    return "\n".join((heading, *shown, *more)) if lines else ""

"""Tells each address what it has not heard yet, and remembers that."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from qedro_core.documents.contacts import Notifying
from qedro_core.documents.settings import Settings
from qedro_core.errors import QedroError, UsageError, cannot_write
from qedro_core.model.locks import locked
from qedro_core.record.inbox.proposal import Proposal
from qedro_core.record.reading import EMPTY_SOURCE, NO_EVENTS
from qedro_core.record.record import Record
from qedro_core.reports.news.addressees import Addressee, addressees_of
from qedro_core.reports.news.message import Wording
from qedro_core.reports.news.topics import NO_RECORD, OUT_OF_DATE, SUMMARY, owners_of, topics_of
from qedro_core.sending import Sender
from qedro_core.stored.told import Told
from qedro_core.stored.writing import drawing_with

_EVENTS_ARE_MISSING = ("unread-file", EMPTY_SOURCE.code, NO_EVENTS.code)


class Notification(NamedTuple):
    to: str
    """As the config writes it, so never a secret."""
    subject: str
    text: str


@dataclass(frozen=True)
class Notified:
    messages: tuple[Notification, ...]
    """Those that were delivered, or that a dry run would have sent."""
    problems: tuple[str, ...]
    """A sentence for each address that could not be reached, and for a record that could not be built."""
    unknown_owners: tuple[str, ...]
    """Those in the config who own no entry, as after a misspelling."""


def notifying_in(settings: Settings) -> Notifying:
    if not settings.notify:
        raise UsageError(
            "nothing is sent unless the config asks for it: add 'notify: {officer: ADDRESS}' to it"
        )
    return settings.notify


def unusable_addresses(settings: Settings) -> list[str]:
    return _senders(addressees_of((), notifying_in(settings).officer, settings))[1]


def _senders(addressees: Sequence[Addressee]) -> tuple[dict[str, Sender], list[str]]:
    """An address that cannot work is named at once, and not only on the night when it is needed."""
    senders: dict[str, Sender] = {}
    failures: dict[str, list[str]] = {}
    for own in addressees:
        try:
            senders[own.key] = Sender(own.address)
        except QedroError as error:
            failures.setdefault(str(error), []).append(own.address)
    return senders, [f"nothing can be sent to {', '.join(whom)}: {why}" for why, whom in failures.items()]


def notify(
    settings: Settings,
    build: Callable[[], tuple[Record, Sequence[Proposal]]],
    *,
    dry_run: bool,
    after_failure: bool,
) -> Notified:
    notifying = notifying_in(settings)
    # The record is built in turn too, or an older one could make the memory forget what a newer one told.
    with _turn(notifying, dry_run) as check_turn:
        told, record, problems = Told(notifying.memory), None, []
        try:
            record, proposals = build()
            topics, wording = topics_of(record, proposals), Wording(settings, record, len(proposals))
        except QedroError as error:
            topics, wording, problems = [NO_RECORD], Wording(settings, None, 0), [str(error)]
        topics += [OUT_OF_DATE] * after_failure
        addressees = addressees_of(topics, notifying.officer, settings)
        senders, unusable = _senders(addressees)
        # A topic that has only vanished with its events is not over, and must not be told again.
        is_whole = record is not None and not any(own.code in _EVENTS_ARE_MISSING for own in record.findings)
        over = None if is_whole else NO_RECORD.ids | OUT_OF_DATE.ids

        def save() -> None:
            if not dry_run:
                check_turn()
                told.save()

        told.keep_only({own.key for own in addressees})
        save()  # If that fails, nothing has been sent that the next run would repeat.
        messages = []
        for own in (own for own in addressees if dry_run or own.key in senders):
            is_first = record is not None and not told.has_heard(own.key, SUMMARY)
            if message := _message(own, told, wording, settings, is_first=is_first):
                if why := None if dry_run else senders[own.key].send(message.subject, message.text):
                    problems.append(
                        f"the message to {own.address} failed, and is tried again next time: {why}"
                    )
                    continue
                messages.append(message)
            ids = (key for topic in own.topics for key in topic.ids)
            told.note(own.key, (*ids, *(SUMMARY if record else ())), forgetting=over)
            if message:
                save()
        save()
    return Notified(tuple(messages), (*problems, *unusable), _unknown_owners(settings, record))


def _message(
    to: Addressee, told: Told, wording: Wording, settings: Settings, *, is_first: bool
) -> Notification | None:
    """The officer's first message comes even if nothing is open, to show that messages reach her."""
    new = [topic for topic in to.topics if not told.has_heard(to.key, topic.ids)]
    if not (new or (is_first and to.is_officer)):
        return None
    with drawing_with(to.language, settings.glossary):
        text = wording.text(new, is_first=is_first, is_for_the_officer=to.is_officer)
        return Notification(to.address, wording.subject(new, is_first=is_first), text)


@contextmanager
def _turn(notifying: Notifying, dry_run: bool) -> Iterator[Callable[[], None]]:
    if dry_run:
        yield lambda: None
        return
    try:
        with locked(notifying.memory.with_name(f".{notifying.memory.name}.lock")) as check:
            yield check
    except OSError as error:
        raise cannot_write(notifying.memory, error) from None


def _unknown_owners(settings: Settings, record: Record | None) -> tuple[str, ...]:
    if not record:
        return ()
    known = {name for entry in record.entries for name in owners_of(entry, record)}
    return tuple(name for name in settings.owners.contacts if name not in known)

"""Why something was not done, as the page says it."""

from collections.abc import Sequence
from typing import NamedTuple

from qedro_core import ChangedError, Message, QedroError, Snapshot, UsageError, in_words, translatable

FOR_AN_ENGINEER = translatable("This did not work. Pass the details on to your IT department.")


class Difference(NamedTuple):
    label: str
    before: str
    now: str


class StaleError(ChangedError):
    """What a form showed has changed since."""

    def __init__(self, differences: Sequence[Difference] = ()) -> None:
        super().__init__(
            translatable(
                "This has changed since you opened the page, so nothing was saved. Look at it again."
            )
        )
        self.differences = differences


class Refusal(NamedTuple):
    text: str
    details: str = ""
    """In English, where the cause has no other wording."""
    field: str | None = None
    differences: Sequence[Difference] = ()

    @classmethod
    def of(cls, error: QedroError | OSError, language: str) -> "Refusal":
        if isinstance(error, OSError):
            what = translatable(
                "{place} cannot be reached. If it is on a network drive, check the connection.",
                place=str(error.filename or "Qedro"),
            )
            return cls(in_words(what, language), str(error))
        return cls(
            as_a_sentence(error.wording or FOR_AN_ENGINEER, language),
            "" if error.wording else str(error),
            error.field,
            error.differences if isinstance(error, StaleError) else (),
        )


def as_a_sentence(what: Message, language: str) -> str:
    """The core's errors are written to follow "error:"."""
    text = in_words(what, language).strip()
    # A file's name keeps its spelling.
    first = text[:1] if what.text.startswith("{place}") else text[:1].upper()
    return first + text[1:] + "." * (not text.endswith((".", "?")))


def refuse_unless_whole(snapshot: Snapshot) -> Snapshot:
    if snapshot.unread:
        what = translatable("Nothing is written while this cannot be read: {places}. {why}")
        places = ", ".join(dict.fromkeys(own.place for own in snapshot.unread))
        raise UsageError(what.filled(places=places, why=snapshot.unread[0].why or ""))
    return snapshot

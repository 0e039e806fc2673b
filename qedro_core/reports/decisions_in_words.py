"""Puts decisions, approvals and the officer's reasons into words, in the language being drawn."""

from qedro_core.documents.glossary import label_of
from qedro_core.model.fields import DATA_KEYS, field_for
from qedro_core.model.findings import in_words
from qedro_core.model.values import NONE
from qedro_core.record.entry import Explained
from qedro_core.record.reviews.history import PastStep
from qedro_core.record.reviews.wording import values_in_words
from qedro_core.wording import labelled, say, translatable

_ACTIONS = {
    "set": translatable("Decided: {value}"),
    "add": translatable("Added the entry."),
    "join": translatable("Joined the purpose '{subject}' to the entry."),
    "same": translatable("This is the entry that was called '{subject}'."),
    "check": translatable("'{subject}' is fine as it stands."),
    "keep": translatable("Kept '{subject}' once."),
    "explain": translatable("Needs no action: {subject}."),
    "note": translatable("Noted: {value}"),
    "reject": translatable("Rejected: {value}"),
    "withdraw": translatable("Withdrew {value}."),
    "ask": translatable("Asked {subject}."),
    "approve": translatable("Approved the entry."),
    "confirm": translatable("Confirmed the entry."),
    "edited": translatable("An edit of the cell has settled this answer: {value}"),
}
_TIES = {
    "entry": translatable("The role {subject} reads for the entry."),
    "recipient": translatable("The role {subject} reads for the recipient {value}."),
    "administrator": translatable("The role {subject} is an administrator."),
    "reason": translatable("The role {subject} may read."),
}


def _of_a_dataset(step: PastStep) -> str:
    """For "no personal data", and for guesses, which are kept with their keys. Otherwise empty."""
    terms = [(step.field, text) if step.field else text.partition(": ")[::2] for text in step.values]
    if step.subject and terms == [("subject_type", NONE)]:
        return say("no personal data")
    are_guesses = not step.field and all(key in DATA_KEYS for key, _ in terms)
    return "; ".join(label_of(key, text) for key, text in terms) if are_guesses else ""


def what_was_done(step: PastStep) -> str:
    value = str(values_in_words(step.field or "", step.values))
    if step.field:
        value = str(labelled(field_for(step.field).title, value))
    value = _of_a_dataset(step) or value
    if step.subject and step.action in ("set", "note", "reject"):
        value = str(labelled(step.subject, value)) if step.values else step.subject
    what = (
        translatable("Approved: {value}")
        if step.action == "approve" and step.field
        else _TIES.get(step.why or "", _TIES["reason"])
        if step.action == "tie"
        else _ACTIONS[step.action]
    )
    subject = str(labelled(step.about, step.subject)) if step.about else step.subject
    said = [str(what.filled(value=value, subject=subject or say("no owner")))]
    if step.answer_by and step.is_reworded:
        said.append(say("(in place of the answer by {name})", name=step.answer_by))
    elif step.answer_by:
        said.append(say("(answer by {name})", name=step.answer_by))
    if step.reason:
        said.append(say("Reason: {reason}", reason=step.reason))
    if step.is_withdrawn:
        said.append(say("(withdrawn)"))
    return " ".join(said)


def step_in_words(step: PastStep) -> str:
    who, day = step.by or say("no name"), step.on or say("no date")
    return say("{on}, {by} [{id}]: {what}", on=day, by=who, id=step.id, what=what_was_done(step))


def explained_in_words(explained: Explained) -> str:
    return say(
        "{what} No action is needed, says {by} ({on}): {reason}",
        what=in_words(explained),
        by=explained.by,
        on=explained.on,
        reason=explained.reason,
    )

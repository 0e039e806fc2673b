"""`ropa --view dpia`: which entries probably need a data protection impact assessment."""

from collections.abc import Sequence
from typing import ClassVar

from msgspec import Struct

from qedro_core.documents.criteria import CRITERIA
from qedro_core.model import document as doc
from qedro_core.model.findings import Finding, in_words
from qedro_core.model.placing import Placing
from qedro_core.record.as_json.entries import EntryJson
from qedro_core.record.entry import CriterionState, Entry, ScreenedCriterion
from qedro_core.record.findings import DPIA_INDICATED
from qedro_core.record.record import Record
from qedro_core.record.screening import ScreeningOutcome, has_assessment, is_indicated
from qedro_core.reports import cells
from qedro_core.reports.cells import column, listed
from qedro_core.reports.decisions_in_words import explained_in_words
from qedro_core.reports.derived import Derived, derived_from
from qedro_core.reports.for_the_officer import for_the_officer
from qedro_core.reports.purposes.entry_cells import field_cell, owner_cell, titles_apart
from qedro_core.wording import Message, say, say_count, translatable

_STATES: dict[CriterionState, Message] = {
    "met": translatable("met"),
    "not met": translatable("not met"),
    "unanswered": translatable("unanswered"),
}
OUTCOMES: dict[ScreeningOutcome, Message] = {
    "indicated": translatable("indicated, and none is stated"),
    "undecided": translatable("not decided yet"),
    "not needed": translatable("not needed, for a stated reason"),
    "assessed": translatable("an assessment is stated"),
    "not indicated": translatable("too few criteria are met"),
}


class CriterionJson(Struct, frozen=True, kw_only=True):
    criterion: str
    state: CriterionState
    ground: str | None
    question: bool
    """It is unanswered, and the record gives a ground to ask."""


class Screened(Struct, frozen=True, kw_only=True):
    id: str
    purpose: str | None
    title: str
    owner: str | None
    dpia: str | None
    dpia_stated: bool
    indicated: bool
    """It meets two criteria, or one case of Art. 35(3)."""
    outcome: ScreeningOutcome
    criteria: tuple[CriterionJson, ...]


class DpiaView(Derived, frozen=True, kw_only=True):
    purposes: tuple[Screened, ...]
    findings: tuple[Finding, ...]
    not_checked: tuple[Finding, ...]
    """Names the undecided entries, under the code that they may yet get."""
    entries: tuple[tuple[EntryJson, tuple[ScreenedCriterion, ...]], ...]
    """Those of `purposes`, with grounds that can still be put into any language."""

    NOT_IN_JSON: ClassVar[tuple[str, ...]] = ("context", "entries")

    def document(self) -> doc.Document:
        statement = say_count(
            "{lacking} of {count} entry probably needs an impact assessment, and states none.",
            "{lacking} of {count} entries probably need an impact assessment, and state none.",
            len(self.purposes),
            lacking=len(self.findings),
        )
        # While entries are undecided, "0 of 11" would read as an all-clear.
        unknown = list(map(in_words, self.not_checked))
        statement = " ".join((*unknown, *[statement] * bool(self.findings or not unknown)))
        limits = say(
            "The nine criteria are those of the guidelines WP248. An unanswered criterion may well be met."
        )
        title = say("Screening for impact assessments (GDPR Art. 35)")
        document = doc.Document(
            title, self._verdict(statement), self._scope(limits), self, self._body, opens_with_verdict=True
        )
        return for_the_officer(document, self.scope, has_signs=False)

    def _body(self) -> list[doc.Block]:
        screened, results = self.entries, {own.id: own for own in self.purposes}
        aid = say(
            "This is a screening aid, and no decision. Two criteria normally call for an assessment, "
            "but one can be "
            "enough. The lists of your national authority apply too."
        )
        titles = titles_apart({entry.id: entry.title for entry, _ in screened})
        first = column("entry", say("entry"))
        overview = doc.Table(
            say("Overview"),
            [
                first,
                column("owner", say("owner"), filters=True),
                column("result", say("result"), filters=True),
                column("met", say("criteria met")),
                column("raised", say("to ask first"), optional=True),
                column("unanswered", say("unanswered")),
            ],
            [
                doc.Row(
                    [
                        titles[entry.id],
                        owner_cell(entry),
                        str(OUTCOMES[results[entry.id].outcome]),
                        listed(
                            (
                                str(CRITERIA[found.criterion].label)
                                for found in judged
                                if found.state == "met"
                            ),
                            cells.none_known(),
                            stacked=True,
                        ),
                        listed(
                            (str(CRITERIA[found.criterion].label) for found in judged if found.is_raised),
                            cells.none_known(),
                            stacked=True,
                        ),
                        sum(found.state == "unanswered" for found in judged),
                    ],
                    placing=Placing(key=f"entry:{entry.id}", links={"entry": f"entry:{entry.id}"}),
                )
                for entry, judged in screened
            ],
            intro=aid,
        )
        columns = [
            first,
            column("dpia", say("impact assessment")),
            *(column(key, known.label, optional=True) for key, known in CRITERIA.items()),
            column("unanswered", say("unanswered"), optional=True, only="cards"),
        ]
        rows = [
            doc.Row(
                [
                    titles[entry.id],
                    _assessment_cell(entry),
                    *map(_criterion_cell, judged),
                    _unanswered_cell(judged),
                ],
                placing=Placing(
                    key=f"entry:{entry.id}",
                    about=[f"entry:{entry.id}"],
                    problem=str(OUTCOMES["indicated"]) if results[entry.id].outcome == "indicated" else "",
                ),
            )
            for entry, judged in screened
        ]
        return [overview, doc.Table(say("Criteria by entry"), columns, rows, "chapters", main=True)]


def _assessment_cell(entry: EntryJson) -> doc.Cell:
    reasons = [explained_in_words(own) for own in entry.explained if own.code == DPIA_INDICATED.code]
    return (
        doc.Items([field_cell(entry, "dpia"), *reasons], stacked=True)
        if reasons
        else field_cell(entry, "dpia")
    )


def _unanswered_cell(judged: Sequence[ScreenedCriterion]) -> doc.Cell:
    """Those of which the record says nothing share a line."""
    labels = [str(CRITERIA[own.criterion].label) for own in judged if not own.grounds]
    return "; ".join(labels) or cells.none()


def _criterion_cell(judged: ScreenedCriterion) -> doc.Cell:
    state = str(_STATES[judged.state])
    if not judged.grounds:
        return doc.Absent(state, key="unanswered")
    asked = [str(CRITERIA[judged.criterion].question)] if judged.is_raised else []
    return doc.Items([" ".join((*map(str, judged.grounds), *asked))], lead=state)


def dpia_view(record: Record) -> DpiaView:
    outcomes = {entry.id: record.screening_of(entry) for entry in record.current}
    entries = sorted(
        record.current,
        key=lambda entry: (
            list(OUTCOMES).index(outcomes[entry.id]),
            -sum(found.state == "met" for found in entry.criteria),
            -sum(found.is_raised for found in entry.criteria),
        ),
    )
    return DpiaView(
        **derived_from(record, "ropa", "dpia"),
        purposes=tuple(_screened(entry, outcomes[entry.id]) for entry in entries),
        not_checked=tuple(own for own in record.not_checked if own.code == DPIA_INDICATED.code),
        findings=tuple(finding for finding in record.entry_findings if finding.code == DPIA_INDICATED.code),
        entries=tuple((record.json_of(entry), entry.criteria) for entry in entries),
    )


def _screened(entry: Entry, outcome: ScreeningOutcome) -> Screened:
    criteria = (
        CriterionJson(
            criterion=key, state=state, ground=" ".join(map(str, grounds)) or None, question=is_raised
        )
        for key, state, grounds, is_raised in entry.criteria
    )
    return Screened(
        id=entry.id,
        purpose=entry.purpose,
        title=entry.title,
        owner=entry.owner,
        dpia="; ".join(dict.fromkeys(entry.shown.texts("dpia"))) or None,
        dpia_stated=has_assessment(entry),
        indicated=is_indicated(entry),
        outcome=outcome,
        criteria=tuple(criteria),
    )

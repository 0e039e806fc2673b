"""Words, cells and lines that every view of the record shares."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from qedro_core.documents.glossary import own_words, parts_in_words, value_in_words
from qedro_core.documents.settings import Controller
from qedro_core.documents.values import with_parts
from qedro_core.model import document as doc
from qedro_core.model.fields import PERSONAL, Field, fields, term_field
from qedro_core.model.findings import Finding
from qedro_core.record.as_json.values import Claim, Classified, Stated
from qedro_core.record.findings import DECLARED_ACTIVITY
from qedro_core.record.reviews.decided_values import AnswerGiven
from qedro_core.reports.cells import line, listed, no_owner, not_stated
from qedro_core.wording import say, say_count, some, translatable

TITLE = translatable("Record of processing activities (GDPR Art. 30)")
EARNED = translatable(
    "Every purpose and legal basis was emitted by the job that ran, and every record was read."
)
UNRECOGNISED = translatable("not in the vocabulary")

_WITHDRAWN = translatable("withdrawn")


def controller_lines(controller: Controller) -> list[doc.Line]:
    lines = []
    for key, label in ((field.key, field.label) for field in fields("detail", "stated", on="controller")):
        if key != "security_measures" and (value := getattr(controller, key)):
            lines.append(
                line(
                    key,
                    label,
                    own_words(value) if isinstance(value, str) else doc.Items(list(map(own_words, value))),
                )
            )
        elif key == "name":
            lines.append(line(key, label, not_stated()))
    return lines


def one_of_several(controllers: Mapping[str, Controller], entity: str | None) -> Controller | None:
    """The legal entity, where there are others to tell it from."""
    return controllers.get(entity or "") if len(controllers) > 1 else None


def owner_named(owner: str | None) -> doc.Cell:
    return own_words(owner) if owner else no_owner()


def general_measures_facts(controller: Controller, *more: doc.Line) -> Iterator[doc.Facts]:
    """They are printed once, and each entry refers to them."""
    if texts := controller.security_measures:
        lines = [
            line("controller", say("controller"), own_words(controller.name or say("not stated"))),
            line("security_measures", say("measures"), doc.Items(list(map(own_words, texts)), stacked=True)),
        ]
        yield doc.Facts(say("General security measures"), [*lines, *more])


def head_lines(controller: Controller, controllers: Mapping[str, Controller]) -> list[doc.Line]:
    """With several legal entities, each part has the details of its own."""
    if len(controllers) < 2:
        return controller_lines(controller)
    names = [entity.name or key for key, entity in controllers.items()]
    return [line("controllers", say("controllers"), doc.Items(names, stacked=True))]


def parts(controllers: Mapping[str, Controller]) -> Iterator[tuple[str | None, str, list[doc.Block]]]:
    """For each legal entity: its id, what its headings begin with, and its details. Or else one whole."""
    if len(controllers) < 2:
        yield None, "", []
    for key, entity in controllers.items() if len(controllers) > 1 else ():
        yield key, f"{entity.name or key}: ", [doc.Facts(entity.name or key, controller_lines(entity))]


def stated_by_people(findings: Iterable[Finding]) -> bool:
    """Whether declared activities are all that withholds the mark, as in most honest records."""
    return {finding.code for finding in findings if finding.withholds} == {DECLARED_ACTIVITY.code}


def evidence_in_words(evidenced: int, total: int) -> str:
    if not evidenced:
        return say_count(
            "The {count} entry rests on what the controller says.",
            "All {count} entries rest on what the controller says.",
            total,
        )
    reported = say_count(
        "For {evidenced} of {count} entry, data pipelines reported the purpose and legal basis themselves. "
        "That does not show that these are correct, or cover the whole activity.",
        "For {evidenced} of {count} entries, data pipelines reported the purpose and legal basis themselves. "
        "That does not show that these are correct, or cover the whole activity.",
        total,
        evidenced=evidenced,
    )
    others = say_count(
        "The other {count} entry rests on what the controller says.",
        "The other {count} entries rest on what the controller says.",
        total - evidenced,
    )
    return f"{reported} {others}" if total > evidenced else reported


def statement_texts(key: str, statement: Stated) -> list[str]:
    """The values in the language being drawn. Those that have parts are put together again from them."""
    in_parts = {with_parts(key, entry).text: entry for entry in statement.entries}
    return [
        parts_in_words(
            key,
            {part: text if part == "role" else own_words(text) for part, text in in_parts[value].items()},
        )
        if value in in_parts
        else statement.as_written or value_in_words(key, value)
        for value in statement.values
    ]


def answered_by(answer: AnswerGiven) -> str:
    return say("answered by {by}, {on}", by=answer.by or say("no name"), on=answer.on or say("no date"))


def claim_cell(claim: Claim) -> doc.Cell:
    if claim.value is None:
        return not_stated()
    return doc.Sourced(
        value_in_words("legal_basis" if claim.names else "purpose", claim.value),
        claim.provenance,
        str(UNRECOGNISED) if claim.unrecognised else "",
    )


def statement_cell(key: str, statement: Stated, *, stacked: bool = False) -> doc.Cell:
    values = (doc.Sourced(text, statement.provenance) for text in statement_texts(key, statement))
    return listed(values, not_stated(), stacked=stacked or any("," in value for value in statement.values))


def classified_cell(label: Classified, *, columns: bool = True) -> doc.Sourced:
    flags = [UNRECOGNISED] * label.unrecognised + [_WITHDRAWN] * label.withdrawn
    where = f" [{some(label.columns)}]" if columns and label.columns else ""
    lead = f"{value_in_words('data_category', label.category)}: " if label.category else ""
    return doc.Sourced(
        lead + (label.as_written or value_in_words(label.key, label.value)) + where,
        label.provenance,
        ", ".join(map(str, flags)),
    )


def classification_fields(labels: Iterable[Classified]) -> list[Field]:
    """The standard fields, and those that a vocabulary added and these labels use."""
    added = sorted({label.key for label in labels} - {field.key for field in fields("classification")})
    return fields("classification") + [
        PERSONAL if key == PERSONAL.key else replace(term_field(key), label=key.replace("_", " "))
        for key in added
    ]

"""The datasets that a breach affects and those related to them, as its fact sheet shows them."""

from collections.abc import Sequence

from msgspec import Struct

from qedro_core.documents.glossary import label_of
from qedro_core.model import document as doc
from qedro_core.model.fields import DATA_KEYS
from qedro_core.model.placing import Placing
from qedro_core.record.as_json.values import Label
from qedro_core.reports.cells import column
from qedro_core.reports.diagrams import diagram, short_names
from qedro_core.reports.lookup.holdings import Holding, Relation, data_cell, labels_cell, owners_cell
from qedro_core.wording import Message, say, translatable

_RELATIONS: dict[Relation, Message] = {
    "affected": translatable("affected"),
    "upstream": translatable("source of the data"),
    "downstream": translatable("made from the data"),
}


class Copy(Holding, frozen=True, kw_only=True):
    relation: Relation
    depth: int
    derived_from: tuple[str, ...]


class Lead(Struct, frozen=True, kw_only=True):
    """What an input of an unclassified dataset holds. It is no fact about that dataset."""

    dataset: str
    input: str
    classification: tuple[Label, ...]


def copies_table(copies: Sequence[Copy]) -> doc.Table:
    columns = [
        column("dataset", say("dataset")),
        column("relation", say("relation"), filters=True),
        column("data_category", say("categories of data")),
        column("subject_type", say("data subjects")),
        column("owner", say("owner"), filters=True),
    ]
    rows = [
        doc.Row(
            [
                copy.dataset,
                str(_RELATIONS[copy.relation]),
                data_cell(copy),
                labels_cell(copy.classification, "subject_type"),
                owners_cell(copy),
            ],
            placing=Placing(key=f"dataset:{copy.dataset}"),
        )
        for copy in copies
    ]
    intro = say(
        "Each dataset is shown with its own classification. "
        "A related one is not affected just by being listed here."
    )
    return doc.Table(say("The data and its copies"), columns, rows, intro=intro, main=True)


def leads_table(leads: Sequence[Lead]) -> list[doc.Table]:
    columns = [
        column("dataset", say("unclassified dataset")),
        column("input", say("is made from")),
        column("holds", say("which holds")),
    ]
    rows = [
        doc.Row(
            [
                lead.dataset,
                lead.input,
                labels_cell(lead.classification, *DATA_KEYS),
            ],
            placing=Placing(about=[f"dataset:{lead.dataset}"]),
        )
        for lead in leads
    ]
    intro = say("These are leads, and not facts. Check what the dataset really holds.")
    return [doc.Table(say("Leads"), columns, rows, intro=intro)] if rows else []


def copies_diagram(copies: Sequence[Copy]) -> doc.Diagram:
    places = {copy.dataset: place for place, copy in enumerate(copies)}
    nodes, names = [], short_names(places)
    for copy in copies:
        keys = ("special_category", "data_category")
        held = dict.fromkeys(
            label_of(key, label.value) for key in keys for label in copy.classification if label.key == key
        )
        note = say("unclassified") if copy.unclassified else ", ".join(held)
        is_affected = copy.relation == "affected"
        nodes.append(
            doc.Node(
                names[copy.dataset],
                "data",
                f"{_RELATIONS['affected']}: {note}" if is_affected else note,
                is_affected,
            )
        )
    edges = [(places[source], places[copy.dataset]) for copy in copies for source in copy.derived_from]
    return diagram(
        say("Where it came from, and where it went"), nodes, [copy.depth for copy in copies], edges
    )

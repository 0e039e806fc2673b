"""The diagrams of how data flows: through the jobs of one entry, and between the entries."""

from collections import defaultdict
from collections.abc import Sequence

from qedro_core.documents.glossary import value_in_words
from qedro_core.model import document as doc
from qedro_core.model.values import NONE
from qedro_core.record.as_json.entries import EntryJson, datasets_of_entry
from qedro_core.reports.diagrams import diagram, short_names
from qedro_core.reports.purposes.entry_cells import special_categories, title_of
from qedro_core.reports.record_cells import statement_texts
from qedro_core.wording import say, say_count

_MOST_JOBS_DRAWN = 40


def flow_diagram(entry: EntryJson) -> doc.Diagram | None:
    sensitive = {name for label in special_categories(entry) for name in (*label.reads, *label.writes)}
    # The jobs that touch a special category are drawn first.
    ordered = sorted(entry.evidence, key=lambda job: sensitive.isdisjoint((*job.reads, *job.writes)))
    drawn, unclassified = (
        set(list(dict.fromkeys(job.job for job in ordered))[:_MOST_JOBS_DRAWN]),
        set(entry.unclassified),
    )
    dataset_names, job_names = short_names(datasets_of_entry(entry)), short_names(entry.jobs)
    places: dict[tuple[str, str], int] = {}
    nodes: list[doc.Node] = []
    categories: dict[str, dict[str, None]] = defaultdict(dict)
    for key in ("special_category", "data_category"):
        for label in (label for label in entry.classification if label.key == key and label.value != NONE):
            for dataset in (*label.reads, *label.writes):
                categories[dataset][value_in_words(key, label.value)] = None

    def place(name: str, node: doc.Node) -> int:
        if (node.kind, name) not in places:
            places[node.kind, name] = len(nodes)
            nodes.append(node)
        return places[node.kind, name]

    def dataset_place(name: str) -> int:
        note = say("unclassified") if name in unclassified else ", ".join(categories[name])
        return place(name, doc.Node(dataset_names[name], "data", note))

    edges: list[tuple[int, int]] = []
    for job in ordered:
        if job.job in drawn and (job.reads or job.writes):
            own = place(job.job, doc.Node(job_names[job.job], "work"))
            edges += ((dataset_place(name), own) for name in job.reads)
            edges += ((own, dataset_place(name)) for name in job.writes)
    caption = [say("Rounded shapes are jobs, boxes are datasets, and arrows follow the data.")]
    if len(drawn) < len(entry.jobs):
        caption.append(
            say_count(
                "It shows {drawn} of {count} job.",
                "It shows {drawn} of {count} jobs.",
                len(entry.jobs),
                drawn=len(drawn),
            )
        )
    return (
        doc.Diagram(say("Data flow"), nodes, list(dict.fromkeys(edges)), " ".join(caption)) if edges else None
    )


def purposes_map(entries: Sequence[EntryJson]) -> list[doc.Diagram]:
    """An arrow says that one entry reads what another wrote, or that an entry names a recipient."""
    writers: dict[str, set[int]] = defaultdict(set)
    for place, entry in enumerate(entries):
        for dataset in (name for job in entry.evidence for name in job.writes):
            writers[dataset].add(place)
    edges = {
        (writer, place)
        for place, entry in enumerate(entries)
        for dataset in {name for job in entry.evidence for name in job.reads}
        for writer in writers.get(dataset, set()) - {place}
    }
    nodes = [_entry_node(entry) for entry in entries]
    recipients: dict[str, int] = {}
    for place, entry in enumerate(entries):
        for name in () if entry.recipients.says_none else statement_texts("recipients", entry.recipients):
            if name.casefold() not in recipients:
                recipients[name.casefold()] = len(nodes)
                nodes.append(doc.Node(name, "data"))
            edges.add((place, recipients[name.casefold()]))
    joined = sorted({node for edge in edges for node in edge})
    number = {node: position for position, node in enumerate(joined)}
    caption = say(
        "Rounded shapes are entries, and boxes are recipients. "
        "An arrow between entries says that one reads data that "
        "the other wrote. Entries with no arrow are left out."
    )
    depths = [1 + (node >= len(entries)) for node in joined]
    kept = [(number[source], number[target]) for source, target in sorted(edges)]
    title = say("How data flows between the purposes")
    return [diagram(title, [nodes[node] for node in joined], depths, kept, caption)] if edges else []


def _entry_node(entry: EntryJson) -> doc.Node:
    special = ", ".join(
        dict.fromkeys(value_in_words("data_category", label.value) for label in special_categories(entry))
    )
    return doc.Node(title_of(entry), "work", special, warning=bool(special))

"""The desk's pages. Each module has those of one subject, and their templates have its name."""

from qedro_desk.pages import (
    approving,
    companies,
    documents,
    entries,
    events,
    in_excel,
    inbox,
    messages,
    parties,
    rounds,
    screening,
    search,
    start,
    surveys,
    tasks,
    today,
    updating,
)

BLUEPRINTS = [
    module.pages
    for module in (
        *(start, companies, events, surveys, messages, today, inbox, entries, approving, rounds),
        *(parties, screening, search, documents, updating, in_excel, tasks),
    )
]

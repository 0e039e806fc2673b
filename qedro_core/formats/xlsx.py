"""The workbook that an auditor gets: the verdict above the main table, then the scope, then the rest."""

from qedro_core.formats.base import Format, Style
from qedro_core.formats.parts.cells import legend_of, main_table, tables, words
from qedro_core.model import document as doc
from qedro_core.model.printing import capitalised, printable
from qedro_core.wording import say


def render(document: doc.Document, style: Style) -> bytes:
    from qedro_core.formats.parts.workbook import Book

    book = Book(document.footer)
    verdict = document.verdict
    head = " · ".join(f"{capitalised(line.label)}: {words(line.cell)}" for line in document.head)
    above = [
        (printable(document.title), "title"),
        (head, "plain"),
        (style.headline(verdict), verdict.tone),
        *((f"! {printable(reason)}", "reason") for reason in verdict.reasons),
        (printable(verdict.beside), "plain"),
        (legend_of(document), "plain"),
    ]
    book.table(main_table(document), above)
    facts = [doc.Row([capitalised(line.label), line.cell]) for line in document.scope.lines]
    facts.append(doc.Row([say("Limits"), document.scope.limits]))
    for block in document.blocks:
        if isinstance(block, doc.Facts):
            facts += (doc.Row([f"{block.title}: {line.label}", line.cell]) for line in block.lines)
        elif isinstance(block, doc.Verbatim):
            facts.append(doc.Row([say("Note"), doc.Items(block.text.split("\n"), stacked=True)]))
        elif isinstance(block, doc.Paragraph):
            facts.append(doc.Row([say("Note"), block.text]))
    book.table(
        doc.Table(say("Scope"), [doc.Column(say("item")), doc.Column(say("statement"))], facts),
        [(document.scope.title, "title")],
    )
    for table in tables(document):
        if not table.main:
            book.table(table, [(printable(table.title), "title")])
    return book.finish(document.title)


FORMAT = Format("xlsx", (".xlsx",), render, binary=True)

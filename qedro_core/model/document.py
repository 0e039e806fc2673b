"""The document model: a report describes itself once in these types, and every format draws that.

Text in a document is already in the reader's language. Formats therefore recognise a line, a column or
an absent value by its `key`, which is the same in every language and release, and never by its words.
"""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cached_property
from typing import Literal, NamedTuple

from msgspec import Struct, field

from qedro_core.model.origins import Origin
from qedro_core.model.placing import NOWHERE, Placing
from qedro_core.wording import say


class Absent(Struct, frozen=True):
    """No value, and why. It is never drawn as a blank or a zero."""

    reason: str
    key: str = ""


class Sourced(Struct, frozen=True):
    """A value with its origin, and perhaps a warning about it."""

    value: str
    origin: Origin
    flag: str = ""
    sign: str | None = None
    """If set, it follows the value in place of the word for its origin."""


class Items(Struct, frozen=True):
    """Several values. Those that are `stacked` are too long to share a line."""

    items: Sequence["Cell"]
    stacked: bool = False
    lead: str = ""


Cell = str | int | datetime | Absent | Sourced | Items


class Line(Struct, frozen=True):
    """A labelled value."""

    label: str
    cell: Cell
    key: str = ""
    names: Sequence[str] = ()
    """The whole list, where the cell gives only a count and the first few."""


class Paragraph(Struct, frozen=True):
    text: str


class Verbatim(Paragraph, frozen=True):
    """Lines to copy, such as rules for the config. They keep their breaks and their indents."""


class Facts(Struct, frozen=True):
    title: str
    lines: Sequence[Line]


class Column(Struct, frozen=True):
    label: str
    key: str = ""
    only: Literal["cards", "grid"] | None = None
    aside: bool = False
    """On a card it stands beside the heading, which is the first column."""
    optional: bool = False
    """A card leaves it out where it is absent."""
    sourced: bool = False
    """A grid gives its origin a column of its own."""
    annexed: bool = False
    """An annex repeats it, so a page may leave it to the annex."""
    minor: bool = False
    """Few rows fill it, so a printed grid may join it with others like it."""
    filters: bool = False
    """Its values are worth filtering by."""
    page_only: bool = False
    """It helps to get around a page, and other formats leave it out."""


class Node(NamedTuple):
    label: str
    kind: Literal["data", "work"]
    note: str = ""
    warning: bool = False


class Diagram(Struct, frozen=True):
    """A picture of what a table also says. Edges join nodes by position, from source to target."""

    title: str
    nodes: Sequence[Node]
    edges: Sequence[tuple[int, int]]
    caption: str = ""


class Row(Struct, frozen=True):
    cells: Sequence[Cell]
    depth: int = 0
    diagram: Diagram | None = None
    placing: Placing = NOWHERE
    bar: Sequence[int] = ()
    """Where its table has a `chart`: how many it has of each part."""


class Table(Struct, frozen=True):
    """Spreadsheets draw every table as a grid. Elsewhere `layout` decides.

    Each row of `cards` is a block of labelled lines, a `tree` indents such blocks by depth, and
    `chapters` gives each a page and an entry in the contents.
    """

    title: str
    columns: Sequence[Column]
    rows: Sequence[Row]
    layout: Literal["grid", "cards", "tree", "chapters"] = "grid"
    empty: str = field(default_factory=lambda: say("None."))
    intro: str = ""
    short: str = ""
    """Its name where the title is too long, such as on a sheet's tab."""
    main: bool = False
    """Part of the one table that CSV holds and a workbook opens with."""
    annex: bool = False
    as_grid: "Table | None" = None
    """The same facts for a spreadsheet, where a card holds what should be several rows."""
    page_only: bool = False
    """It helps to get around a page, and other formats leave it out."""
    leads: bool = False
    """A page opens with it, above its filters."""
    chart: Sequence[str] = ()
    """The names of up to three parts, best first. Each row is then also drawn as a bar of these."""


Block = Paragraph | Facts | Table | Diagram


class Verdict(Struct, frozen=True):
    """`complete` is None for a document that has no mark to earn."""

    complete: bool | None
    statement: str
    reasons: Sequence[str] = ()
    beside: str = ""
    """A second statement, which has no bearing on the mark."""
    neutral: bool = False
    """The mark is withheld only because people stated entries.

    That is no failure, and is not drawn as one.
    """

    @property
    def tone(self) -> Literal["earned", "withheld", "neutral"]:
        return (
            "earned" if self.complete else "neutral" if self.neutral or self.complete is None else "withheld"
        )


class Scope(Struct, frozen=True):
    """What the document covers, and what it cannot show."""

    title: str
    lines: Sequence[Line]
    limits: str
    dates: str = ""
    """The window without its times of day, for a title page."""


class Document(Struct, frozen=True, dict=True):
    title: str
    verdict: Verdict
    scope: Scope
    data: object
    """The report itself, which is also its JSON."""
    body: Callable[[], Sequence[Block]]
    head: Sequence[Line] = ()
    verdict_first: bool = False
    to_be_signed: bool = False
    legend: str = ""
    """Explains the signs beside its values, in place of the usual words about origins."""
    footer: str = ""
    """Stands on every printed page."""
    opens_with_verdict: bool = False
    """Also as text, where the verdict otherwise comes last."""
    has_pipelines: bool = True
    """Without any, it does not explain evidence or the mark."""
    is_brief: bool = False
    """It is to fit on few pages, and is set more tightly."""
    is_whole_in_csv: bool = False
    """Each row of its CSV also has the lines of its head, its facts and its scope."""

    @cached_property
    def blocks(self) -> Sequence[Block]:
        """Made on first use, as JSON has no need of them."""
        return [block for block in self.page_blocks if not (isinstance(block, Table) and block.page_only)]

    @cached_property
    def page_blocks(self) -> Sequence[Block]:
        return self.body()

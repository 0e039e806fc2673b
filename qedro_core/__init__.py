"""The GDPR Art. 30 record, built from OpenLineage events. Only the names here are public.

Each name is loaded when it is first used, so that a DAG file or `qedro --version` pays for no report.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from qedro_core.version import __version__

if TYPE_CHECKING:
    from qedro_core.api.archives import archive, cut_down
    from qedro_core.api.column_names import guess_from_columns
    from qedro_core.api.columns import register_columns, register_headings
    from qedro_core.api.comparisons import diff, gate, new_gaps
    from qedro_core.api.project import Project
    from qedro_core.api.reading import Evidence, evidence_of, iter_events, read
    from qedro_core.api.reports import (
        approve,
        ask,
        decide,
        erasure,
        events,
        inbox,
        lookup,
        notify,
        provenance,
        quality,
        ropa,
        suggest,
    )
    from qedro_core.api.seals import seal
    from qedro_core.api.setting_up import init, register, update_register
    from qedro_core.api.showing import as_html, check_not_open, in_words, is_name, read_workbook, write_file
    from qedro_core.api.snapshot import Snapshot
    from qedro_core.api.surveys import read_survey, survey
    from qedro_core.api.verifying import verify
    from qedro_core.documents.catalogs import CatalogAdapter, CatalogLabel
    from qedro_core.documents.config import CONFIG_NAMES
    from qedro_core.documents.vocabulary import legal_bases
    from qedro_core.documents.words.answers import is_purpose
    from qedro_core.errors import ChangedError, GateError, QedroError, UsageError
    from qedro_core.evidence.scan import Reading
    from qedro_core.formats.base import Format, Style
    from qedro_core.hookspecs import hookimpl
    from qedro_core.model import document
    from qedro_core.model.content import ContentValue
    from qedro_core.model.facts import (
        Declaration,
        EndedTasks,
        Environment,
        Exposure,
        FacetReader,
        Fact,
        HowToDeclare,
        Invocation,
        ListedTasks,
        Node,
        NodeRunner,
        OutdatedProducer,
        Owner,
        OwnTask,
        PlannedNodes,
        Remark,
        SkippedTasks,
        Tag,
        TaskRun,
        Unreadable,
        WorkflowRun,
        declaration,
    )
    from qedro_core.model.paths import AnyPath, ObjectPath, is_within, path_of
    from qedro_core.model.printing import printable
    from qedro_core.plugin_warning import PluginWarning
    from qedro_core.plugins import installed_commands
    from qedro_core.record.content.comparison import compare_content
    from qedro_core.reports.base import Report
    from qedro_core.reports.snapshot.entries import EntryPage
    from qedro_core.reports.snapshot.values import FieldShown
    from qedro_core.resources.shipped import copy_demo
    from qedro_core.sources.base import KnownNodes, Notice, OlderEventsLost, Part, Source, SourceRequest
    from qedro_core.sources.sql.address import Login
    from qedro_core.stored.writing import format_for, installed_formats, render, write
    from qedro_core.wording import Message, translatable, translatable_count

__all__ = [
    "CONFIG_NAMES",
    "AnyPath",
    "CatalogAdapter",
    "CatalogLabel",
    "ChangedError",
    "ContentValue",
    "Declaration",
    "EndedTasks",
    "EntryPage",
    "Environment",
    "Evidence",
    "Exposure",
    "FacetReader",
    "Fact",
    "FieldShown",
    "Format",
    "GateError",
    "HowToDeclare",
    "Invocation",
    "KnownNodes",
    "ListedTasks",
    "Login",
    "Message",
    "Node",
    "NodeRunner",
    "Notice",
    "ObjectPath",
    "OlderEventsLost",
    "OutdatedProducer",
    "OwnTask",
    "Owner",
    "Part",
    "PlannedNodes",
    "PluginWarning",
    "Project",
    "QedroError",
    "Reading",
    "Remark",
    "Report",
    "SkippedTasks",
    "Snapshot",
    "Source",
    "SourceRequest",
    "Style",
    "Tag",
    "TaskRun",
    "Unreadable",
    "UsageError",
    "WorkflowRun",
    "__version__",
    "approve",
    "archive",
    "as_html",
    "ask",
    "check_not_open",
    "compare_content",
    "copy_demo",
    "cut_down",
    "decide",
    "declaration",
    "diff",
    "document",
    "erasure",
    "events",
    "evidence_of",
    "format_for",
    "gate",
    "guess_from_columns",
    "hookimpl",
    "in_words",
    "inbox",
    "init",
    "installed_commands",
    "installed_formats",
    "is_name",
    "is_purpose",
    "is_within",
    "iter_events",
    "legal_bases",
    "lookup",
    "new_gaps",
    "notify",
    "path_of",
    "printable",
    "provenance",
    "quality",
    "read",
    "read_survey",
    "read_workbook",
    "register",
    "register_columns",
    "register_headings",
    "render",
    "ropa",
    "seal",
    "suggest",
    "survey",
    "translatable",
    "translatable_count",
    "update_register",
    "verify",
    "write",
    "write_file",
]

_NAMES_BY_MODULE = {
    "api.column_names": ("guess_from_columns",),
    "api.columns": ("register_columns", "register_headings"),
    "api.showing": ("as_html", "check_not_open", "in_words", "is_name", "read_workbook", "write_file"),
    "api.snapshot": ("Snapshot",),
    "reports.snapshot.entries": ("EntryPage",),
    "reports.snapshot.values": ("FieldShown",),
    "api.archives": ("archive", "cut_down"),
    "api.comparisons": ("diff", "gate", "new_gaps"),
    "api.project": ("Project",),
    "api.reading": ("Evidence", "evidence_of", "iter_events", "read"),
    "documents.words.answers": ("is_purpose",),
    "model.content": ("ContentValue",),
    "record.content.comparison": ("compare_content",),
    "api.reports": (
        "approve",
        "ask",
        "decide",
        "inbox",
        "erasure",
        "events",
        "lookup",
        "notify",
        "provenance",
        "quality",
        "ropa",
        "suggest",
    ),
    "api.setting_up": ("init", "register", "update_register"),
    "api.seals": ("seal",),
    "api.surveys": ("read_survey", "survey"),
    "api.verifying": ("verify",),
    "errors": ("QedroError", "UsageError", "ChangedError", "GateError"),
    "plugin_warning": ("PluginWarning",),
    "evidence.scan": ("Reading",),
    "formats.base": ("Format", "Style"),
    "hookspecs": ("hookimpl",),
    "model": ("document",),
    "model.facts": (
        "Declaration",
        "EndedTasks",
        "Environment",
        "Exposure",
        "FacetReader",
        "Fact",
        "HowToDeclare",
        "Invocation",
        "ListedTasks",
        "Node",
        "NodeRunner",
        "OutdatedProducer",
        "Owner",
        "OwnTask",
        "PlannedNodes",
        "Remark",
        "SkippedTasks",
        "Tag",
        "TaskRun",
        "Unreadable",
        "WorkflowRun",
        "declaration",
    ),
    "model.paths": ("AnyPath", "ObjectPath", "is_within", "path_of"),
    "model.printing": ("printable",),
    "stored.writing": ("format_for", "installed_formats", "render", "write"),
    "plugins": ("installed_commands",),
    "reports.base": ("Report",),
    "resources.shipped": ("copy_demo",),
    "sources.base": ("KnownNodes", "Notice", "OlderEventsLost", "Part", "Source", "SourceRequest"),
    "sources.sql.address": ("Login",),
    "documents.catalogs": ("CatalogAdapter", "CatalogLabel"),
    "documents.config": ("CONFIG_NAMES",),
    "documents.vocabulary": ("legal_bases",),
    "wording": ("Message", "translatable", "translatable_count"),
}

# Hidden from type checkers, which would otherwise accept any name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _NAMES_BY_MODULE.items():
            if name in names:
                home = import_module(f"{__name__}.{module}")
                globals()[name] = getattr(home, name, None) or import_module(f"{home.__name__}.{name}")
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})

"""The calls that read saved reports: `diff` and the gates."""

import dataclasses
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import replace

from qedro_core.api.inputs import Inputs
from qedro_core.api.options import one_or_more
from qedro_core.documents.settings import Settings
from qedro_core.documents.syntax import MOST_BYTES, DocumentError, decoded
from qedro_core.errors import UsageError, cannot_read
from qedro_core.model.findings import Finding, OpenItem
from qedro_core.model.json_members import json_bytes
from qedro_core.model.paths import AnyPath, StrPath, path_of
from qedro_core.reports.base import Report
from qedro_core.reports.context import Context, whole_paths
from qedro_core.reports.purposes.copy_contents import is_a_copy
from qedro_core.stored.older_reports import lifted, with_shared_keys

if TYPE_CHECKING:
    from qedro_core.record.record import Record
    from qedro_core.reports.diff.comparison import Comparison
    from qedro_core.reports.diff.sides import Side
    from qedro_core.reports.dpia import DpiaView
    from qedro_core.reports.recipients.view import RecipientsView
    from qedro_core.reports.retention.view import RetentionView
    from qedro_core.reports.spellings import Spellings
    from qedro_core.reports.status.view import StatusView

Saved = StrPath | bytes | Report


def diff(before: Saved, after: Saved, *, lang: str | None = None) -> "Comparison":
    """Compare two records of one view, or a register with a record.

    Each is the path of a record, a seal or a register, or a report, or the bytes of a JSON record.
    """
    return compared(
        before, after, lambda: Inputs(None, {"lang": lang}).settings(["vocabulary"], with_registers=False)
    )


def compared(
    before: Saved, after: Saved, settings_of: Callable[[], Settings], entity: str | None = None
) -> "Comparison":
    """With an `entity`, the earlier record is cut down to that legal entity."""
    from qedro_core.reports.diff.build import build_comparison, check_comparable
    from qedro_core.reports.diff.comparison import FIRST_RECORD, SECOND_RECORD
    from qedro_core.reports.diff.sides import RecordSide
    from qedro_core.reports.spellings import spellings_of

    given = (after, before)
    named, follows = _with_seals_opened(given, (SECOND_RECORD.text, FIRST_RECORD.text))
    spellings = spellings_of(named)
    if entity:
        named[1] = named[1][0], _of_one_entity(*named[1], entity)
    # The later record comes first, so that its spelling of each dataset is the one shown.
    later, earlier = (
        _side(source, *found, spellings, own)
        for source, found, own in zip(given, named, follows, strict=True)
    )
    if isinstance(earlier, RecordSide) and isinstance(later, RecordSide):
        check_comparable(earlier, later)
        # Each was read whole first, so that an error names the record that lacks something.
        old, new = with_shared_keys(earlier.saved, later.saved)
        if old is not earlier.saved:
            earlier, later = (
                RecordSide(earlier.name, old, earlier.follows_from_events),
                RecordSide(later.name, new, later.follows_from_events),
            )
    settings = settings_of()
    comparison = build_comparison(earlier, later, settings.vocabulary)
    files = whole_paths(side for side in (before, after) if not isinstance(side, bytes | Report))
    return replace(
        comparison, context=Context(language=settings.language, glossary=settings.glossary, inputs=files)
    )


def status_since(previous: StrPath, record: "Record", settings: Settings, context: Context) -> "StatusView":
    from qedro_core.reports.purposes.build import purposes_view
    from qedro_core.reports.status.build import status_view

    if previous == "":
        raise UsageError("--previous is empty: name a seal, or leave the option out")
    comparison = compared(previous, purposes_view(record), lambda: settings, record.entity)
    if comparison.before.kind != "record":
        raise UsageError(f"{previous} is a register: give --previous a seal, or a JSON record by purpose")
    context = dataclasses.replace(context, inputs=(*context.inputs, *whole_paths([previous])))
    return replace(status_view(record, comparison), context=context)


def _of_one_entity(name: str, saved: Any, entity: str) -> Any:
    from qedro_core.record.content.sealed import of_one_entity
    from qedro_core.reports.saved import checked_header, reading_record

    checked_header(name, saved)
    if entity not in saved.get("controllers", ()):
        raise UsageError(f"{name} has no legal entity '{entity}', so there is nothing to compare with")
    with reading_record(name):
        part = of_one_entity(saved, entity, has_mark=saved["complete"])
        details = [
            own for own in saved.get("details", ()) if own["entries"] and own["controller"] in (entity, None)
        ]
    return {**part, "details": details}


def new_gaps(report: Report, baseline: Saved) -> tuple[Finding, ...]:
    """The findings that withhold the mark, and that the baseline did not have or had in a milder form."""
    return tuple(
        found for found in _new_since(report, baseline) if isinstance(found, Finding) and found.withholds
    )


def _new_since(report: Report, baseline: Saved) -> tuple[Finding | OpenItem, ...]:
    from qedro_core.reports.baseline import new_since

    return new_since(report, *_json(baseline, "report"))


def gate(
    report: "Report | DpiaView | RecipientsView | RetentionView | StatusView",
    *,
    strict: bool = False,
    baseline: Saved | None = None,
    allow: str | Iterable[str] = (),
    fail_on: str | Iterable[str] = (),
) -> tuple[Finding | OpenItem, ...]:
    """The findings and open items that close the gate. The options are those of the command line."""
    from qedro_core.reports.gate import closing, open_items_in

    allowed, failing = one_or_more(allow), one_or_more(fail_on)
    if allowed and not strict:
        raise UsageError("--allow only has an effect with --strict: add it")
    if baseline and not (strict or failing):
        raise UsageError("--baseline only has an effect with --strict or --fail-on: add one")
    watched: tuple[Finding | OpenItem, ...]
    strictly: list[Finding | OpenItem]
    if not baseline:
        watched = (*report.findings, *open_items_in(report))
        verdict = report if isinstance(report, Report) else report.record
        strictly = [found for found in verdict.findings if found.withholds]
    elif isinstance(report, Report):
        watched = _new_since(report, baseline)
        strictly = [found for found in watched if isinstance(found, OpenItem) or found.withholds]
    else:
        raise UsageError("--baseline needs a view that has a mark of its own: use --view purposes")
    # A check that could not be made has not been passed.
    unchecked: Sequence[Finding] = getattr(report, "not_checked", ())
    if baseline:
        from qedro_core.reports.baseline import newly_unchecked

        unchecked = newly_unchecked(unchecked, *_json(baseline, "report"))
    return closing(report, strictly if strict else (), (*watched, *unchecked), allowed, failing)


def _with_seals_opened(
    given: tuple[Saved, Saved], names: tuple[str, str]
) -> tuple[list[tuple[str, Any]], list[bool | None]]:
    """Each side's name and JSON. For a seal, also whether its record follows from the events inside it."""
    paths = {
        place: path_of(side)
        for place, side in enumerate(given)
        if not isinstance(side, bytes | Report) and path_of(side).suffix.lower() == ".zip"
    }
    named = {place: _json(side, names[place]) for place, side in enumerate(given) if place not in paths}
    for place, side in enumerate(given):
        if isinstance(side, Report) and any(is_a_copy(saved) for _, saved in named.values()):
            named[place] = _json(json_bytes(side.document().data), names[place])
    follows: list[bool | None] = [None, None]
    if paths:
        from qedro_core.api.seals_compared import ComparedSeal, view_for

        seals = {place: ComparedSeal(path) for place, path in paths.items()}
        headers = [saved.get("qedro") for _, saved in named.values() if isinstance(saved, dict)]
        wanted = next((header.get("view") for header in headers if isinstance(header, dict)), None)
        view = view_for(list(seals.values()), wanted)
        for place, seal in seals.items():
            named[place], follows[place] = _json(seal.json(view), str(seal.path)), seal.follows
    return [named[0], named[1]], follows


def _side(given: Saved, name: str, saved: Any, spellings: "Spellings", follows: bool | None) -> "Side":
    from qedro_core.reports.diff.sides import RecordSide, RegisterSide

    if (
        isinstance(given, bytes | Report)
        or follows is not None
        or (isinstance(saved, dict) and "qedro" in saved)
    ):
        return RecordSide(name, spellings.respelt(saved), follows)
    # The config may map this file's headings.
    inputs = Inputs(None, {"register": given})
    return RegisterSide(name, inputs.settings(("vocabulary", "register")), inputs.today)


def _json(given: Saved, otherwise: str) -> tuple[str, Any]:
    """Its name, and its value in today's form if it is a JSON report."""
    if isinstance(given, Report):
        return otherwise, msgspec.json.decode(json_bytes(given))
    name, data = (otherwise, given) if isinstance(given, bytes) else (str(given), _read(path_of(given)))
    try:
        is_plain = data.startswith(b"{") and b"\0" not in data[:4]
        return name, lifted(msgspec.json.decode(data if is_plain else decoded(data)))
    except (ValueError, msgspec.DecodeError, DocumentError, RecursionError) as error:
        if _names_qedro(data[:200]):
            raise UsageError(f"{name} is not a whole record: {getattr(error, 'message', error)}") from None
        return name, None


def _names_qedro(data: bytes) -> bool:
    return b'"qedro"' in data.replace(b"\0", b"")


def _read(path: AnyPath) -> bytes:
    """A record may be large. Anything else is a register, which its own reader holds to the limit."""
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
            return (
                data + file.read() if data.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \r\n").startswith(b"{") else data
            )
    except (OSError, ValueError) as error:
        raise UsageError(cannot_read(path, error)) from None

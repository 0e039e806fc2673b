"""`init`: a first config, from a record that was built with none."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from qedro_core.documents.registers.register import Register
from qedro_core.documents.vocabulary import legal_bases
from qedro_core.documents.words.answers import is_answer
from qedro_core.documents.words.lists import plain
from qedro_core.model.fields import fields
from qedro_core.model.findings import ordered
from qedro_core.model.identity import Name, mask
from qedro_core.model.paths import AnyPath, StrPath, is_within, name_within, path_of, whole_path
from qedro_core.model.printing import printable
from qedro_core.record.findings import NOT_IN_REGISTER
from qedro_core.record.record import Record
from qedro_core.sources.sql.address import database_file, with_database_file

REVIEWS_FOLDER = "returned"

_LONGEST_KEY = 500  # YAML allows a plain key 1,024 characters.
_LEAST_DATED_NAMES = 3
_CHANGING = re.compile(
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?:19|20)\d\d(?:[-_/T:.]?\d\d){1,5}\d*Z?|\d{6,}",
    re.IGNORECASE,
)
_HINTS = {
    "recipients": "who receives the data, or: none",
    "transfers": "none, or [{country: US, recipient: ..., safeguard: ...}]",
    "security_measures": "a list",
}


def _counted(count: int, singular: str, plural: str) -> str:
    """The config's comments are always in English."""
    return f"{count:,} {singular if count == 1 else plural}"


def _quoted(text: str) -> str:
    import yaml

    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=1 << 30).strip()


def _blank(indent: str, key: str, hint: str) -> str:
    return f"{f'{indent}{key}:':<24} # {hint}"


class StartedFrom(NamedTuple):
    folder: AnyPath
    """The config's. Its paths are relative to it."""
    sources: Sequence[str]
    registers: Sequence[Register]


def starter_config(record: Record, schema: str, inputs: StartedFrom) -> str:
    sections = (
        _opening(record, schema),
        _controllers(inputs.registers),
        _inputs(inputs),
        _domains(record),
        _rows(record) if inputs.registers else _purposes(record),
        _jobs(record),
        _datasets(record),
    )
    return "\n\n".join(filter(None, ("\n".join(section) for section in sections))) + "\n"


def _opening(record: Record, schema: str) -> Iterator[str]:
    scope = record.scope
    yield f"# yaml-language-server: $schema={schema}"
    activities = _counted(len(record.activities) + len(record.declared), "activity", "activities")
    yield f"# Started from {activities} in {printable(scope.source or 'a register')}."
    yield "# Fill in the blanks, then run `qedro ropa`. A blank means that nobody has said."
    yield ""
    yield "# To use one of these two lines, remove the # before it."
    yield "# language: de           # of the documents: en, de or fr"
    yield (
        f"# reviews: {REVIEWS_FOLDER}      # the folder for decisions, and for the workbooks that owners "
        "send back"
    )


def _controllers(registers: Sequence[Register]) -> Iterator[str]:
    named = Counter(row.statements.text("controller") for register in registers for row in register.rows)
    names = [name for name, _ in named.most_common() if name and is_answer(name) and len(name) < _LONGEST_KEY]
    yield "# 1. Who is responsible. The record earns no mark without a name."
    yield (
        "controllers:  # as the register names them: check that each is a legal entity"
        if names[1:]
        else "controller:"
    )
    for name in names if names[1:] else [""]:
        indent = "    " if name else "  "
        if name:
            yield f"  {_quoted(re.sub(r'[^0-9a-z]+', '-', plain(name)).strip('-') or name)}:"
            yield f"    name: {_quoted(name)}"
            yield _blank(indent, "default", "true on the one that work belongs to which names none")
        else:
            yield _blank(indent, "name", "the legal entity")
        yield _blank(indent, "contact", "an address to write to")
        yield _blank(indent, "dpo", "the data protection officer's contact, if there is one")


def _seen_from(folder: AnyPath, path: AnyPath) -> str:
    if isinstance(folder, Path) and isinstance(path, Path):
        with suppress(ValueError):  # On Windows, no relative path leads to another drive.
            return str(path) if path.is_absolute() else Path(os.path.relpath(path, folder)).as_posix()
    elif is_within(path, folder):
        return name_within(path, folder)
    return whole_path(path, os.getcwd())


def _inputs(inputs: StartedFrom) -> Iterator[str]:
    def relative(path: StrPath) -> str:
        return _quoted(_seen_from(inputs.folder, path_of(path)))

    def address(source: str) -> str:
        file = database_file(source)
        if file and not file.is_absolute():
            source = with_database_file(source, Path(_seen_from(inputs.folder, file)))
        return _quoted(source)

    # An address may hold a secret, which does not belong in a file that is shared.
    if inputs.sources and all(source != "-" and mask(source) == source for source in inputs.sources):
        listed = (address(source) if "://" in source else relative(source) for source in inputs.sources)
        yield f"sources: [{', '.join(listed)}]"
    if inputs.registers:
        yield "register:"
    for register in inputs.registers:
        yield f"  - path: {relative(register.path)}"
        if headings := [part.name for part in register.not_read if part.kind == "column"]:
            yield "    columns:  # These are carried as further information."
            yield from (f"      # {printable(_quoted(heading))}: further" for heading in headings)


def _rows(record: Record) -> Iterator[str]:
    missing = [finding for finding in ordered(record.findings) if finding.code == NOT_IN_REGISTER.code]
    yield "# 3. A job joins the row that has its purpose as its name. List other purposes here."
    yield "purposes:"
    yield "  # NAME OF THE ROW: {includes: [PURPOSE, PATTERN-*]}"
    for finding in missing:
        purpose = printable(_quoted(finding.parameters["purpose"]))
        row = printable(_quoted(finding.parameters.get("row", "NAME OF THE ROW")))
        yield f"  # {row}: {{includes: [{purpose}]}}"


def _domains(record: Record) -> Iterator[str]:
    yield "# 2. These were guessed from namespaces. One that stops sending lineage costs the mark."
    yield f"domains: [{', '.join(_quoted(domain) for domain in record.scope.domains_guessed if domain)}]"


def _purposes(record: Record) -> Iterator[str]:
    found = {pair.purpose for activity in record.activities for pair in activity.declarations if pair.purpose}
    yield "# 3. What only a person knows, once for each purpose. `qedro ropa --view purposes` shows it."
    yield "purposes:" if found else "purposes:  # none yet: name purposes in step 4, then describe each here"
    for purpose in sorted(name for name in found if len(name) < _LONGEST_KEY):
        yield f"  {_quoted(purpose)}:"
        yield _blank("    ", "title", "its name in plain words")
        yield _blank("    ", "owner", "who answers for it")
        yield _blank("    ", "retention", "such as 3y, if the events do not say")
        yield from (
            _blank("    ", field.key, _HINTS.get(field.key, str(field.title)))
            for field in fields("stated", on="purpose")
            if field.item
        )


def _jobs(record: Record) -> Iterator[str]:
    undeclared = [
        activity
        for activity in record.activities
        if not (activity.purpose.value and activity.legal_basis.value)
    ]
    if not undeclared:
        return
    yield (
        f"# 4. {_counted(len(undeclared), 'job', 'jobs')} did not declare a purpose and a legal basis. "
        "Best declare them in the job,"
    )
    yield "# which makes them evidence. Until then a rule can stand in, marked (mapping): remove the"
    yield "# first '# ' of its lines. For a job that touches no data, write 'out_of_scope:' with the reason."
    yield f"# Legal bases: {', '.join(legal_bases())}."
    yield "jobs:"
    for activity in undeclared:
        yield f"  # {printable(_quoted(activity.job))}:"
        yield from (
            f"  #   {field.key}:" for field in fields("claim") if not getattr(activity, field.key).value
        )


def _datasets(record: Record) -> Iterator[str]:
    dated = _dated_names(dataset.dataset for dataset in record.datasets)
    in_series = {name for names in dated.values() for name in names}
    unclassified = [dataset for dataset in record.scope.unclassified if dataset not in in_series]
    if dated or unclassified:
        yield "datasets:"
    for pattern, names in dated.items():
        target = re.sub(r"[-_./]*\*", "", pattern)
        yield f"  ## {len(names):,} names differ only in a date, a number or an id. If they are one dataset:"
        yield f"  # {printable(_quoted(pattern))}: {{merge_as: {printable(_quoted(target))}}}"
        if set(names) & set(record.scope.unclassified):
            unclassified.append(target)
    if unclassified:
        count = _counted(len(unclassified), "dataset", "datasets")
        yield f"  ## Nobody classified {count}. Tag them where they are written, or here."
    for dataset in dict.fromkeys(unclassified):
        yield f"  # {printable(_quoted(dataset))}: {{data_category: , subject_type: }}"


def _dated_names(datasets: Iterable[str]) -> dict[str, list[str]]:
    """Patterns that several names fit, which differ only in dates, long numbers or UUIDs."""
    by_pattern: dict[str, list[str]] = defaultdict(list)
    for dataset in datasets:
        name = Name.parse(dataset).name
        pattern = _CHANGING.sub("*", re.sub(r"[*?\[]", r"[\g<0>]", name))
        if _CHANGING.search(name) and re.search(r"[^\W\d]", pattern):
            by_pattern[dataset.removesuffix(name) + pattern].append(dataset)
    return {pattern: names for pattern, names in by_pattern.items() if len(names) >= _LEAST_DATED_NAMES}

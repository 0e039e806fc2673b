"""Finds names that are probably one dataset, but that no rule can join with certainty."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cache
from itertools import chain, combinations, product, takewhile

from qedro_core.documents.rules import DatasetRules, Rule
from qedro_core.evidence.dataset_names import DatasetNames
from qedro_core.evidence.history import History
from qedro_core.model.dataset_keys import address_of, dataset_key, is_in_memory, without_quotes
from qedro_core.model.findings import Finding, FindingKind, SubjectKind
from qedro_core.model.identity import Name, sorted_names
from qedro_core.model.survey import SurveyFile
from qedro_core.record.findings import RULE_UNUSED
from qedro_core.wording import Message, translatable, translatable_count

POSSIBLE_TWIN = FindingKind(
    code="possible-twin",
    withholds_mark=False,
    summary=translatable_count(
        "{count} dataset may have a second name: {names}.",
        "{count} datasets may have a second name: {names}.",
    ),
    fix=translatable(
        "Say in the config whether the names are one dataset, with 'same_as' or 'distinct_from'."
    ),
)

_HOW_TO_SETTLE = translatable(
    "If they are one, add this under '{section}:' in the config: {same}. If they are not: {distinct}."
)
_HOW_TO_CORRECT = translatable(
    "If they are one, correct the job's rule. If they are not, add this under '{section}:' in the config: "
    "{distinct}."
)
_MOST_COMPARED_IN_PAIRS = 6
_LEAST_LIKENESS = 0.88
_WILDCARD = re.compile(r"[*?\[]").search
_Spellings = Mapping[Name, tuple[Name, ...]]


def twin_findings(
    history: History, in_view: Collection[Name], *, across_systems: bool = False
) -> Iterator[Finding]:
    """Findings about pairs of which at least one is `in_view`.

    With `across_systems`, any other dataset with the same schema and table counts too. That is for
    following copies, and would be noise in a record.
    """
    names = history.names
    # A name that only column lineage shortened is no dataset.
    spellings = {
        dataset: names.spellings[dataset]
        for dataset in history.all_datasets() | history.surveys.tables.keys()
    }
    said_to_differ = _SaidToDiffer(names, history.surveys.datasets_of)
    in_pairs = _on_one_host(names, spellings)
    if across_systems:
        further = (
            _shortened(names, spellings, in_view),
            _misspelt(history, in_view),
            _wider(history, spellings, in_view),
        )
        in_pairs = dict(chain(*further)) | in_pairs
    for (first, second), what in in_pairs.items():
        if (first in in_view or second in in_view) and not said_to_differ(first, second):
            main, other = (first, second) if first in in_view else (second, first)
            fix = _config_lines(
                "datasets", str(other), str(main), is_stated=other in history.unreported_datasets
            )
            yield POSSIBLE_TWIN.about(
                "dataset", other, what.filled(first=str(main), second=str(other)), fix=fix
            )
    dataset_of = {spelling: dataset for dataset, own in spellings.items() for spelling in own}
    by_places: dict[tuple[str, str, str], dict[tuple[Name, Name], Name]] = defaultdict(dict)
    for first, second in _alike_elsewhere(names, spellings, in_view, across_systems=across_systems):
        pair = dataset_of[first], dataset_of[second]
        if not (pair in in_pairs or pair[::-1] in in_pairs or said_to_differ(*pair)):
            by_places[_places_of(first, second, names)][pair] = first
    for (section, main_place, other_place), shared in sorted(by_places.items()):
        what = translatable_count(
            "{first} and {second} have {count} name in common, {example}, and may be one system.",
            "{first} and {second} have {count} names in common, such as {example}, and may be one system.",
            len(shared),
            first=main_place,
            second=other_place,
            example=min(shared.values()).name,
        )
        kind: SubjectKind = "namespace" if section == "namespaces" else "dataset"
        yield POSSIBLE_TWIN.about(
            kind, other_place, what, fix=_config_lines(section, other_place, main_place)
        )
    for line in sorted(names.unmatched):
        what = translatable(
            "The config says that '{rule}' is the same as '{target}', but no event names one of them.",
            rule=line.rule,
            target=line.target,
        )
        yield RULE_UNUSED.about("rule", line.rule, what)


def _config_lines(section: str, name: str, main: str, *, is_stated: bool = False) -> Message:
    name, main = (json.dumps(text, ensure_ascii=False) for text in (name, main))
    return (_HOW_TO_CORRECT if is_stated else _HOW_TO_SETTLE).filled(
        section=section, same=f"{name}: {{same_as: {main}}}", distinct=f"{name}: {{distinct_from: {main}}}"
    )


class _SaidToDiffer:
    """By the config, or by surveys of one server that have both."""

    def __init__(self, names: DatasetNames, surveys: Mapping[SurveyFile, set[Name]]) -> None:
        self._names = names
        self._surveyed: dict[str, set[Name]] = defaultdict(set)
        for file, tables in surveys.items():
            # People type the names in a CSV file, so two of them may well be one table.
            self._surveyed[names.namespace_key(file.survey.namespace)] |= (
                tables if file.survey.taken_at else set()
            )
        self._systems = {
            frozenset(map(names.namespace_key, pair))
            for pair in names.naming.namespace_pairs("distinct_from")
        }
        self._rule_for = cache(lambda target: DatasetRules([Rule(str(target))]))

    def __call__(self, first: Name, second: Name) -> bool:
        if any(first in tables and second in tables for tables in self._surveyed.values()):
            return True
        spellings, key = self._names.spellings, self._names.namespace_key
        return any(
            frozenset((key(own.namespace), key(other.namespace))) in self._systems
            for own, other in product(spellings[first], spellings[second])
            if key(own.namespace) != key(other.namespace)
        ) or any(
            self._names.find(target) == other or self._rule_for(target).matching(spellings[other])
            for dataset, other in ((first, second), (second, first))
            for spelling in spellings[dataset]
            for _, text in self._names.naming.about(spelling, "distinct_from")
            for target in [self._names.target(text, spelling)]
        )


def _pairs(alike: Collection[Name]) -> Iterator[tuple[Name, Name]]:
    """Each with each, or in a large group each with the first, so that the count grows with the group."""
    first, *others = ordered = sorted_names(alike)
    yield from (
        combinations(ordered, 2)
        if len(ordered) <= _MOST_COMPARED_IN_PAIRS
        else ((first, other) for other in others)
    )


def _on_one_host(names: DatasetNames, spellings: _Spellings) -> dict[tuple[Name, Name], Message]:
    by_letters: dict[tuple[str, str, str], set[Name]] = defaultdict(set)
    for dataset, own in spellings.items():
        for spelling in own:
            key = dataset_key(spelling)
            by_letters[
                names.namespace_key(spelling.namespace).casefold(), key.account, without_quotes(key.name)
            ].add(dataset)
    twins: dict[tuple[Name, Name], Message] = {}
    for (namespace, account, name), alike in by_letters.items():
        if len(alike) > 1:
            twins |= dict.fromkeys(
                _pairs(alike),
                translatable(
                    "{first} and {second} differ only in letter case or quotes, and may be one dataset."
                ),
            )
        folder = name if address_of(namespace).store.holds == "files" else ""
        while folder := folder.rpartition("/")[0]:
            what = translatable(
                "One of {first} and {second} lies in the other's folder, and may be part of it."
            )
            around = by_letters.get((namespace, account, folder), ())
            twins |= {(outer, inner): what for outer in around for inner in alike if outer != inner}
        shorter = name.partition(".")[2]
        if "." in shorter and address_of(namespace).store.holds == "tables":
            what = translatable(
                "{first} and {second} differ only in that one names its database, and may be one dataset."
            )
            others = by_letters.get((namespace, account, shorter), ())
            twins |= {(full, short): what for full in alike for short in others if full != short}
    return dict(sorted(twins.items(), key=lambda item: item[0]))


def _shortened(
    names: DatasetNames, spellings: _Spellings, in_view: Collection[Name]
) -> Iterator[tuple[tuple[Name, Name], Message]]:
    """SQL may leave out a table's database and its schema."""
    by_table: dict[tuple[str, str], list[tuple[Name, set[str]]]] = defaultdict(list)
    for dataset in sorted_names(spellings):
        for spelling in spellings[dataset]:
            if address_of(spelling.namespace).store.holds == "tables":
                *above, table = without_quotes(dataset_key(spelling).name).split(".")
                by_table[names.namespace_key(spelling.namespace), table].append((dataset, set(above)))
    what = translatable("{first} and {second} differ only in that one is shorter, and may be one dataset.")
    for alike in by_table.values():
        inside = [(dataset, above) for dataset, above in alike if dataset in in_view]
        outside = [(dataset, above) for dataset, above in alike if dataset not in in_view]
        for full, longer in alike:
            others = outside if full in in_view else inside
            yield from (((full, short), what) for short, shorter in others if shorter < longer)


def _wider(
    history: History, spellings: _Spellings, in_view: Collection[Name]
) -> Iterator[tuple[tuple[Name, Name], Message]]:
    """A backup may read a whole bucket or database, or all that fits a pattern."""
    names, what = history.names, translatable("A job reads {second}, which may take in {first}.")
    by_place: dict[str, list[tuple[Name, str]]] = defaultdict(list)
    for dataset in sorted_names(in_view):
        for own in history.names_of(dataset) if dataset in spellings else ():
            by_place[names.namespace_key(own.namespace)].append((dataset, _bare(own)))
    of_runs = history.all_run_datasets()
    read = {name for used in of_runs for name in used.reads}
    read_whole = {name for used in of_runs for name in used.reads if name not in used.parts_read}
    for other in sorted_names(read.difference(in_view)):
        for own in spellings.get(other, ()):
            pattern = re.sub(r"\{[^{}]*\}", "*", _bare(own))
            # A file at the top of a bucket counts as a part of the bucket, and takes in no folder.
            if not (pattern or other in read_whole):
                continue
            has_tables = address_of(own.namespace).store.holds == "tables"
            for dataset, name in by_place.get(names.namespace_key(own.namespace), ()):
                if _takes_in(pattern, name, has_tables=has_tables):
                    yield (dataset, other), what


def _bare(name: Name) -> str:
    return without_quotes(dataset_key(name).name).strip("/")


def _takes_in(pattern: str, name: str, *, has_tables: bool) -> bool:
    """A folder that a name lies in is found for every report, by `_on_one_host`."""
    if not pattern or (has_tables and name.startswith(f"{pattern}.")):
        return True
    if not _WILDCARD(pattern):
        return False
    # The pattern may go on to the files inside the dataset, or end at a folder above it.
    folders = takewhile(lambda own: own != "**", pattern.split("/"))
    return all(map(fnmatchcase, name.split("/"), folders))


def _misspelt(history: History, in_view: Collection[Name]) -> Iterator[tuple[tuple[Name, Name], Message]]:
    """A typing error in what a job is stated to read would hide its copies."""
    from difflib import get_close_matches

    what = translatable("Only a job rule names {second}, which may be a misspelling of {first}.")
    for stated in sorted_names(history.unreported_datasets.keys() - in_view):
        typed, levels = without_quotes(stated.name), stated.name.count(".") + 1
        for dataset in sorted_names(in_view):
            endings = [
                ".".join(without_quotes(name.name).split(".")[-levels:]) for name in history.names_of(dataset)
            ]
            has_letters_swapped = sorted(typed) in map(sorted, endings)
            if has_letters_swapped or get_close_matches(typed, endings, cutoff=_LEAST_LIKENESS):
                yield (dataset, stated), what


def _alike_elsewhere(
    names: DatasetNames, spellings: _Spellings, in_view: Collection[Name], *, across_systems: bool
) -> Iterator[tuple[Name, Name]]:
    """The spellings by which two datasets in different systems or databases are alike."""
    groups: dict[tuple[str, ...], dict[Name, Name]] = defaultdict(dict)
    for dataset in sorted_names(spellings):
        for spelling in spellings[dataset]:
            address, local = address_of(spelling.namespace), names.local.get(spelling)
            if local and across_systems:
                # Two processes in different namespaces never share their memory.
                place = local.job_namespace if is_in_memory(local.as_sent) else ""
                groups["local", place, *dataset_key(local.as_sent)].setdefault(dataset, spelling)
            if address.scheme and not address.store.unique_hosts and not local:
                groups["name", address.scheme, dataset_key(spelling).name].setdefault(dataset, spelling)
            if across_systems and (table := _schema_and_table(spelling)):
                groups["table", *table].setdefault(dataset, spelling)
    for (kind, *_), alike in (group for group in groups.items() if len(group[1]) > 1):
        if across_systems:
            # The copies of a dataset that is in view are followed anyway.
            inside = [spelling for dataset, spelling in alike.items() if dataset in in_view]
            pairs_across = product(
                inside, (spelling for spelling in alike.values() if spelling not in inside)
            )
            yield from (pair for pair in pairs_across if kind == "local" or not all(map(is_in_memory, pair)))
        else:
            pairs = _pairs(alike.values())
            yield from (pair for pair in pairs if any(names.find(name) in in_view for name in pair))


def _schema_and_table(name: Name) -> list[str]:
    """Empty for a file or a topic, and for a name that has no schema."""
    holds, text = address_of(name.namespace).store.holds, without_quotes(dataset_key(name).name)
    if holds in ("files", "topics") or (holds is None and "/" in text):
        return []
    levels = re.split(r"[./]", text)
    return levels[-2:] if len(levels) > 1 else []


def _places_of(main: Name, other: Name, names: DatasetNames) -> tuple[str, str, str]:
    """The section of the config that can speak of all such pairs, and what it calls each side."""
    if not (main.namespace and other.namespace):
        return "datasets", str(main), str(other)
    if names.namespace_key(main.namespace) != names.namespace_key(other.namespace):
        return "namespaces", main.namespace, other.namespace
    keys = dataset_key(main), dataset_key(Name(main.namespace, other.name))
    databases = [".".join(key.name.split(".")[:-2]) for key in keys]
    tables = {key.name.removeprefix(database) for key, database in zip(keys, databases, strict=True)}
    if not all(databases) or databases[0] == databases[1] or len(tables) > 1:
        return "datasets", str(main), str(other)
    first, second = (
        f"{dataset_key(name).namespace}/{database}.*"
        for name, database in zip((main, other), databases, strict=True)
    )
    return "datasets", first, second

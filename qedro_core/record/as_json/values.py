"""Values and datasets, as the JSON gives them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime

from msgspec import Struct

from qedro_core.documents.exposures import WrittenExposure
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.model.fields import PERSONAL
from qedro_core.model.origins import Origin
from qedro_core.model.statements import Statement, Statements
from qedro_core.model.values import NONE
from qedro_core.record.classification import Dataset
from qedro_core.record.reviews.decided_values import AnswerGiven
from qedro_core.record.vocabulary_checks import is_unrecognised


class Claim(Struct, frozen=True):
    """A purpose or a legal basis. `via` names the way in which a job sent it, such as `dbt-meta`."""

    value: str | None = None
    provenance: Origin = Origin.ABSENT
    via: str | None = None
    unrecognised: bool = False
    names: tuple[str, ...] = ()
    """The vocabulary's legal bases that `value` names. A person may cite several in one text."""


class Stated(Struct, frozen=True):
    """What people wrote for a field. The one value `none` says that there is none, which silence does not.

    `entries` has the parts of values that have parts, such as a transfer's country.
    """

    values: tuple[str, ...] = ()
    provenance: Origin = Origin.ABSENT
    entries: tuple[dict[str, str], ...] = ()
    as_written: str | None = None
    """The person's own words for `none`, such as "Keiner (EU)"."""

    @property
    def says_none(self) -> bool:
        return self.values == (NONE,)


class Label(Struct, frozen=True, kw_only=True):
    """One value on one dataset, with who declared it and when last."""

    key: str
    value: str
    provenance: Origin
    unrecognised: bool
    column: str | None = None
    declared_by: tuple[str, ...] = ()
    last_seen: datetime | None = None
    withdrawn: datetime | None = None
    rule: str | None = None
    """The pattern of the dataset rule that gave it."""
    tag: str | None = None
    """The team's own tag that has this meaning in the config."""
    answer: AnswerGiven | None = None


class Exposed(Struct, frozen=True, kw_only=True):
    """A place that uses a dataset and sends no lineage, with what a person wrote about it."""

    name: str
    recipients: Stated
    transfers: Stated
    residency: str | None
    fault: str | None
    """Why what was written cannot be read."""


class DatasetJson(Struct, frozen=True, kw_only=True):
    dataset: str
    aliases: tuple[str, ...]
    """The other spellings that events used for it."""
    parts: int
    """How many partitions, part files or dated names of it the events named."""
    classification: tuple[Label, ...]
    exposures: tuple[Exposed, ...] = ()
    columns: tuple[str, ...] = ()
    """Those that a survey shows."""


class Classified(Struct, frozen=True, kw_only=True):
    """One value in an activity or an entry, with the datasets that have it."""

    key: str
    value: str
    provenance: Origin
    unrecognised: bool
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    tables: tuple[str, ...] = ()
    """Those that the entry or its systems name."""
    art30_item: str | None = None
    columns: tuple[str, ...] = ()
    withdrawn: bool = False
    category: str | None = None
    """For a retention that a person gave for one category."""
    as_written: str | None = None
    """The person's own words for `none`."""

    @property
    def datasets(self) -> tuple[str, ...]:
        """Empty if a person stated it for the whole."""
        return *self.reads, *self.writes, *self.tables


def claim(
    key: str, value: str | None, origin: Origin, vocabulary: Vocabulary, via: str | None = None
) -> Claim:
    """A job must send a value of the vocabulary. A person may cite or name it, and may give several."""
    if value is None:
        return Claim()
    if via:
        lacking = vocabulary.lacks(key, value)
        return Claim(value, origin, via, lacking, (value,) if key == "legal_basis" and not lacking else ())
    names = vocabulary.named_in(key, value) if key == "legal_basis" else ()
    lacking = vocabulary.lacks_written(key, value) if key == "legal_basis" else vocabulary.lacks(key, value)
    return Claim(value, origin, via, lacking, names)


def claim_in(statements: Statements, key: str, vocabulary: Vocabulary) -> Claim:
    return claim(key, statements.text(key), statements.origin(key), vocabulary)


def stated_in(shown: Statements, key: str) -> Stated:
    if not (values := shown.values(key)):
        return _NOT_STATED
    texts = tuple(dict.fromkeys(value.text for value in values))
    parts = tuple(map(dict, dict.fromkeys(value.parts for value in values if value.parts)))
    return Stated(texts, Origin.DECLARED, parts, values[0].own_words)


_NOT_STATED = Stated()


def labels_of(dataset: Dataset) -> tuple[Label, ...]:
    return tuple(dict.fromkeys(_label(found, dataset) for found in dataset.statements))


def _label(found: Statement, dataset: Dataset) -> Label:
    route, via = found.route, found.via
    by = {"tag": (f"the tag '{via}'",), "rule": (f"the rule '{via}'",), "catalog": (via,)}.get(route)
    return Label(
        key=found.field,
        value=found.value.text,
        provenance=found.origin,
        unrecognised=is_unrecognised(found, dataset.vocabulary),
        column=found.column,
        declared_by=by or found.by or ("an answer",),
        last_seen=found.at if isinstance(found.at, datetime) else None,
        withdrawn=found.withdrawn,
        rule=via if route == "rule" else None,
        tag=via if route == "tag" else None,
        answer=next(iter(dataset.review.decided[found.field].answers), None) if route == "decision" else None,
    )


def exposed(exposure: WrittenExposure) -> Exposed:
    return Exposed(
        name=exposure.name,
        residency=exposure.residency,
        recipients=stated_in(exposure.statements, "recipients"),
        transfers=stated_in(exposure.statements, "transfers"),
        fault=exposure.fault,
    )


def of_datasets(
    reads: Iterable[str],
    writes: Iterable[str],
    datasets: Mapping[str, Dataset],
    vocabulary: Vocabulary,
    tables: Iterable[str] = (),
) -> tuple[Classified, ...]:
    """Each value that these datasets have, with the datasets that have it."""
    uses: dict[tuple[str, str, Origin], tuple[list[Statement], ...]] = defaultdict(lambda: ([], [], []))
    for side, names in enumerate((reads, writes, tables)):
        for name in names:
            for found in datasets[name].statements:
                uses[found.field, found.value.text, found.origin][side].append(found)
    items = vocabulary.classification | {PERSONAL.key: None}
    order = {key: place for place, key in enumerate(items)}
    classified = []
    for (key, text, origin), sides in sorted(uses.items(), key=lambda use: (order[use[0][0]], use[0])):
        read, written, named = sides
        every = read + written + named
        classified.append(
            Classified(
                key=key,
                value=text,
                provenance=origin,
                unrecognised=is_unrecognised(every[0], vocabulary),
                reads=_subjects_of(read),
                writes=_subjects_of(written),
                tables=_subjects_of(named),
                art30_item=items[key],
                columns=tuple(sorted({found.column for found in every if found.column})),
                withdrawn=all(found.withdrawn is not None for found in every),
            )
        )
    return tuple(classified)


def _subjects_of(statements: list[Statement]) -> tuple[str, ...]:
    return tuple({found.subject.id: None for found in statements}) if statements else ()


def by_hand(
    statements: Iterable[Statement], vocabulary: Vocabulary, *, is_row: bool = False
) -> tuple[Classified, ...]:
    """The classification that people gave an entry or a declared activity, in the vocabulary's order."""
    items, given = vocabulary.classification, Statements(statements)
    return tuple(
        Classified(
            key=found.field,
            value=found.value.text,
            provenance=Origin.DECLARED,
            unrecognised=not (is_row or found.value.about) and is_unrecognised(found, vocabulary),
            art30_item="f" if found.value.about else items[found.field],
            category=found.value.about or None,
            as_written=found.value.own_words,
        )
        for found in sorted(given.of(*items), key=lambda found: bool(found.value.about))
    )

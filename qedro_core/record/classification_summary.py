"""The classification of an activity: what its datasets hold, or what a person stated about it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from qedro_core.documents.entries import ConfigEntry
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.model.fields import PERSONAL
from qedro_core.model.origins import Origin
from qedro_core.record.values import Classified, Label


@dataclass(slots=True)
class _ValueUse:
    """The datasets that have one value. Dicts keep them in order and without repeats."""

    reads: dict[str, None] = field(default_factory=dict)
    writes: dict[str, None] = field(default_factory=dict)
    labels: list[Label] = field(default_factory=list)


def summarised(
    reads: Iterable[str],
    writes: Iterable[str],
    labels: Mapping[str, tuple[Label, ...]],
    vocabulary: Vocabulary,
) -> tuple[Classified, ...]:
    """Each value that these datasets have, with the datasets that have it."""
    uses: dict[tuple[str, str, Origin], _ValueUse] = defaultdict(_ValueUse)
    for written, datasets in ((False, reads), (True, writes)):
        for dataset in datasets:
            for label in labels[dataset]:
                use = uses[label.key, label.value, label.provenance]
                (use.writes if written else use.reads)[dataset] = None
                use.labels.append(label)
    items = vocabulary.classification | {PERSONAL.key: None}
    order = list(items)
    return tuple(
        Classified(
            key=key,
            value=value,
            provenance=origin,
            unrecognised=use.labels[0].unrecognised,
            reads=tuple(use.reads),
            writes=tuple(use.writes),
            art30_item=items[key],
            columns=tuple(sorted({label.column for label in use.labels if label.column})),
            withdrawn=all(label.withdrawn for label in use.labels),
        )
        for (key, value, origin), use in sorted(
            uses.items(), key=lambda item: (order.index(item[0][0]), item[0])
        )
    )


def declared_classification(entry: ConfigEntry, vocabulary: Vocabulary) -> tuple[Classified, ...]:
    return tuple(
        Classified(
            key=key,
            value=value,
            provenance=Origin.DECLARED,
            # A register is kept in people's own words, and not in the vocabulary's.
            unrecognised=not entry.place and vocabulary.lacks_written(key, value),
            art30_item=item,
        )
        for key, item in vocabulary.classification.items()
        if not isinstance(entry.values.get(key), dict)
        for value in entry.texts(key)
    )

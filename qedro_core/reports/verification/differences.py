"""Says where the facts of a sealed record differ from those that its events and documents give."""

from collections import defaultdict
from collections.abc import Iterator

from qedro_core.documents.glossary import Glossary
from qedro_core.model.content import ContentValue
from qedro_core.record.content.comparison import compare_content
from qedro_core.record.content.of_json import Content, ContentKey, Json, RecordContent, content_of_record
from qedro_core.record.content.sameness import by_single_category, same_in_another_release
from qedro_core.record.content.sealed import sealed_values
from qedro_core.reports.spellings import Spellings
from qedro_core.reports.verification.sentences import part_in_words, values_differ
from qedro_core.wording import Message, translatable

_Values = tuple[ContentValue, ...]


def differences(sealed: Json, rebuilt: Json, glossary: Glossary) -> list[Message]:
    """Both are the JSON of a record, in the same view. Empty if the sealed one follows."""
    # A later release may know that two names are one dataset, or prefer another of them.
    spellings = Spellings(rebuilt)
    new, old = (content_of_record(spellings.respelt(record)) for record in (rebuilt, sealed))
    found = list(_of_the_whole(old, new))
    for key in old.parts | new.parts:
        found += _of_a_part(key, old.parts.get(key), new.parts.get(key), glossary)
    return found


def _of_the_whole(old: RecordContent, new: RecordContent) -> Iterator[Message]:
    if old.has_mark and not new.has_mark:
        yield translatable("The sealed record has the mark, but its events and documents do not earn it.")
    elif new.has_mark and not old.has_mark:
        yield translatable("The sealed record lacks the mark, although its events and documents earn it.")
    if old.window != new.window:
        what = translatable("The sealed record covers {sealed}, but its events and options give {rebuilt}.")
        yield what.filled(sealed=old.window, rebuilt=new.window)


def _of_a_part(
    key: ContentKey, old: Content | None, new: Content | None, glossary: Glossary
) -> Iterator[Message]:
    if old and not new:
        what = translatable("{subject} is in the sealed record, but its events and documents do not give it.")
        yield what.filled(subject=part_in_words(key, old))
    elif new and not old:
        what = translatable("{subject} is missing from the sealed record. Its events and documents give it.")
        yield what.filled(subject=part_in_words(key, new))
    elif old and new:
        facts = (sealed_values(own, glossary.further_shown) for own in (new, old))
        rebuilt, sealed = by_single_category(facts, glossary.vocabulary)
        # A period that was changed for twenty categories is one sentence.
        alike: dict[tuple[str, _Values, _Values], list[str]] = defaultdict(list)
        for change in compare_content(sealed, rebuilt, same_in_another_release(glossary.vocabulary)):
            gone, added = (
                tuple(own._replace(about="") for own in side) for side in (change.gone, change.added)
            )
            alike[change.field, gone, added].append(change.about)
        for (field, gone, added), abouts in alike.items():
            yield values_differ(part_in_words(key, new), field, abouts, gone, added)

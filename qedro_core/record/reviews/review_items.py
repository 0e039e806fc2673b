"""The open items that say where the reviews are at odds with each other or with the record."""

from collections.abc import Callable, Iterator, Sequence

from qedro_core.documents.same_values import among
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.model.fields import field_for
from qedro_core.model.values import Value
from qedro_core.record.open_items import ANSWER_FOR_ENGINEER, ANSWER_OUTDATED, ANSWER_UNCLEAR, ANSWERS_DIFFER
from qedro_core.record.processing import Gap
from qedro_core.record.reviews.subjects import SubjectReview
from qedro_core.record.reviews.wording import answer_in_words, said_in_words, values_in_words
from qedro_core.wording import some, translatable

_DIFFER = translatable("{field}: the answers differ, and none of them counts: {answers}.")


def review_gaps(
    review: SubjectReview, reported: Callable[[str], Sequence[Value]], vocabulary: Vocabulary
) -> Iterator[Gap]:
    """`reported` gives what systems say of a field."""
    for unclear in review.unclear:
        yield Gap(ANSWER_UNCLEAR, unclear.what.filled(place=unclear.place))
    differing = [
        (answer, {own.topic.field for own in (answer, *rivals)})
        for answer in reversed(review.waiting)
        if (rivals := review.rivals_of(answer))
    ]
    for key in dict.fromkeys(
        (*(own.topic.field for own, _ in differing), *(own.field for own in review.contested))
    ):
        said = (
            *(answer_in_words(own) for own, fields in differing if key in fields),
            *(
                said_in_words(key, own.opened("values"), own.by, own.on)
                for own in review.contested
                if own.field == key
            ),
        )
        yield Gap(
            ANSWERS_DIFFER,
            _DIFFER.filled(field=field_for(key).title, answers=some(said, None, separator="; ")),
            key,
        )
    for decision in review.returned:
        key = decision.field
        what = translatable(
            "{field}: {decided} no longer holds, because what it was decided on has changed.",
            field=field_for(key).title,
            decided=said_in_words(key, decision.opened("values"), decision.by, decision.on),
        )
        yield Gap(ANSWER_OUTDATED, what, key)
    for key, own in review.decided.items():
        if own.denied and (denied := among(key, own.denied, reported(key), vocabulary)):
            what = translatable(
                "{field}: the answer is {answer}, but the systems or their classification say '{reported}'. "
                "An answer cannot change that, so an engineer has to.",
                field=field_for(key).title,
                answer=said_in_words(key, own.values, own.by, own.on),
                reported=values_in_words(key, denied),
            )
            yield Gap(ANSWER_FOR_ENGINEER, what, key)

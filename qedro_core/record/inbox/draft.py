"""The decisions of one command, before they are written."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

from qedro_core.documents.criteria import criteria_in
from qedro_core.documents.field_shapes import field_written_on
from qedro_core.documents.registers.row_values import role_in
from qedro_core.documents.reviews.decision_files import Decision, DecisionAction
from qedro_core.documents.reviews.entry_names import (
    EntryName,
    comparable_title,
    permanent_id_for,
    short_digest,
)
from qedro_core.documents.reviews.stored_values import stored
from qedro_core.documents.reviews.typed import STILL_GOING_ON
from qedro_core.documents.values import read_values, refused_text, value_of
from qedro_core.documents.words.answers import says_none, says_yes
from qedro_core.documents.words.dates import date_of
from qedro_core.documents.words.lists import items
from qedro_core.documents.words.party_names import name_key
from qedro_core.errors import UsageError
from qedro_core.model.fields import field_for
from qedro_core.model.findings import Finding, OpenItem
from qedro_core.model.values import YES, Day, Value, Values
from qedro_core.record.details.known import Known
from qedro_core.record.entry import Entry
from qedro_core.record.inbox.renamed_recipients import refuse_a_replaced_recipient
from qedro_core.record.record import Record
from qedro_core.record.reviews.explanations import field_of, matter_of
from qedro_core.record.reviews.subjects import SubjectReview
from qedro_core.wording import translatable

SAYS_NOTHING = translatable("'{text}' says nothing about {field}, so it cannot be its value")
_NO_ROW = translatable("This entry has no row in your register, so an engineer has to change that.")
_ONLY_OF_A_ROW = ("job", "includes")


class Target(NamedTuple):
    """The entry, dataset, controller, recipient or system that gets a value."""

    review: SubjectReview
    entry: Entry | None = None


@dataclass
class Draft:
    record: Record
    by: str
    reason: str = ""
    time: datetime = field(default_factory=lambda: datetime.now(UTC))
    decisions: list[Decision] = field(default_factory=list)
    to_approve: list[Entry] = field(default_factory=list)
    _id: str = ""
    _pending: dict[tuple[SubjectReview, str], list[Decision]] = field(default_factory=dict)
    _targets: dict[tuple[str, str], Target] = field(default_factory=dict)
    _appended: dict[tuple[SubjectReview | str, str], tuple[Target | str, list[Value]]] = field(
        default_factory=dict
    )

    def begin(self) -> None:
        """All that is added until the next call is one decision."""
        self._id = "d" + short_digest(self.time, self.by, len(self.decisions))[:8]

    def check_has_reason(self, otherwise: str) -> None:
        if not self.reason:
            raise UsageError(otherwise, wording=translatable("Give a reason."), field="reason")

    @property
    def is_day_first(self) -> bool:
        """In English, 03/04/2025 may be in March or in April."""
        return self.record.review.settings.language not in (None, "en")

    def target(self, entry: Entry) -> Target:
        return Target(self.record.review.of_entry(entry.key), entry)

    def target_of(self, known: Known) -> Target:
        """The same each time, so that a later decision of one command builds on an earlier."""
        key = known.kind, name_key(known.name)
        return self._targets.setdefault(key, Target(self.record.known.review_of(known)))

    def name_of(self, entry: Entry) -> EntryName:
        if not self.record.review.can_be_told_apart(entry.key):
            raise UsageError(
                f"'{entry.id}' has the same name, owner and cells as another row: "
                "rename one, or give the rows permanent ids with `qedro register FILE --update`",
                wording=translatable(
                    "'{title}' has the same name, owner and cells as another row. "
                    "Rename one, or update your register, which gives each row a permanent id.",
                    title=entry.title,
                ),
            )
        return self.record.review.name_of(entry.key)

    def add(
        self,
        action: DecisionAction,
        entry: Entry | EntryName | None = None,
        *,
        settles: Sequence[str] = (),
        replaces: Iterable[str] = (),
        **members: Any,
    ) -> Decision:
        """It takes the place of every earlier decision on the proposals that it `settles`."""
        earlier = (own.id for key in settles for own in self.record.review.decisions.about_proposal(key))
        decision = Decision(
            id=self._id,
            action=action,
            entry=self.name_of(entry) if isinstance(entry, Entry) else entry,
            settles=tuple(settles),
            replaces=tuple(own for own in dict.fromkeys((*replaces, *earlier)) if own != self._id),
            **{"about": "entry" if entry else "record", "reason": self.reason, **members},
        )
        self.decisions.append(decision)
        return decision

    def explain(self, found: OpenItem | Finding, entry: Entry | None, **members: Any) -> None:
        self.add(
            "explain",
            entry,
            subject="" if entry else found.subject,
            code=found.code,
            field=field_of(found),
            values=matter_of(found, None),
            seen=matter_of(found, entry),
            **members,
        )

    def now(self, target: Target, key: str) -> Values:
        pending = self._pending.get((target.review, key))
        return pending[-1].opened("values") if pending else target.review.now(key)

    def set(
        self,
        target: Target,
        key: str,
        values: Sequence[Value],
        *,
        dropped: Sequence[Value] = (),
        seen: Sequence[Value] | None = None,
        **members: Any,
    ) -> None:
        """It holds while the documents say the `values` or `seen`, which by default is what they say now."""
        review, entry = target
        if entry:
            self._check(entry, key, values)
        pending = self._pending.setdefault((review, key), [])
        # What an earlier decision corrected in a rule stays corrected.
        earlier = (
            pending[-1].opened("dropped")
            if pending
            else review.decided[key].dropped
            if key in review.decided
            else ()
        )
        decision = self.add(
            "set",
            entry,
            about=review.about,
            subject=review.subject,
            field=key,
            values=stored(values),
            seen=stored(review.documents(key) if seen is None else seen),
            dropped=stored(dict.fromkeys((*earlier, *dropped))),
            replaces=[own.id for own in (*review.decisions_on(key), *pending)],
            **members,
        )
        pending.append(decision)

    def append(self, target: Target, key: str, value: Value) -> None:
        """All that one command appends to one list becomes one decision, which `finish` makes."""
        self._appended.setdefault((target.review, key), (target, []))[1].append(value)

    def append_to_new_entry(self, title: str, key: str, value: Value) -> None:
        self._appended.setdefault((title, key), (title, []))[1].append(value)

    def finish(self) -> None:
        for (_, key), (target, values) in self._appended.items():
            if isinstance(target, str):
                self.add_entry({"title": self.read("title", target), key: tuple(values)})
            else:
                self.set(target, key, tuple(dict.fromkeys((*self.now(target, key), *values))))

    def _check(self, entry: Entry, key: str, values: Sequence[Value]) -> None:
        settings = self.record.review.settings
        if key in _ONLY_OF_A_ROW and not entry.written.is_row:
            raise UsageError(
                f"only a row has '{key}', and '{entry.id}' is none: say it in the config",
                wording=_NO_ROW,
                field=key,
            )
        if key == "title" and not values:
            raise UsageError(translatable("an entry needs a title"), field=key)
        if key == "recipients":
            refuse_a_replaced_recipient(self.record, entry, values)
        if key == "controller" and values:
            self._check_controller(values[0].text)
            if not entry.written.is_row and entry.key.controller not in (
                None,
                settings.controller_id(values[0].text),
            ):
                raise UsageError(
                    f"the config gives the controller of '{entry.id}', which has no row: change it there",
                    wording=_NO_ROW,
                    field=key,
                )

    def _check_controller(self, name: str) -> None:
        settings = self.record.review.settings
        if settings.is_unknown_controller(name):
            known = ", ".join(settings.controllers) or settings.controller.name
            raise UsageError(
                f"'{name}' is none of the controllers in the config, which are: {known}",
                wording=translatable("'{name}' is none of your companies.", name=name),
                field="controller",
            )

    def add_entry(self, values: dict[str, Values], settles: Sequence[str] = (), **members: Any) -> None:
        review, title = self.record.review, values["title"][0].text
        if self.record.entity and not values.get("controller"):
            values = values | {"controller": self.read("controller", self.record.entity)}
        controller = review.settings.default_controller or ("?" if review.settings.controllers else "")
        for named in values.get("controller", ()):
            self._check_controller(named.text)
            controller = review.settings.controller_id(named.text) or ""
        drafted = (own.entry for own in self.decisions if own.action == "add" and own.entry)
        if review.names.with_title(controller, title) or any(
            (own.controller, comparable_title(own.title)) == (controller, comparable_title(title))
            for own in drafted
        ):
            raise UsageError(
                translatable(
                    "there is an entry '{title}' already: give the new one another title", title=title
                ),
                field="title",
            )
        # Two people who add one title at once decide the same matter, and give it the same id.
        matter = short_digest("add", controller, comparable_title(title))
        over = {*review.taken_over, *review.decisions.withdrawn}
        earlier = sorted(own.id for own in review.decisions.all if matter in own.settles and own.id in over)
        name = EntryName(
            title=title,
            controller=controller,
            owner=next((value.text for value in values.get("owner", ())), ""),
            permanent_id=permanent_id_for(title, matter, earlier),
            has_permanent_id=True,
            is_row=True,
        )
        fields = {key: stored(own) for key, own in values.items() if own}
        self.add("add", name, fields=fields, settles=[*settles, matter], **members)

    def read(self, key: str, text: str) -> Values:
        """A person's text, as it would be read in a register's cell. An empty one says nothing."""
        field, vocabulary, text = field_written_on("row", key), self.record.vocabulary, text.strip()
        settings = self.record.review.settings
        try:
            if not text:
                return ()
            if field.form == "criteria":
                values = tuple(Value(answer, about) for about, answer in (criteria_in([text]) or {}).items())
            elif field.form == "role":
                if not (role := role_in(text)):
                    raise ValueError(translatable("must be controller or processor, not '{text}'", text=text))
                values = (Value(role),)
            elif key == "controller" and (entity := settings.controller_id(text)):
                # A register names its companies, and does not know their ids in the config.
                name = settings.controllers[entity].name or entity
                values = (Value(name if settings.controller_id(name) == entity else entity),)
            elif key == "ended" and (says_yes(text) or says_none(text)):
                values = (Value(YES) if says_yes(text) else STILL_GOING_ON,)
            elif field.form == "day" and (day := date_of(text, day_first=self.is_day_first)):
                values = (Day.of(day),)
            else:
                values = read_values(field, items(text) if field.form == "codes" else [text], vocabulary)
        except ValueError as error:
            raise UsageError(f"{key} {error}", wording=refused_text(key, error), field=key) from None
        if not values:
            raise UsageError(SAYS_NOTHING.filled(text=text, field=field_for(key).title), field=key)
        return values

    def read_terms(self, key: str, text: str) -> Values:
        """For a dataset, whose values are the vocabulary's."""
        called = self.record.vocabulary.value_called
        return tuple(value_of(key, called(key, value.text)) for value in self.read(key, text))

"""The proposals about texts of which Qedro is not sure."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from qedro_core.documents.reviews.entry_names import short_digest
from qedro_core.documents.same_values import distinct
from qedro_core.documents.values import value_of, with_parts
from qedro_core.documents.words.answers import says_none, says_yes
from qedro_core.errors import UsageError
from qedro_core.model.fields import WEIGHTY_FIELDS
from qedro_core.model.findings import OpenItem
from qedro_core.model.values import Value, Values
from qedro_core.record.content.of_entry import correctable, without_category
from qedro_core.record.entry import Entry, each_entry_once
from qedro_core.record.inbox.draft import Draft
from qedro_core.record.inbox.proposal import (
    ONLY_AN_ENGINEER,
    Choices,
    Proposal,
    lasting_name,
    places_of,
)
from qedro_core.record.open_items import TO_CHECK
from qedro_core.record.record import Record
from qedro_core.record.reviews.explanations import text_to_check, what_it_does
from qedro_core.record.sensitive_data import OFFENCES, hinted_in, names_only_categories
from qedro_core.record.to_check import HINTS
from qedro_core.wording import translatable

_A_TEXT = translatable("{doubt} Say what it means, or accept it as it stands.")
_A_HINT = translatable("{doubt} Accepting says that there is nothing behind it.")


@dataclass(frozen=True, kw_only=True)
class TextToCheck(Proposal):
    text: str
    is_hint: bool

    @property
    def choices(self) -> Choices:
        accept = (
            translatable("There is nothing behind it")
            if self.is_hint
            else translatable("It is fine as it stands")
        )
        return Choices(accept, translatable("What it means") if self._is_one_value else None, None)

    @property
    def _is_one_value(self) -> bool:
        return bool(self.entries) and " / " not in self.text.removeprefix(self.current[0])

    def accept(self, draft: Draft) -> None:
        for entry in self.entries or [None]:
            # That no impact assessment is needed holds only for what the entry does now.
            seen = what_it_does(entry) if entry and self.field == "dpia" else ()
            draft.add("check", entry, field=self.field if entry else "", subject=self.text, seen=seen)

    def reject(self, draft: Draft) -> None:
        raise UsageError(
            f"{self.id} is a text to check: give --accept if it is fine as it stands, "
            "or say what it means with --text"
        )

    def reword(self, draft: Draft, text: str) -> None:
        key = self.field or ""
        if not self._is_one_value:
            raise UsageError(f"{self.id} is about no single value: mend the document, or give --accept")
        if self.is_hint and says_none(text, key):
            self.accept(draft)
            return
        if self.is_hint and says_yes(text):
            raise UsageError(
                translatable(
                    "say what it is, such as 'health data' or 'USA', and not only '{text}'", text=text
                )
            )
        # A hint of offences asks for their legal basis, and naming the data does not give that.
        if self.is_hint and key != "transfers" and names_only_categories(text, draft.record.vocabulary):
            is_offences = OFFENCES in hinted_in(text, draft.record.vocabulary)
            key = "data_category" if is_offences else "special_category"
        for entry in self.entries:
            if key == "contract":
                self._reword_contract(draft, entry, text)
            else:
                self._reword_value(draft, entry, key, draft.read(key, text))

    def _is_meant(self, value: Value) -> bool:
        return not self.is_hint and self.text in (value.text, value.own_words)

    def _reword_value(self, draft: Draft, entry: Entry, key: str, meant: Values) -> None:
        target = draft.target(entry)
        now = draft.now(target, key)
        dropped = [
            without_category(own) for own in correctable(entry.merged.parts, key) if self._is_meant(own.value)
        ]
        if not (self.is_hint or dropped or any(map(self._is_meant, now))):
            raise UsageError(
                f"'{self.text}' stands in a rule for a dataset: change it there, or give --accept",
                wording=ONLY_AN_ENGINEER,
            )
        is_none = all(value.says_none for value in meant)
        if is_none and not now and not all(part.of(key) for part in entry.merged.parts):
            raise UsageError(
                f"'{self.text}' is said of only a part of '{entry.id}': change it in the config",
                wording=ONLY_AN_ENGINEER,
            )
        values: list[Value] = []
        for value in now:
            is_for_a_category = value.about and self._is_meant(value)
            values += (
                [value_of(key, own.text, value.about) for own in meant]
                if is_for_a_category
                else meant
                if self._is_meant(value)
                else [value]
            )
        values += () if any(map(self._is_meant, now)) else meant
        # "None" says nothing beside another value.
        kept = [value for value in distinct(values) if not value.says_none] or values[:1]
        draft.set(target, key, kept, dropped=dropped, code=TO_CHECK.code, is_own_wording=True)

    def _reword_contract(self, draft: Draft, entry: Entry, text: str) -> None:
        target = draft.target(entry)
        now = draft.now(target, "recipients")
        values = tuple(
            with_parts("recipients", own.parts | {"contract": text})
            if own.parts.get("contract") == self.text
            else own
            for own in now
        )
        if values == now:
            raise UsageError(
                f"'{self.text}' stands in a rule or a declared activity: change it there, or give --accept",
                wording=ONLY_AN_ENGINEER,
            )
        draft.set(target, "recipients", values, code=TO_CHECK.code)


def unclear_texts(record: Record) -> Iterator[Proposal]:
    """One text in many rows is one proposal."""
    alike: dict[tuple[str, str, bool], list[tuple[Entry | None, OpenItem]]] = defaultdict(list)
    of_entries = ((entry, item) for entry in record.current for item in entry.open_items)
    for entry, item in (*of_entries, *((None, item) for item in record.open_items)):
        if item.code == TO_CHECK.code:
            alike[item.field, text_to_check(item), item.wording[0] in HINTS].append((entry, item))
    for (key, text, is_hint), found in alike.items():
        entries, item = each_entry_once(entry for entry, _ in found if entry), found[0][1]
        quoted = own if isinstance(own := item.parameters.get("text"), str) else text
        yield TextToCheck(
            kind="text",
            key=short_digest("text", key, text, is_hint),
            what=(_A_HINT if is_hint else _A_TEXT).filled(doubt=item.what),
            entries=entries,
            field=key if entries else None,
            current=(quoted,),
            places=tuple(
                dict.fromkeys(place for entry in entries for place in places_of(entry, key, quoted))
            ),
            seen=tuple(sorted(lasting_name(record, entry) for entry in entries)),
            is_weighty=key in WEIGHTY_FIELDS,
            text=text,
            is_hint=is_hint,
        )

"""The sheets of one owner's workbook."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import date

from msgspec.structs import replace

from qedro_core.documents.criteria import CRITERIA
from qedro_core.documents.glossary import own_words
from qedro_core.documents.reviews.values import FieldState, Topic
from qedro_core.documents.reviews.workbook_key import CONFIRMATION, NEW, RowKey
from qedro_core.model.fields import REMARK, field_for
from qedro_core.model.findings import in_words
from qedro_core.model.printing import capitalised
from qedro_core.model.values import Value
from qedro_core.record import open_items as kinds
from qedro_core.record.as_json.entries import EntryJson
from qedro_core.record.content.of_entry import approved_fields
from qedro_core.record.coverage import unstated_about
from qedro_core.record.entry import Entry
from qedro_core.record.record import Record
from qedro_core.record.reviews.decided_entries import field_state
from qedro_core.reports.purposes.entry_cells import approval_in_words, title_of
from qedro_core.reports.questions.asking import (
    Question,
    choices_for,
    contact_questions,
    field_asked,
    question,
    questions,
)
from qedro_core.reports.questions.dataset_sheet import DatasetSheet
from qedro_core.reports.questions.forms import Form, FormColumn, FormRow, QuestionBook
from qedro_core.reports.questions.recorded import recorded, retention_in_words
from qedro_core.reports.record_cells import one_of_several
from qedro_core.wording import say

_ALWAYS_SHOWN = {
    "controller": "purpose legal_basis data_category special_category subject_type retention recipients "
    "transfers security_measures",
    "processor": "description on_behalf_of transfers security_measures",
}
# Only a job, the config or the officer can answer these.
_NOT_FOR_OWNERS = {
    kind.code
    for kind in (
        *(kinds.UNKNOWN_DATASETS, kinds.RULES_DIFFER, kinds.ANSWER_UNCLEAR),
        *(kinds.ANSWERS_DIFFER, kinds.ANSWER_OUTDATED, kinds.ANSWER_FOR_ENGINEER),
    )
}
_ROWS_FOR_NEW_ACTIVITIES = 3


class OwnerBook:
    def __init__(self, record: Record, entries: list[tuple[EntryJson, Entry]]) -> None:
        self._record, self._every_entry, self._organisation = record, entries, record.organisation
        self._entries = [(listed, entry) for listed, entry in entries if not entry.has_ended]
        self._names = {entry.id: record.review.name_of(entry.key) for _, entry in entries}
        self._shown: dict[Topic, FieldState] = {}

    def book(self, entities: Collection[str | None], due: date | None) -> QuestionBook:
        """It also asks about the details of these legal `entities`."""
        owner = self._every_entry[0][0].owner if self._every_entry else None
        asked = [*self._about_organisation(entities), *self._about_entries()]
        datasets = DatasetSheet(self._record, self._entries)
        forms = [
            self._questions(asked),
            datasets.form(),
            self._corrections({row.key.topic for row in asked if row.key.mode != "part"}),
            self._risks(),
            self._confirmations(),
            *([new_activities()] if self._every_entry else ()),
        ]
        instructions = [
            say(
                "1. Type your name and today's date below. Then go through the sheets, "
                "and fill in the yellow cells."
            ),
            say(
                "2. Leave a cell empty if you do not know the answer. "
                "Write 'none' only if there really is none."
            ),
            say("3. Save the workbook, and send it back to your data protection officer by {day}.", day=due)
            if due
            else say("3. Save the workbook, and send it back to your data protection officer."),
        ]
        controllers = {entry.controller or "" for _, entry in self._every_entry}
        return QuestionBook(
            owner,
            say(
                "Questions about personal data: {owner}",
                owner=own_words(owner) if owner else say("no owner named"),
            ),
            instructions,
            [form for form in forms if form.rows],
            self._shown | datasets.shown,
            {self._subject(entry): self._record.content_of(entry) for _, entry in self._every_entry},
            {
                self._subject(entry): tuple(
                    held.name for held in entry.datasets if held.name in datasets.listed
                )
                for _, entry in self._entries
            },
            {name.key: name for name in self._names.values()},
            controllers.pop() if len(controllers) == 1 else "",
        )

    def _subject(self, entry: Entry) -> str:
        return self._names[entry.id].key

    def _note(self, topic: Topic, shown: FieldState) -> FieldState:
        """Keeps what the workbook shows about a topic."""
        if shown != FieldState():
            self._shown[topic] = shown
        return shown

    def _of_entry(self, entry: Entry, key: str) -> tuple[Topic, FieldState]:
        topic = Topic("entry", self._subject(entry), key)
        return topic, self._note(topic, field_state(entry, self._record.review.of_entry(entry.key), key))

    def _name_of(self, entry: EntryJson) -> str:
        """Rows of one name are told apart by their numbers, or else by their purposes."""
        controllers = self._organisation.controllers
        entity = one_of_several(controllers, entry.controller)
        name = self._names[entry.id]
        apart = [
            (name.reference or name.purpose) if name.owner in name.namesakes else None,
            (entity.name or entry.controller) if entity else None,
        ]
        return f"{title_of(entry)} ({', '.join(filter(None, apart))})" if any(apart) else title_of(entry)

    def _row(self, topic: Topic, name: str, asked: Question, why: str, shown: FieldState) -> FormRow:
        texts = [name, asked.text, asked.example, why, recorded(asked.field, shown)]
        choices = [] if asked.mode == "part" else choices_for(self._record, asked.field)
        return FormRow(RowKey(topic, asked.mode, asked.part), texts, {"answer": choices})

    def _about_organisation(self, entities: Collection[str | None]) -> Iterator[FormRow]:
        record = self._record
        for name, controller in (record.controllers or {"": record.controller}).items():
            review = record.review.of_controllers[name]
            joint = list(map(Value, controller.joint_controllers))
            asked = [question(key, "add") for key in unstated_about(controller)]
            for found in (*asked, *contact_questions("joint_controllers", joint)):
                topic, key = Topic("controller", name, found.field), found.field
                if (name or None) not in entities or key in review.waiting_fields:
                    continue
                # The name and the contact are asked for only while nobody has given them.
                shown = FieldState(review.documents(key), tuple(joint) if key == "joint_controllers" else ())
                why = say("The record must say who is responsible, and how to reach them.")
                whose = controller.name or name or say("the organisation")
                yield self._row(topic, whose, found, why, self._note(topic, shown))

    def _about_entries(self) -> Iterator[FormRow]:
        """A question is not asked again while its answer waits for the officer."""
        for entry, merged in self._every_entry:
            answered = self._record.review.of_entry(merged.key).waiting_fields
            reasons: dict[Question, list[str]] = defaultdict(list)
            for item in (*merged.open_items, *merged.without_column):
                if item.code not in _NOT_FOR_OWNERS and item.field not in ("contract", *answered):
                    for asked in questions(item, entry, self._of_entry(merged, field_asked(item))[1]):
                        reasons[asked].append(in_words(item))
            for asked, why in reasons.items():
                topic, shown = self._of_entry(merged, asked.field)
                yield self._row(topic, self._name_of(entry), asked, "\n".join(why), shown)

    def _questions(self, rows: list[FormRow]) -> Form:
        columns = [
            FormColumn(say("Activity"), 22),
            FormColumn(say("Question"), 40),
            FormColumn(say("Your answer"), 40, "answer"),
            FormColumn(say("Example"), 26),
            FormColumn(say("Why we ask"), 36),
            FormColumn(say("Recorded so far"), 28),
        ]
        intro = say(
            "This is what is missing or unclear in the record. Some cells offer a list. You can also type "
            "your own words, and several answers with a semicolon between them."
        )
        return Form(say("Questions"), intro, columns, rows)

    def _corrections(self, asked: Collection[Topic]) -> Form:
        """A blank that is `asked` about on the first sheet does not stand here again."""
        rows = []
        for entry, merged in self._entries:
            name, always = self._name_of(entry), ("owner", *_ALWAYS_SHOWN[entry.role].split())
            for key in dict.fromkeys(
                ("owner", "description", *approved_fields(entry.role, self._record.vocabulary), "dpia")
            ):
                topic, shown = self._of_entry(merged, key)
                if (
                    shown.stated
                    or shown.of_activities
                    or shown.reported
                    or (key in always and topic not in asked)
                ):
                    texts = [
                        name,
                        capitalised(str(field_for(key).title)),
                        self._as_it_stands(entry, key, shown),
                    ]
                    rows.append(FormRow(RowKey(topic), texts, {"correction": choices_for(self._record, key)}))
        columns = [
            FormColumn(say("Activity"), 26),
            FormColumn(say("Item"), 28),
            FormColumn(say("What the record says"), 60),
            FormColumn(say("Your correction"), 50, "correction"),
        ]
        intro = say(
            "This is what the record says about your activities. If something is wrong or incomplete, "
            "write the whole "
            "of the right answer beside it. If you correct what comes from a system, "
            "an engineer will look into it."
        )
        return Form(say("Check and correct"), intro, columns, rows)

    def _as_it_stands(self, entry: EntryJson, key: str, shown: FieldState) -> str:
        if key == "retention" and any(kept.period and kept.category for kept in entry.retention):
            return "\n".join(map(retention_in_words, entry.retention))
        if key == "purpose" and (
            others := [purpose for purpose in map(Value, entry.includes) if purpose not in shown.reported]
        ):
            return recorded(key, replace(shown, reported=(*shown.reported, *others)))
        return own_words(entry.owner) if key == "owner" and entry.owner else recorded(key, shown)

    def _risks(self) -> Form:
        """Only those that nobody has answered, and that something in the record points to."""
        rows = []
        for entry, merged in self._entries:
            topic, _ = self._of_entry(merged, "dpia_criteria")
            answered = {
                part for own in self._record.review.of_entry(merged.key).waiting for part in own.parts
            }
            for judged in (own for own in merged.criteria if own.is_raised and own.criterion not in answered):
                why = "\n".join(map(str, judged.grounds))
                texts = [self._name_of(entry), str(CRITERIA[judged.criterion].question), why]
                rows.append(FormRow(RowKey(topic, "part", judged.criterion), texts, {"answer": _yes_or_no()}))
        columns = [
            FormColumn(say("Activity"), 26),
            FormColumn(say("Question"), 60),
            FormColumn(say("Your answer"), 14, "answer"),
            FormColumn(say("Why we ask"), 56),
        ]
        intro = say(
            "Your answers help to decide whether an activity needs a data protection impact assessment."
        )
        return Form(say("Risks"), intro, columns, rows)

    def _confirmations(self) -> Form:
        roles = {
            "controller": say("We decide why and how the data is used."),
            "processor": say("We do this for a client."),
        }
        rows = []
        for entry, merged in self._entries:
            controller = self._organisation.controllers.get(entry.controller or "", self._organisation.main)
            said = (controller.name, roles[entry.role])
            responsible = "\n".join(
                filter(None, said if entry.is_ours else (entry.controller_as_written, say("Not settled")))
            )
            texts = [self._name_of(entry), responsible, "\n".join(approval_in_words(entry.approval))]
            self._of_entry(merged, "ended")
            key = RowKey(Topic("entry", self._subject(merged), CONFIRMATION))
            rows.append(FormRow(key, texts, {"confirm": _yes_or_no(), "running": _yes_or_no()}))
        columns = [
            FormColumn(say("Activity"), 30),
            FormColumn(say("Do you confirm it?"), 16, "confirm"),
            FormColumn(say("Is it still running? If not, since when?"), 20, "running"),
            FormColumn(say("Anything else?"), 32, REMARK),
            FormColumn(say("Name"), 20, "name"),
            FormColumn(say("Date"), 14, "date"),
            FormColumn(say("Responsible"), 28),
            FormColumn(say("Last approval"), 32),
        ]
        intro = say(
            "Choose 'yes' if the activity is right as this workbook shows it, "
            "with your answers and corrections. "
            "That accepts none of our guesses. If you leave the name and date empty, "
            "those on the first sheet count."
        )
        return Form(say("Confirm"), intro, columns, rows)


def _yes_or_no() -> list[str]:
    return [say("yes"), say("no")]


def new_activities() -> Form:
    columns = [
        FormColumn(say("Name of the new activity"), 30, "title"),
        FormColumn(say("What is this data used for?"), 36, "purpose"),
        FormColumn(say("Whose data?"), 24, "subject_type"),
        FormColumn(say("Which kinds of data?"), 30, "data_category"),
        FormColumn(say("Who else receives it?"), 30, "recipients"),
    ]
    intro = say(
        "Is there anything new? List each activity with personal data that this workbook does not show, "
        "such as a new program, survey or provider. A name is enough."
    )
    rows = [FormRow(RowKey(Topic("entry", "", NEW)), []) for _ in range(_ROWS_FOR_NEW_ACTIVITIES)]
    return Form(say("Anything new"), intro, columns, rows)

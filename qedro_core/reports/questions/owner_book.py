"""The sheets of one owner's workbook."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from qedro_core.documents.criteria import CRITERIA
from qedro_core.documents.glossary import label_of, own_words
from qedro_core.documents.reviews.values import FieldState, Topic
from qedro_core.documents.reviews.workbook_key import RowKey
from qedro_core.documents.reviews.workbooks import CONFIRMATION, DATASET_FIELDS
from qedro_core.model.fields import PERSONAL, REMARK, field_for
from qedro_core.model.findings import in_words
from qedro_core.model.printing import capitalised
from qedro_core.model.statements import Statements
from qedro_core.model.values import NONE, Value
from qedro_core.record.answers import controller_ids
from qedro_core.record.as_json.entries import EntryJson, datasets_of_entry
from qedro_core.record.content.of_entry import approved_fields
from qedro_core.record.coverage import unstated_about
from qedro_core.record.entry import Entry
from qedro_core.record.entry_answers import field_state
from qedro_core.record.holders import Holder
from qedro_core.record.open_items import ANSWER_UNCLEAR, RULES_DIFFER, UNKNOWN_DATASETS
from qedro_core.record.record import Record
from qedro_core.record.suggestions import by_use
from qedro_core.reports.purposes.entry_cells import approval_in_words, title_of
from qedro_core.reports.questions.asking import Question, contact_questions, field_asked, question, questions
from qedro_core.reports.questions.forms import Form, FormColumn, FormRow, QuestionBook
from qedro_core.reports.questions.recorded import recorded, retention_in_words
from qedro_core.wording import say, say_count, some

_MOST_DATASETS = 2000
_ALWAYS_SHOWN = {
    "controller": "purpose legal_basis data_category special_category subject_type retention recipients "
    "transfers security_measures",
    "processor": "description on_behalf_of transfers security_measures",
}
_WITH_A_LIST = ("legal_basis", "art9_condition", "data_category", "special_category", "subject_type")


class OwnerBook:
    def __init__(self, record: Record, entries: list[tuple[EntryJson, Entry]]) -> None:
        self._record, self._entries, self._organisation = record, entries, record.organisation
        self._datasets_by_name = {held.name: held for _, entry in entries for held in entry.datasets}
        self._shown: dict[Topic, FieldState] = {}
        self._listed: set[str] = set()

    def book(self, *, with_organisation: bool) -> QuestionBook:
        owner = self._entries[0][0].owner if self._entries else None
        asked = [*(self._about_organisation() if with_organisation else ()), *self._about_entries()]
        forms = [
            self._questions(asked),
            self._datasets(),
            self._corrections(),
            self._risks(),
            self._confirmations(),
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
            say("3. Save the workbook, and send it back to your data protection officer."),
        ]
        return QuestionBook(
            owner,
            say(
                "Questions about personal data: {owner}",
                owner=own_words(owner) if owner else say("no owner named"),
            ),
            instructions,
            [form for form in forms if form.rows],
            self._shown,
            {entry.ids_in_reviews[0]: self._record.content_of(entry) for _, entry in self._entries},
            {
                merged.ids_in_reviews[0]: tuple(
                    name for name in datasets_of_entry(entry) if name in self._listed
                )
                for entry, merged in self._entries
            },
        )

    def _note(self, topic: Topic, shown: FieldState, names: Iterable[str] = ()) -> FieldState:
        """Keeps what the workbook shows about a topic, with the answers that it has already seen."""
        answers = self._record.answers.by_field(topic.kind, names or [topic.subject]).get(topic.field, ())
        shown = replace(shown, seen=tuple(sorted({answer.id for answer in answers})))
        if shown != FieldState():
            self._shown[topic] = shown
        return shown

    def _of_entry(self, entry: Entry, key: str) -> tuple[Topic, FieldState]:
        topic = Topic("entry", entry.ids_in_reviews[0], key)
        return topic, self._note(topic, field_state(entry, key), entry.ids_in_reviews)

    def _name_of(self, entry: EntryJson) -> str:
        controllers = self._organisation.controllers
        entity = controllers.get(entry.controller or "") if len(controllers) > 1 else None
        return f"{title_of(entry)} ({entity.name or entry.controller})" if entity else title_of(entry)

    def _choices(self, key: str) -> list[str]:
        if key == "controller":
            entities = self._organisation.controllers or {"": self._organisation.main}
            return list(filter(None, (entity.name or name for name, entity in entities.items())))
        term = self._record.vocabulary.term(key)
        values = (
            [value for value in term.values if value != NONE] if key in _WITH_A_LIST or term.closed else []
        )
        labels = sorted(label_of(key, value) for value in values)
        return [say("none"), *labels] if key == "special_category" else labels

    def _row(self, topic: Topic, name: str, asked: Question, why: str, shown: FieldState) -> FormRow:
        texts = [name, asked.text, asked.example, why, recorded(asked.field, shown)]
        choices = [] if asked.mode == "part" else self._choices(asked.field)
        return FormRow(RowKey(topic, asked.mode, asked.part), texts, {"answer": choices})

    def _about_organisation(self) -> Iterator[FormRow]:
        record = self._record
        for name, controller in (record.controllers or {"": record.controller}).items():
            written = self._organisation.as_written.get(name, Statements())
            joint = list(map(Value, controller.joint_controllers))
            asked = [question(key, "add") for key in unstated_about(controller)]
            for found in (*asked, *contact_questions("joint_controllers", joint)):
                topic, key = Topic("controller", name, found.field), found.field
                # The name and the contact are asked for only while nobody has given them.
                shown = FieldState(written.values(key), tuple(joint) if key == "joint_controllers" else ())
                why = say("The record must say who is responsible, and how to reach them.")
                yield self._row(
                    topic,
                    controller.name or name or say("the organisation"),
                    found,
                    why,
                    self._note(topic, shown, controller_ids(name, self._organisation.default)),
                )

    def _about_entries(self) -> Iterator[FormRow]:
        unclear = {(found.entry, found.place): found.id for found in self._record.unclear}
        for entry, merged in self._entries:
            reasons: dict[Question, list[str]] = defaultdict(list)
            for item in merged.all_open_items:
                # Answers about a dataset or a risk are asked about again on their own sheets.
                if "problem" in item.parameters or item.field == "dpia_criteria":
                    continue
                # Only the job or the config can answer these.
                if item.code in (UNKNOWN_DATASETS.code, RULES_DIFFER.code) or item.field == "contract":
                    continue
                for asked in questions(item, entry, self._of_entry(merged, field_asked(item))[1]):
                    if item.code == ANSWER_UNCLEAR.code and asked.field == REMARK:
                        keys = ((name, item.parameters.get("place", "")) for name in merged.ids_in_reviews)
                        asked = asked._replace(part=next(filter(None, map(unclear.get, keys)), ""))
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

    def _datasets(self) -> Form:
        """Those that earlier answers classified are listed too, so that they can be corrected."""
        users: dict[str, list[str]] = defaultdict(list)
        for listed_entry, entry in self._entries:
            for held in entry.datasets:
                is_answered = any(found.route == "answer" for found in held.statements)
                if not held.is_classified or held.answer_gaps or is_answered:
                    users[held.name].append(title_of(listed_entry))
        unclassified = set(self._record.scope.unclassified)
        listed = sorted(by_use(users, self._record.activities), key=lambda name: name not in unclassified)
        self._listed = set(listed[:_MOST_DATASETS])
        choices = {key: self._choices(key) for key in DATASET_FIELDS} | {
            PERSONAL.key: [say("yes"), say("no")]
        }
        rows = [
            FormRow(
                RowKey(Topic("dataset", name, "")),
                [
                    name,
                    self._suggested(name) if name in unclassified else "",
                    str(some(users[name])),
                    self._held(name),
                ],
                choices,
            )
            for name in listed[:_MOST_DATASETS]
        ]
        columns = [
            FormColumn(say("Table or file"), 30),
            FormColumn(say("Our guess, which counts only if you type it in"), 44),
            FormColumn(say("Does it hold personal data?"), 14, PERSONAL.key),
            FormColumn(say("Which kinds of data?"), 22, "data_category"),
            FormColumn(say("Which sensitive data, such as health?"), 20, "special_category"),
            FormColumn(say("Whose data?"), 18, "subject_type"),
            FormColumn(say("Used for"), 20),
            FormColumn(say("Recorded so far"), 24),
        ]
        intro = say(
            "Automated jobs use these tables and files for your activities. Say what each holds, "
            "or ask an engineer "
            "of your team. Put a semicolon between several answers."
        )
        if more := len(listed) - len(rows):
            intro += " " + say_count(
                "{count} more will be in a later workbook.", "{count} more will be in a later workbook.", more
            )
        return Form(say("Tables and files"), intro, columns, rows)

    def _suggested(self, dataset: str) -> str:
        reasons: dict[str, list[str]] = defaultdict(list)
        for proposal in self._record.lineage.proposals(dataset):
            reasons[label_of(proposal.key, proposal.value)].append(str(proposal.reason))
        return "\n".join(f"{value}: {why[0]}" for value, why in reasons.items()) or say("We have no guess.")

    def _held(self, name: str) -> str:
        dataset, lines = self._datasets_by_name[name], []
        unanswered = Holder(
            name,
            Statements(found for found in dataset.statements if found.route != "answer"),
            dataset.vocabulary,
        )
        for key in DATASET_FIELDS:
            others, values = unanswered.in_force(key), dataset.in_force(key)
            is_answered = any(found.route == "answer" for found in dataset.statements.of(key))
            shown = FieldState(others, dataset.answers[key].value if is_answered else others, reported=others)
            self._note(Topic("dataset", name, key), shown, dataset.answered_as)
            if values:
                labels = ", ".join(label_of(key, value.text) for value in values)
                lines.append(f"{capitalised(str(field_for(key).title))}: {labels}")
        return "\n".join((*lines, *(str(gap.what) for gap in dataset.answer_gaps))) or say("not stated")

    def _corrections(self) -> Form:
        rows = []
        for entry, merged in self._entries:
            name, always = self._name_of(entry), ("owner", "description", *_ALWAYS_SHOWN[entry.role].split())
            for key in dict.fromkeys(
                ("owner", "description", *approved_fields(entry.role, self._record.vocabulary), "dpia")
            ):
                topic, shown = self._of_entry(merged, key)
                if key in always or shown.stated or shown.of_activities or shown.reported:
                    texts = [
                        name,
                        capitalised(str(field_for(key).title)),
                        self._as_it_stands(entry, key, shown),
                    ]
                    rows.append(FormRow(RowKey(topic), texts, {"correction": self._choices(key)}))
            topic, shown = self._of_entry(merged, REMARK)
            rows.append(
                FormRow(
                    RowKey(topic, "add"), [name, say("Anything else?"), "\n".join(map(str, shown.stated))]
                )
            )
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
        rows, words = [], {"met": say("yes"), "not met": say("no"), "unanswered": say("not stated")}
        for entry, merged in self._entries:
            topic, _ = self._of_entry(merged, "dpia_criteria")
            for judged in merged.criteria:
                known = "\n".join((words[judged.state], *map(str, judged.grounds)))
                texts = [self._name_of(entry), str(CRITERIA[judged.criterion].question), known]
                rows.append(
                    FormRow(
                        RowKey(topic, "part", judged.criterion), texts, {"answer": [say("yes"), say("no")]}
                    )
                )
        columns = [
            FormColumn(say("Activity"), 26),
            FormColumn(say("Question"), 60),
            FormColumn(say("Your answer"), 14, "answer"),
            FormColumn(say("Recorded so far"), 56),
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
            rows.append(
                FormRow(
                    RowKey(Topic("entry", merged.ids_in_reviews[0], CONFIRMATION)),
                    texts,
                    {"confirm": [say("yes"), say("no")]},
                )
            )
        columns = [
            FormColumn(say("Activity"), 30),
            FormColumn(say("Do you confirm it?"), 16, "confirm"),
            FormColumn(say("Name"), 26, "name"),
            FormColumn(say("Date"), 16, "date"),
            FormColumn(say("Responsible"), 34),
            FormColumn(say("Last approval"), 44),
        ]
        intro = say(
            "Choose 'yes' if the activity is right as this workbook shows it, "
            "with your answers and corrections. "
            "That accepts none of our guesses. If you leave the name and date empty, "
            "those on the first sheet count."
        )
        return Form(say("Confirm"), intro, columns, rows)

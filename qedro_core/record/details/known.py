"""Finds out which texts name the same recipient or system, and what holds for it in each entry.

Names join only where they are the same, or where a person listed one as another name. Of what is said
of it, a decision comes first, then the entry's own words, then the lists, and last the other entries.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from qedro_core.documents.details import SECTIONS, WrittenDetails
from qedro_core.documents.words.lists import plain
from qedro_core.documents.words.paperwork import says_it_exists
from qedro_core.documents.words.party_names import between_commas, has_name, name_key, party_words
from qedro_core.documents.words.places import countries_of
from qedro_core.model.fields import DETAILS, OF_A_CONTRACT, DetailsKind
from qedro_core.model.values import Value, Values
from qedro_core.record.details.doubts import against
from qedro_core.record.details.use import Use
from qedro_core.record.entry import Entry
from qedro_core.record.reviews.review import Review
from qedro_core.record.reviews.subjects import SubjectReview

# Two legal entities may each have their own terms with one company.
_OF_ONE_ENTITY = ("role", *OF_A_CONTRACT, "safeguard")
_LISTS = ("other_names", "hosts", "tables")
_NO_ENTITY = "?"


@dataclass(eq=False)
class Known:
    """One recipient or system."""

    kind: DetailsKind
    name: str
    is_kept: bool = False
    """A list or a decision has it. Otherwise it is only a text in some entries."""
    other_names: tuple[str, ...] = ()
    listed: list[WrittenDetails] = field(default_factory=list)
    in_entries: list[WrittenDetails] = field(default_factory=list)
    subjects: list[str] = field(default_factory=list)
    """The names under which something was decided about it."""
    review: SubjectReview | None = None
    """Set if there are any."""

    def documents(self, key: str) -> Values:
        name = key.removeprefix(f"{self.kind}_")
        said = (value for own in (*self.listed, *self.in_entries) for value in own.values.get(name, ()))
        return tuple(dict.fromkeys(said))

    def decided(self, name: str) -> Values | None:
        decided = self.review.decided.get(f"{self.kind}_{name}") if self.review else None
        return decided.values if decided else None

    def texts(self, name: str) -> tuple[str, ...]:
        """For a detail that is a list."""
        decided = self.decided(name)
        return tuple(value.text for value in (self.documents(name) if decided is None else decided))

    def place_decided_on(self, name: str) -> date | None:
        """For an entry that calls it `name`. A decision may also have made that one of its names."""
        listed = map(name_key, (self.name, *(own.text for own in self.documents("other_names"))))
        details = ["country", "safeguard", *["other_names"] * (name_key(name) not in listed)]
        decided = self.review.decided if self.review else {}
        found = (decided.get(f"{self.kind}_{detail}") for detail in details)
        return max((own.on for own in found if own), default=None)


class AllKnown:
    """`entries` are those of every legal entity, so that each sees the same recipients."""

    def __init__(self, entries: Sequence[Entry], review: Review) -> None:
        self._review, self._settings = review, review.settings
        self._by_name: dict[tuple[DetailsKind, str], Known] = {}
        self.shared_names: dict[tuple[DetailsKind, str], list[Known]] = {}
        """Those that several have among their other names, and that so stand for none of them."""
        self._add_kept(
            {name_key(own.name) for entry in entries for kind in SECTIONS for own in _named_in(entry, kind)}
        )
        self._by_first_word: dict[tuple[DetailsKind, str], list[tuple[str, Known]]] = defaultdict(list)
        for known in dict.fromkeys(self._by_name.values()):
            for name in (known.name, *known.other_names):
                self._by_first_word[known.kind, "".join(party_words(name)[:1])].append((name, known))
        for entry in entries:
            for kind in SECTIONS:
                for value in _named_in(entry, kind):
                    known = self._known(kind, value.name)
                    known.in_entries += () if entry.has_ended else self._said_in(entry, kind, value)
        self._review_all()
        # Only now is it known who the processors are that a row's contract is about.
        for entry in (entry for entry in entries if not entry.has_ended):
            for value in _named_in(entry, "recipient"):
                known = self._known("recipient", value.name)
                known.in_entries += self._contract_of_row(entry, known, value)
        self._review_all()

    def all(self, kind: DetailsKind) -> list[Known]:
        return [known for known in dict.fromkeys(self._by_name.values()) if known.kind == kind]

    def find(self, kind: DetailsKind, name: str) -> Known | None:
        return self._by_name.get((kind, name_key(name)))

    def review_of(self, known: Known) -> SubjectReview:
        return self._review.of_details(known.kind, known.name, known.subjects, known.documents)

    def _known(self, kind: DetailsKind, name: str) -> Known:
        return self._by_name.setdefault((kind, name_key(name)), Known(kind, name))

    def _add_kept(self, in_entries: set[str]) -> None:
        def other_names(known: Known) -> tuple[str, ...]:
            """ "M365, Teams" is two, unless an entry has just that text."""
            texts = known.texts("other_names")
            return tuple(
                own
                for text in texts
                for own in ([text] if name_key(text) in in_entries else between_commas(text))
            )

        for written in self._settings.details:
            known = self._known(written.kind, written.name)
            known.listed.append(replace(written, controller=self._entity_called(written.controller)))
        listed_as = self._by_other_name(other_names)
        for kind in SECTIONS:
            for name in self._review.subjects_of(kind):
                others = listed_as.get((kind, name_key(name)), [])
                (others[0] if len(others) == 1 else self._known(kind, name)).subjects.append(name)
        self._review_all()
        for known in self._by_name.values():
            known.is_kept, known.other_names = True, other_names(known)
        for key, own in self._by_other_name(lambda known: known.other_names).items():
            if len(own) == 1:
                self._by_name[key] = own[0]
            else:
                self.shared_names[key] = own

    def _by_other_name(
        self, names_of: Callable[[Known], Iterable[str]]
    ) -> dict[tuple[DetailsKind, str], list[Known]]:
        found = defaultdict(list)
        for known in self._by_name.values():
            for key in dict.fromkeys((known.kind, name_key(name)) for name in names_of(known)):
                if key not in self._by_name:
                    found[key].append(known)
        return dict(found)

    def _review_all(self) -> None:
        for known in dict.fromkeys(self._by_name.values()):
            known.review = self.review_of(known) if known.subjects else None

    def _entity_called(self, name: str | None) -> str | None:
        if name is None or self._settings.is_unknown_controller(name):
            return name and _NO_ENTITY + name
        return self._settings.controller_id(name)

    def _said_in(self, entry: Entry, kind: DetailsKind, value: Value) -> list[WrittenDetails]:
        name = value.name
        said = [own for own in entry.written.details if own.name and own.kind == kind]
        # A decision may since have put another of its names into the entry.
        known = self.find(kind, name)
        said = [
            own
            for own in said
            if name_key(own.name) == name_key(name) or (known and self.find(kind, own.name) is known)
        ]
        if parts := {key: (Value(text),) for key, text in value.parts.items() if key in DETAILS[kind]}:
            said.append(WrittenDetails(kind, name, parts, _place_of(entry, kind, value)))
        return [replace(own, controller=_entity_of(entry)) for own in said]

    def _contract_of_row(self, entry: Entry, known: Known, value: Value) -> list[WrittenDetails]:
        said = [replace(own, controller=_entity_of(entry)) for own in entry.written.details if not own.name]
        is_a_processor = said and self.role_in(entry, value) == "processor"
        return said if is_a_processor and not self._is_added_by_a_decision(entry, known, value) else []

    def _is_added_by_a_decision(self, entry: Entry, known: Known, value: Value) -> bool:
        """Whoever filled in the row did not have that recipient in mind."""
        review = self._review.of_entry(entry.key)
        in_the_row = (self.find("recipient", own.name) for own in review.documents("recipients"))
        return value in review.now("recipients") and known not in in_the_row

    def uses_in(self, entry: Entry, kind: DetailsKind) -> Iterator[Use]:
        for value in _named_in(entry, kind):
            known, own = self._known(kind, value.name), self._said_in(entry, kind, value)
            own += self._contract_of_row(entry, known, value) if kind == "recipient" else ()
            use = self._use(known, value, own, _entity_of(entry), _place_of(entry, kind, value))
            inside = () if known.is_kept else self._named_inside(kind, use.name)
            yield replace(use, may_mean=tuple(self.as_listed(one, _entity_of(entry)) for one in inside))

    def role_in(self, entry: Entry | None, value: Value) -> str | None:
        """That which a recipient would have in the entry, or in a new one."""
        known = self.find("recipient", value.name) or Known("recipient", value.name)
        own = self._said_in(entry, "recipient", value) if entry else []
        return self._detail(known, "role", own, _entity_of(entry) if entry else None)[0]

    def _named_inside(self, kind: DetailsKind, text: str) -> Iterable[Known]:
        near = (pair for word in party_words(text) for pair in self._by_first_word.get((kind, word), ()))
        return dict.fromkeys(known for name, known in near if has_name(text, name))

    def as_listed(self, known: Known, entity: str | None) -> Use:
        """For one that no entry names."""
        of_list = next((own.controller for own in known.listed if entity is None), entity)
        return self._use(known, Value(known.name), [], of_list, "")

    def _use(
        self, known: Known, value: Value, own: list[WrittenDetails], entity: str | None, place: str
    ) -> Use:
        details: dict[str, str] = {}
        differing: dict[str, tuple[tuple[str, str], ...]] = {}
        for name in (name for name in DETAILS[known.kind] if name not in _LISTS):
            text, rivals = self._detail(known, name, own, entity)
            if text and known.kind == "recipient" and known.decided(name) is None:
                listed = [one for one in known.listed if one.controller in (None, entity)]
                if doubts := tuple(against(name, text, (value.text, place), listed, self._review.today)):
                    stated_at = next((one.place for one in (*own, *listed) if name in one.values), place)
                    rivals = (*(rivals or [(text, stated_at)]), *doubts)
                    text = text if name in OF_A_CONTRACT else None
            details |= {name: text} if text else {}
            differing |= {name: rivals} if rivals else {}
        papers = [details[name] for name in OF_A_CONTRACT if name in details]
        has_contract = papers and all(self._exists(text, known) for text in papers)
        return Use(
            name=known.name,
            names=tuple(dict.fromkeys((known.name, *known.other_names, value.name))),
            written=value,
            details=details,
            differing=differing,
            hosts=known.texts("hosts"),
            tables=known.texts("tables"),
            lacks_contract=details.get("role") == "processor"
            and not (has_contract and differing.keys().isdisjoint(OF_A_CONTRACT)),
            place_decided_on=known.place_decided_on(value.name),
        )

    def _detail(
        self, known: Known, name: str, own: list[WrittenDetails], entity: str | None
    ) -> tuple[str | None, tuple[tuple[str, str], ...]]:
        """The text that holds, and all texts with their places if these differ."""
        if (decided := known.decided(name)) is not None:
            return next((value.text for value in decided), None), ()

        def said_in(written: list[WrittenDetails], *, of_any: bool) -> dict[str, str]:
            return {
                value.text: one.place
                for one in written
                if of_any or one.controller in (None, entity)
                for value in one.values.get(name, ())
            }

        of_any = name not in _OF_ONE_ENTITY
        ours = said_in(own, of_any=True)
        said = (ours | said_in(known.listed, of_any=of_any)) or said_in(known.in_entries, of_any=of_any)
        if len({self._meaning(name, text, known) for text in said}) < 2:
            return next(iter(said), None), ()
        return next(iter(ours)) if len(ours) == 1 else None, tuple(said.items())

    def _meaning(self, name: str, text: str, known: Known) -> Hashable:
        if name in OF_A_CONTRACT:
            return self._exists(text, known)
        return frozenset(countries_of(text) if name in ("country", "place") else ()) or plain(text)

    def _exists(self, text: str, known: Known) -> bool:
        return any(
            says_it_exists(text, self._review.today, name) for name in (known.name, *known.other_names)
        )


def _named_in(entry: Entry, kind: DetailsKind) -> list[Value]:
    return [value for value in dict.fromkeys(entry.shown.values(SECTIONS[kind])) if not value.says_none]


def _place_of(entry: Entry, kind: DetailsKind, value: Value) -> str:
    return next(own.place for own in entry.shown.of(SECTIONS[kind]) if own.value == value)


def _entity_of(entry: Entry) -> str | None:
    """What another company's row says of a contract is not said of ours."""
    return entry.controller if entry.is_ours else _NO_ENTITY + entry.id

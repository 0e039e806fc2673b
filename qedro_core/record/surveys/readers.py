"""Holds what each role can read against what the config and the officer have said of it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import cast

from qedro_core.documents.reviews.decision_files import Decision
from qedro_core.documents.rules import Rule, Rules
from qedro_core.model.findings import Finding
from qedro_core.model.identity import Name, in_order
from qedro_core.model.survey import EVERYONE
from qedro_core.record.entry import Entry
from qedro_core.record.finding_entries import entries_called
from qedro_core.record.findings import RULE_UNUSED
from qedro_core.record.reviews.review import Review
from qedro_core.record.surveys.grants import Grants, Readable, passed_on_by
from qedro_core.record.surveys.patterns import TablePatterns
from qedro_core.record.surveys.reader import Explanation, ReadingRole, Why
from qedro_core.record.surveys.ties import Tie, TieByDecision, TieByRule
from qedro_core.wording import translatable


class Readers:
    """A role's members stand beneath it, unless they have an explanation of their own, or its own is
    older than they are. Then they are readers by themselves. An entry that has ended explains nothing.
    """

    def __init__(
        self, grants: Grants, entries: Sequence[Entry], review: Review, patterns: TablePatterns
    ) -> None:
        self.grants, self.patterns = grants, patterns
        self._entries = [entry for entry in entries if not entry.has_ended]
        self.of_any_entry = {dataset.name for entry in self._entries for dataset in entry.datasets}
        """The datasets of the current entries, of every legal entity."""
        self._written = review.settings.readers
        self._rules, self._ties = Rules(self._written), cache(self._ties_of)
        self._members_apart = cache(self._members_by_themselves)
        self._decided: dict[str, list[tuple[Decision, Entry | None]]] = defaultdict(list)
        for decision in (own for own in review.of_the_record.decisions if own.action == "tie"):
            self._decided[decision.subject].append((decision, None))
        for entry in self._entries:
            for decision in (own for own in review.of_entry(entry.key).said.decisions if own.action == "tie"):
                self._decided[decision.subject].append((decision, entry))

    def of(self, datasets: Iterable[Name]) -> Iterator[ReadingRole]:
        readers = (self.reader(role, readable) for role, readable in self.on(datasets).items())
        return (reader for reader in readers if reader.readable)

    def on(self, datasets: Iterable[Name]) -> dict[Name, list[Readable]]:
        """As `Grants.on`, and with what the members that are readers by themselves can read."""
        held = self.grants.on(datasets)
        by_role = defaultdict(list, {role: list(own) for role, own in held.items()})
        for holder, readable in held.items():
            members = self._members_apart(holder)
            if passed_on := members and passed_on_by(holder, readable):
                for member in members:
                    by_role[member] += passed_on
        return {role: by_role[role] for role in sorted(by_role, key=in_order)}

    def reader(self, role: Name, access: Sequence[Readable]) -> ReadingRole:
        readable = [own for own in access if own.access.shows_a_reader]
        unexplained, explanations = readable, dict[Explanation, None]()
        for tie in self._ties(role):
            if any(tie.left_of(own) != [own] for own in readable):
                explanations[tie.explanation] = None
                unexplained = [left for own in unexplained for left in tie.left_of(own)]
        return ReadingRole(role, readable, tuple(explanations), tuple(unexplained))

    def was_explained(self, role: Name) -> bool:
        return bool(self._ties(role))

    def is_a_recipient(self, role: Name) -> bool:
        return any(tie.explanation.why == "recipient" for tie in self._ties(role))

    def _members_by_themselves(self, holder: Name) -> list[Name]:
        surveys = self.grants.surveys
        if holder.name == EVERYONE:  # Only for a recipient does it matter what every role can read.
            return [
                role
                for role in surveys.roles - {holder}
                if role.namespace == holder.namespace and self.is_a_recipient(role)
            ]
        found, seen = [], {holder}
        pending = [(holder, self._ties(holder))]
        for role, ties in pending:
            for member in sorted(surveys.direct_members.get(role, set()) - seen):
                seen.add(member)
                own = self._ties(member)
                if own or (ties and not any(tie.covers(member) for tie in ties)):
                    found.append(member)
                    # Those of a new member stand beneath it.
                    pending.append((member, own and [*ties, *own]))
                else:
                    pending.append((member, ties))
        return found

    def _ties_of(self, role: Name) -> list[Tie]:
        return [
            *(tie for rule in self._rules.matching([role]) for tie in self._of_rule(rule)),
            *(self._of_decision(role, *own) for own in self._decided.get(str(role), ())),
        ]

    def _of_rule(self, rule: Rule) -> Iterator[Tie]:
        matched = (own for text in rule.names("tables") for own in self.patterns.matched(text))
        tables = {name for own in matched for name in own.tables} if "tables" in rule.options else None
        if rule.options.get("administrator"):
            yield TieByRule(Explanation("administrator"), tables)
        if recipient := rule.option("recipient"):
            yield TieByRule(Explanation("recipient", recipient), tables)
        for found in (entries_called(text, self._entries) for text in rule.names("entry")):
            yield from [TieByRule(Explanation("entry", found[0].title), tables)] if len(found) == 1 else ()

    def _of_decision(self, role: Name, decision: Decision, entry: Entry | None) -> Tie:
        why = cast(Why, decision.code)
        text = entry.title if entry else "".join(map(str, decision.values)) or decision.reason
        return TieByDecision(
            Explanation(why, "" if why == "administrator" else text, decision.by, decision.on),
            role,
            set(map(str, decision.seen)),
            {dataset.name for dataset in entry.datasets} if entry else set(),
            self.of_any_entry,
            self.grants,
        )

    def findings(self) -> Iterator[Finding]:
        """About the lines of the config that explain nothing."""
        used = {rule.pattern for rule in self._rules.matching(self.grants.surveys.roles)}
        for rule in self._written:
            if rule.pattern not in used:
                what = translatable("No survey has a role that fits '{rule}'.", rule=rule.pattern)
                fix = translatable("Check its spelling, or remove it.")
                yield RULE_UNUSED.about("rule", rule.pattern, what, fix=fix)
            for text in (own for own in rule.names("entry") if len(entries_called(own, self._entries)) != 1):
                what = translatable(
                    "The role '{rule}' is said to read for '{entry}', which fits no single current entry.",
                    rule=rule.pattern,
                    entry=text,
                )
                yield RULE_UNUSED.about("rule", rule.pattern, what, fix=translatable("Give the entry's id."))

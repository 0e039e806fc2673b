"""Which of the stored decisions stand."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from qedro_core.documents.reviews.decision_files import Decision


class Decisions:
    """Two people may decide the same thing without knowing of each other. If they differ, neither counts."""

    def __init__(self, stored: Iterable[Decision]) -> None:
        # A file may have been copied, as a synced folder does in a conflict.
        distinct = {
            (own.id, own.entry, own.subject, own.field, own.seen and str(own.seen)): own for own in stored
        }
        self.all = sorted(distinct.values(), key=lambda own: own.time or datetime.min.replace(tzinfo=UTC))
        self.withdrawn = {taken for own in self.all if own.action == "withdraw" for taken in own.replaces}
        kept = [own for own in self.all if own.action != "withdraw" and own.id not in self.withdrawn]
        self._by_proposal: dict[str, list[Decision]] = defaultdict(list)
        for decision in kept:
            for key in decision.settles:
                self._by_proposal[key].append(decision)
        self._settled: dict[str, Decision] = {}
        for key, decisions in self._by_proposal.items():
            latest = not_replaced(decisions)
            if len({_outcome([own for own in latest if own.id == one.id]) for one in latest}) == 1:
                self._settled[key] = latest[-1]
        self.standing = [own for own in kept if self._stands(own)]
        self.contested = [own for own in not_replaced(kept) if not self._stands(own)]

    def _stands(self, decision: Decision) -> bool:
        won = [
            key in self._settled and decision in not_replaced(self._by_proposal[key])
            for key in decision.settles
        ]
        # A new entry settles its title, and perhaps an owner's report of it.
        return all(won) if decision.action == "add" else not won or any(won)

    def settling(self, key: str) -> Decision | None:
        """The decision that settles the proposal with this key."""
        return self._settled.get(key)

    def rejects(self, key: str) -> bool:
        return key in self._settled and self._settled[key].action == "reject"

    def about_proposal(self, key: str) -> list[Decision]:
        """Also those that contradict each other."""
        return self._by_proposal.get(key, [])


def not_replaced(decisions: Sequence[Decision]) -> list[Decision]:
    replaced = {earlier for decision in decisions for earlier in decision.replaces}
    return [decision for decision in decisions if decision.id not in replaced]


def _outcome(parts: Iterable[Decision]) -> str:
    return str(
        [
            (own.action, own.values, own.fields, own.action in ("join", "same") and str(own.entry))
            for own in parts
        ]
    )

"""What has been read of a catalogue so far."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime

from qedro_core.model.survey import FORMAT, Grant, NotSeen, Role, SeenUse, Survey, Table, UnseenPart


@dataclass
class Catalogue:
    tables: list[Table] = field(default_factory=list)
    roles: list[Role] = field(default_factory=list)
    grants: list[Grant] = field(default_factory=list)
    uses: list[SeenUse] = field(default_factory=list)
    _names_not_seen: dict[UnseenPart, set[str]] = field(default_factory=lambda: defaultdict(set))
    _counts_not_seen: Counter[UnseenPart] = field(default_factory=Counter)

    def could_not_see(self, what: UnseenPart, *names: str, count: int = 0) -> None:
        self._names_not_seen[what].update(names)
        self._counts_not_seen[what] += count

    def as_survey(self, namespace: str, time: datetime) -> Survey:
        return Survey(
            qedro_survey=FORMAT,
            taken_at=time,
            namespace=namespace,
            not_seen=tuple(
                NotSeen(what, tuple(sorted(names)), self._counts_not_seen[what])
                for what, names in sorted(self._names_not_seen.items())
            ),
            tables=tuple(sorted(self.tables, key=lambda table: table.name)),
            roles=tuple(sorted(self.roles, key=lambda role: role.name)),
            grants=tuple(sorted(self.grants, key=lambda grant: (grant.tables, grant.columns))),
            uses=tuple(sorted(self.uses, key=lambda use: (use.role, use.action))),
        )

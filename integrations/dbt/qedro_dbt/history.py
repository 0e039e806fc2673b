"""A project's dbt invocations in order, each with the best copy of its events, and the gaps between."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property

from qedro_core import Message, Notice, OlderEventsLost, Part, SourceRequest, translatable, translatable_count

EventLine = tuple[str, int, bytes]
"""An event with its file and line number."""

_EVENT_TIME = re.compile(rb'"eventTime": ?"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)')
# The hooks escape every "*", so these are dbt's, in place of a secret.
_BLANKED = b"*****"


@dataclass
class SavedEvents:
    """All the events of one invocation, from outside the log."""

    invocation: str
    lines: list[EventLine]


@dataclass(eq=False)
class Invocation:
    """What is known of one dbt command. `announced` is the number of events that it should have."""

    place: str
    lines: list[EventLine] = field(default_factory=list)
    announced: int | None = None
    nodes_started: int = 0
    blanked: int = 0
    start: EventLine | None = None
    """What the start hook logged."""
    has_package: bool = False
    has_ended: bool = False
    """Whether the log has the end hook's events, or some of them."""

    def add(self, line: EventLine) -> None:
        if _BLANKED in line[2]:
            self.blanked += 1
        else:
            self.lines.append(line)

    @property
    def expects_more_events(self) -> bool:
        return len(self.lines) + self.blanked < (self.announced or 0)

    @property
    def has_all_events(self) -> bool:
        return self.announced is not None and len(self.lines) >= self.announced

    @property
    def lines_of_its_start(self) -> list[EventLine]:
        """They are evidence only where it ran nodes and never ended."""
        is_unended = self.nodes_started and not (self.has_ended or self.has_all_events)
        return [self.start] if is_unended and self.start and _BLANKED not in self.start[2] else []

    @cached_property
    def began(self) -> datetime | None:
        """The time of the first event, to the second. The log's own times have no date."""
        lines = self.lines or self.lines_of_its_start
        times = (found[1] for _, _, event in lines if (found := _EVENT_TIME.search(event)))
        try:
            return datetime.fromisoformat(min(times).decode()).replace(tzinfo=UTC)
        except ValueError:
            return None


class History:
    """The invocations of one project, in the order in which they were found."""

    def __init__(self) -> None:
        self._invocations: dict[str, Invocation] = {}

    def invocation(self, invocation_id: str, place: str) -> Invocation:
        return self._invocations.setdefault(invocation_id, Invocation(place))

    def latest_first(self) -> Iterator[Invocation]:
        return reversed(self._invocations.values())

    def ids_with_all_events(self) -> set[str]:
        return {key for key, invocation in self._invocations.items() if invocation.has_all_events}

    def fill_in(self, saved: SavedEvents, place: str) -> None:
        invocation = self.invocation(saved.invocation, place)
        if not invocation.has_all_events:
            invocation.lines, invocation.blanked = saved.lines, 0
            # Each run is two events. An interrupted dbt saves results only for the nodes that ended.
            invocation.announced = max(len(saved.lines), 2 * invocation.nodes_started)

    def parts(self) -> Iterator[Part]:
        """The events by file. Other lines are left blank, so that problems have their true line numbers."""
        files: dict[str, dict[int, list[bytes]]] = {}
        for invocation in self._invocations.values():
            for name, number, event in (*invocation.lines, *invocation.lines_of_its_start):
                files.setdefault(name, {}).setdefault(number, []).append(event)
        for name, events in files.items():
            lines = (b" ".join(events.get(number, ())) for number in range(1, max(events) + 2))
            yield Part.of(name, b"\n".join(lines))

    def describe_period(self) -> Message | None:
        times = [invocation.began for invocation in self._invocations.values() if invocation.began]
        if not times:
            return None
        return translatable_count(
            "{count} dbt invocation, reaching back to {time}; anything earlier is not covered",
            "{count} dbt invocations, reaching back to {time}; anything earlier is not covered",
            len(times),
            time=min(times).isoformat(),
        )

    def loss_by_rotation(self, place: str, request: SourceRequest) -> Iterator[Notice]:
        """For logs whose older files are gone. Those held no events if the package was added later."""
        ordered = list(self._invocations.values())
        first = next((own for own in ordered if own.began), None)
        if not (first and first.began):
            return
        before = ordered[: ordered.index(first)]
        if request.since or not any(own.nodes_started and not own.has_package for own in before):
            what = translatable(
                "dbt has rotated its logs, and the events before {time} are gone",
                time=first.began.isoformat(),
            )
            yield OlderEventsLost("source-cut-short", place, what, first.began)

    def gaps(self, request: SourceRequest) -> Iterator[Notice]:
        """A notice for each invocation since recording began that ran nodes and lacks some events."""
        ordered = list(self._invocations.items())
        recording, previous = False, None
        for position, (key, invocation) in enumerate(ordered):
            if not (invocation.has_all_events or invocation.lines_of_its_start) and (
                invocation.announced or ((recording or invocation.has_package) and invocation.nodes_started)
            ):
                following = next((later.began for _, later in ordered[position + 1 :] if later.began), None)
                before_window = following and request.since and following <= request.since
                after_window = previous and request.until and previous > request.until
                if not before_window and not after_window:
                    yield Notice("source-cut-short", invocation.place, _gap(key, invocation, following))
            recording = recording or invocation.has_all_events
            previous = invocation.began or previous


def _gap(invocation_id: str, invocation: Invocation, following: datetime | None) -> Message:
    if invocation.blanked:
        cause = translatable(
            "dbt invocation {id} has events in which dbt blanked the value of a DBT_ENV_SECRET variable; "
            "if that is the host, set DBT_ART30_NAMESPACE when dbt runs. {fix}"
        )
    else:
        cause = translatable(
            "dbt invocation {id} ran nodes, but not all its events are here: it was interrupted, is still "
            "running, or ran without the art30 package or above the file log level debug. {fix}"
        )
    if following:
        fix = translatable("--since {time} leaves it out", time=following.isoformat())
    else:
        fix = translatable("After the next build, --since leaves it out")
    return cause.filled(id=invocation_id, fix=fix)

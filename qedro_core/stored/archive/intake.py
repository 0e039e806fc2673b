"""Reads the sources of one run of an archive, and notes what each of them gave and had to say."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from qedro_core.evidence.batches import for_this_machine
from qedro_core.evidence.profiles import Profiles
from qedro_core.evidence.quiet_sources import heard_in
from qedro_core.evidence.scan import Reading
from qedro_core.evidence.workers import in_processes
from qedro_core.model.facts import FacetReader
from qedro_core.model.times import Window, day_name
from qedro_core.sources.archive_index import Trouble
from qedro_core.sources.base import Heard, HeardNotice, Notice, OlderEventsLost, Part, Source, each_once
from qedro_core.sources.kafka.retention import RetentionNotice
from qedro_core.stored.archive.taking import NewTrouble, Taken, TakingOrder, noted
from qedro_core.stored.archive.waiting_room import part_name


class Intake(Taken):
    """All that the sources gave, once they have been read."""

    def __init__(self, window: Window, today: str) -> None:
        super().__init__()
        self.window, self.today = window, today
        self.heard: dict[str, set[str]] = defaultdict(set)
        """The sources that gave an event, each with those under which its events wait."""
        self.removed_by_kafka: dict[str, Trouble] = {}
        self.dropped_by_sources: list[Trouble] = []
        self._behind_archives: list[Heard] = []
        self._of_sources: list[Trouble] = []

    def read(
        self,
        sources: Sequence[Source],
        readers: Sequence[FacetReader],
        earlier: list[Trouble],
        reading: Reading,
    ) -> None:
        labels: dict[str, str] = {}
        sized: list[Part] = []
        again: list[tuple[Source, Part]] = []

        def streams() -> Iterator[Part]:
            """The parts of unknown size, which must be read in this process."""
            for source, part in each_once(sources, lambda *met: again.append(met)):
                if isinstance(part, Part):
                    if labels.setdefault(part.name, source.label) != source.label:
                        again.append((source, part))
                    if part.size is None:
                        yield part
                    else:
                        sized.append(part)
                elif isinstance(part, HeardNotice):
                    self._behind_archives.append(part.heard._replace(names=(source.label, *part.heard.names)))
                elif part.code not in ("note", "passed-over"):
                    self._notice(source.label, part)

        task = TakingOrder(readers, self.window, self.today, earlier, labels)
        progress = reading.progress or (lambda events: None)
        self.merge(task.take(streams(), progress))
        if sized:
            for taken in in_processes(
                task.take, for_this_machine(sized, reading.workers, may_cut=False), progress
            ):
                self.merge(taken)
        for label in self.sources:
            self.heard[label].add(label)
        for source, part in again:
            if self.events_in[part.name]:
                self.heard[source.label].add(labels[part.name])
        for found in self._of_sources:
            _, oldest = self.oldest.get(found.source, (0, None))
            self.found.append(NewTrouble(replace(found, witness=oldest)))

    def signs_of_life(self) -> list[Heard]:
        ledger = self.ledger.copy()
        ledger.merge(self.later)
        folded = {summary.name for summary in ledger.summaries}
        parts = {
            label: names
            for label, under in self.heard.items()
            if (names := folded & {*map(part_name, under)})
        }
        heard = (
            *heard_in(ledger, Profiles(ledger.shared_values), parts, self.window),
            *self._behind_archives,
        )
        # Not even the time of a later event goes into a seal.
        until = self.window.last_counted
        return [
            Heard(
                names,
                last and min(last, until),
                tuple((start, min(end, until)) for start, end in silences if start < until),
            )
            for names, last, silences in heard
        ]

    def runs_that_go_on(self) -> list[str]:
        later = set(filter(None, self.later.run_ids))
        return sorted(later.intersection(self.ledger.run_ids)) if later else []

    def _notice(self, label: str, notice: Notice) -> None:
        problem = notice.as_problem()
        if problem.is_after(self.window.until):
            return
        day = min(self.today, day_name(problem.clear_from)) if problem.clear_from else self.today
        trouble = Trouble(
            source=label, place=problem.file, day=day, problems=(noted(problem),), accepted=problem.accepted
        )
        if isinstance(notice, RetentionNotice):
            self.removed_by_kafka[label] = trouble
        elif isinstance(notice, OlderEventsLost):
            self.dropped_by_sources.append(trouble)
        else:
            self._of_sources.append(trouble)

"""Reads sources into one ledger: plan the work, fold each batch, merge."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from pathlib import Path

from qedro_core.errors import QedroError, UsageError
from qedro_core.evidence.account import ReadingAccount
from qedro_core.evidence.batches import for_this_machine, in_batches
from qedro_core.evidence.fold import Progress, fold
from qedro_core.evidence.ledger import Ledger, PartSummary
from qedro_core.evidence.pieces import Piece, rejoined
from qedro_core.evidence.workers import in_processes
from qedro_core.model.facts import FacetReader
from qedro_core.model.paths import local_path
from qedro_core.model.problems import Problem
from qedro_core.sources.archives import CheckedFile
from qedro_core.sources.base import HeardNotice, KnownNodes, Part, Source, each_once
from qedro_core.sources.files import legible
from qedro_core.sources.sql.address import Login
from qedro_core.wording import translatable, translatable_count


@dataclass(frozen=True)
class Reading:
    """How sources are read. Only `max_events` can change a result, and the report then says so."""

    workers: int | None = None
    cache: str | os.PathLike[str] | None = None
    scheduler: str | None = None
    max_events: int = 10_000_000
    token: str | None = field(default=None, repr=False)
    progress: Progress | None = None
    login: Login | None = None

    def __post_init__(self) -> None:
        for flag, number in (("--workers", self.workers), ("--max-events", self.max_events)):
            if number is not None and number < 1:
                raise UsageError(f"{flag} must be at least 1, not {number}")
        if self.cache:
            local_path(self.cache, "--cache")


class Scan:
    def __init__(self, sources: Sequence[Source], readers: Sequence[FacetReader], reading: Reading) -> None:
        self.account = ReadingAccount(", ".join(source.label for source in sources))
        self._sources, self._readers, self._reading = sources, readers, reading
        self._progress = reading.progress or (lambda events: None)
        self._sized: list[Part] = []
        self._met_again: list[tuple[Source, Part]] = []
        self._origins: dict[str, Source] = {}

    def run(self) -> Ledger:
        ledger = fold(self._streams(), self._readers, self._progress)
        if self._sized:
            streamed, ledger = ledger, self._fold_cached() if self._reading.cache else self._fold(self._sized)
            ledger.merge(streamed)
        self._account(ledger)
        return ledger

    def _streams(self) -> Iterator[Part]:
        """The parts of unknown size, which must be read in this process. The others are kept for workers."""
        for source, part in each_once(self._sources, lambda *met: self._met_again.append(met)):
            if isinstance(part, Part):
                self._origins[part.name] = source
                if part.size is None:
                    yield part
                else:
                    self._sized.append(part)
            elif isinstance(part, HeardNotice):
                names = (source.label, *part.heard.names)
                self.account.archived_sources.append(part.heard._replace(names=names))
            elif isinstance(part, KnownNodes):
                self.account.known_nodes.append(part)
            elif part.code == "note":
                self.account.notes.append(
                    translatable("{place}: {problem}", place=part.place, problem=part.message)
                    if part.place
                    else part.message
                )
            else:
                self.account.problems.append(part.as_problem())

    def _fold_cached(self) -> Ledger:
        from qedro_core.evidence.cache import Cache

        folder = Path(self._reading.cache or "")
        cache = Cache(folder, (source.label for source in self._sources), self._readers)
        stored = cache.load()
        waiting: set[tuple[str, str | None]] = {
            (part.name, part.version) for part in self._sized if part.version
        }
        reused = []
        for summary in stored.summaries:
            reused.append((summary.name, summary.version) in waiting)
            waiting.discard((summary.name, summary.version))
        known = {
            (summary.name, summary.version)
            for summary, keep in zip(stored.summaries, reused, strict=True)
            if keep
        }
        fresh = []
        for part in self._sized:
            if (part.name, part.version) in known:
                known.remove((part.name, part.version))
            else:
                fresh.append(part)
        ledger, trouble = stored.only(reused), None
        if fresh:
            ledger.merge(self._fold(fresh))
        if fresh or not all(reused):
            trouble = cache.save(ledger.only(map(_worth_keeping, ledger.summaries)))
        note = translatable_count(
            "the cache in {folder} was used: {reused} of {count} file reused",
            "the cache in {folder} was used: {reused} of {count} files reused",
            len(self._sized),
            folder=legible(str(folder)),
            reused=sum(reused),
        )
        if trouble:
            note = translatable("{note}, and it could not be updated ({cause})", note=note, cause=trouble)
        self.account.notes.append(note)
        return ledger

    def _fold(self, parts: Sequence[Part]) -> Ledger:
        batches: list[list[Part]] = []

        def plan(count: int) -> list[list[Part]]:
            batches[:] = in_batches(parts, count)
            return batches

        if self._reading.scheduler:
            from qedro_core.evidence.cluster import fold_on_cluster

            ledger = fold_on_cluster(self._reading.scheduler, plan, self._readers)
        else:
            batches = for_this_machine(parts, self._reading.workers)
            ledger, *others = in_processes(partial(fold, readers=self._readers), batches, self._progress)
            for other in others:
                ledger.merge(other)
        return self._rejoin(ledger, [part for batch in batches for part in batch], parts)

    def _rejoin(self, ledger: Ledger, folded: Sequence[Part], whole: Sequence[Part]) -> Ledger:
        if len(folded) == len(whole):
            return ledger
        starts = 0

        def part_number(item: tuple[Part, PartSummary]) -> int:
            nonlocal starts
            starts += not (isinstance(item[0].open, Piece) and item[0].open.start)
            return starts - 1

        summaries, clean, again = [], [], []
        for number, group in groupby(zip(folded, ledger.summaries, strict=True), part_number):
            pieces = [summary for _, summary in group]
            summary = pieces[0] if len(pieces) == 1 else rejoined(pieces)
            clean += [summary is not None] * len(pieces)
            if summary:
                summaries.append(summary)
            else:
                again.append(whole[number])
        ledger = ledger.only(clean)
        ledger.summaries = summaries
        ledger.merge(fold(again, self._readers))
        return ledger

    def _account(self, ledger: Ledger) -> None:
        account = self.account
        account.accepted_files = {
            part.name: part.open.accepted
            for part in self._sized
            if isinstance(part.open, CheckedFile) and part.open.accepted
        }
        for summary in ledger.summaries:
            account.problems += map(account.with_its_acceptance, summary.problems)
            if not (summary.problems and summary.problems[0].code == "passed-over"):
                account.units[self._origins[summary.name].unit] += 1
                account.paths.append(summary.name)
        filled = {summary.name for summary in ledger.summaries if summary.events}
        heard = account.parts_of_sources
        for name, source in (*self._origins.items(), *((part.name, own) for own, part in self._met_again)):
            if name in filled:
                heard.setdefault(source.label, set()).add(name)
        account.empty_sources = [
            source.label for source in self._sources if not (source.label in heard or source.only_describes)
        ]
        account.problems.sort(key=lambda problem: (problem.file, not problem.line, problem.line))
        account.accepted = [problem for problem in account.problems if problem.accepted]
        account.problems = [problem for problem in account.problems if not problem.accepted]
        account.empty_sources += (
            problem.file for problem in account.problems if problem.code == "empty-source"
        )
        if not ledger.run_ids:
            _refuse_if_unusable(account.problems)


def _refuse_if_unusable(problems: Iterable[Problem]) -> None:
    if bad := [problem for problem in problems if problem.code in ("unusable-record", "unread-file")]:
        more = sum(problem.count for problem in bad) - 1
        others = f" (and {more:,} more {'problem' if more == 1 else 'problems'})" if more else ""
        raise QedroError(f"no usable event was found. {bad[0].place}: {bad[0].message}{others}")


def _worth_keeping(summary: PartSummary) -> bool:
    """A file that could not be read today may be readable tomorrow, unchanged."""
    return bool(summary.version) and not any(problem.code == "unread-file" for problem in summary.problems)

"""What the runs of one job declared, run by run. An old facet never vouches for a later run."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.answers import is_purpose
from qedro_core.evidence.history import Profile, RunDatasets, latest_run
from qedro_core.model.facts import Declaration, HowToDeclare
from qedro_core.model.findings import Finding
from qedro_core.model.identity import shown_names
from qedro_core.model.origins import Origin
from qedro_core.model.times import DAY, SECOND, in_utc, moment, optional_moment
from qedro_core.record import findings as kinds
from qedro_core.record.as_json.activities import DeclaredRuns, UndeclaredRuns
from qedro_core.record.as_json.values import Claim, claim
from qedro_core.record.jobs import RuledJob
from qedro_core.record.vocabulary_checks import unrecognised
from qedro_core.wording import Message, some, translatable, translatable_count

_LACKS: dict[tuple[str, ...], Message] = {
    ("purpose",): translatable("{job} has no purpose."),
    ("legal_basis",): translatable("{job} has no legal basis."),
    ("purpose", "legal_basis"): translatable("{job} has no purpose and no legal basis."),
}
_TAKES_FROM_MAPPING: dict[tuple[str, ...], Message] = {
    ("purpose",): translatable("{job} takes its purpose from the mapping, which is no evidence."),
    ("legal_basis",): translatable("{job} takes its legal basis from the mapping, which is no evidence."),
    ("purpose", "legal_basis"): translatable(
        "{job} takes its purpose and legal basis from the mapping, which is no evidence."
    ),
}
_CONFIG_SAYS_OTHERWISE = {
    "purpose": translatable("{job} emitted the purpose '{emitted}', but the config says '{configured}'."),
    "legal_basis": translatable(
        "{job} emitted the legal basis '{emitted}', but the config says '{configured}'."
    ),
}


def reads_and_writes(of_runs: Iterable[RunDatasets]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    distinct = set(of_runs)
    reads = shown_names(name for datasets in distinct for name in datasets.reads)
    return reads, shown_names(name for datasets in distinct for name in datasets.writes)


class _Recency(NamedTuple):
    """Sorts declarations from the oldest to the newest."""

    latest_start: int
    last_event: int
    place_in_run: int
    via: str
    origin: Origin


@dataclass
class _PairUse:
    """The runs that sent the same purpose and legal basis."""

    first: list[int] = field(default_factory=list)
    recency: list[_Recency] = field(default_factory=list)
    runs: int = 0
    facet_keys: set[str] = field(default_factory=set)
    datasets: set[RunDatasets] = field(default_factory=set)

    @property
    def last(self) -> int:
        return max(recency.last_event for recency in self.recency)


def _answer(text: str | None) -> str | None:
    return text if text and is_purpose(text) else None


@lru_cache(maxsize=1 << 12)
def _answers(pairs: tuple[Declaration, ...]) -> tuple[Declaration, ...]:
    """Without placeholders, such as "TODO" or a template that was never filled in."""
    kept = (
        Declaration(pair.via, _answer(pair.purpose), _answer(pair.legal_basis), in_halves=pair.in_halves)
        for pair in pairs
    )
    return tuple(pair for pair in kept if pair.purpose or pair.legal_basis)


def _declared_in_full(profile: Profile) -> bool:
    pairs = profile.declared.pairs
    return bool(pairs) and all(
        _answer(pair.purpose) and _answer(pair.legal_basis) and not pair.in_halves for pair in pairs
    )


class JobDeclarations:
    """`purpose` and `legal_basis` are those of the run that started last, or else of the job's rule."""

    def __init__(self, job: RuledJob, vocabulary: Vocabulary) -> None:
        self._job, self._vocabulary = job, vocabulary
        self._series = job.series
        expected = [series for series in self._series if not series.profile.failed_before_it_began]
        self._full = [series for series in expected if _declared_in_full(series.profile)]
        self._lacking = [series for series in expected if not _declared_in_full(series.profile)]
        self.runs_expected = sum(map(len, expected))
        self.runs_declared = sum(map(len, self._full))
        self.pairs = self._pairs()
        self.purpose, self.legal_basis = self._claim("purpose"), self._claim("legal_basis")
        self.evidenced = bool(self._full) and not self._lacking

    @property
    def undeclared(self) -> UndeclaredRuns | None:
        silent = [series for series in self._lacking if not _answers(series.profile.declared.pairs)]
        reads, writes = reads_and_writes(series.profile.datasets for series in silent)
        if not silent:
            return None
        last_seen = moment(max(max(series.last) for series in silent))
        return UndeclaredRuns(runs=sum(map(len, silent)), reads=reads, writes=writes, last_seen=last_seen)

    def _pairs(self) -> tuple[DeclaredRuns, ...]:
        """Each combination of purpose and legal basis that the job sent, oldest first."""
        uses: dict[tuple[str | None, str | None], _PairUse] = defaultdict(_PairUse)
        deletions: list[tuple[frozenset[str], Iterable[int]]] = []

        def note(profile: Profile, runs: int, first: int, latest_start: int, last: int) -> None:
            declared = profile.declared
            earlier = _answers(declared.withdrawn)
            latest = {
                (pair.purpose, pair.legal_basis): (place, pair)
                for place, pair in enumerate(earlier + _answers(declared.pairs))
            }
            for key, (place, pair) in latest.items():
                use = uses[key]
                use.runs += runs
                use.first.append(first)
                origin = Origin.DECLARED if pair.in_halves else Origin.FACET
                use.recency.append(_Recency(latest_start, last, place, pair.via, origin))
                use.datasets.add(profile.datasets)
                withdrawn = place < len(earlier)
                use.facet_keys.update(profile.facets.deleted if withdrawn else [declared.facet_key])

        for series in self._series:
            note(series.profile, len(series), min(series.started), max(series.started), max(series.last))
            if series.profile.facets.deleted:
                deletions.append((series.profile.facets.deleted, series.last))
        for description in self._job.descriptions:
            if not self._series:
                note(description.profile, 0, description.first, description.last, description.last)
            deletions.append((description.profile.facets.deleted, (description.first, description.last)))
        pairs = []
        for (purpose, basis), use in sorted(
            uses.items(), key=lambda item: (max(item[1].recency), item[0][0] or "", item[0][1] or "")
        ):
            last = use.last
            deleted = (time for keys, times in deletions if keys & use.facet_keys for time in times)
            reads, writes = reads_and_writes(use.datasets)
            pairs.append(
                DeclaredRuns(
                    purpose=purpose,
                    legal_basis=basis,
                    runs=use.runs,
                    first_seen=moment(min(use.first)),
                    last_seen=moment(last),
                    via=max(use.recency).via,
                    provenance=max(use.recency).origin,
                    ended=optional_moment(min((time for time in deleted if time >= last), default=None)),
                    reads=reads,
                    writes=writes,
                )
            )
        return tuple(pairs)

    def _claim(self, key: str) -> Claim:
        if self.pairs and (emitted := getattr(self.pairs[-1], key)):
            return claim(key, emitted, self.pairs[-1].provenance, self._vocabulary, self.pairs[-1].via)
        return claim(key, self._job.rule.statements.text(key), Origin.MAPPING, self._vocabulary)

    def findings(self) -> Iterator[Finding]:
        job, claims = str(self._job.name), {"purpose": self.purpose, "legal_basis": self.legal_basis}
        yield from self._missing_evidence(job, claims)
        for key, latest in claims.items():
            emitted = (getattr(pair, key) for pair in self.pairs)
            lacking = [latest.value] * latest.unrecognised
            lacking += (value for value in emitted if self._vocabulary.lacks(key, value))
            for value in filter(None, dict.fromkeys(lacking)):
                yield unrecognised("job", job, key, value, self._vocabulary)
            configured = claim(key, self._job.rule.statements.text(key), Origin.MAPPING, self._vocabulary)
            agrees = latest.value in (configured.value, *configured.names)
            if latest.via and configured.value and not agrees:
                what = _CONFIG_SAYS_OTHERWISE[key].filled(
                    job=job, emitted=latest.value, configured=configured.value
                )
                yield kinds.CONFIG_DISAGREES.about("job", job, what)
        if len(self.pairs) > 1:
            pairs = (
                translatable_count(
                    "{pair} in {count} run", "{pair} in {count} runs", pair.runs, pair=pair_in_words(pair)
                )
                for pair in self.pairs
            )
            what = translatable(
                "{job} ran under more than one declaration: {pairs}.",
                job=job,
                pairs=some(pairs, None, separator="; "),
            )
            yield kinds.PURPOSE_CHANGED.about("job", job, what)
        for pair in self.pairs:
            if pair.ended:
                what = translatable(
                    "{job} withdrew its declaration {pair} at {time}.",
                    job=job,
                    pair=pair_in_words(pair),
                    time=pair.ended,
                )
                yield kinds.DECLARATION_ENDED.about("job", job, what)

    def _missing_evidence(self, job: str, claims: dict[str, Claim]) -> Iterator[Finding]:
        absent = tuple(key for key in claims if claims[key].provenance is Origin.ABSENT)
        mapped = tuple(key for key in claims if claims[key].provenance is Origin.MAPPING)
        advice = self._how_to_declare() if absent or mapped else None
        # The values shown are those of an earlier run then, and a baseline must see that the job lost them.
        is_silent_now = self._lacking and not _answers(
            latest_run(self._full + self._lacking).profile.declared.pairs
        )
        lost = tuple(key for key in claims if is_silent_now and claims[key].via)
        if absent:
            yield kinds.NOT_DECLARED.about(
                "job", job, _LACKS[absent].filled(job=job), aspects=(*absent, *lost), fix=advice
            )
        if mapped:
            yield kinds.FROM_MAPPING.about(
                "job", job, _TAKES_FROM_MAPPING[mapped].filled(job=job), aspects=(*mapped, *lost), fix=advice
            )
        flat = [own for own in self._lacking if any(pair.in_halves for pair in own.profile.declared.pairs)]
        if flat:
            what = translatable(
                "{job} takes its purpose and legal basis from flat keys, which are no evidence."
            )
            last_flat = max(max(own.last) for own in flat)
            later = (time for own in self._full for time in own.last if time > last_flat)
            since = _since_between(last_flat, min(later, default=last_flat))
            fix = translatable("Only earlier runs did: --since {since} leaves them out.", since=since)
            yield kinds.FLAT_KEYS.about("job", job, what.filled(job=job), fix=fix if since else None)
        if not self._series:
            what = translatable("{job} is described by a JobEvent, but was never seen running.", job=job)
            yield kinds.NEVER_RAN.about("job", job, what)
        elif len(self._lacking) > len(flat) and (self._full or not (absent or mapped)):
            what = translatable_count(
                "{job} declared in {declared} of {count} run.",
                "{job} declared in {declared} of {count} runs.",
                self.runs_expected,
                job=job,
                declared=self.runs_declared,
                latest_run_lacks=latest_run(self._full + self._lacking).series in self._lacking,
            )
            yield kinds.UNDECLARED_RUNS.about("job", job, what, fix=self._fix_for_undeclared_runs())

    def _how_to_declare(self) -> Message | None:
        """A scheduler's task may run another tool, whose own facet then says more than the job's type."""
        profiles = (source.profile for source in self._series or self._job.descriptions)
        found = {
            (key == "job.jobType", str(fact.advice)): fact.advice
            for profile in profiles
            for key, fact in profile.facets.current
            if type(fact) is HowToDeclare
        }
        advice = found[min(found)] if found else None
        return translatable("{advice}", advice=advice) if isinstance(advice, str) else advice

    def _fix_for_undeclared_runs(self) -> Message:
        last_lacking = max(max(series.last) for series in self._lacking)
        first_full = min((min(series.last) for series in self._full), default=last_lacking)
        if since := _since_between(last_lacking, first_full):
            return translatable("Only early runs did not: --since {since} leaves them out.", since=since)
        return translatable("Make every run declare its purpose and legal basis.")


def _since_between(left_out: int, kept: int) -> str | None:
    """The simplest --since that parts the two times, if they are in that order."""
    if kept <= left_out:
        return None
    day, second = (left_out - left_out % unit + unit for unit in (DAY, SECOND))
    return str(moment(day).date()) if day <= kept else in_utc(min(second, kept))


def pair_in_words(pair: DeclaredRuns | Declaration) -> Message:
    return translatable(
        "{purpose} / {legal_basis}",
        purpose=pair.purpose or translatable("no purpose"),
        legal_basis=pair.legal_basis or translatable("no legal basis"),
    )

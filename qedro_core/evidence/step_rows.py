"""Finds the runs that are steps of another run, and joins each to the run that it is part of."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache

from qedro_core.evidence.actions import Action, ActionWrites
from qedro_core.evidence.history import Profile, TimeSpan
from qedro_core.evidence.profiles import SPARK_ACTIONS
from qedro_core.evidence.relatives import owning_run
from qedro_core.evidence.runs import Runs
from qedro_core.evidence.steps import with_steps
from qedro_core.model.identity import Name


class StepRows:
    """`parents` has the row of each run's parent, and `owners` that of the run that each step is part of."""

    def __init__(self, runs: Runs, parents: dict[int, int]) -> None:
        self._runs, self._parents = runs, parents
        self.owners = {row: owner for row in parents if (owner := owning_run(row, runs, parents)) != row}
        self.of_owner: dict[int, list[int]] = defaultdict(list)
        for step in sorted(
            self.owners, key=lambda row: (runs.ended[row], runs.patterns[row].job, runs.ids[row])
        ):
            self.of_owner[self.owners[step]].append(step)
        self._action_writes = ActionWrites()
        self._ended_as = cache(lambda profile, outcome: replace(profile, outcome=outcome))

    def absorb(self) -> Iterator[tuple[int, Profile]]:
        """Widens the times of each owner to those of its steps, and gives its new profile."""
        runs, joined = self._runs, cache(with_steps)
        for owner, steps in self.of_owner.items():
            runs.started[owner] = min(runs.started[row] for row in (owner, *steps))
            runs.last[owner] = max(runs.last[row] for row in (owner, *steps))
            runs.ended[owner] = max(runs.ended[row] for row in (owner, *steps))
            yield owner, joined(runs.patterns[owner].profile, tuple(map(self._as_step, steps)))

    def _as_step(self, row: int) -> tuple[Name, Profile]:
        """A statement inside one that failed may have been rolled back with it."""
        patterns = self._runs.patterns
        profile, outer = patterns[row].profile, row
        while profile.kind.kind not in SPARK_ACTIONS and (outer := self._parents[outer]) in self.owners:
            if profile.outcome == "completed" and patterns[outer].profile.outcome != "completed":
                profile = self._ended_as(profile, patterns[outer].profile.outcome)
        return patterns[row].job, profile

    def actions(
        self, rows: list[int], whole: Profile, changed: Mapping[int, Profile]
    ) -> dict[Profile, list[Action]]:
        """These runs' Spark actions, by their profiles. Each run has the profile `whole`."""
        runs = self._runs

        def action(row: int, profile: Profile | None = None) -> Action:
            own = profile or runs.patterns[row].profile
            return Action(runs.patterns[row].job, own, TimeSpan(runs.started[row], runs.ended[row]), row)

        # Runs of one profile have steps of the same kinds.
        steps = [runs.patterns[step].profile for step in self.of_owner.get(rows[0], ())]
        are_actions = all(step.kind.kind in SPARK_ACTIONS for step in steps)
        alike: dict[Profile, list[Action]] = defaultdict(list)
        for row in rows if are_actions and any(step.datasets.writes for step in steps) else ():
            own = [action(step, changed.get(step)) for step in self.of_owner[row]]
            for write in self._action_writes.of(action(row), whole, own):
                alike[write.profile].append(write)
        return alike

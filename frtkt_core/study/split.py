"""One division of a log into folds, and any model's held-out predictions under it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats, Ints, Mask
from frtkt_core.bkt import Forest
from frtkt_core.caching import ResultCache, cached
from frtkt_core.errors import InputError, quoted, require
from frtkt_core.evidence import POOLS, Pools
from frtkt_core.log import Log
from frtkt_core.log.attributes import values_of
from frtkt_core.models.fitting.fold import SIDE_BY_SIDE, Fold
from frtkt_core.models.fitting.registry import ModelSpec
from frtkt_core.models.settings import Settings
from frtkt_core.parallel import in_parallel
from frtkt_core.progress import Progress, silent
from frtkt_core.study.forward import joined, latest_answers
from frtkt_core.study.scored import Scored

R = TypeVar("R")


@dataclass(frozen=True, eq=False)
class Split:
    """A division of a log's students into folds, with what has been fitted to them.

    Attributes:
        given: The logs as they were read, under "log", or under "training" and "test".
        whole: The fold that trains on every answer outside the test log. It gives the parameters
            shown.
        single: A fold that takes the place of the others: that of the test log, or one that looks
            forward in time.
        order: Every student, in the order of a seeded hash.
        together: A column. Students with the same value of it share a fold.
        left_out: Notes on which answers were kept and held out.
    """

    given: dict[str, Log]
    whole: Fold
    single: Fold | None
    order: Ints
    wanted_folds: int
    together: str | None
    left_out: tuple[str, ...]
    memo: ResultCache = field(default_factory=lambda: ResultCache(12))
    signals: ResultCache = field(default_factory=lambda: ResultCache(1))
    replays: ResultCache = field(default_factory=lambda: ResultCache(16))

    @classmethod
    def of(cls, log: Log, test: Log | None, settings: Settings) -> "Split":
        notes: list[str] = []
        given = {"log": log} if test is None else {"training": log, "test": test}
        later = None
        if test is not None:
            cause = "A test log already says which answers are held out."
            require(not settings.forward, f"{cause} Leave out either it or forward.")
            log, later = joined(log, test, notes)
        keep = _kept_answers(log, settings, notes)
        log, later = log.where(keep), None if later is None else later[keep]
        if later is not None and (later.all() or not later.any()):
            raise InputError(
                "The minimum counts leave no student in one of the two logs. Lower them."
            )
        order = log.shuffled_students(settings.seed)
        whole = Fold(Forest(log), Pools(log), order, np.zeros(len(order), bool))
        if settings.forward:
            later = latest_answers(log, settings.forward, notes)
        single = None if later is None else whole.holding_out(later)
        if single and test is not None:
            whole = single
        return cls(given, whole, single, order, settings.folds, settings.folds_by, tuple(notes))

    def of_part(self, log: Log, rows: Mask) -> "Split":
        """The same folds for a `log` that holds only these `rows`, perhaps with other skills."""
        order = log.students.get_indexer(self.log.students[self.order])
        whole = Fold(Forest(log), Pools(log), order[order >= 0], np.zeros(len(log.students), bool))
        single = whole.holding_out(self.is_tested[rows]) if self.single else None
        folds = self.wanted_folds, self.together
        return Split(self.given, whole, single, whole.trainers, *folds, self.left_out)

    @property
    def log(self) -> Log:
        return self.whole.log

    @property
    def has_test_log(self) -> bool:
        return "test" in self.given

    @property
    def notes(self) -> tuple[str, ...]:
        if self.single or len(self.log.students) < 2 or len(self.folds) == self.wanted_folds:
            return self.left_out
        unit = f"value of {quoted([self.together])}" if self.together else "student"
        fewer = f"Each {unit} is a fold, so there are {len(self.folds)} "
        fewer += f"instead of {self.wanted_folds}."
        return (*self.left_out, fewer)

    @cached
    def folds(self) -> list[Fold]:
        if len(self.tested.students) < 2:
            raise InputError(
                "Too few students: models are tested on students that they were not fitted to, so "
                "the comparison needs at least 2, and there is only 1. Add more students, or check "
                "which column is mapped to student."
            )
        if self.single:
            return [self.single]
        fold_of = (
            _dealt_together(self.whole, self.together, self.wanted_folds) if self.together else None
        )
        return self.whole.split(self.wanted_folds, fold_of)

    @cached
    def tested(self) -> Log:
        """The answers that are held out in some fold."""
        return self.log.where(self.is_tested)

    @cached
    def is_tested(self) -> Mask:
        return ~self.single.train if self.single else np.ones(len(self.log), bool)

    def fallbacks(self, settings: Settings) -> dict[str, int]:
        """Counts of the held-out answers ranked in each pool, and on unseen skills or problems."""
        log, counts = self.log, {}
        for name, group in (("unseen_skill", log.skill), ("unseen_problem", log.problem)):
            total = np.bincount(group + 1)[1:]
            held = (
                np.bincount(group[f.test] + 1, minlength=len(total) + 1)[1:] for f in self.folds
            )
            counts[name] = int(sum(own[own == total].sum() for own in held))
        pools = np.sum([fold.pool_counts(settings) for fold in self.folds], axis=0)
        return {**{f"{pool}_pool": int(n) for pool, n in zip(POOLS, pools, strict=True)}, **counts}

    def obstacle(self, recipe: ModelSpec) -> str | None:
        """Why a model cannot be fitted to these folds, or None if it can."""
        trainers = min(len(fold.trainers) for fold in self.folds)
        found = (recipe.obstacle(log, trainers, name) for name, log in self._parts.items())
        return next(filter(None, found), None)

    @cached
    def _parts(self) -> dict[str, Log]:
        if not self.single:
            return {"log": self.log}
        names = (
            ("training log", "test log") if self.has_test_log else ("earlier part", "later part")
        )
        return dict(zip(names, (self.log.where(self.single.train), self.tested), strict=True))

    def assemble(self, parts: Sequence[np.ndarray | int], dtype: type = float) -> np.ndarray:
        """Each fold's values for its held-out answers, as one array over `tested`."""
        values: np.ndarray = np.empty(len(self.log), dtype)
        for fold, part in zip(self.folds, parts, strict=True):
            values[fold.test] = part
        return values[self.is_tested] if self.single else values

    @cached
    def student_folds(self) -> Ints:
        """The index of the fold that holds out each student, or -1."""
        held_out = np.array([fold.held_out for fold in self.folds])
        return np.where(held_out.any(axis=0), held_out.argmax(axis=0), -1)

    def fold_numbers(self) -> Ints:
        return self.assemble(range(1, len(self.folds) + 1), np.int8)

    @property
    def fold_rows(self) -> tuple[Ints, ...]:
        """Where each fold's answers are in `tested`."""
        if self.single:
            return (np.arange(len(self.tested)),)
        return tuple(fold.test for fold in self.folds)

    def each_fold(
        self, work: Callable[[Fold], R], text: str, progress: Progress = silent, slow: bool = False
    ) -> list[R]:
        """Run `work` on each fold, and return the results.

        Folds run in parallel, except for `slow` work on a large log, which would take too much
        memory.
        """

        def one(number: int) -> R:
            progress(number / len(self.folds), f"{text}, fold {number + 1} of {len(self.folds)}")
            return work(self.folds[number])

        numbers = range(len(self.folds))
        in_turn = slow and len(self.log) > SIDE_BY_SIDE
        return [one(number) for number in numbers] if in_turn else in_parallel(one, numbers)

    def score(self, recipe: ModelSpec, settings: Settings, progress: Progress = silent) -> Scored:
        def compute() -> Scored:
            return self.score_with(lambda fold: recipe.predict(fold, settings), recipe, progress)

        if recipe.base and not recipe.table:  # the cuts cannot change it
            return self.memo.get((recipe, recipe.source.uses(settings)), compute)
        return compute()

    def score_with(
        self,
        predict: Callable[[Fold], tuple[Floats, int]],
        recipe: ModelSpec,
        progress: Progress = silent,
    ) -> Scored:
        parts = self.each_fold(predict, f"Fitting {recipe.label}", progress, recipe.slow)
        predicted, sizes = zip(*parts, strict=True)
        return Scored(self.tested, self.assemble(predicted), round(np.mean(sizes)), self.fold_rows)


def _dealt_together(whole: Fold, column: str, folds: int) -> Ints:
    """Each student's fold, such that students with the same value of `column` share one.

    The largest groups go first, each to the fold with the fewest students. A student belongs to the
    group that most of their answers have. One with no value is a group alone.
    """
    log, values = whole.log, values_of(whole.log, column).codes
    known = pd.DataFrame({"student": log.student, "value": values})[values >= 0]
    pairs = known.value_counts(sort=False)
    usual = pairs.sort_index().groupby("student").idxmax().str[1] if len(pairs) else pairs
    require(
        usual.nunique() > 1,
        f"Folds cannot keep {quoted([column])} together, as it has fewer than two values. Choose "
        "another column, or none.",
    )
    group = -1 - np.arange(len(log.students))
    group[usual.index] = usual
    order, _ = pd.factorize(group[whole.trainers])  # in the order of the seeded hash
    sizes, filled = np.bincount(order), np.zeros(folds)
    of_group, fold_of = np.zeros(len(sizes), np.int8), np.zeros(len(group), np.int8)
    for each in np.argsort(-sizes, kind="stable"):
        of_group[each] = filled.argmin()
        filled[of_group[each]] += sizes[each]
    fold_of[whole.trainers] = of_group[order]
    return fold_of


def _kept_answers(log: Log, settings: Settings, notes: list[str]) -> Mask:
    if not (settings.min_answers or settings.min_students):
        return np.ones(len(log), bool)
    keep = (np.diff(log.student_starts) >= settings.min_answers)[log.student]
    students = np.bincount(log.skill[keep & (log.previous_on_skill < 0)], minlength=len(log.skills))
    keep &= (students >= settings.min_students)[log.skill]
    rule = (
        f"students with at least {settings.min_answers} answers, "
        f"and then skills with at least {settings.min_students} students"
    )
    if not keep.any():
        raise InputError(
            f"Nothing is left after keeping {rule}. "
            "Turn the paper's protocol off, or use a larger log."
        )
    notes.append(f"Keeping {rule}, left out {(~keep).sum():,} of {len(log):,} answers.")
    return np.asarray(keep)

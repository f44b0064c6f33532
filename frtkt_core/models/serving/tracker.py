"""A model inside a tutor: one answer at a time."""

import warnings
from collections.abc import Collection, Hashable, Mapping
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from frtkt_core.arrays import Floats
from frtkt_core.bkt import Parameters, trace_answers
from frtkt_core.errors import InputError, counted, quoted, require
from frtkt_core.log.attributes import values_of
from frtkt_core.log.names import as_text, bare, one_name, tags_of
from frtkt_core.models.kt import predicted_from
from frtkt_core.models.ratings import PARTS
from frtkt_core.models.ratings.chance import Positions
from frtkt_core.models.ratings.sequences import away
from frtkt_core.models.serving.live import OVERALL, Answer, Turn
from frtkt_core.models.serving.model import Model
from frtkt_core.models.serving.parameter_set import ParameterSet
from frtkt_core.models.serving.standing import LATEST, chance_of
from frtkt_core.models.serving.stopping import RuleInputs, StopRule
from frtkt_core.models.serving.tracker_input import (
    as_moment,
    as_number,
    as_result,
    columns_by_name,
    needed_name,
)
from frtkt_core.models.serving.tracker_state import (
    CHANGING,
    REMEMBERED,
    SINGLES,
    Last,
    Record,
    Student,
)
from frtkt_core.reading.apply.timing import LONGEST_SECONDS
from frtkt_core.reading.read import AnyLog, to_predict

Name = Hashable | Collection[Hashable]
"""Text, a number or a UUID. Several skills may come as a list."""

Moment = date | np.datetime64 | None


class Tracker:
    """Runs a model live, one answer at a time, with the predictions of `Model.predict`.

    >>> tracker = Tracker(fit_model("log.csv"))
    >>> tracker.predict("s1", "Ratios", problem="p7")  # {"kt": 0.61, "ratings": 0.58, ...}
    >>> tracker.update("s1", "Ratios", correct=True, problem="p7", seconds=14.2, at=datetime.now())

    Give it first responses only, in order, and one student's from one thread at a time. With `at`,
    a datetime, the ratings allow for the time since the student's last answer on the skill. Without
    it no time has passed. `columns` gives the values of any column that the model's parameters
    differ by, other than the problem.

    Attributes:
        model: The model, from `fit_model` or `load_model`.
        students: What is kept of each student, by id, which the model never holds. `save_tracker`
            saves it, and may run beside updates.
    """

    def __init__(self, model: Model) -> None:
        require(isinstance(model, Model), "A tracker needs a model from fit_model or load_model.")
        self.model = model
        self.students: dict[str, Student] = {}
        self._skills: dict[str, dict[str, str]] = {}

    def __repr__(self) -> str:
        return f"Tracker({counted(len(self.students), 'student')})"

    def predict(
        self,
        student: Name,
        skill: Name,
        problem: Name | None = None,
        *,
        at: Moment = None,
        columns: Mapping[str, object] | None = None,
    ) -> dict[str, float]:
        """Each model's P(correct) for the student's next answer. It changes nothing."""
        own = self._find(student)
        needed = self.model.columns_before
        turn = self._turn(own, skill, problem, as_moment(at), columns_by_name(columns), needed)
        predicted: dict[str, Any] = {
            name: part.expect(own.memories.get(name, {}), turn)
            for name, part in self.model.live.items()
        }
        for name, combination in self.model.combinations.items():
            predicted[name] = float(combination.combine(predicted))
        return predicted

    def update(
        self,
        student: Name,
        skill: Name,
        correct: bool | int | np.bool_ | np.integer[Any],
        problem: Name | None = None,
        seconds: float | None = None,
        *,
        at: Moment = None,
        hints: float | None = None,
        attempts: float | None = None,
        columns: Mapping[str, object] | None = None,
    ) -> None:
        """Record a student's answer. If the input is refused, nothing changes.

        As in a log, it is untimed if `seconds` is missing, 0, negative or impossibly long.
        """
        right, name = as_result(correct), needed_name(student, "student")
        own = self.students.get(name) or Student()
        seconds = as_number(seconds, "seconds")
        hints = as_number(hints, "hints")
        attempts = as_number(attempts, "attempts")
        columns = {"hints": hints, "attempts": attempts, **columns_by_name(columns)}
        moment = as_moment(at)
        turn = self._turn(own, skill, problem, moment, columns, self.model.columns)
        points = self.model.cut_seconds
        seconds = round(1000 * seconds) / 1000 if seconds and 0 < seconds < LONGEST_SECONDS else 0
        time_bin = points.bin_of(turn.skill, turn.problem, seconds) if points and seconds else -1
        answer = Answer(turn.skill, right, time_bin, hints, attempts)
        singles = self._singles(needed_name(skill, "skill"))
        with CHANGING:
            self._count_on_singles(own, singles, turn, answer, moment)
            for model, part in self.model.live.items():
                part.absorb(own.memories.setdefault(model, {}), turn, answer)
            own.answers += 1
            own.last[turn.on_skill] = Last(own.answers, right, moment)
            if turn.on_problem:
                own.last[turn.on_problem] = Last(own.answers, right, None)
            own.previous[self._scope(turn.skill)] = answer
            self.students[name] = own

    def replay(self, log: AnyLog) -> None:
        """Record all the answers of a log, a DataFrame or a path, as after a new fit."""
        log = to_predict(log, self.model.kept_columns)
        names, joint = self.model.columns, self.model.joint_skills(log)
        unknown = {name for name in joint if joint[name] != self.model.single_skills(name)}
        fields = ["student", "skill", "correct", "problem", "response_time", "hints", "attempts"]
        rows = log.answers.reindex(columns=fields).itertuples(index=False, name=None)
        dates = [None] * len(log) if log.moments is None else log.answers["timestamp"]
        others = [values_of(log, name) for name in names]
        for row, at, *values in zip(rows, dates, *others, strict=True):
            student, skill, *answer, hints, attempts = row
            skill = joint[skill] if skill in unknown else skill
            own = dict(zip(names, values, strict=True))
            self.update(student, skill, *answer, at=at, hints=hints, attempts=attempts, columns=own)

    def explain(
        self,
        student: Name,
        skill: Name,
        problem: Name | None = None,
        name: str | None = None,
        *,
        at: Moment = None,
    ) -> dict[str, float]:
        """The parts that add up to the log-odds of the ratings' prediction, as `Model.explain`."""
        own, name = self._find(student), self.model.ratings_name(one_name(name))
        turn = self._turn(own, skill, problem, as_moment(at), {}, ())
        parts = self.model.ratings(name).parts(own.memories.get(name, {}), turn)
        return dict(zip(PARTS, parts, strict=True))

    def standing(self, student: Name, *, at: Moment = None) -> pd.DataFrame:
        """A table of where a student stands, with a row for each single skill they have started.

        It has the `skill`; their `answers`, those that were `right`, and `latest_right` of the last
        five; the `chance` of a right answer to their next problem on it; and KT's `mastery`. An
        answer on several skills counts for each.
        """
        own = self._find(student)
        records, (mastery, at_now) = own.skills.values(), self._figures(own, own.skills, at)
        table = {
            "skill": pd.array([each.name for each in records], "str"),
            "answers": np.array([each.answers for each in records], int),
            "right": np.array([each.right for each in records], int),
            "latest_right": np.array([sum(each.latest[-LATEST:]) for each in records], int),
            "chance": chance_of(self.model, at_now, mastery),
            "mastery": mastery,
        }
        return pd.DataFrame(table).sort_values("skill", ignore_index=True)

    def should_stop(
        self, student: Name, skill: Name, rule: StopRule | str, least: int = 1, *, at: Moment = None
    ) -> bool:
        """Whether a rule for stopping practice is met now. Of several skills, it must be on each.

        It waits for `least` answers, though today's part of an early exit does not. `at` matters
        only to a model of an older format, whose chance allows for time away.
        """
        rule = StopRule.parsed(rule)
        require(
            self.model.next_answer or not (rule.today and rule.rule == "chance"),
            "This model has no chance of the very next answer, for which an early exit's value "
            "was picked. Fit it again with fit_model.",
        )
        own, rule = self._find(student), replace(rule, least=max(rule.least, least * (least > 1)))
        return all(
            rule.is_met(partial(self._seen, own, skill, at), pd.Index([name]), np.zeros(1, int))[0]
            for skill, name in self._singles(needed_name(skill, "skill")).items()
        )

    def _seen(self, own: Student, skill: str, at: Moment, given: ParameterSet | None) -> RuleInputs:
        """What a rule sees of a student on a single skill, by the model's KT or by `given` one."""
        model, record, names = self.model, own.skills.get(skill), pd.Index([skill], dtype="str")
        parameters = given.rows(names) if given else model.single_kt.parameters(names)
        if not record:
            return RuleInputs.at_first(parameters)
        mastery, positions = self._figures(own, {skill: record}, at)
        if given:
            require(
                len(record.latest) >= min(record.answers, REMEMBERED),
                "This tracker was saved with too few results to trace other parameters. Start "
                "again with Tracker.replay(log).",
            )
            mastery = trace_answers(Parameters(*parameters[0]), record.latest).mastery_after[-1:]
        predicted = predicted_from(mastery, parameters)
        if model.next_answer:
            chance = model.next_answer.given(model.ratings("ratings"), positions, predicted)
        else:
            chance = chance_of(model, positions, mastery)
        counts = np.array([[record.answers], [record.right], [record.in_a_row]])
        return RuleInputs._make([*counts, mastery, predicted, chance])

    def knows(self, skill: Name) -> bool:
        """Whether the model was fitted to a skill, or to each of several."""
        return all(map(self.model.knows, self._singles(needed_name(skill, "skill")).values()))

    def forget(self, student: Name) -> None:
        """Drop all that is kept of a student."""
        with CHANGING:
            self.students.pop(needed_name(student, "student"), None)

    def _find(self, student: Name) -> Student:
        return self.students.get(needed_name(student, "student")) or Student()

    def _scope(self, skill: str) -> str:
        return OVERALL if self.model.previous == "any" else skill

    def _singles(self, skill: str) -> dict[str, str]:
        """The single skills of an answer: each in the model's spelling, and as it was given."""
        if skill not in self._skills:
            model, name = self.model, skill
            if not model.keeps_joint_skills and not model.knows(name):
                name = tags_of(name) or name
            singles = model.single_skills(name)
            if unknown := [each for each in singles if not model.knows(each)]:
                warnings.warn(
                    f"The model does not know {quoted(unknown)}, and uses its pooled parameters. "
                    "Check the name, or fit again.",
                    stacklevel=4,
                )
            spelling = model.vocabulary.spelling
            self._skills[skill] = {spelling("skill", each): each for each in singles}
        return self._skills[skill]

    def _figures(
        self, own: Student, skills: dict[str, Record], at: Moment
    ) -> tuple[Floats, Positions]:
        """KT's mastery and the ratings' positions, on some of a student's skills."""
        records, kt = skills.values(), self.model.single_kt
        turns = [Turn.of(skill, None, {}, None) for skill in skills]
        mastery = np.array([kt.mastery(own.memories[SINGLES], turn) for turn in turns])
        _, ability = own.memories.get("ratings", {}).get("ability", (0, 0.0))
        positions = Positions(
            pd.Index(skills, dtype="str"),
            np.arange(len(skills)),
            np.array([each.answers for each in records], int),
            ability + np.array([each.rating for each in records]),
            np.array([each.latest[-1] for each in records], int),
            own.answers - np.array([each.number for each in records], int),
            away(np.array([each.moment for each in records], float), np.float64(as_moment(at))),
        )
        return mastery, positions

    def _count_on_singles(
        self, own: Student, singles: dict[str, str], turn: Turn, answer: Answer, at: float | None
    ) -> None:
        """Count an answer for each of its single skills, before the models take it."""
        model, right = self.model, answer.correct
        ratings = model.ratings("ratings") if model.chance else None
        surprise = right - ratings.expect(own.memories.get("ratings", {}), turn) if ratings else 0
        for skill, name in singles.items():
            record = own.skills.setdefault(skill, Record(name))
            single = Turn.of(skill, turn.problem, turn.columns, turn.previous)
            model.single_kt.absorb(own.memories.setdefault(SINGLES, {}), single, answer)
            if ratings:
                rating, answers = record.rating, record.answers
                record.rating = ratings.moved("skill_rating", rating, answers, surprise, right)
            record.answers += 1
            record.right += right
            record.in_a_row = (record.in_a_row + 1) * right
            record.latest = [*record.latest, right][-REMEMBERED:]
            record.number, record.moment = own.answers + 1, at

    def _turn(
        self,
        own: Student,
        skill: Name,
        problem: Name | None,
        moment: float | None,
        columns: Mapping[str, object],
        needed: tuple[str, ...],
    ) -> Turn:
        spelling = self.model.vocabulary.spelling
        skill = needed_name(skill, "skill")
        self._singles(skill)  # warns of an unknown one
        skill, problem = spelling("skill", skill), one_name(problem)
        given = {bare(as_text(name)): columns[name] for name in columns} if needed else {}
        values = {}
        for name in needed:
            if name != "problem" and bare(name) not in given:
                raise InputError(
                    f"This model's parameters differ by {quoted([name])}. Give "
                    f"columns={{{name!r}: value}}, with None where it is not known."
                )
            if value := one_name(given.get(bare(name))):
                values[name] = spelling(name, value)
        problem = problem and self.model.vocabulary.problem(skill, problem)
        turn = Turn.of(skill, problem, values, own.previous.get(self._scope(skill)))
        then = last.moment if (last := own.last.get(turn.on_skill)) else None
        return turn._replace(
            skill_met=own.met(turn.on_skill),
            problem_met=own.met(turn.on_problem),
            away=0.0 if then is None or moment is None else float(away(then, moment)),
        )

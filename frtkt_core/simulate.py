"""A simulated tutor with known parameters. It makes the demo, and data for tests and benchmarks.

Knowledge follows BKT. Ability shifts the logits of a student's prior, learn, guess and slip, and
difficulty those of a problem's guess and slip. Students work in runs on one skill, and a run may be
a spell of rushing or of being off task.

`link` scales every way in which time bears on results: knowing a skill makes an answer faster,
and spells make it worse. At 0, times are independent of everything that decides a result.
"""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from frtkt_core.arguments import configured
from frtkt_core.arrays import Floats, Ints
from frtkt_core.errors import require
from frtkt_core.log import Log
from frtkt_core.reading.formats import limits

SKILLS = (
    *("Place value", "Adding fractions", "Multiplying decimals", "Ratios", "Percent of a number"),
    *("Negative numbers", "Area of a triangle", "Mean and median", "Probability"),
    *("Solving equations", "Slope of a line", "Pythagoras' theorem"),
)
CLASS_SIZE = 25
RUN = 5
HINTS_AVAILABLE = 3
TEST_ITEMS = 40
STRANDS = {"strand_number": 1, "strand_ratio": 3, "strand_geometry": 6}
"""Each strand of the later test, and the place in `SKILLS` of the skill that it rests on."""


@dataclass(frozen=True)
class Simulation:
    """The settings of a simulated log.

    With `ability`, `difficulty` and `link` at 0, it is plain BKT.

    Attributes:
        students: The number of students.
        answers: The number of answers, over all students.
        skills: The number of skills.
        problems_per_skill: The number of problems in each skill.
        link: How strongly time bears on results, from 0 (not at all) to 2.
        ability: How much students differ, as a standard deviation in logits.
        difficulty: How much problems differ, likewise.
        seed: The seed of every random draw.
    """

    students: int = 400
    answers: int = 60_000
    skills: int = 12
    problems_per_skill: int = 15
    link: float = 1.0
    ability: float = 0.7
    difficulty: float = 0.5
    seed: int = 0

    def __post_init__(self) -> None:
        fewest = min(self.students, self.skills, self.problems_per_skill)
        require(fewest >= 1, "Simulate at least one student, skill and problem.")
        require(self.answers >= self.students, "Simulate at least one answer for each student.")
        require(self.problems <= 5e6, "Simulate at most 5,000,000 problems.")
        require(0 <= self.link <= 2, "Give a link from 0 (time is noise) to 2.")
        require(
            0 <= self.ability <= 5 and 0 <= self.difficulty <= 5,
            "Give an ability and a difficulty from 0 to 5.",
        )
        require(self.seed >= 0, "Give a seed of 0 or more.")
        limits.check("The simulation", rows=self.answers)

    @property
    def problems(self) -> int:
        """The number of problems, over all skills."""
        return self.skills * self.problems_per_skill


@dataclass(frozen=True, eq=False, repr=False)
class Simulated:
    """A simulated log, with the true values that it was drawn from.

    Attributes:
        log: The answers.
        parameters: A row a `skill`, with the `prior`, `learn`, `guess` and `slip` of a middling
            student on a middling problem.
        ability: Each student's ability, as a standard normal score.
        strand_skills: A row a student and a column a strand, with the share of their answers on the
            strand's skill at which they knew it.
        settings: The settings that it was made with.
    """

    log: Log
    parameters: pd.DataFrame
    ability: pd.Series
    strand_skills: pd.DataFrame
    settings: Simulation

    def __repr__(self) -> str:
        return f"Simulated({self.log!r})"

    def truth(self) -> dict[str, Any]:
        """The settings and the true values, as a dict that can be written as JSON."""
        return {
            "simulated": True,
            **asdict(self.settings),
            "parameters": self.parameters.set_index("skill").to_dict("index"),
            "student_ability": self.ability.to_dict(),
            "strands": {name: SKILLS[at % self.settings.skills] for name, at in STRANDS.items()},
        }

    def scores(self, strand_link: float = 1.0) -> pd.DataFrame:
        """Simulate test scores for the same students, some of whom miss a test.

        A row has the `student`; two years' tests, `grade8` and `grade10`; two tests like the first,
        `autumn_test` and `winter_test`; the second's strands, `strand_number`, `strand_ratio` and
        `strand_geometry`; the first's items, `item_1` to `item_40`; and `simulated`. `strand_link`
        is how much a strand rests on its skill.
        """
        random = np.random.default_rng([self.settings.seed, 1])
        size = len(self.ability)
        proficiency = self.ability.to_numpy() + random.normal(0, 0.2, size)

        def sit(level: Floats) -> Ints:
            luck = random.normal(0, 0.3, (size, 1))
            chance = expit(1.1 * level[:, None] - np.linspace(-1.8, 1.4, TEST_ITEMS) + luck)
            return np.asarray(random.random(chance.shape) < chance, np.int64)

        items = sit(proficiency)
        first = pd.DataFrame(items, columns=[f"item_{i + 1}" for i in range(TEST_ITEMS)])
        first.insert(0, "grade8", items.sum(axis=1))
        later = sit(0.9 * proficiency + random.normal(0, 0.4, size)).sum(axis=1)
        others = {
            "grade10": np.where(random.random(size) < 0.05, np.nan, later),
            "autumn_test": sit(proficiency).sum(axis=1),
            "winter_test": sit(proficiency).sum(axis=1),
        }
        present = random.random((size, 1)) > 0.05
        table = first.where(np.broadcast_to(present, first.shape)).assign(**others)
        for name, known in self.strand_skills.items():
            above_the_mean = (known - known.mean()).fillna(0).to_numpy()
            level = 0.7 * proficiency + 2.5 * strand_link * above_the_mean
            table[name] = table["grade10"] * 0 + sit(level)[:, ::3].sum(axis=1)
        table = table[["grade8", *others, *STRANDS, *first.columns[1:]]].astype("Int64")
        return table.set_axis(self.ability.index).reset_index().assign(simulated=True)


def simulate_log(settings: Simulation | None = None, **keywords: Any) -> Simulated:
    """Simulate a tutor's log, and keep its true parameters and abilities beside it.

    >>> simulate_log(students=50, answers=2000).log
    """
    s = configured(Simulation, settings, keywords)
    random = np.random.default_rng(s.seed)
    drawn = random.uniform([0.15, 0.04, 0.1, 0.05], [0.6, 0.25, 0.3, 0.15], (s.skills, 4))
    truth = pd.DataFrame(drawn, columns=["prior", "learn", "guess", "slip"])
    ability = random.normal(size=s.students)
    student, skill, run = _schedule(s, random)
    problem = random.integers(s.problems_per_skill, size=s.answers, dtype=np.int32)
    problem += skill * s.problems_per_skill
    known = _knowledge(student, skill, truth, s.ability * ability, random)

    chance = random.random(run[-1] + 1)[run]
    rushing = chance < np.minimum(0.025 * random.lognormal(0, 1, s.students), 0.5)[student]
    off_task = chance > 0.96
    del chance
    edge = 0.5 * s.ability * ability[student] - random.normal(0, s.difficulty, s.problems)[problem]
    edge -= s.link * (2.5 * rushing + 0.8 * off_task)
    guess, slip = logit(truth[["guess", "slip"]].to_numpy()).T
    edge += np.where(known, -slip[skill], guess[skill])
    correct = random.random(s.answers) < expit(edge)
    del edge

    log_time = random.normal(3.2, 0.4, s.problems)[problem]
    log_time += random.normal(0, 0.2, s.students)[student] + random.normal(0, 0.4, s.answers)
    log_time += 1.6 * off_task - 2.0 * rushing - 0.4 * s.link * known
    seconds = np.round(np.exp(log_time), 3)
    del log_time

    students = _numbered("S", s.students) + (f"-{s.seed}" if s.seed else "")
    classes = _numbered("Class ", (s.students - 1) // CLASS_SIZE + 1)
    skills = pd.Index([_skill_name(number) for number in range(s.skills)])
    struggle = np.where(known, 0.15, 0.55) * ~correct
    answers = pd.DataFrame(
        {
            "student": pd.Categorical.from_codes(student, students),
            "skill": pd.Categorical.from_codes(skill, skills),
            "problem": pd.Categorical.from_codes(problem, _numbered("P", s.problems)),
            "correct": correct.astype(np.int8),
            "response_time": seconds,
            "timestamp": _timestamps(student),
            "hints": random.binomial(HINTS_AVAILABLE, struggle).astype(np.float32),
            "hints_available": np.float32(HINTS_AVAILABLE),
            "attempts": (1 + ~correct + random.poisson(2 * struggle)).astype(np.float32),
            "class": pd.Categorical.from_codes(student // CLASS_SIZE, classes),
        },
        copy=False,
    )

    def knowing(own: int) -> pd.Series:
        rows = skill == own
        return pd.Series(known[rows]).groupby(student[rows]).mean().reindex(range(s.students))

    parameters = truth.set_axis(skills.rename("skill")).sort_index().reset_index()
    return Simulated(
        Log.of(answers, simulated=True),
        parameters,
        pd.Series(ability, students.rename("student")),
        pd.DataFrame({name: knowing(place % s.skills) for name, place in STRANDS.items()}),
        s,
    )


def sample_table() -> pd.DataFrame:
    """An example table of answers: a simulated class of 25, with a log's usual columns."""
    answers = simulate_log(Simulation(CLASS_SIZE, 1500, skills=4, problems_per_skill=6)).log.answers
    return answers.drop(columns="hints_available").assign(simulated=True)


def _numbered(prefix: str, count: int) -> pd.Index:
    return pd.Index([f"{prefix}{i + 1:0{len(str(count))}}" for i in range(count)])


def _skill_name(number: int) -> str:
    """One of `SKILLS`. Once those run out they come round again, as in "Ratios 2"."""
    rounds, place = divmod(number, len(SKILLS))
    return f"{SKILLS[place]} {rounds + 1}" if rounds else SKILLS[place]


def _schedule(s: Simulation, random: np.random.Generator) -> tuple[Ints, Ints, Ints]:
    """Each answer's student, skill and run. Students go through the skills, with some review."""
    effort = random.gamma(12, size=s.students)
    lengths = 1 + random.multinomial(s.answers - s.students, effort / effort.sum())
    student = np.repeat(np.arange(s.students, dtype=np.int32), lengths)
    position = np.arange(s.answers) - (lengths.cumsum() - lengths)[student]
    starts = position % RUN == 0
    owner, number = student[starts], position[starts] // RUN
    # When there are more skills than a student has time for, classes start at different places.
    covered = min(s.skills, max(s.answers // s.students // (2 * RUN), 1))
    first = owner // CLASS_SIZE * covered if covered < s.skills else 0
    reached = number * covered // max(s.answers // s.students // RUN, 1)
    review = (random.random(len(owner)) < 0.25) | (reached >= covered)
    step = np.where(review, random.integers(np.minimum(reached + 1, covered)), reached)
    run = (starts.cumsum() - 1).astype(np.int32)
    return student, ((first + step) % s.skills).astype(np.int32)[run], run


def _knowledge(
    student: Ints, skill: Ints, truth: pd.DataFrame, shift: Floats, random: np.random.Generator
) -> np.ndarray:
    """Whether the skill is known at each answer: from the start, or after a geometric wait."""
    sequence, pairs = pd.factorize(student.astype(np.int64) * len(truth) + skill)
    who, what = np.divmod(pairs, len(truth))
    prior = expit(logit(truth["prior"].to_numpy())[what] + shift[who])
    learn = expit(logit(truth["learn"].to_numpy())[what] + shift[who])
    wait = np.where(random.random(len(pairs)) < prior, 0, random.geometric(learn))
    earlier = pd.Series(sequence).groupby(sequence, sort=False).cumcount()
    return np.asarray(earlier >= wait[sequence])


def _timestamps(student: Ints) -> np.ndarray:
    """Each student's answers, spread evenly over two terms."""
    lengths = np.bincount(student)
    position = np.arange(len(student)) - (lengths.cumsum() - lengths)[student]
    seconds = position * (200 * 86_400 // lengths)[student]
    return np.asarray(np.datetime64("2025-09-01T09:00", "ms") + seconds.astype("timedelta64[s]"))

"""How often faults that were put into a log are found, and how long the search takes."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.measure import paper_sized, say, seconds
from frtkt_core import Simulation, check_skills, compare_skill_models, read_log, simulate_log
from frtkt_core.content.problems import CHECK_THE_KEY, Problems
from frtkt_core.log import Log

DRAWS = 200


def with_reversed_keys(log, problems):
    correct = log.correct ^ np.isin(log.problem, problems)
    return Log.of(log.answers.assign(correct=correct.astype(np.int8)))


def keys_to_check(log):
    return Problems.of(log).results["flags"].str.contains(CHECK_THE_KEY).to_numpy()


def with_a_flat_skill(students, seed, level=0.3, stops=False):
    """Ten answers on each of four skills. The first stays at a `level`, and the rest gain 1.

    A tutor that `stops` ends a skill sooner, at three right in a row.
    """
    random = np.random.default_rng(seed)
    student, skill, answer = np.mgrid[:students, :4, :10].reshape(3, -1)
    odds = random.normal(size=students)[student] + np.where(skill, skill - 2.5 + answer / 9, level)
    correct = random.random(len(odds)) < expit(odds)
    log = read_log(pd.DataFrame({"student": student, "skill": skill, "correct": correct}))
    done = log.in_a_row >= 3
    return log.where(log.count_on_skill(done) == done) if stops else log


def rates(options, _folder):
    for (students, level), stops in product(((30, 0.3), (200, 0.3), (200, -1.5)), (False, True)):
        logs = (with_a_flat_skill(students, seed, level, stops) for seed in range(DRAWS))
        flat = np.array([check_skills(log).skills["curve"] for log in logs]) == "no learning"
        say(
            f"No learning at log-odds {level}, {students} students{', stopped' * stops}: found",
            f"{flat[:, 0].mean():.1%}",
        )
        say("  said of a skill that is learned", f"{flat[:, 1:].mean():.1%}")
    for students, answers, problems in ((25, 60, 30), (100, 60, 30), (400, 150, 1000)):
        sound, found = [], []
        for seed in range(DRAWS):
            log = simulate_log(
                Simulation(students, students * answers, 10, problems // 10, seed=seed)
            ).log
            sound.append(keys_to_check(log).any())
            found.append(
                keys_to_check(with_reversed_keys(log, one := seed % len(log.problems)))[one]
            )
        say(
            f"{students} students, {problems} problems: a reversed key found",
            f"{np.mean(found):.1%}",
        )
        say("  any key to check in a sound log", f"{np.mean(sound):.1%}")
    if options.logs:
        log, counts = read_log(options.logs / "assist17.csv"), []
        common = np.flatnonzero(Problems.of(log).results["students"] >= 100)
        for seed in range(DRAWS):
            ten = np.random.default_rng(seed).choice(common, 10, replace=False)
            counts.append(keys_to_check(with_reversed_keys(log, ten))[ten].sum())
        say("Of ten keys reversed in assist17, found", f"{np.mean(counts):.1f}")


def speed(_options, _folder):
    for log in (paper_sized(), paper_sized(10), paper_sized(problems_per_skill=230)):
        size = f"{len(log):,} answers, {len(log.problems):,} problems"
        took, _ = seconds(lambda log=log: check_skills(replace(log)).with_details(), 3)
        say(f"Skills and problems, {size}", f"{took:.2f} s")
        took, _ = seconds(
            lambda log=log: compare_skill_models(replace(log), "problem").by_skill(), 1
        )
        say("  a skill a problem, as another skill model", f"{took:.2f} s")

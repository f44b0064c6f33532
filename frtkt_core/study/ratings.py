"""Looking inside the ratings: what a prediction is made of, and how far an answer moves it."""

import numpy as np
import pandas as pd
from scipy.special import expit

from frtkt_core.evidence import bin_names
from frtkt_core.log.export import labelled
from frtkt_core.models.fitting.bases import fitted_ratings
from frtkt_core.models.fitting.fold import Fold
from frtkt_core.models.serving.model import ANSWER_COLUMNS
from frtkt_core.models.settings import Settings
from frtkt_core.study.split import Split

FEWEST_ANSWERS = 20


def explained(split: Split, settings: Settings, name: str, student: str | None) -> pd.DataFrame:
    """Each held-out prediction of the ratings in its parts, for one student or for all."""
    log, parts = split.log, []
    wanted = np.ones(len(log.students), bool) if student is None else log.students == student
    for fold in split.folds:
        if (own := (fold.held_out & wanted)[log.student]).any():
            answers = fold.binned(settings).where(own)
            part = fitted_ratings(name, fold, settings).explain(answers)
            parts.append(part.set_axis(np.flatnonzero(own)))
    table = pd.concat(parts).sort_index()
    table = table[split.is_tested[table.index]]
    rows = log.answers.loc[table.index, ANSWER_COLUMNS].join(table).reset_index(drop=True)
    return labelled(log.origins.take(table.index).attached_to(rows), log.simulated)


def moves(fold: Fold, settings: Settings, name: str) -> pd.DataFrame:
    """How far an answer moves the ratings: a row for each result and time `bin` that is not rare.

    `move` is in log-odds for a new problem of that skill, asked straight away, and `points` is what
    it adds to an even chance. Every bin is tried on the same answers, all those with that result,
    so that bins differ only by what the model makes of their times.
    """
    ratings, answers = fitted_ratings(name, fold, settings), fold.binned(settings).where(fold.train)
    log, parts = answers.log, ratings.explain(answers)
    place, then = np.arange(len(log)), log.previous_on_skill
    overall = place - log.student_starts[log.student]
    surprise, rows = log.correct - parts["predicted"].to_numpy(), []
    # An answer is also more practice, and becomes the last result on its skill.
    slope = ratings.skills.rows(log.skills, ratings.usual_skill)[log.skill, 1]
    in_any_bin = slope * np.log1p(log.opportunity + 1) - parts["practice"].to_numpy()
    in_any_bin += ratings.skill_spacing.of_each(log.correct, 0 * place)
    in_any_bin -= (then >= 0) * ratings.skill_spacing.of_each(log.correct[then], place - then - 1)
    by_time = [*bin_names(settings.cuts, settings.scale), "Untimed"]
    names = by_time if ratings.timed else ["Any time"]
    for result in np.unique(log.correct).tolist():
        own = log.correct == result
        move = np.full(len(names), in_any_bin[own].mean())
        for part, n in (("ability", overall), ("form", overall), ("skill_rating", log.opportunity)):
            before = parts[part].to_numpy()[own]
            for at in range(len(names)):
                after = ratings.moved(part, before, n[own], surprise[own], result + 2 * at)
                move[at] += (after - before).mean()
        count = np.bincount(answers.bins[own] * ratings.timed, minlength=len(names))
        bins = pd.Categorical(names, names)
        rows.append(pd.DataFrame({"correct": result, "bin": bins, "answers": count, "move": move}))
    table = pd.concat(rows)
    table = table[table["answers"] >= min(FEWEST_ANSWERS, len(log) // 100 + 1)]
    table = table.reset_index(drop=True)
    return table.assign(points=expit(table["move"]) - 0.5)

"""Test scores: whether intervals cover, whether strands are told truly, and a real later test."""

import numpy as np
import pandas as pd

from benchmarks.false_positives import DRAWS
from benchmarks.measure import say
from frtkt_core import (
    BktSettings,
    ScoreSettings,
    Simulation,
    predict_scores,
    read_log,
    simulate_log,
)
from frtkt_core.proficiency import Measures
from frtkt_core.proficiency.strands import Strands
from frtkt_core.report import score_tables


def real(options, _folder):
    if not options.logs:
        return say("Skipped", "give --logs")
    log, file = read_log(options.logs / "assist17.csv"), options.logs / "assist17-mcas.csv"
    settings = ScoreSettings(test="MCAS", maximum=54)
    whole = predict_scores(log, file, settings)
    print(f"MCAS: {whole.matching.sentence}", score_tables.score_models(whole), sep="\n")
    actual = whole.predictions().set_index("student")["actual"].dropna()
    place = np.arange(len(log)) - log.student_starts[log.student]
    for most in (5, 10, 25, len(log)):
        tables = []
        for seed in range(10):
            hidden = actual.sample(60, random_state=seed)
            cut = log.where((place < most) | ~log.students.isin(hidden.index)[log.student])
            table = predict_scores(
                cut, actual.drop(hidden.index).rename("MCAS").reset_index(), settings
            ).predictions()
            tables.append(table.set_index("student").loc[hidden.index].assign(actual=hidden))
        rows = pd.concat(tables).dropna(subset="predicted")
        covered, width = (
            rows["actual"].between(rows["low"], rows["high"]),
            rows["high"] - rows["low"],
        )
        say(
            f"Ten times 60 hidden students, with up to {most:,} answers",
            f"{len(rows)} predicted, {covered.mean():.1%} covered, {width.min():.1f} to "
            f"{width.max():.1f} wide",
        )
    settings = ScoreSettings(test="mathPre", later="mathPost", maximum=12)
    found = predict_scores(
        options.logs / "exponents.csv", options.logs / "exponents-scores.csv", settings
    )
    return print(
        f"exponents: {found.headline} {found.detail}", score_tables.later_test(found), sep="\n"
    )


def strands(_options, _folder):
    found = {link: [] for link in (1, 0)}
    for seed in range(DRAWS):
        made = simulate_log(Simulation(seed=seed))
        measures, truth = Measures.of(made.log, None, BktSettings()), made.truth()["strands"]
        for link, draws in found.items():
            scores = made.scores(link).set_index("student").astype(float)
            table = Strands.of(measures, scores[list(truth)], scores["grade8"]).summary()
            draws.append(
                [
                    table["add"].any(),
                    np.mean([row.skills[:1] == [truth[row.strand]] for row in table.itertuples()]),
                ]
            )
    for link, draws in found.items():
        claimed, right = np.mean(draws, axis=0)
        say(
            f"Three simulated strands, link {link}, {DRAWS} draws",
            f"any claimed {claimed:.1%}, true skill first {right:.1%}",
        )

"""A tiny or lopsided log gives a result or our own message, and never a traceback."""

import numpy as np
import pandas as pd
import pytest

from frtkt_core import (
    Classroom,
    InputError,
    ReadOptions,
    Settings,
    Study,
    compare,
    fit_model,
    placebo,
    read_log,
    tune,
)
from frtkt_core.evidence import TABLES
from frtkt_core.reading.plan import CHECKS
from frtkt_core.report.page import report_html
from tests.support import case

AS_IT_IS = ReadOptions(accept=tuple(CHECKS), attempt_rows=False)
TIMED = {
    "one student": lambda rows: rows["student"] == rows["student"][0],
    "one class": lambda rows: rows["class"] == "7A",
    "one answer": lambda rows: rows.index == 0,
    "last answers": lambda rows: ~rows.duplicated("student", keep="last"),
    "all": lambda rows: rows.index >= 0,
}


def odd_log(random, timed, prefix):
    students = random.integers(2, 7)
    student = np.repeat(np.arange(students), random.integers(1, 6, students))
    size = len(student)
    rows = pd.DataFrame(
        {
            "student": [f"{prefix}{number}" for number in student],
            "class": np.where(student % 2, "7B", "7A"),
            "skill": random.choice(["Area", "Ratios"][: random.integers(1, 3)], size),
            "correct": random.random(size) < random.choice([0, 0.5, 0.5, 1]),
            "response_time": random.integers(5, random.choice([6, 60]), size),
        }
    )
    rows["response_time"] = rows["response_time"].where(TIMED[timed](rows))
    return read_log(rows, AS_IT_IS)


def test_times_that_all_fall_in_one_fold_show_no_signal():
    result = compare(case("faults/one-student-timed.csv"))
    assert (len(result.predictions()), result.signal.p) == (7, 1)


@pytest.mark.slow
@pytest.mark.parametrize("division", ["folds", "folds by class", "test log"])
@pytest.mark.parametrize("timed", TIMED)
def test_every_analysis_works_or_says_why_not(timed, division):
    random = np.random.default_rng(list(f"{timed} {division}".encode()))
    log = odd_log(random, timed, "s")
    study = Study(log, odd_log(random, timed, "t") if division == "test log" else None)
    settings = Settings(
        previous=str(random.choice(["any", "skill"])),
        scale=str(random.choice(["percentile", "sd"])),
        models=("ratings_time", str(random.choice(list(TABLES)))),
        folds_by="class" if division == "folds by class" else None,
    )
    result = study.compare(settings)
    assert result.to_dict()
    assert "<html" in report_html(result)
    assert result.predictions()[list(result.models)].stack().between(0, 1).all()
    if result.timed:
        assert 0 <= tune(study, settings).to_dict()["rmse"] <= 1
        assert 0 < placebo(study, settings, shuffles=3).p <= 1
    else:
        for needs_times in (tune, placebo):
            with pytest.raises(InputError, match="time"):
                needs_times(study, settings)
    assert len(Classroom.of(log, fit_model(log, settings, models=())).mastery) >= len(log.students)

"""A corrected or a grown export does not count its answers twice."""

import numpy as np
import pandas as pd
import pytest

from frtkt_core import Question, ReadOptions, read_log
from frtkt_core.reading import Upload


def sitting(seed, right=0.6, timed=False):
    random = np.random.default_rng(seed)
    rows = pd.DataFrame({"student": np.repeat([f"s{n}" for n in range(20)], 10), "skill": "Area"})
    rows = rows.assign(problem=[*range(10)] * 20, correct=1 * (random.random(200) < right))
    return rows.assign(response_time=random.integers(3, 60, 200)) if timed else rows


def uploads(*tables):
    return [Upload(f"{at}.csv", own.to_csv(index=False).encode()) for at, own in enumerate(tables)]


def as_likely(files):
    with pytest.raises(Question, match="would count twice") as asked:
        read_log(files, attempt_rows=False)
    return read_log(files, ReadOptions(attempt_rows=False).answered(*asked.value.likely))


@pytest.mark.parametrize("timed", [False, True])
def test_a_correction_takes_the_place_of_the_first_file(timed):
    first = sitting(0, timed=timed)
    corrected = first.assign(correct=first["correct"].mask(first.index == 5, 1 - first["correct"]))
    second = sitting(9, timed=timed)
    log = as_likely(uploads(first, second, corrected))
    expected = pd.concat([corrected, second]).sort_values("student", kind="stable")
    assert log.correct.tolist() == expected["correct"].tolist()


@pytest.mark.parametrize("order", [1, -1])
def test_the_fuller_export_is_kept_whichever_came_first(order):
    whole = sitting(1)
    assert len(as_likely(uploads(*[whole[whole["problem"] < 6], whole][::order]))) == 200


@pytest.mark.parametrize("right", [0.5, 0.9, 0.99])
def test_other_sittings_are_not_asked_about_however_easy_the_quiz(right):
    files = uploads(*(sitting(seed, right) for seed in range(6)))
    assert len(read_log(files, attempt_rows=False)) == 1200


def test_both_count_if_they_are_said_to_be_new_answers():
    first = sitting(2)
    files = uploads(first, first.head(190))
    with pytest.raises(Question) as asked:
        read_log(files, attempt_rows=False)
    options = ReadOptions(attempt_rows=False).answered(asked.value.choices["New answers"])
    assert len(read_log(files, options)) == 390

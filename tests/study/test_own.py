"""The user's own models on our folds, and any model's results by group."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from frtkt_core import InputError, Study, compare
from frtkt_core.stats.by_group import accuracy_by
from tests.support import simulated

LOG = simulated(60, 30)
# In another order than ours, with another index, and with a row that is no answer.
ROWS = LOG.answers.astype({"student": "str", "skill": "str"}).sort_values("timestamp")
ROWS = pd.concat([ROWS[:1].assign(skill=None), ROWS]).set_axis(np.arange(len(LOG) + 1)[::-1] * 2)
TELLING = 0.3 + 0.4 * ROWS["correct"]


def test_the_folds_are_those_of_the_comparison_and_cover_the_table():
    ours, folds = compare(ROWS, folds=3).predictions()["fold"], Study(ROWS).folds(folds=3)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(ROWS)))
    for number, (train, test) in enumerate(folds, 1):
        assert set(ROWS.index[train]) == set(ours.index[ours != number])
        assert set(ROWS.index[test[test > 0]]) == set(ours.index[ours == number])


def test_each_prediction_meets_its_own_answer(tmp_path):
    ROWS.to_csv(tmp_path / "log.csv", index=False)
    for log, own in (
        (ROWS, TELLING.to_numpy()),
        (ROWS, TELLING.sort_index()),
        (tmp_path / "log.csv", TELLING.tolist()),
        (LOG, 0.3 + 0.4 * LOG.correct),
    ):
        assert compare(log, own={"mine": own}).models["mine"].rmse == pytest.approx(0.3)
    train, test = (ROWS[(ROWS["student"] < LOG.students[40]) == side] for side in (True, False))
    result = compare(train, test=test, own={"mine": 0.3 + 0.4 * test["correct"]})
    assert result.models["mine"].rmse == pytest.approx(0.3) and "mine" not in result.time_adds
    assert compare(ROWS, forward=0.6, own={"a": TELLING}).models["a"].rmse == pytest.approx(0.3)


def test_each_gets_its_tests_and_what_time_adds_as_one_of_ours_does():
    flat = np.full(len(ROWS), 0.6)
    result = pickle.loads(pickle.dumps(compare(ROWS, own={"mine": TELLING, "flat": flat})))
    pairs = {(each["model"], each["against"]): each["verdict"] for each in result.tests}
    assert (pairs["mine", "kt"], pairs["flat", "kt"]) == ("helps", "worse")
    # Time over a constant is the FRT model, refitted.
    assert result.time_adds["flat"].first.rmse == pytest.approx(result.models["frt"].rmse, abs=5e-4)
    assert "mine + FRT" in result._repr_html_() and result.plot("time_adds").data


@pytest.mark.parametrize(
    ("name", "given", "message"),
    [
        ("mine", TELLING[1:], '"mine" has 1,800 values, and the table has 1,801'),
        ("mine", np.c_[TELLING, TELLING], "1,801 by 2 values"),
        ("mine", TELLING.mask(np.arange(len(ROWS)) == 7), '"mine" is missing for 1 answer.* 7'),
        ("mine", 100 * TELLING, '"mine" is not from 0 to 1'),
        ("mine", ROWS["student"], '"mine" is not numbers'),
        ("kt", TELLING, '"kt" cannot name'),
    ],
)
def test_unusable_predictions_are_refused_by_name(name, given, message):
    with pytest.raises(InputError, match=message):
        compare(ROWS, own={"fine": TELLING, name: given})


def test_any_model_by_group_has_the_plain_figures():
    rows = LOG.answers.assign(half=np.where(LOG.student < 30, "a", "b"))
    result = compare(rows, models="ratings", by="half")
    table, found = result.by("half", "ratings").set_index("group"), result.predictions()
    for half, own in found.groupby(rows["half"]):
        error = own["ratings"] - own["correct"]
        expected = [np.sqrt((error**2).mean()), roc_auc_score(own["correct"], own["ratings"])]
        assert table.loc[half, ["rmse", "auc", "bias"]].tolist() == pytest.approx(
            [*expected, error.mean()]
        )
    for name in ("rmse", "auc", "bias"):
        assert table[f"{name}_difference"]["a"] == pytest.approx(
            table[name]["a"] - table[name]["b"]
        )
    assert result.to_dict()["by_model"]["ratings"]["half"][0]["rmse"] == table["rmse"]["a"]


@pytest.mark.slow
@pytest.mark.parametrize("by_student", [True, False], ids=["of students", "of answers"])
def test_groups_that_are_alike_seldom_differ_and_a_biased_one_does(by_student):
    random, alarms, found = np.random.default_rng(0), [], []
    student = np.repeat(np.arange(90), random.integers(5, 60, 90))
    for _ in range(300):
        group = student % 3 if by_student else random.integers(3, size=len(student))
        predicted = random.uniform(0.3, 0.8, len(student))
        correct = random.random(len(student)) < predicted + random.normal(0, 0.1, 90)[student]
        alike, biased = (
            accuracy_by(group, student, predicted + more * (group == 0), correct * 1, np.arange(3))
            for more in (0, 0.15)
        )
        alarms.append((alike.filter(like="_p") < 0.05).any())
        found.append(biased["bias_p"][0] < 0.05)
    assert np.mean(alarms, axis=0).max() < 0.08 and np.mean(found) > 0.9


def test_predictions_that_cannot_be_what_was_meant_are_refused():
    with pytest.raises(InputError, match="higher where answers are wrong"):
        compare(ROWS, own={"mine": 1 - TELLING})
    shuffled = LOG.answers.sample(frac=1, random_state=0)
    with pytest.raises(InputError, match="index is in another order"):
        compare(shuffled, own={"mine": pd.Series(0.3 + 0.4 * shuffled["correct"].to_numpy())})

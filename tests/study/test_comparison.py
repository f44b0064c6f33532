import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss, roc_auc_score, root_mean_squared_error

from frtkt_core import InputError, Settings, Study, compare, fit_bkt, read_log
from frtkt_core.bkt import trace_log
from frtkt_core.bkt.forest import Trees
from frtkt_core.log import Log
from frtkt_core.models.table import TableModel
from tests import oracle
from tests.support import changed, from_sequences, read, simulated, with_predictions

LOG = simulated(30, 30)


@pytest.mark.parametrize(
    ("previous", "within"), [("any", ["student"]), ("skill", ["student", "skill"])]
)
def test_held_out_predictions_equal_the_plain_method(previous, within):
    log = changed(LOG, np.arange(len(LOG)) % 11 == 0, response_time=np.nan)
    found = compare(log, Settings(cuts=(10, 60), previous=previous, folds=2)).predictions()
    for fold in (1, 2):
        train = found["fold"] != fold
        fit = fit_bkt(log.where(train.to_numpy()))
        kt = oracle.kt_predictions(
            log.answers, {name: fit.skill(name).row()[:4] for name in log.skills}
        )
        frt = oracle.frt_predictions(log.answers, train, (10, 60), within)
        before = log.answers.groupby(within)["correct"].shift().fillna(pd.Series(kt))
        record = oracle.records(log.answers, kt)
        history = oracle.least_squares([kt, before, record], log.correct, train).clip(0, 1)
        expected = {
            "kt_history": history,
            "kt_history+frt": oracle.least_squares([frt, history], log.correct, train).clip(0, 1),
            "mean": np.full(len(log), log.correct[train].mean()),
            "frt": frt,
            "kt": kt,
            "kt_recalibrated": oracle.least_squares([kt], log.correct, train).clip(0, 1),
            "combined": oracle.least_squares([frt, kt], log.correct, train).clip(0, 1),
        }
        for name, values in expected.items():
            np.testing.assert_allclose(found[name][~train], values[~train], atol=1e-9, err_msg=name)


def test_the_summary_equals_scikit_learn():
    result = compare(LOG)
    found = result.predictions()
    for row in result.summary().itertuples():
        pair = found["correct"], found[row.model]
        each = ((pair[0] - pair[1]) ** 2).groupby(found["student"]).mean() ** 0.5
        assert row.rmse == pytest.approx(root_mean_squared_error(*pair))
        assert row.student_rmse == pytest.approx(each.mean())
        assert row.auc_pooled == pytest.approx(roc_auc_score(*pair))
        folds = [
            (roc_auc_score(f["correct"], f[row.model]), len(f)) for _, f in found.groupby("fold")
        ]
        assert row.auc == pytest.approx(sum(auc * n for auc, n in folds) / len(found))
        assert row.log_loss == pytest.approx(log_loss(*pair), abs=1e-4)
    assert result.summary()["parameters"].tolist() == [1, 4, 16, 18, 23, 20, 27]
    by_skill = ((found["kt"] - found["correct"]) ** 2).groupby(found["skill"]).mean() ** 0.5
    assert result.by_skill()["kt"].tolist() == pytest.approx(by_skill.tolist())


def test_the_order_of_students_in_the_file_changes_nothing():
    turned = LOG.answers.sort_values("student", ascending=False, kind="stable")
    assert compare(read_log(turned)).to_dict() == compare(read_log(LOG.answers)).to_dict()


def test_folds_are_even_keep_students_whole_and_follow_the_seed():
    first, second = (compare(LOG, Settings(seed=seed)).predictions() for seed in (0, 1))
    assert first.groupby("student")["fold"].nunique().eq(1).all()
    assert first.groupby("fold")["student"].nunique().tolist() == [6] * 5
    assert not first["fold"].equals(second["fold"])


def test_moving_a_cut_never_refits_bkt(monkeypatch):
    study = Study(LOG)
    before = study.compare().to_dict()
    monkeypatch.setattr(Trees, "estimate", lambda *_: pytest.fail("BKT was fitted again"))
    for cut in range(6, 40):
        after = study.compare(Settings(cuts=(cut, 70), previous="skill")).to_dict()
    assert after["models"]["kt"] == before["models"]["kt"]
    assert after["models"]["frt"] != before["models"]["frt"]
    assert after["exploratory"] and not before["exploratory"]


def test_fewer_students_than_folds_is_said():
    result = compare(simulated(3))
    assert result.to_dict()["folds"] == 3
    assert "3 instead of 5" in result.notes[0]


def test_one_student_has_skills_but_no_comparison():
    study = Study(simulated(1))
    assert len(study.bkt(Settings()).summary()) == 4
    with pytest.raises(InputError, match=r"at least 2.*Add more students"):
        study.compare()


def test_without_times_the_verdict_is_null_and_the_models_say_why():
    result = compare(
        from_sequences([[0, 1, 1]] * 8), Settings(models=("assistance", "external"))
    ).to_dict()
    assert result["verdict"] is None
    assert list(result["models"]) == ["mean", "kt", "kt_recalibrated", "kt_history"]
    assert result["time_adds"] is None
    assert "no response times" in result["unavailable"]["combined"]
    assert "hints" in result["unavailable"]["assistance"]
    assert "predictions" in result["unavailable"]["external"]


def test_a_test_log_is_predicted_from_the_training_log_alone():
    test = read("student,skill,problem,correct,rt\nx,New,q,1,5\nx,New,q,0,9\ny,Ratios,P10,1,7\n")
    result = compare(LOG, test=test)
    fit = fit_bkt(LOG)
    rows = {"New": fit.pooled.row()[:4], "Ratios": fit.skill("Ratios").row()[:4]}
    assert result.predictions()["kt"].tolist() == pytest.approx(
        oracle.kt_predictions(test.answers, rows)
    )
    assert result.fallbacks["unseen_skill"] == result.fallbacks["unseen_problem"] == 2
    assert result.fallbacks["all_pool"] == 2


def test_a_test_log_without_times_gets_no_verdict():
    result = compare(LOG, test=from_sequences([[0, 1, 1]] * 8))
    assert result.verdict is None
    assert "The test log has no response times" in result.unavailable["combined"]


def test_time_is_all_that_a_table_adds_to_its_control():
    settings = Settings(previous="skill", models=("frt_by_result",))
    result = compare(LOG, settings)
    fold = result.split.folds[0]
    kt = trace_log(LOG, fold.bkt(settings.bkt).parameters).predicted
    answers = fold.binned(settings)
    table, timeless = (
        TableModel.fit("frt_by_result", answers, fold.train, merged).predict(answers)
        for merged in (False, True)
    )
    control = oracle.least_squares([timeless, kt], LOG.correct, fold.train)
    expected = oracle.least_squares([table - timeless, control], LOG.correct, fold.train)
    for name, values in (("kt+frt_by_result_control", control), ("kt+frt_by_result", expected)):
        assert result.models[name].predicted[fold.test] == pytest.approx(
            values.clip(0, 1)[fold.test]
        )


def test_a_student_in_both_logs_is_not_trained_on():
    test = LOG.where(LOG.student < 5)
    both, apart = (compare(log, test=test) for log in (LOG, LOG.where(LOG.student >= 5)))
    assert both.summary().equals(apart.summary())
    assert "left out of training: 5 students" in both.notes[0]
    with pytest.raises(InputError, match="nobody is left"):
        compare(LOG, test=LOG)


def test_the_papers_protocol_drops_students_and_then_skills():
    rows = [(f"s{i}", "Common", n % 2) for i in range(50) for n in range(20)]
    rows += [(f"s{i}", "Rare", 1) for i in range(49)] + [("brief", "Rare", 1)] * 19
    log = read_log(pd.DataFrame(rows, columns=["student", "skill", "correct"]))
    kept = compare(log, Settings().with_paper_protocol()).log
    assert (len(kept), list(kept.skills)) == (1000, ["Common"])
    with pytest.raises(InputError, match="protocol off"):
        compare(LOG, Settings().with_paper_protocol())


def test_external_predictions_are_scored_as_given_and_must_be_complete():
    log, settings = with_predictions(LOG), Settings(models=("external+frt",))
    assert compare(log, settings).predictions()["external"].equals(log.answers["prediction"])
    gap = changed(log, np.arange(len(log)) == 3, prediction=np.nan)
    assert "lack a prediction" in compare(gap, settings).unavailable["external"]


@pytest.mark.parametrize(
    ("model", "control"),
    [
        ("frt_by_student", "frt_by_student_control"),
        ("kt+frt_by_student", "kt+frt_by_student_control"),
        ("kt+assistance", "kt_recalibrated"),
        ("kt_forget+frt", "kt_forget_recalibrated"),
        ("kt_forget", "kt"),
    ],
)
def test_each_model_is_tested_against_its_own_control(model, control):
    tests = compare(LOG, Settings(models=(model,))).tests
    assert [each["against"] for each in tests if each["model"] == model] == [control]


def test_an_unknown_model_is_refused_with_the_names_there_are():
    with pytest.raises(InputError, match="logistic"):
        compare(LOG, Settings(models=("dkt",)))


def test_threads_sharing_the_kernels_each_get_their_own_result():
    logs = [simulated(seed=seed) for seed in range(8)]
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda log: compare(log).to_dict(), logs))
    assert together == [compare(replace(log)).to_dict() for log in logs]


def test_a_log_that_has_been_used_can_be_sent_to_another_process():
    compare(LOG)
    copy = pickle.loads(pickle.dumps(LOG))
    assert isinstance(copy, Log) and copy.answers.equals(LOG.answers)


def test_editing_the_table_of_predictions_changes_no_result():
    study = Study(LOG)
    table = study.compare(Settings()).predictions()
    before = table["kt"].tolist()
    table.loc[:, "kt"] = 0.5
    table.iloc[0, table.columns.get_loc("combined")] = 2.0
    again = study.compare(Settings())
    assert again.models["kt"].predicted.tolist() == before
    assert again.predictions()["combined"].max() <= 1

"""Several logs side by side, and the pooling of their gains."""

import json
from dataclasses import asdict

import numpy as np
import pytest
from typer.testing import CliRunner

from frtkt_core import InputError, Question, across, compare, read_log, write_log
from frtkt_core.cli import app
from frtkt_core.reading import Upload
from frtkt_core.report.across import across_files
from frtkt_core.stats.pooling import pool
from frtkt_core.study.side_by_side import Across
from frtkt_core.workspace.files import Files
from frtkt_core.workspace.project import open_project, project_bytes
from frtkt_core.workspace.work import Work
from tests.support import changed, simulated, uploads

LOGS = {f"tutor {n}": simulated(30 + 10 * n, 40, seed=n, link=n) for n in range(3)}
RESULT = across(LOGS)


def test_it_pools_as_statsmodels_does():
    """From combine_effects(method_re="pm") of statsmodels 0.15, with t on 4 and 3 degrees."""
    found = pool(
        np.array([0.31, 0.12, 0.9, -0.05, 0.44]), np.array([0.01, 0.02, 0.09, 0.015, 0.04])
    )
    mean, error, tau_squared = 0.283695, 0.145040, 0.076300
    assert (found.gain, found.tau**2) == pytest.approx((mean, tau_squared), abs=1e-5)
    assert found.interval[1] - found.gain == pytest.approx(2.776445 * error, abs=1e-5)
    reach = 3.182446 * (tau_squared + error**2) ** 0.5
    assert found.next_log[1] - found.gain == pytest.approx(reach, abs=1e-4)


def test_logs_that_agree_have_no_spread():
    found = pool(np.array([1.0, 1.1, 0.9]), np.ones(3))
    assert (found.gain, found.tau) == (pytest.approx(1), 0) and found.p_alike > 0.9


@pytest.mark.slow
@pytest.mark.parametrize("logs", [3, 5, 8])
@pytest.mark.parametrize("tau", [0, 1, 3, 10])
def test_the_interval_covers_nine_in_ten_when_errors_differ_fivefold(logs, tau):
    random, errors = np.random.default_rng(logs), np.linspace(1, 5, logs)
    draws = random.normal(0, np.hypot(errors, tau), (1500, logs))
    intervals = [pool(gains, errors**2).interval for gains in draws]
    assert np.mean([low < 0 < high for low, high in intervals]) >= 0.9


def test_each_log_is_compared_alone():
    for own, (name, log) in zip(RESULT.logs, LOGS.items(), strict=True):
        alone = compare(log)
        assert (own.name, own.rmse["kt"], own.p) == (
            name,
            alone.models["kt"].rmse,
            alone.paper_test.p,
        )
        assert own.time_adds["kt"].interval == alone.time_adds["kt"].interval
    assert list(RESULT.pooled) == ["kt", "kt_history"]
    assert not across(list(LOGS.values())[:2]).pooled


def test_results_files_give_what_their_logs_give(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        result = CliRunner().invoke(app, [*arguments, "--json"], catch_exceptions=False)
        return result.stdout if result.exit_code == 0 else result.stderr

    for name, log in LOGS.items():
        write_log(log, f"{name}.csv")
        (tmp_path / name).mkdir()
        (tmp_path / name / "results.json").write_text(run("compare", f"{name}.csv"))
    from_logs = run("across", *(f"{name}.csv" for name in LOGS), "--out", "out")
    assert run("across", *(f"{name}/results.json" for name in LOGS)) == from_logs
    assert json.loads(from_logs)["pooled"]["kt"]["gain"] == pytest.approx(RESULT.pooled["kt"].gain)
    assert "Another tutor" in (tmp_path / "out" / "gains.tex").read_text()
    twice = json.loads(run("across", "tutor 1.csv", "tutor 1/results.json", "tutor 2.csv"))
    assert len(twice["logs"]) == 2 and twice["pooled"] is None
    old = json.loads((tmp_path / "tutor 0" / "results.json").read_text())
    del old["time_adds"]["kt"]["variance"]
    (tmp_path / "old.json").write_text(json.dumps(old))
    assert "frtkt compare LOG --settings old.json" in run("across", "old.json", "tutor 1.csv")


def test_unlike_results_are_marked_and_an_untimed_log_is_refused():
    logs = {**LOGS, "<i>$x": compare(simulated(25, 40, seed=9), cuts=(10, 90))}
    result = across(logs)
    assert result.summary()["marks"].tolist()[2:] == [
        "simulated",
        "simulated, exploratory, other settings",
    ]
    assert "<i>" not in across_files(result)["report.html"]().partition("<script>")[0]
    with pytest.raises(InputError, match="b has no response times"):
        across({"a": LOGS["tutor 0"], "b": LOGS["tutor 1"].answers.drop(columns="response_time")})


def test_kept_results_outlast_their_log_and_are_saved_with_the_project():
    data = Files(tuple(uploads(a=simulated(20, 30).answers.to_csv(index=False)))).read()
    work = Work().keeping(RESULT.logs).with_log(data)
    file = Upload("work.frtkt", project_bytes(work.as_project(data), data))
    assert [*map(asdict, open_project(file).kept)] == [*map(asdict, RESULT.logs)]
    assert across([file]).summary()["log"].tolist() == [*LOGS, "a"]


def test_files_that_share_neither_students_nor_skills_are_asked_about():
    rows = simulated(10, 20).answers.astype({"student": "str", "skill": "str"})
    rows = rows.drop(columns="timestamp")
    pupils, topics = (rows.assign(**{name: "x" + rows[name]}) for name in ("student", "skill"))
    stranger = pupils.assign(skill=topics["skill"])
    for files in ([rows, pupils], [rows, topics], [rows, stranger, pupils]):
        assert len(read_log(files)) == 200 * len(files)
    with pytest.raises(Question, match="frtkt across") as asked:
        read_log([rows, stranger])
    assert len(read_log([rows, stranger], **asked.value.choices["They are one log"])) == 400


def test_a_corrected_log_takes_the_place_of_the_faulty_one_that_was_kept():
    log = LOGS["tutor 1"]
    (faulty,) = across({"tutor 1": changed(log, log.skill == 0, correct=0)}).logs
    first, second, third = RESULT.logs
    assert second.beside([first, faulty, third]) == [first, second, third]
    assert "If it corrects" in " ".join(Across.from_results([faulty, second]).notes)


def test_the_ratings_are_not_pooled_without_a_log_that_lacks_them():
    rated = {name: compare(log, models="ratings_time") for name, log in LOGS.items()}
    assert "ratings" in across(rated).pooled
    result = across({**rated, "school": simulated(25, 40)})
    assert "ratings" not in result.pooled and "kt" in result.pooled
    assert 'not fitted to "school"' in " ".join(result.notes)

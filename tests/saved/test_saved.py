"""The files here stand for what users have saved. Each must open in every later version."""

import json
import subprocess
import sys
from datetime import date, datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from frtkt_core import (
    InputError,
    ReadOptions,
    Settings,
    StopRule,
    Tracker,
    fit_model,
    load_model,
    load_tracker,
    save_model,
    write_log,
)
from frtkt_core.reading import Upload, read_log
from frtkt_core.saved import FORMAT_VERSIONS, as_json, load_plan, load_setup
from tests.support import ROOT, from_sequences, read, simulated

HERE = Path(__file__).parent
MONDAY = datetime(2026, 9, 14, 9)
VERSIONS = {kind: range(1, last + 1) for kind, last in FORMAT_VERSIONS.items()}


@pytest.mark.parametrize("version", VERSIONS["model"])
def test_a_model_of_each_format_predicts_the_worked_values(version):
    log = read(
        "student,skill,problem,correct,rt\na,Ratios,p1,1,2\na,Ratios,p2,0,50\na,Ratios,p1,1,\na,New,p3,1,9\n"
    )
    rows = load_model(HERE / f"model-{version}.json").predict(log)
    assert rows["kt"].tolist() == pytest.approx([0.5, 0.828, 0.560930, 0.41], abs=1e-6)
    assert rows["frt"].tolist() == [0.6, 0.2, 0.7, 0.6]
    assert rows["combined"][1] == pytest.approx(-0.1227 + 0.1928 * 0.2 + 0.9821 * 0.828)


def test_format_2_holds_ratings_and_matches_loosely_where_format_1_does_not():
    log = read("student,skill,problem,correct,rt\na,ratios,P1,1,2\na,ratios,P1,0,50\n")
    assert load_model(HERE / "model-1.json").predict(log)["kt"][0] == pytest.approx(0.41)
    rows = load_model(HERE / "model-2.json").predict(log)
    assert rows["kt"][0] == pytest.approx(0.5)
    # Level and easiness cancel. Then the surprise is a half, and each rating gains its share.
    second = 0.2 * np.log(2) + 0.5 * (0.5 + 0.15 + 0.3 + 0.4)
    assert rows["ratings"].tolist() == pytest.approx([0.5, expit(second)])


@pytest.mark.parametrize("version", VERSIONS["tracker"])
def test_a_tracker_of_each_format_resumes(version):
    model = load_model(HERE / f"model-{version + 1}.json")
    tracker = load_tracker(HERE / f"tracker-{version}.json", model)
    found = tracker.predict("a", "Ratios", "p2")
    assert (found["kt"], found["frt"]) == pytest.approx((0.828, 0.2))
    afresh = Tracker(model)
    afresh.update("a", "Ratios", True, "p1", 2, at=MONDAY)
    for each in (tracker, afresh):
        each.update("a", "Area", False, at=MONDAY)
    later = {"at": MONDAY + timedelta(days=9)}
    assert tracker.predict("a", "Ratios", **later) == afresh.predict("a", "Ratios", **later)
    assert tracker.standing("a", **later).equals(afresh.standing("a", **later))


def test_format_3_has_spacing_and_a_clock_where_format_2_has_neither():
    old, new = (Tracker(load_model(HERE / f"model-{version}.json")) for version in (2, 3))
    for tracker in (old, new):
        tracker.update("a", "Ratios", True, "p1", at=MONDAY)
        tracker.update("a", ["Ratios", "Area"], True, at=MONDAY)
    later = MONDAY + timedelta(hours=48, minutes=59)
    assert old.predict("a", "Ratios", "p1", at=later) == old.predict("a", "Ratios", "p1")
    assert old.standing("a", at=later).equals(old.standing("a"))
    assert old.standing("a")["skill"].tolist() == ["Ratios", "Ratios~~Area"]
    assert new.standing("a")["answers"].tolist() == [1, 2]
    *others, spacing, time_away = new.explain("a", "Ratios", "p1", at=later).values()
    assert spacing == pytest.approx(0.3 + 0.6 - (0.1 + 0.2) * np.log(2))
    assert time_away == pytest.approx(np.log(49) * (-0.1 - 0.02 * (sum(others) + spacing)))


def test_an_older_model_runs_a_plain_rule_but_no_early_exit_by_a_chance_that_it_lacks():
    tracker = Tracker(load_model(HERE / "model-3.json"))
    (skill, *_) = tracker.model.single_kt.by_skill
    assert not tracker.should_stop("a", skill, StopRule("chance", 0.99))
    with pytest.raises(InputError, match="Fit it again"):
        tracker.should_stop("a", skill, StopRule("chance", 0.8, today=StopRule("in_a_row", 3)))


def test_a_model_opens_without_a_newer_setting_and_with_its_keys_in_any_order():
    content = json.loads((HERE / "model-2.json").read_text())
    del content["model"]["settings"]["bkt"]["learn_by"]
    found = load_model(Upload("m.json", json.dumps(content, sort_keys=True).encode()))
    rows, expected = (
        each.predict(simulated(2)) for each in (found, load_model(HERE / "model-2.json"))
    )
    assert rows[expected.columns].equals(expected)


@pytest.mark.slow
@pytest.mark.parametrize("version", [2, 3, 4])
def test_a_model_that_has_lost_any_one_value_is_refused(version):
    def without_one(value):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            rest = value.copy()
            del rest[key]
            if key not in ("combined", "p1", "Ratios", "settings"):  # a model may have fewer
                yield rest
            if isinstance(value[key], dict | list) and key != "settings":
                for inner in without_one(value[key]):
                    rest = value.copy()
                    rest[key] = inner
                    yield rest

    content = json.loads((HERE / f"model-{version}.json").read_text())
    damaged = list(without_one(content["model"]))
    assert len(damaged) > 100
    for model in damaged:
        with pytest.raises(InputError, match="damaged"):
            load_model(Upload("m.json", json.dumps({**content, "model": model}).encode()))


@pytest.mark.parametrize("version", VERSIONS["settings"])
def test_settings_of_each_format_open_whole(version):
    setup = load_setup(HERE / f"settings-{version}.json")
    assert (setup.study.cuts, setup.study.bkt.shrinkage, setup.study.models) == (
        (10, 90),
        5,
        ("logistic+frt",),
    )
    assert (setup.reading.columns["student"], setup.reading.day_first) == (("Name", "Pupil"), True)
    assert (setup.scores.until, setup.classroom.mastered) == (date(2026, 5, 31), 0.9)
    assert load_setup(Upload("again.json", as_json(setup).encode())) == setup
    if version > 1:
        assert (setup.reading.files["b.csv"].time_unit, setup.reading.keep) == ("ms", ("School",))
    if version > 2:
        assert_reads_the_book(ReadOptions(plan=setup.reading.plan))


def assert_reads_the_book(options):
    """Its plan leaves out Cy and Q1, has Q2 out of 2 under Area, and takes E for wrong."""
    log = read_log(Upload("book.csv", b"Name,Q1,Q2,Q3\nAl,1,2,E\nBo,0,1,1\nCy,1,0,0\n"), options)
    assert log.answers[["student", "skill", "correct"]].to_numpy().tolist() == [
        ["Al", "Area", 1],
        ["Al", "book", 0],
        ["Bo", "Area", 0],
        ["Bo", "book", 1],
    ]


@pytest.mark.parametrize("version", VERSIONS["plan"])
def test_a_plan_of_each_format_opens_whole(version):
    assert_reads_the_book(load_plan(HERE / f"plan-{version}.json"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings", [Settings(), Settings(cuts=(33.3,), previous="skill", scale="sd")]
)
def test_a_model_predicts_exactly_as_before_in_a_new_process(tmp_path, settings):
    model, log = fit_model(simulated(), settings), simulated(skills=5, problems=4, seed=1)
    files = [tmp_path / name for name in ("model.json", "log.csv", "out.csv")]
    save_model(model, files[0])
    write_log(log, files[1])
    command = [sys.executable, "-m", "frtkt_core", "predict", *files[:2], "--out", files[2]]
    subprocess.run(command, check=True, cwd=ROOT)
    names = ["mastery_before", "mastery_after", "frt", "kt", "combined", "ratings_time"]
    assert pd.read_csv(files[2], engine="pyarrow")[names].equals(model.predict(log)[names])


def test_a_model_holds_no_student():
    log = simulated(seed=77)
    text = as_json(fit_model(log))
    assert not any(student in text for student in log.students)


def test_a_model_without_times_still_traces(tmp_path):
    save_model(fit_model(from_sequences([[0, 1, 1]] * 5)), tmp_path / "model.json")
    rows = load_model(tmp_path / "model.json").predict(simulated(2))
    assert rows["kt"].notna().all() and rows["combined"].isna().all()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format_version":1', '"format_version":99', "newer frtkt"),
        ('"frtkt model"', '"frtkt settings"', "not a model file"),
        ('"simulated":false}}', "", "damaged, or is not JSON"),
        ('"prior":0.5,', "", "a value is missing"),
        ('"prior":0.5', '"prior":1.5', r"damaged at skills\.Ratios"),
        ('"prior":0.5', '"prior":"0.5"', r"damaged at skills\.Ratios\.prior"),
        ('"intercept":-0.1227', '"intercept":NaN', "damaged"),
        ("[0.2,0.6,0.7,0.5]", "[0.2,0.6]", "does not match its cuts"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(old, new, message):
    text = json.dumps(json.loads((HERE / "model-1.json").read_text()), separators=(",", ":"))
    with pytest.raises(InputError, match=message):
        load_model(Upload("model.json", text.replace(old, new).encode()))


def test_settings_may_be_partial_but_not_misspelt():
    text = '{"format": "frtkt settings", "format_version": 1, "settings": {"study": {"folds": 3}}}'
    assert load_setup(Upload("s.json", text.encode("utf-16"))).study == Settings(folds=3)
    with pytest.raises(InputError, match=r"study\.fold"):
        load_setup(Upload("s.json", text.replace("folds", "fold").encode()))

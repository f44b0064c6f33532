"""The library as a notebook meets it."""

import ast
import doctest
import pickle
import tempfile
from datetime import date, datetime

import pytest

import frtkt_core as frtkt
from frtkt_core.report.notebook import view
from tests.support import ROOT, simulated, with_breaks

MADE = frtkt.simulate_log(frtkt.Simulation(30, 900, 4, 3))
MODEL = frtkt.fit_model(MADE.log)
CALLS = {
    "BktFit": (frtkt.fit_bkt, lambda fit: fit.summary()),
    "Comparison": (frtkt.compare, lambda result: result.summary()),
    "Study": (frtkt.Study, lambda study: study.compare().summary()),
    "Tuning": (frtkt.tune, lambda result: result.sentence),
    "Placebo": (frtkt.placebo, lambda result: result.sentence),
    "Health": (frtkt.check_skills, lambda health: health.findings),
    "Replay": (frtkt.replay, lambda played: played.rules),
    "Shipment": (frtkt.fit_parameters, lambda shipment: shipment.table),
    "Model": (frtkt.fit_model, lambda model: model.fingerprint),
    "Classroom": (lambda log: frtkt.Classroom.of(log, MODEL), lambda room: room.mastery),
    "ScoreStudy": (
        lambda log: frtkt.predict_scores(log, MADE.scores(), frtkt.ScoreSettings("grade8")),
        lambda result: result.summary(),
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", CALLS)
def test_a_log_a_frame_and_a_path_give_one_result_that_is_short_and_can_be_pickled(kind, tmp_path):
    call, view = CALLS[kind]
    frtkt.write_log(MADE.log.answers, tmp_path / "log.csv")
    expected = str(view(call(MADE.log)))
    for given in (MADE.log.answers, tmp_path / "log.csv", str(tmp_path / "log.csv")):
        result = call(given)
        assert str(view(result)) == expected
    assert isinstance(result, getattr(frtkt, kind))
    assert repr(result).startswith(kind) and len(repr(result)) < 100
    assert str(view(pickle.loads(pickle.dumps(result)))) == expected


def test_the_parts_of_a_result_are_short_too():
    result = frtkt.compare(MADE.log)
    parts = (result.verdict, result.paper_test, result.models["kt"], MADE, frtkt.Tracker(MODEL))
    assert max(len(repr(each)) for each in parts) < 100


def test_a_test_log_may_be_a_frame_with_its_own_spelling():
    rows = MADE.log.answers.astype({"skill": "str"})
    train, test = rows[MADE.log.student < 20], rows[MADE.log.student >= 20]
    shouted = test.assign(skill=test["skill"].str.upper())
    found, expected = (frtkt.compare(train, test=each).summary() for each in (shouted, test))
    assert found["rmse"].tolist() == pytest.approx(expected["rmse"].tolist())


def test_a_bare_string_or_number_is_one_item():
    assert frtkt.Settings(models="ratings", cuts=50) == frtkt.Settings((50,), models=("ratings",))
    assert frtkt.ScoreSettings(missing="-999", items="item_*").missing == ("-999",)
    assert frtkt.compare(MADE.log).summary("kt_recalibrated")["model"].tolist() == [
        "kt_recalibrated"
    ]
    assert frtkt.Classroom.of(MADE.log, MODEL).only(skills="Ratios").skills == ["Ratios"]
    with pytest.raises(frtkt.InputError, match="not numbers"):
        frtkt.Settings(cuts="5,50,95")


def test_a_log_is_not_written_over_the_file_that_it_is_read_from(tmp_path):
    frtkt.write_log(MADE.log, tmp_path / "log.csv")
    with pytest.raises(frtkt.InputError, match="one of the inputs"):
        frtkt.write_log(tmp_path / "log.csv", tmp_path / "log.csv")


def test_type_checkers_are_told_of_exactly_the_public_names():
    stub = ast.parse((ROOT / "frtkt_core" / "__init__.pyi").read_text()).body
    typed = {name.name for each in stub if isinstance(each, ast.ImportFrom) for name in each.names}
    assert typed == set(ast.literal_eval(stub[-1].value)) == set(frtkt.__all__)


RESULTS = {
    **{kind: call for kind, (call, _) in CALLS.items() if kind != "Study"},
    "Across": lambda log: frtkt.across([log, frtkt.simulate_log(students=20, answers=600).log]),
    "PairedTest": lambda log: frtkt.compare(log).paper_test,
    "SkillModels": lambda log: frtkt.compare_skill_models(log, "problem"),
}


@pytest.mark.parametrize("kind", RESULTS)
def test_every_result_shows_in_a_notebook_and_draws_each_kind_that_it_lists(kind):
    rows = MADE.log.answers.astype({"skill": "str"}).replace({"skill": {"Ratios": "<b>x</b>"}})
    result = RESULTS[kind](rows if kind != "Classroom" else MADE.log)
    shown, kinds = result._repr_html_(), view(result).figures
    assert ("<table>" in shown or kind in ("Health", "Replay")) and "<b>x" not in shown
    assert all(result.plot(each).data for each in kinds) and bool(kinds) != (
        kind in ("Model", "Shipment")
    )
    with pytest.raises(frtkt.InputError, match=r"no figure|There is no"):
        result.plot("pie")


def test_any_field_is_a_keyword():
    bkt = frtkt.BktSettings(max_slip=0.2)
    found = frtkt.compare(frtkt.Study(MADE.log), frtkt.Settings(folds=3), cuts=50, max_slip=0.2)
    assert found.settings == frtkt.Settings((50,), bkt=bkt, folds=3)
    rows = MADE.log.answers.assign(response_time=1000 * MADE.log.seconds)
    assert frtkt.read_log(rows, time_unit="ms").seconds == pytest.approx(MADE.log.seconds)
    played = frtkt.replay(MADE.log, today="in_a_row=4", folds=3)
    assert (played.today.value, played.settings.folds) == (4, 3)


def test_a_fit_predicts_even_one_answer_a_student():
    firsts = simulated(40, 5).answers.drop_duplicates("student")
    fit = frtkt.fit_bkt(MADE.log)
    expected = [
        own.prior * (1 - own.slip) + (1 - own.prior) * own.guess
        for own in map(fit.skill, firsts["skill"])
    ]
    for each in (fit, MODEL):
        assert each.predict(firsts)["kt"].tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda log: frtkt.compare(log, log), "test=test"),
        (lambda log: frtkt.compare(log, cut=5), 'no option "cut". Try cuts'),
        (lambda log: frtkt.compare(log, folds="5"), "wrong type"),
        (lambda log: frtkt.compare(log).summary(["kt", "combnied"]), '"combnied" was not run'),
        (lambda log: frtkt.compare(log).test("kt", "ratings"), '"ratings" was not run'),
        (lambda log: frtkt.fit_bkt(log).skill("Ratoi"), 'no skill "Ratoi"'),
        (lambda log: frtkt.Classroom.of(log, MODEL, as_of="May"), "Write it as 2026-05-31"),
        (lambda log: frtkt.fit_parameters(log, "mastery"), "in_a_row=3"),
        (lambda log: frtkt.replay(log, parameters="today.json"), "load_parameters"),
        (frtkt.across, "several logs"),
    ],
)
def test_a_wrong_argument_is_named(call, message):
    with pytest.raises(frtkt.InputError, match=message):
        call(MADE.log)


def test_text_stands_for_a_date_or_a_rule_and_a_frame_for_a_log():
    dated = with_breaks(MADE.log)
    day = dated.answers["timestamp"].median().date()
    assert frtkt.Classroom.of(dated, MODEL, as_of=str(day)).as_of == day
    assert frtkt.ScoreSettings(until="2026-05-31").until == date(2026, 5, 31)
    tracker = frtkt.Tracker(MODEL)
    tracker.update("s", "Ratios", True)
    assert tracker.should_stop("s", "Ratios", "in_a_row=1")
    assert MODEL.missing_columns(MADE.log.answers.drop(columns="response_time")) == [
        "response_time"
    ]
    with tempfile.NamedTemporaryFile("w+") as file:
        frtkt.save_model(MODEL, file)
        file.seek(0)
        assert frtkt.load_model(file).fingerprint == MODEL.fingerprint


@pytest.mark.slow
def test_the_docstrings_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frtkt.write_log(MADE.log, "log.csv")
    frtkt.write_log(simulated(20, seed=1), "other.csv")
    MADE.scores().to_csv("scores.csv", index=False)
    names = {name: getattr(frtkt, name) for name in frtkt.__all__} | {"datetime": datetime}
    examples = [
        example
        for path in sorted((ROOT / "frtkt_core").rglob("*.py"))
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.ClassDef | ast.FunctionDef)
        for example in doctest.DocTestParser().get_examples(ast.get_docstring(node) or "")
    ]
    assert len(examples) > 20
    for example in examples:
        if example.want:
            assert repr(eval(example.source, names)) == example.want.strip()
        else:
            exec(example.source, names)

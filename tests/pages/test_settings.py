"""Settings hold on every page, for the data that they were made for, and mark what they change."""

import io
import json

import pandas as pd
import pytest

import frtkt_core as frtkt
from frtkt_core.log.export import clean_table
from tests.pages.driver import User, labelled, text_of
from tests.support import CASES

PLAIN = b"student,skill,correct\na,S,1\nb,S,1\nb,S,1\nb,S,0\n"
MADE = frtkt.simulate_log(frtkt.Simulation(40, 1600, 4, 3))
FILE = ("log.csv", clean_table(MADE.log).to_csv(index=False).encode())


def with_the_log(page):
    return User().upload("Upload a log", FILE).go(page)


def rmse(model="combined", **settings):
    return f"{frtkt.compare(MADE.log, frtkt.Settings(**settings)).models[model].rmse:.4f}"


def table(user, label):
    return pd.read_csv(io.StringIO(user.download(label)))


def settings_file(**content):
    about = {"format": "frtkt settings", "format_version": 1}
    return "s.json", json.dumps({**about, "settings": content}).encode()


def test_a_refused_value_is_explained_beside_its_field_which_goes_back():
    user = with_the_log("Data").tab("Study design").enter("Folds", 3)
    user.enter("Fewest students a skill", 41)
    row = next(
        each for each in reversed(user.app.get("flex_container")) if "Nothing" in text_of(each)
    )
    assert [each.label for each in row.number_input][-1] == "Fewest students a skill"
    assert labelled(user.app.number_input, "Fewest students").value == 0
    assert user.visit.setup.study == frtkt.Settings(folds=3) and "Nothing" not in user.run().main


def test_results_by_the_demos_class_do_not_jam_a_log_that_has_none():
    user = User("Compare models").tab("For whom").choose("Results by", "class")
    assert "Results by: class" in user.sees("by class", "Class 16").sidebar
    user.go("Data").upload("Upload a log", CASES / "names.csv").sees("Cleared")
    assert user.go("Compare models").tab("Downloads").download("Report")


def test_a_change_after_a_result_marks_the_downloads_until_it_is_put_back():
    user = with_the_log("Compare models").tab("For whom").choose("Results by", "class")
    user.go("Response time").enter("Previous answer on", "skill")
    assert "same skill" in user.tab("Best cuts").sidebar
    assert table(user.sees("the search allows for"), "This result (CSV)")["exploratory"].all()
    user.go("Compare models").sees("Exploratory").tab("Downloads")
    assert table(user, "The paper's Table 1")["exploratory"].all()
    assert "class" in set(table(user, "By group")["by"])
    assert json.loads(user.download("Settings"))["settings"]["study"]["after_looking"]

    user.press("Reset settings").go("Response time").press("Add a cut").sees("Exploratory")
    assert "exploratory" not in table(user, "This result (CSV)")
    assert "the search allows for" not in user.main and not user.visit.caveat
    user.sees("fixed beforehand, such as the paper's 5/50/95, can be reported too")


def test_a_design_that_is_chosen_before_any_result_is_not_marked():
    user = with_the_log("Data").tab("Study design").enter("Test the models on", "Later answers")
    assert "forward from the first" in user.sees("came before").go("Compare models").sidebar
    assert "Exploratory" not in user.main


def test_forgetting_and_an_edit_hold_on_every_page_and_are_among_the_settings_tried():
    user = with_the_log("Skills").flip("With forgetting")
    user.sees(rmse("kt_forget", models="kt_forget")).press("Reset settings")
    skill = MADE.log.skills[1]
    user.go("Tune").tab("Edit a skill").choose("Skill", skill).enter("Guess", 0.4)
    edited = rmse("kt", bkt=frtkt.BktSettings(fixed={"guess": {skill: 0.4}}))
    user.tab("Fit settings").sees(f"RMSE of {edited}", "(in use)", "with forgetting, 5", rmse())
    assert not labelled(user.go("Skills").sees(edited).app.toggle, "With forgetting").value


def test_doubts_name_their_parameter_and_filter_the_skills():
    user = User()
    user.visit.set("study.bkt.max_guess", 0.19)
    every = user.go("Skills").app.dataframe[0].value
    capped = set(every["skill"][every["guess"] > 0.189])
    shown = user.choose("Only", "guess at a bound").app.dataframe[0].value
    assert set(shown["skill"]) == capped and 0 < len(capped) < len(every)


def test_the_problems_flags_and_skills_come_before_their_figures_and_have_room():
    grid = with_the_log("Skills").tab("Problems").app.dataframe[0]
    assert list(grid.value)[:3] == ["problem", "flags", "skill"]
    assert json.loads(grid.proto.columns)["skill"]["width"] > 6 * max(map(len, MADE.log.skills))


def test_loaded_settings_wait_for_their_own_log_and_leave_a_way_out():
    file = settings_file(reading={"columns": {"student": "Kid"}}, study={"folds": 2})
    user = User().tab("Save and load").upload("Load settings", file)
    user.upload("Upload a log", ("plain.csv", PLAIN)).sees('"Kid"').press("Do without them")
    user.sees("4 answers by 2").press("Reset settings").tab("Save and load")
    user.upload("Load settings", file).sees("The next upload will be read with")
    # With no times, the sidebar shows the settings only if any has changed.
    assert "Settings" not in user.sidebar
    user.press("Cancel").upload("Upload a log", CASES / "names.csv").sees("8 answers by 3")
    assert "5 folds" in user.sidebar
    user.tab("Save and load").upload("Load settings", file)
    user.upload("Upload a log", ("kid.csv", PLAIN.replace(b"student", b"Kid")))
    assert "2 folds" in user.sees("4 answers by 2 students").sidebar


@pytest.mark.slow
def test_a_slow_model_waits_to_be_run_but_is_always_in_the_report():
    user = with_the_log("Compare models").tab("More models").choose("Add models", "logistic+frt")
    expected = rmse("logistic+frt", models="logistic+frt")
    assert "Logistic, recalibrated" not in user.main
    user.press("Run the slow models").sees(f"Logistic + FRT{expected}", "Logistic, recalibrated")
    file = settings_file(study={"models": ["logistic"], "seed": 1}, test_log=["t.csv"])
    user.go("Data").tab("Save and load").upload("Load settings", file)
    assert "used with a test log" in user.sidebar
    assert "<td>Logistic</td>" in user.go("Compare models").tab("Downloads").download("Report")


def test_the_ratings_run_unasked_and_a_prediction_opens_into_its_parts():
    result = frtkt.compare(MADE.log, frtkt.Settings(models="ratings_time"))
    last, user = result.predictions().iloc[-1], with_the_log("Compare models")
    chart = "".join(each.proto.spec for each in user.app.get("plotly_chart"))
    assert all(f"{result.models[name].rmse:.4f}" in chart for name in ("ratings", "ratings_time"))
    said = last["problem"], f"put at {last['ratings_time']:.0%}"
    user.tab("More models").choose("Student", last["student"]).sees(f"by {last['student']}", *said)
    user.flip("Hide names").sees("by Student ", *said)


def test_uploaded_scores_give_what_python_gives():
    expected = frtkt.predict_scores(
        MADE.log, MADE.scores(), frtkt.ScoreSettings("grade8", "grade10")
    )
    scores = ("scores.csv", MADE.scores().to_csv(index=False).encode())
    user = with_the_log("Test scores").upload("Upload scores", scores).choose("Test", "grade8")
    user.sees(f"within {expected.model.mad:.1f} points").choose("Later test", "grade10")
    user.sees(expected.headline, expected.detail)
    user.tab("How well, and from what").sees("our reconstruction")


def test_one_visitors_log_and_settings_reach_no_other():
    mine, other = with_the_log("Response time").press("Add a cut"), User("Response time")
    assert "cuts 5/28/50/95" in mine.sidebar and "cuts 5/50/95" in other.sidebar
    assert "Built-in demo (simulated)60,000 answers" in other.sidebar


def test_a_rule_that_needs_the_tracker_gets_code_and_no_file():
    user = with_the_log("Tune").choose("Change", "chance").enter("At the new value", 80.0)
    user.sees("Give chance a value between 0 and 1").enter("At the new value", 0.8)
    user.sees("Stopping at a chance of 80% from the ratings would", "Install frtkt")
    assert "StopRule('chance', 0.8)" in user.app.code[0].value


def test_a_reset_can_be_undone_and_a_sliders_steps_are_one_trial():
    user = with_the_log("Tune").tab("Edit a skill")
    for guess in (0.4, 0.41, 0.42):
        user.enter("Guess", guess)
    assert len(user.visit.work.tried) == 2
    user.tab("Fit settings").sees(f"{rmse('kt')} (best)").press("Reset settings")
    assert "0.42" not in user.sidebar and "0.42" in user.press("Undo the reset").sidebar


def test_four_numbers_that_are_refused_leave_the_uploaded_parameters_in_force():
    rows = f"skill,prior,learn,guess,slip\n{MADE.log.skills[0]},.3,.1,.2,.1\nRatoi,.3,.1,.2,.1\n"
    user = with_the_log("Tune").upload("OATutor's JSON", ("mine.csv", rows.encode()))
    user.enter("Guess", 20.0).press("Use these for the other skills")
    user.sees("from 0 to 1", "mine.csv has 1 of the log's 4", 'not in the log: "Ratoi"')
    user.enter("Guess", 0.9).press("Use these for the other skills")
    user.sees("The rest have prior 0.1, learn 0.1, guess 0.9, slip 0.1", "add up to 1 or more")

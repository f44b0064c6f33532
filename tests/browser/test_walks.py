"""A researcher and a teacher, each from start to finish, on simulated data."""

import json

import openpyxl
import pandas as pd
from playwright.sync_api import expect
from typer.testing import CliRunner

import frtkt_core as frtkt
from frtkt_core.cli import app


def rmse(log, model="combined", **settings):
    return f"{frtkt.compare(log, frtkt.Settings(**settings)).models[model].rmse:.4f}"


def test_a_researcher(visitor, tmp_path):
    made = frtkt.simulate_log(frtkt.Simulation(150, 15_000, skills=6, seed=4))
    log, path = made.log, tmp_path / "study.csv"
    rows = log.answers.assign(simulated=True)
    pd.concat([rows, rows[:7], rows[:3].assign(skill=None)]).to_csv(path, index=False)

    user = visitor("data").upload("Upload a log", path)
    user.tab("Audit").sees(
        "15,010 rows gave 15,000 answers by 150 students on 6 skills", "No skill3"
    )
    assert len(pd.read_csv(user.download("Rows left out"))) == 10
    result = frtkt.compare(log)
    user.go("Compare models").sees(
        "Response time helps",
        "in 0 of 99 tries",
        rmse(log),
        rmse(log, "kt"),
        str(result.timing.formula),
        f"{result.paper_test.t:.2f}",
    )

    user.go("Response time").slide("Cut 1", 3).sees("Exploratory", rmse(log, cuts=(8, 50, 95)))
    user.go("Compare models").press("Find the best cuts").sees(frtkt.tune(log).sentence)
    cell = user.main.locator("[class*=st-key-error_map] .point").first
    cell.scroll_into_view_if_needed()
    cell.click(force=True)
    expect(user.sidebar).to_contain_text("cuts 1/50/75")
    user.settle()

    user.go("Compare models").tab("Downloads")
    assert rmse(log, cuts=(1, 50, 75)) in user.download("Report").read_text("utf-8")
    again = CliRunner().invoke(
        app, ["compare", str(path), "--json", "--settings", str(user.download("Settings"))]
    )
    assert json.loads(again.stdout) == json.loads(user.download("Results").read_text())


def test_a_demo_for_teachers(visitor, tmp_path):
    user = visitor().sees("Simulated data", "Response time helps", rmse(frtkt.simulate_log().log))
    user.go("How it works").flip("One who guesses").press("Next step").sees("Wrong, very fast:")
    user.press("Start again")
    mastery = 0.5
    for step, right in (("Right, fast", True), ("Wrong, slow", False), ("Right, very slow", True)):
        if_known, if_not = (0.9, 0.1) if right else (0.1, 0.9)  # guess and slip are both 10%
        known = mastery * if_known / (mastery * if_known + (1 - mastery) * if_not)
        mastery = known + 0.1 * (1 - known)
        expect(user.press(step).main.locator(".textpoint")).to_contain_text([f"{mastery:.0%}"])
    user.page.get_by_role("slider", name="Guess").press("End")
    user.sees("degenerate")
    user.go("Class").sees("Reteach", "S001").tab("What to do next").sees("Skills to reteach")
    model = user.go("Data").tab("Save and load").download("Model of this log")

    book = openpyxl.Workbook()
    for row in (["Made-up week 3"], [], ["Pupil", "Topic", "Result", "Time taken"]):
        book.active.append(row)
    for name, results in (("Zoë ", [2] * 6), ("Quentin", [1] * 11), ("Xavi", [1, 2])):
        for result in results:
            book.active.append([name, "Ratios", result, "00:00:12"])
    book.save(tmp_path / "week.xlsx")
    user.upload("Upload a log", tmp_path / "week.xlsx").sees("Which value means correct")
    user.press("Use this answer").sees("19 answers by 3 students")
    user.tab("Save and load").upload("Load a model", model).sees(
        "The model knows 1 of the log's 1 skill"
    )
    user.go("Class").tab("What to do next").sees("Stuck: 1", "Quentin")

    user.flip("Hide names").sees("Student ")
    assert "Quentin" not in user.page.content()
    mastery = pd.read_csv(user.tab("What to do next").download("Mastery"))
    assert mastery["student"].str.startswith("Student ").all() and mastery["mastery"].max() > 0.95


def test_three_logs_side_by_side(visitor, tmp_path):
    logs = {f"t{n}": frtkt.simulate_log(students=40, answers=1600, seed=n).log for n in range(3)}
    for name, log in logs.items():
        frtkt.write_log(log, tmp_path / f"{name}.csv")
    user = visitor("data").upload("Upload a log", tmp_path / "t0.csv").go("Compare models")
    (theirs := tmp_path / "results.json").write_bytes(
        user.tab("Downloads").download("Results").read_bytes()
    )
    user.go("Data").upload("Upload a log", tmp_path / "t1.csv").go("Compare models")
    user.tab("Across logs").press("Keep this result").press("Open another log")
    user.upload("Upload a log", tmp_path / "t2.csv").go("Compare models").sees("only side by side")
    user.press("Add results").upload("Each log's", theirs).page.reload()
    user.settle().sees(frtkt.across(logs).detail, "Kept: t1, t0.")

import hashlib
import html
import json
import shlex
import subprocess
import sys

import pandas as pd
import pytest
from typer.testing import CliRunner

from frtkt_core import ReadOptions, Settings, __version__, compare, read_log
from frtkt_core.bkt.forest import COMPILING
from frtkt_core.cli import app, remedies
from frtkt_core.saved import Setup, as_json
from tests.support import CASES, ROOT


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def printed(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run(
        "simulate",
        "--out",
        "log.csv",
        "--students",
        60,
        "--answers",
        4500,
        "--skills",
        6,
        "--scores",
        "scores.csv",
    )
    return tmp_path


def test_help_imports_no_numerical_library():
    command = [sys.executable, "-X", "importtime", "-m", "frtkt_core", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True, cwd=ROOT)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "pandas", "numba", "scipy", "streamlit"}


def test_simulate_writes_the_truth_beside_the_log(folder):
    truth = json.loads((folder / "log.truth.json").read_text())
    facts = printed("inspect", "log.csv")
    assert (facts["answers"], facts["skills"], facts["simulated"]) == (
        4500,
        len(truth["parameters"]),
        True,
    )


def test_inspect_accounts_for_every_row():
    facts = printed(
        "inspect", CASES / "multi-skill.csv", "--out", "clean.parquet", "--excluded", "gone.csv"
    )
    assert (facts["rows_read"], facts["answers"], len(pd.read_csv("gone.csv"))) == (8, 4, 4)
    assert printed("inspect", "clean.parquet")["median_seconds"] == 12


def test_compare_writes_what_python_gives(folder):
    facts = printed(
        "compare",
        "log.csv",
        "--cuts",
        "10,90",
        "--previous",
        "skill",
        "--folds",
        3,
        "--seed",
        2,
        "--out",
        "out",
    )
    expected = compare(read_log("log.csv"), Settings((10, 90), "skill", folds=3, seed=2))
    assert facts == json.loads((folder / "out" / "results.json").read_text())
    assert facts["models"]["combined"]["rmse"] == expected.models["combined"].rmse
    assert (
        facts["inputs"][0]["sha256"]
        == hashlib.sha256((folder / "log.csv").read_bytes()).hexdigest()
    )
    rows = pd.read_csv("out/predictions.csv", engine="pyarrow")
    assert rows["combined"].equals(expected.predictions()["combined"])
    assert len(pd.read_csv("out/skills.csv", engine="pyarrow")) == 6


def test_a_settings_file_applies_and_an_option_overrides_it(folder):
    (folder / "s.json").write_text(as_json(Setup(study=Settings(cuts=(40,), folds=3))))
    facts = printed("compare", "log.csv", "--settings", "s.json", "--folds", 4)
    assert (len(facts["table"]), facts["folds"]) == (2, 4)


def test_a_test_log_may_name_a_column_differently(folder):
    (folder / "test.csv").write_text("Kid,skill,correct\na,Ratios,1\nb,Ratios,0\n")
    facts = printed("compare", "log.csv", "--test", "test.csv", "--column", "student=Kid")
    assert facts["students"] == 2


def test_both_logs_are_accounted_for_by_name(folder):
    (folder / "test.csv").write_text("student,skill,correct\na,Ratios,1\nb,Ratios,0\nb,,0\n")
    said = run("compare", "log.csv", "--test", "test.csv", "--out", "out").stdout
    for text in (said, html.unescape((folder / "out" / "report.html").read_text("utf-8"))):
        assert 'Training log "log.csv": 4,500 answers by 60' in text
        assert 'Test log "test.csv": 3 rows gave 2 answers by 2' in text
    facts = json.loads((folder / "out" / "results.json").read_text())
    assert [(each["name"], each["log"]) for each in facts["inputs"]] == [
        ("log.csv", "training"),
        ("test.csv", "test"),
    ]
    assert facts["logs"]["test"]["excluded"] == {"no_skill": 1}


def test_the_likely_answers_can_be_pasted_back(folder):
    files = [CASES / "reading" / "unfamiliar-headers.csv"]
    likely = run("inspect", *files).stderr.splitlines()[-1].partition(": ")[2]
    others = "--column student=Schüler --column skill=Fähigkeit --correct-value 10"
    others += " --column response_time=Antwortzeit"
    facts = printed("inspect", *files, *shlex.split(f"{likely} {others}"))
    assert (facts["answers"], facts["median_seconds"], facts["unused_columns"]) == (5, 15, [])


def test_a_plan_is_written_with_its_question_open_and_is_read_back_once_edited(folder):
    book, path = folder / "book.csv", folder / "plan.json"
    book.write_text("Name,Area,Ratio,Homework done\nAl,1,0,1\nBo,0,E,1\nCy,1,1,0\n")
    assert run("inspect", book, "--plan-out", path).exit_code == 2
    content = json.loads(path.read_text())
    (table,) = content["plan"]["tables"]
    assert [each["roles"] for each in table["columns"]] == [["student"], *[["question"]] * 2, None]
    table["columns"][3]["roles"] = ["question"]
    path.write_text(json.dumps(content))
    assert printed("inspect", book, "--plan", path)["answers"] == 8
    more = "--value", "E=wrong", "--row", "4=left_out", "--same-student", "Bo=Al"
    facts = printed("inspect", book, "--plan", path, *more)
    assert (facts["answers"], facts["students"]) == (6, 1)
    assert 'Row 4 "Cy": left out (user).' in run("inspect", book, "--plan", path, *more).stdout


def test_an_answer_can_be_given_for_one_file():
    files = [CASES / "reading" / name for name in ("ms-without-unit.csv", "log.ods")]
    assert "--time-unit ms-without-unit.csv=ms (likely)" in run("inspect", *files).stderr
    facts = printed("inspect", *files, "--time-unit", "ms-without-unit.csv=ms")
    assert [each["time_unit"] for each in facts["inputs"]] == ["ms", "s"]


def test_a_side_table_is_joined_and_is_safe_from_being_written_over(folder):
    ednet = CASES / "shapes" / "ednet"
    (folder / "q.csv").write_bytes((ednet / "questions.csv").read_bytes())
    arguments = ("inspect", ednet / "u1.csv", ednet / "u2.csv", "--join", "q.csv")
    assert printed(*arguments)["side_tables"][0]["matched"] == 3
    assert "one of the inputs" in run(*arguments, "--out", "q.csv").stderr


def test_a_saved_value_for_correct_does_not_spoil_a_log_of_0_and_1(folder):
    (folder / "s.json").write_text(as_json(Setup(ReadOptions(correct_value="10"))))
    rate = printed("inspect", "log.csv", "--settings", "s.json")["correct_rate"]
    assert rate == pd.read_csv("log.csv")["correct"].mean()


def test_tune_and_scores_print_their_figures():
    tuned = printed("tune", "log.csv")
    assert tuned["rmse_default"] == printed("compare", "log.csv")["models"]["combined"]["rmse"]
    arguments = (
        "scores",
        "log.csv",
        "--scores",
        "scores.csv",
        "--test",
        "grade8",
        "--later",
        "grade10",
    )
    facts = printed(*arguments)
    assert facts["students"] == pd.read_csv("scores.csv")["grade8"].count()
    assert f"{facts['across_years']['r_test']:.3f}" in run(*arguments).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["compare", "absent.csv", "--out", "out"], "no file at absent.csv"),
        (["compare", CASES / "saved-by-excel.csv", "--out", "out"], "Too few students"),
        (["compare", "log.csv", "--cuts", "five"], "Write it as 5,50,95"),
        (["compare", CASES / "names.csv", "--paper", "--out", "out"], "Nothing is left"),
        (["inspect", CASES / "coded-one-two.csv", "--out", "clean.csv"], "--correct-value"),
        (["inspect", "log.csv", "--column", "pupil=x"], "is not a role"),
        (["inspect", "log.csv", "--out", "log.csv"], "one of the inputs"),
        (["inspect", "log.csv", "--out", "a.csv", "--excluded", "a.csv"], "same name"),
        (["fit", "log.csv", "--out", "./log.csv"], "one of the inputs"),
        (["predict", "log.csv", "log.csv", "--out", "p.csv"], "not JSON"),
        (
            [
                "scores",
                "log.csv",
                "--scores",
                "scores.csv",
                "--test",
                "grade8",
                "--out",
                "scores.csv",
            ],
            "one of the inputs",
        ),
        (["inspect", "log.csv", "--out", "clean.xlsx"], "End it in .csv or .parquet"),
        (["inspect", "log.csv", "--out", "a" * 300], "Cannot write"),
        (["inspect", "a" * 300], "no file at"),
        (["simulate", "--out", "new.csv", "--ability", "inf"], "from 0 to 5"),
        (["inspect", "log.csv", "--out", "new/../log.csv"], "one of the inputs"),
        (["inspect", "log.csv", "--encoding", "klingon"], "not an encoding"),
        (["inspect", "log.csv", "--time-unit", "h"], "s, ms or min"),
        (["inspect", "scores.csv"], "frtkt scores with --scores"),
        (["app", "absent.csv"], "no file at"),
    ],
)
def test_a_fault_exits_with_2_and_one_message_and_changes_no_file(folder, arguments, message):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    result = run(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    # A busy machine reports progress first, and a new one that it is compiling.
    (said,) = (line for line in result.stderr.splitlines() if not line.endswith(("...", COMPILING)))
    assert message in said
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_an_output_never_replaces_the_settings_file(folder):
    (folder / "s.json").write_text(text := as_json(Setup()))
    assert run("fit", "log.csv", "--settings", "s.json", "--out", "s.json").exit_code == 2
    assert (folder / "s.json").read_text() == text


def test_users_text_cannot_drive_the_terminal(folder):
    (folder / "odd.csv").write_text("student,skill,correct\na,\x1b[2J[bold]x,1\n" + "a,S,1\n" * 50)
    run("fit", "log.csv", "--out", "model.json")
    shown = run("predict", "model.json", "odd.csv", "--out", "p.csv").stdout
    assert r"\x1b[2J[bold]x" in shown and "\x1b" not in shown


@pytest.mark.slow
def test_the_fit_is_set_by_flags_and_a_named_column_is_kept(folder):
    rows = pd.read_csv("log.csv")
    rows.assign(School=rows.groupby("student").ngroup() % 2).to_csv("log.csv", index=False)
    flags = "--forget --max-slip 0.05 --fix learn=0,2 --fix ratios:guess=0.3 --prior-by School"
    run("compare", "log.csv", *flags.split(), "--out", "out")
    skills = pd.read_csv("out/skills.csv").set_index("skill")
    assert set(skills["learn"]) == {0.2} and skills["guess"]["Ratios"] == 0.3
    assert skills["slip"].max() == 0.05 and skills["forget"].min() > 0
    assert pd.read_csv("out/by_column.csv")["value"].tolist() == [0, 1] * 6
    assert "Prior differed by School" in (folder / "out" / "report.html").read_text("utf-8")

    run("fit", "log.csv", *flags.split(), "--models", "kt_problems", "--out", "model.json")
    run("predict", "model.json", "log.csv", "--out", "predicted.csv")
    assert {"kt_problems", "ratings", "ratings_time"} < set(pd.read_csv("predicted.csv"))
    run("predict", "model.json", "log.csv", "--out", "parts.csv", "--explain")
    assert pd.read_csv("parts.csv")["predicted"].equals(
        pd.read_csv("predicted.csv")["ratings_time"]
    )
    assert "gives no number" in run("fit", "log.csv", "--fix", "slip", "--out", "m.json").stderr


def test_a_class_gets_its_sheet_slips_and_grid(folder):
    quiz = CASES / "class" / "three-each.csv"
    assert "Reteach “Fractions” first" in run("class", quiz, "--out", "out").stdout
    table = pd.read_csv("out/mastery.csv")
    assert list(table)[:7] == ["student", "skill", "answers", "right", "chance", "band", "mastery"]
    assert (len(table), table["right"].sum()) == (24 * 6, pd.read_csv(quiz)["Correct"].sum())
    cells = set(pd.read_csv("out/grid.csv", index_col=0).loc["Pupil 24"])
    assert cells == {"0 of 3: Needs help", "0 of 3: Needs help (not met lately)"}
    slips = (folder / "out" / "class.html").read_text("utf-8").split('<section class="slip')[1:]
    assert [slip.count("Pupil") for slip in slips] == [1] * 24

    run("fit", "log.csv", "--out", "model.json")
    said = run("class", quiz, "--model", "model.json", "--hide-names", "--out", "other").stdout
    assert "knows 1 of the log's 6 skills. That is too few" in said
    assert sorted(pd.read_csv("other/mastery.csv")["chance"]) == sorted(table["chance"])
    assert not any(
        "Pupil" in text
        for text in (said, *(file.read_text("utf-8") for file in (folder / "other").iterdir()))
    )


def test_a_repeated_later_test_is_refused_and_repeated_strands_are_all_used():
    start = ("scores", "log.csv", "--scores", "scores.csv", "--test", "grade8")
    assert "more than once" in run(*start, "--later", "strand_ratio", "--later", "grade10").stderr
    facts = printed(*start, "--strands", "strand_ratio", "--strands", "strand_n*", "--by-month")
    assert set(facts["strands"]) == {"strand_ratio", "strand_number"}
    assert facts["by_month"][-1]["mad"] == facts["models"][facts["model_used"]]["mad"]


def test_the_results_of_a_comparison_serve_as_its_settings():
    run("compare", "log.csv", "--cuts", "40", "--folds", 3, "--out", "first")
    facts = printed("compare", "log.csv", "--settings", "first/results.json")
    assert (len(facts["table"]), facts["folds"]) == (2, 3)


def test_it_says_its_version():
    assert run("--version").stdout == f"frtkt {__version__}\n"


def test_a_class_is_shown_as_of_a_day_with_progress_since_another():
    weeks = [CASES / "progress" / f"week{n}.csv" for n in (1, 2)]
    command = ("class", *weeks, "--same-student", "Pupil Zoe=Pupil Zoë", "--out", "out")
    assert (
        "rose from 33% to 57% among the 11 who did both"
        in run(*command, "--since", "2026-09-15").stdout
    )
    assert pd.read_csv("out/progress.csv").iloc[0].tolist() == [
        "Pupil 01",
        "Fractions",
        0,
        1,
        "rose",
    ]
    assert "Reteach “Fractions” first: 34%" in run(*command, "--as-of", "2026-09-20").stdout
    assert set(pd.read_csv("out/mastery.csv")["last_answered"]) == {"2026-09-14"}
    assert "Give a day from 14 September 2026" in run(*command, "--as-of", "2026-01-01").stderr


def test_forward_tests_on_the_latest_answers():
    found = printed("compare", "log.csv", "--forward", 0.7, "--out", "out")
    assert found["settings"]["study"]["forward"] == 0.7
    assert len(pd.read_csv("out/predictions.csv")) == pytest.approx(0.3 * 4500, abs=5)


def test_from_a_replay_to_a_tutors_file(folder):
    found = printed("replay", "log.csv", "--parameters", "0.1,0.1,0.1,0.1", "--least", 2)
    assert found["sets"]["given"]["rmse"] > found["sets"]["fitted"]["rmse"]
    assert list(found["rules"][0]) == [
        "rule",
        "value",
        "skipped",
        "right_next",
        "reached",
        "median_answers",
    ]
    assert min(each["median_answers"] or 99 for each in found["rules"]) == 2
    run("parameters", "log.csv", "--format", "oatutor", "--out", "p.json", "--thresholds", "t.json")
    assert set(json.loads((folder / "t.json").read_text()).values()) == {0.95}
    assert (
        "p.json has 6 of the log's 6 skills"
        in run("replay", "log.csv", "--parameters", "p.json").stdout
    )
    assert "no format" in run("parameters", "log.csv", "--format", "xml", "--out", "p.xml").stderr
    assert not (folder / "p.xml").exists()


def test_four_numbers_for_parameters_do_not_stop_a_file_being_written_over(folder):
    (folder / "rules.csv").write_text("old")
    done = run("replay", "log.csv", "--parameters", "0.1,0.1,0.1,0.1", "--out", "rules.csv")
    assert done.exit_code == 0
    assert "skipped" in pd.read_csv("rules.csv")


def test_skills_and_problems_are_written_and_another_model_is_compared():
    found = printed("skills", "log.csv", "--against", "problem", "--out", "out")
    assert found["against"].keys() >= {"answers", "rmse", "rmse_other", "gain", "interval", "p"}
    assert {"prior", "flags", "slope", "curve", "stuck"} <= set(pd.read_csv("out/skills.csv"))
    assert len(pd.read_csv("out/problems.csv")) == found["problems"] == 90
    assert "--against" in run("inspect", "log.csv", "--kc-model", "A", "--kc-model", "B").stderr
    assert "No column is named" in run("skills", "log.csv", "--against", "nothing").stderr


@pytest.mark.parametrize(
    ("platform", "expected"),
    [
        ("linux", """--column 'student=Child (7B)' --value '5" & $x=right' --keep Élève"""),
        ("win32", """--column "student=Child (7B)" --value "5"" & $x=right" --keep Élève"""),
    ],
)
def test_a_remedy_is_quoted_for_the_users_shell(platform, expected, monkeypatch):
    monkeypatch.setattr(remedies.sys, "platform", platform)
    choice = {
        "columns": {"student": ("Child (7B)",)},
        "values": {'5" & $x': "right"},
        "keep": "Élève",
    }
    assert remedies.flags(choice) == expected


def test_a_class_too_large_for_a_sheet_leaves_no_earlier_sheet_with_names(tmp_path, monkeypatch):
    log, out = CASES / "term" / "week1.csv", tmp_path / "out"
    run("class", log, "--out", out)
    name = pd.read_csv(out / "mastery.csv")["student"][0]
    assert name in (out / "class.html").read_text("utf-8")
    monkeypatch.setattr("frtkt_core.report.class_sheet.MOST_STUDENTS", 1)
    run("class", log, "--hide-names", "--out", out)
    assert not [file for file in out.iterdir() if name in file.read_text("utf-8")]

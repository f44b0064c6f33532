"""Made-up files that can give a confident and wrong result."""

import subprocess
import sys

import pandas as pd
import pytest

from frtkt_core import InputError, ReadOptions, read_log, write_log
from tests.support import CASES, ROOT, as_guessed, column, questions

HERE = CASES / "reading"
EXAM = {"student": "id", "skill": "question", "correct": "score"}


def case(*names, **options):
    return read_log([HERE / name for name in names], ReadOptions(**options))


def facts(log, *names):
    return tuple(log.summary()[name] for name in names)


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("ms-without-unit.csv", {"time_unit": "ms"}, {"answers": 5, "median_seconds": 4.2}),
        ("date-only.csv", {}, {"answers": 3, "skills": 2}),
        ("bundle-no-problem.csv", {}, {"answers": 4, "correct_rate": 0.75}),
        ("bundle-no-problem.csv", {"columns": {"problem": "content_id"}}, {"answers": 4}),
        ("missing-answer-ids.csv", {}, {"answers": 5}),
        (
            "resubmissions.tsv",
            {"columns": EXAM, "attempt_rows": True},
            {"answers": 3, "correct_rate": 1 / 3},
        ),
        (
            "submissions.csv",
            {"columns": {"skill": "Zone title"}, "attempt_rows": True},
            {"answers": 3, "correct_rate": 1 / 3},
        ),
        (
            "no-response.csv",
            {"correct_value": "1"},
            {"answers": 3, "correct_rate": 2 / 3, "excluded": {"no_result": 2}},
        ),
        ("two-sheets.xlsx", {"sheet": ("Term1", "Term2")}, {"answers": 51, "timed": 1}),
        ("hidden-sheet.xlsx", {}, {"answers": 3}),
        ("bar-in-header.csv", {}, {"answers": 3}),
        ("log.ods", {}, {"answers": 3}),
        ("uuid-ids.parquet", {}, {"answers": 4, "students": 2}),
        ("unused-binary.parquet", {}, {"answers": 4}),
        ("unused-map.parquet", {}, {"answers": 2}),
        ("nan-id.parquet", {}, {"answers": 2, "excluded": {"no_student": 2}}),
        ("far-formatting.xlsx", {}, {"answers": 1}),
        ("open-response.csv", {}, {"answers": 1, "excluded": {"ungraded": 1}}),
    ],
)
def test_the_counts(name, options, expected):
    assert facts(case(name, **options), *expected) == tuple(expected.values())


@pytest.mark.parametrize(
    ("name", "columns", "topic", "likely"),
    [
        ("ms-without-unit.csv", {}, "time_unit", {"time_unit": "ms"}),
        ("resubmissions.tsv", EXAM, "retries", {"attempt_rows": True}),
        ("submissions.csv", {"skill": "Zone title"}, "retries", {"attempt_rows": True}),
        ("no-response.csv", {}, "correct_value", {"correct_value": "1"}),
        ("two-sheets.xlsx", {}, "sheet of two-sheets.xlsx", {"sheet": ("*",)}),
        ("year-first.csv", {}, "date order", {"year_first": True}),
    ],
)
def test_the_one_question(name, columns, topic, likely):
    asked = questions(name, reader=case, columns=columns)
    assert {topic: doubt.choices[doubt.likely] for topic, doubt in asked.items()} == {topic: likely}


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("stray-quotes.csv", "row 2: a quotation mark"),
        ("two-exports.csv", "row 42: this is a second header"),
        ("far-cells.xlsx", "stray cell far from the table"),
    ],
)
def test_the_refusal(name, message):
    with pytest.raises(InputError, match=message):
        case(name)


@pytest.mark.parametrize(
    ("name", "options", "problems"),
    [
        ("date-and-time.csv", {"columns": {"time_of_day": "Time"}}, ["p1", "p2"]),
        ("year-first.csv", {"year_first": True}, ["p0", "p1", "p2"]),
        ("zone-names.csv", {}, ["p0", "p1"]),
        ("mixed-epochs.csv", {}, ["p0", "p1", "p2"]),
    ],
)
def test_the_order(name, options, problems):
    assert column(case(name, **options), "problem") == problems


def test_unfamiliar_headers_take_one_round_of_questions():
    asked = questions("unfamiliar-headers.csv", reader=case)
    unselected = [topic for topic, doubt in asked.items() if not doubt.likely]
    assert unselected == ["student", "skill", "correct_value", "response_time"]
    assert {topic: doubt.likely or doubt.guess for topic, doubt in asked.items()} == {
        "student": "Schüler",
        "skill": "Fähigkeit",
        "correct": "Punkte",
        "correct_value": "10",
        "timestamp": "Zeitpunkt",
        "response_time": "Antwortzeit",
        "problem": "Aufgabe",
        "time_unit": "Milliseconds",
    }
    assert asked["problem"].cells("Aufgabe") == ("a3", "a2", "a1")
    log = as_guessed(HERE / "unfamiliar-headers.csv")
    assert facts(log, "answers", "correct_rate", "median_seconds") == (5, 0.6, 15)
    assert column(log, "problem")[:3] == ["a1", "a2", "a3"]


def test_a_list_of_tags_is_a_joint_skill():
    log = case("tag-lists.csv", columns={"skill": "tags"})
    assert list(log.skills) == ["7", "7 + 9"]
    assert facts(log, "answers", "correct_rate", "median_seconds") == (5, 0.6, 18)


def test_a_workbook_in_an_archive_is_read_too():
    inputs = case("csv-and-workbook.zip", accept=("separate-logs",)).audit.inputs
    assert [(each.name.partition("/")[2], each.rows) for each in inputs] == [
        ("a.csv", 600),
        ("b.xlsx", 7),
    ]


def test_a_sheet_that_is_not_read_is_listed():
    assert [(each.name, each.why) for each in case("hidden-sheet.xlsx").audit.unused] == [
        ("hidden-sheet.xlsx/old", "a hidden sheet")
    ]


def test_ids_written_as_decimals_in_one_file_are_the_same_students():
    assert list(case("ids-whole.csv", "ids-decimal.csv").students) == ["1", "2"]


def test_one_files_dates_settle_the_others():
    stamps = case("march.csv", "april.csv").answers["timestamp"]
    assert stamps.dt.strftime("%d %b").tolist() == ["20 Mar", "25 Mar", "05 Apr", "06 Apr"]


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_clean_log_leaves_a_doubtful_date_open(tmp_path, suffix):
    write_log(case("april.csv"), clean := tmp_path / f"clean.{suffix}")
    written = pd.read_csv(clean) if suffix == "csv" else pd.read_parquet(clean)
    assert written["timestamp"].tolist() == ["04/05/2026 09:00:00", "04/06/2026 09:00:00"]
    assert read_log(clean, ReadOptions(day_first=True)).answers["timestamp"].dt.month.tolist() == [
        5,
        6,
    ]


def test_a_code_page_is_named_with_a_sample():
    log = case("cyrillic.csv")
    assert (list(log.students), log.audit.inputs[0].encoding) == (["Иван", "Пётр"], "cp1251")
    (note,) = case("mixed-encodings.csv").audit.private_notes
    assert "cp1252" in note and "JosÃ©" in note
    with pytest.raises(InputError, match="row 52: this is not utf-8"):
        case("mixed-encodings.csv", encoding="utf-8")


@pytest.mark.skipif(sys.platform != "linux", reason="It reads the peak from /proc.")
def test_far_cells_are_refused_without_being_loaded():
    script = """
import contextlib, sys, frtkt_core
with contextlib.suppress(frtkt_core.InputError):
    frtkt_core.read_log(sys.argv[1])
print(next(line for line in open("/proc/self/status") if "VmHWM" in line).split()[1])
"""
    command = [sys.executable, "-c", script, HERE / "far-cells.xlsx"]
    assert int(subprocess.check_output(command, cwd=ROOT)) < 500_000

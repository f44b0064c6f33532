"""Files that were once misread. Each figure was counted from the file, apart from frtkt."""

import pytest

from frtkt_core import InputError, ReadOptions, read_log
from frtkt_core.saved import load_plan
from tests.support import CASES, questions, read, uploads

HERE = CASES / "misread"


def files(name):
    return sorted((HERE / name).iterdir()) if (HERE / name).is_dir() else [HERE / name]


def counts(log):
    return {
        "answers": len(log),
        "students": len(log.students),
        "right": log.correct.sum(),
        "median": round(float(log.answers["response_time"].median()), 3)
        if log.timed.any()
        else None,
    }


def read_taking(name, answers):
    """Each question takes its answer in `answers`, or else must have a likely one."""
    options = ReadOptions()
    while True:
        try:
            return read_log(files(name), options)
        except InputError as question:
            picked = [d.choices[answers.get(d.topic, d.likely)] for d in question.doubts]
            options = options.answered(*picked)


HMM = {
    "student": "(column 2)",
    "skill": "(column 4)",
    "correct": "(column 1)",
    "correct_value": "1",
}
SPANISH = {"student": "Alumno", "skill": "Habilidad", "correct_value": "10"}
SPANISH |= {"response_time": "Tiempo (ms)"}
AWAY = {"row absent-as-zeros.csv:3": "A student who was absent"}


@pytest.mark.parametrize(
    ("name", "answers", "expected"),
    [
        ("candidate.csv", {}, {"answers": 180, "students": 12}),
        ("long-ids.jsonl", {}, {"answers": 120, "students": 20, "right": 72}),
        ("spanish.csv", SPANISH, {"answers": 120, "students": 4}),
        ("subject-number", {"skill": "format"}, {"answers": 288, "students": 12, "right": 228}),
        ("possible-and-earned.csv", {}, {"answers": 19, "right": 10}),
        ("one-is-right.txt", HMM, {"answers": 40, "right": 25}),
        ("gap-is-no-response-time.csv", {}, {"answers": 32, "right": 23, "median": None}),
        ("ms-a-file-each", {}, {"answers": 120, "right": 101, "median": 1.258}),
        ("sent-twice.csv", {}, {"answers": 40, "right": 24}),
        ("chosen-and-scored.csv", {}, {"answers": 48, "right": 28}),
        ("absent-as-zeros.csv", AWAY, {"answers": 20, "right": 13}),
    ],
)
def test_the_answers_give_the_right_log(name, answers, expected):
    assert expected.items() <= counts(read_taking(name, answers)).items()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("step-counter.csv", {"answers": 120, "right": 86}),
        ("canvas-gradebook.csv", {"answers": 17, "students": 6}),
        ("qualtrics.csv", {"answers": 40, "right": 23, "median": pytest.approx(19.96, abs=0.005)}),
        ("unlabelled-out-of.csv", {"answers": 24}),
        ("items-as-rows.csv", {"answers": 49, "students": 12, "right": 30}),
        ("sparse-bank.csv", {"answers": 264, "right": 156}),
        ("whole-rows-dimension.xlsx", {"answers": 24, "right": 14}),
        ("shared-label.dta", {"answers": 120, "students": 20, "right": 69}),
    ],
)
def test_no_question_is_needed(name, expected):
    found = counts(read_log(HERE / name))
    assert {name: found[name] for name in expected} == expected


def test_full_marks():
    canvas = read_log(HERE / "canvas-gradebook.csv").answers
    assert canvas[["points", "max_points"]].sum().tolist() == [158, 205]
    assert set(read_log(HERE / "unlabelled-out-of.csv").answers["max_points"]) == {4, 6, 10}


def test_which_of_1_and_2_is_right_is_not_guessed_without_a_header():
    assert questions(HERE / "one-is-right.txt", reader=read_log)["correct_value"].likely is None


def test_a_column_that_was_given_a_role_is_not_the_likely_answer_for_another():
    options = ReadOptions({"student": "Alumno"})
    asked = questions(HERE / "spanish.csv", options, reader=read_log)
    assert "Alumno" not in [each.likely for each in asked.values()]


def test_a_key_may_be_one_column():
    log = read_log(HERE / "letters.csv", join=HERE / "letters-key.csv")
    assert (len(log), log.correct.sum()) == (40, 27)


@pytest.mark.parametrize("name", ["quiz.csv", "quiz-one-mark-fixed.csv"])
@pytest.mark.parametrize("more", [{}, {"accept": "all-right"}])
def test_a_plan_that_was_edited_by_hand_outlasts_a_corrected_mark(name, more):
    options = load_plan(HERE / "edited-plan" / "quiz-plan.json").answered(more)
    log = read_log(HERE / "edited-plan" / name, options)
    assert (len(log.students), len(log.skills)) == (4, 2)


def test_a_plan_that_fits_no_file_is_refused():
    with pytest.raises(InputError, match="fits none of these files"):
        read_log(HERE / "candidate.csv", load_plan(HERE / "edited-plan" / "quiz-plan.json"))


def test_the_audit_says_that_an_id_in_two_files_is_one_student():
    top = "student,skill,correct\n"
    log = read_log(uploads(a=f"{top}1,S,1\n2,S,0", b=f"{top}1,S,0\n3,S,1"))
    assert any("taken as the same student: 1 " in note for note in log.audit.notes)


def test_a_count_of_tries_is_not_the_first_guess_at_the_results():
    rows = [f"s{n % 3},S,{1 + (n % 7 == 0)},{n % 2}" for n in range(21)]
    assert questions("\n".join(["user,kc,try,ok", *rows]))["correct"].guess == "ok"


def test_a_given_answer_is_compared_with_an_expected_one():
    log = read("Pupil,Topic,Given answer,Expected answer\na,S,6,6\na,S,40,39\n")
    assert log.correct.tolist() == [1, 0]


def test_trials_that_start_again_in_each_session_are_asked_about_only_if_out_of_order():
    rows = [f"{who},{n // 3 + 1},{n % 3 + 1},S{n},{n % 2}" for who in "ab" for n in range(6)]
    header = "student,session,trial,skill,correct\n"
    assert len(read(header + "\n".join(rows))) == 12
    text = header + "\n".join(rows[::2] + rows[1::2])
    choice = questions(text)["use of trial"].choices["Go by them"]
    assert read(text, **choice).answers["skill"].tolist() == [f"S{n}" for n in range(6)] * 2

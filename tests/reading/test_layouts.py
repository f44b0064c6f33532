"""Made-up rows in each vendor's layout."""

import io

import pandas as pd
import pytest

from frtkt_core import Question, read_log
from frtkt_core.log.export import clean_table
from frtkt_core.reading import Upload
from tests.support import column, read

STEPS = """Anon Student Id|Problem Name|Step Name|Step Start Time|First Transaction Time|\
Step Duration (sec)|First Attempt|Hints|KC (Single-KC)|KC (Fine)|KC (Coarse)
a|P1|x|2026-03-13 10:00:00|2026-03-13 10:00:07|50|hint|2|All|Sub~~Add|Sums
a|P1|y|.|2026-03-13 10:01:00|.|correct|0|All|Add|Sums
a|P2|x|2026-03-13 10:02:00|2026-03-13 10:02:30|30|incorrect|0|All|.|Sums
""".replace("|", "\t")


def rows(log, *names):
    return list(zip(*(column(log, name) for name in names), strict=True))


def test_assistments_2009_orders_by_order_id_and_falls_back_on_the_skill_id():
    log = read(
        "order_id,user_id,problem_id,original,correct,attempt_count,ms_first_response,skill_id,skill_name,answer_id\n"
        "20,1,7,1,0,2,4000,5,,9\n10,1,7,1,0,1,2500,4,Café,9\n".encode("cp1252")
    )
    assert log.audit.inputs[0].layout == "ASSISTments 2009"
    assert rows(log, "skill", "response_time", "attempts") == [("Café", 2.5, 1), ("5", 4, 2)]


def test_assistments_2012_has_line_breaks_in_cells_and_partial_credit():
    log = read(
        "problem_log_id,skill,problem_id,user_id,start_time,original,correct,actions,ms_first_response\n"
        '1,Area,7,1,2012-10-02 09:00:00,1,0.75,"- start\n- hint\n",9000\n'
        '2,Area,8,1,2012-10-01 09:00:00,1,1,"- start\n",3000\n'
    )
    assert log.audit.inputs[0].layout == "ASSISTments 2012"
    assert rows(log, "problem", "correct", "response_time") == [("8", 1, 3), ("7", 0, 9)]


def test_assistments_2017_has_a_row_per_attempt():
    log = read(
        "ITEST_id,skill,problemId,startTime,timeTaken,correct,original,hintCount,hintTotal,attemptCount\n8,area,1,1096470301,49,0,1,0,3,1\n8,area,1,1096470350,4,1,1,2,3,2\n8,area,2,1096470360,6,1,0,0,0,1\n8,noskill,3,1096470370,6,1,1,0,0,1\n"
    )
    assert rows(log, "correct", "response_time", "hints", "attempts") == [(0, 49, 2, 2)]
    assert log.audit.excluded == {"retry": 1, "scaffolding": 1, "no_skill": 1}
    assert "hintTotal" in log.audit.unused_columns  # it counts hints asked for, not those on offer


def test_an_export_that_went_through_r():
    log = read(
        "Anon.Student.Id,Problem.Name,Step.Name,Attempt.At.Step,Outcome,Class,"
        "KC..Default.,KC.Category..Default.,KC..Default..1\n"
        "a,P,x,1,CORRECT,NA,Sub,Sums,Add\na,P,y,1,CORRECT,NA,Sub,Sums,NA\n"
    )
    assert rows(log, "skill", "class") == [("Add + Sub", None), ("Sub", None)]


def test_datashop_steps_are_timed_to_the_first_transaction():
    log = read(STEPS)
    assert log.audit.inputs[0].kc_model == "Fine"
    assert rows(log, "skill", "problem", "correct", "response_time") == [
        ("Add + Sub", "P1 / x", 0, 7),
        ("Add", "P1 / y", 1, None),
    ]
    assert column(read(STEPS, kc_model="Coarse"), "skill") == ["Sums"] * 3


@pytest.mark.parametrize(
    "text",
    [
        STEPS.replace(":00\t", "\t").replace(":07\t", "\t").replace(":30\t", "\t"),
        STEPS.replace("Step Start Time", "Other"),
    ],
    ids=["cut to minutes", "no start"],
)
def test_a_steps_duration_includes_retries_and_is_used_only_if_asked(text):
    log = read(text)
    assert not log.timed.any()
    assert any("includes retries" in note for note in log.audit.notes)
    assert read(text, columns={"response_time": "Step Duration (sec)"}).seconds[0] == 50


@pytest.mark.parametrize("timed", [True, False])
@pytest.mark.parametrize("repeat", ["sample", "skill"])
def test_a_step_that_is_listed_twice_is_one_answer(repeat, timed):
    plain = pd.read_csv(io.StringIO(STEPS), sep="\t").assign(**{"Problem View": 1})
    plain = pd.concat([plain, plain[1:2].assign(**{"Problem View": 2})])
    if not timed:
        plain = plain.drop(columns=[name for name in plain if "Time" in name])
    if repeat == "sample":
        twice = pd.concat([plain.assign(Sample="All"), plain.assign(Sample="Some")])
    else:
        twice = plain.assign(**{"KC (Fine)": plain["KC (Fine)"].str.split("~~")}).explode(
            "KC (Fine)"
        )
    assert rows(read_log(twice), "skill", "problem", "correct") == [
        ("Add + Sub", "P1 / x", 0),
        ("Add", "P1 / y", 1),
        ("Add", "P1 / y", 1),
    ]


@pytest.mark.parametrize("samples", [1, 2])
def test_a_transaction_is_a_hint_or_an_attempt(samples):
    step = pd.DataFrame(
        {
            "Anon Student Id": "a",
            "Time": pd.date_range("2026-03-13 10:00:05", periods=5, freq="7s"),
            "Problem Name": "P",
            "Step Name": "x",
            "Attempt At Step": [1, 2, 3, 4, 5],
            "Outcome": ["HINT", "INCORRECT", "HINT", "HINT", "CORRECT"],
            "Help Level": [1, 0, 1, 2, 0],
            "Total Num Hints": [3, 0, 3, 3, 0],
            "KC (Default)": "Add",
        }
    )
    log = read_log(pd.concat([step] * samples))
    assert rows(log, "correct", "hints", "attempts") == [(0, 3, 2)]
    assert not log.has("hints_available")


def test_datashop_transactions_keep_first_attempts_and_join_repeated_kc_columns():
    log = read(
        "Anon Student Id|Time|Duration (sec)|Problem Name|Step Name|Attempt At Step|Outcome|KC "
        "(Default)|KC (Default)\na|2026-03-13 10:00:00|9|P|x|1|HINT|Sub|Add\na|2026-03-13 "
        "10:00:09|3|P|x|2|CORRECT|Sub|Add\na|2026-03-13 10:00:12|1|P||||.|\n"
        "a|2026-03-13 10:00:20|.|P|y|1|CORRECT|Add|\n".replace("|", "\t")
    )
    assert rows(log, "skill", "correct", "response_time") == [("Add + Sub", 0, 9), ("Add", 1, None)]
    assert log.audit.excluded == {"retry": 1, "not_an_attempt": 1}


TRANSACTIONS = pd.DataFrame(
    {
        "Anon Student Id": "a",
        "Time": ["2015-11-02 19:50:06", "2015-11-02 19:49:38"],
        "Duration (sec)": [28, 32],
        "Problem Name": "P",
        "Step Name": "x",
        "Outcome": ["CORRECT", "INCORRECT"],
        "KC (Default)": ["Mean", "Variance"],
    }
)


def test_transactions_with_no_attempt_numbers_keep_their_times_and_order():
    assert read_log(TRANSACTIONS).seconds.tolist() == [32, 28]
    with pytest.raises(Question, match="would change their order"):
        read_log(TRANSACTIONS.rename(columns={"Time": "Answered"}))


def test_a_vendors_problems_stay_shared_by_its_skills_in_the_clean_log():
    assert list(read_log(clean_table(read_log(TRANSACTIONS))).problems) == ["P / x"]


def test_the_columns_that_give_the_order_are_named_alike_in_every_run():
    junyi = Upload("a.csv", b"uuid,ucid,is_correct,problem_number\na,S,1,1\n")
    log = read_log([junyi, Upload("b.csv", b"user_id,log_id,sequence_id,correct\na,1,S,0\n")])
    assert 'of "log_id", then "problem_number", then' in log.audit.notes[0]

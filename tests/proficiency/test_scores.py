import numpy as np
import pytest

from frtkt_core import InputError, ScoreSettings, predict_scores
from frtkt_core.proficiency.scores import read_scores
from frtkt_core.reading import Upload
from tests.support import CASES, simulated

LOG = simulated(20)
ROWS = "".join(f"S{i:02},{i + 0.5}\n" for i in range(1, 16))


def scores(text, **settings):
    data = text.encode() if isinstance(text, str) else text
    return Upload("scores.csv", data), ScoreSettings(**{"test": "grade8", **settings})


def test_two_different_scores_for_one_student_are_an_error_that_names_them():
    with pytest.raises(InputError, match=r'"s4".*28 and 35'):
        predict_scores(LOG, CASES / "scores.csv", ScoreSettings(test="grade8"))


def test_a_repeat_counts_once_and_codes_and_words_are_no_score():
    found = read_scores(*scores((CASES / "scores.csv").read_text().replace("s4,35", "")))
    assert found.test.fillna(-1).to_dict() == {"s1": 41, "s2": -1, "s3": -1, "s4": 28}
    assert '"absent" is not a number' in found.notes[0]


@pytest.mark.parametrize(
    "text",
    [
        ("Spring results\n\nPupil ID;Grade8\n" + ROWS.replace(",", ";").replace(".", ",")).encode(
            "cp1252"
        ),
        ("ID\tgrade8\t\r\n" + ROWS.replace(",", "\t ").replace("\n", "%\t\r\n")).encode("utf-16"),
        "student,grade8\n" + ROWS + "S16,-999.0\nS17,\n,\nstudent,grade8\n",
    ],
)
def test_scores_as_people_save_them(text):
    assert read_scores(*scores(text)).test.dropna().tolist() == list(np.arange(1.5, 16))


def test_who_matched_is_reported_on_each_side():
    text = "student,grade8\n" + ROWS.replace("S01", "s01") + "S16,-999\nS17,X\nNew,30\n"
    result = predict_scores(LOG, *scores(text, missing=("-999", "x")))
    assert result.to_dict()["unmatched"]["not_in_log"] == ["New"]
    matching = result.matching
    assert matching.counts() == {
        "matched": 15,
        "without_score": 2,
        "not_in_file": 3,
        "not_in_log": 1,
    }
    assert matching.unmatched()["student"].tolist() == ["S16", "S17", "S18", "S19", "S20", "New"]


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("student,grade8\n" + ROWS.replace("S", "T"), {}, 'No student.*"T01".*"S01"'),
        ("student,grade8\n" + "".join(f"S{i:02},7\n" for i in range(1, 16)), {}, "same score, 7"),
        ("student,grade8\nS01,3\nS02,4\n", {}, "Too few students: 2"),
        ("student,grade8\nS01,-999\n", {}, "Too few students: 0"),
        ("student,grade8\n", {}, "header but no scores"),
        ("student,grade8\nS01,Proficient\n", {}, "column of points"),
        ("student,grade8\nS01,3,5\n", {}, "row 2: there are more cells"),
        ("who,grade8\n" + ROWS, {}, "holds the student ids"),
        ("grade8\n3\n4\n", {}, "has no column of student ids"),
        ("student,maths\n" + ROWS, {}, 'no column "grade8".*"maths"'),
        ("student,grade8,grade10\n" + ROWS, {"test": None}, "is the test"),
        ("student,grade8\n" + ROWS, {"later": "grade8"}, "chosen twice"),
        ("student,grade8\n" + ROWS, {"maximum": 10}, "row 11.*10.5 is not from 0 to 10"),
        ("student,grade8\n" + ROWS, {"until": "31/5/26"}, "2026-05-31"),
    ],
)
def test_unusable_scores_get_their_cause(text, settings, message):
    with pytest.raises(InputError, match=message):
        predict_scores(LOG, *scores(text, **settings))


def test_a_bare_code_for_no_score_is_one_code():
    file = Upload("s.csv", b"student,test\na,9\nb,-999\n")
    scores = read_scores(file, ScoreSettings("test", missing="-999")).test
    assert scores.dropna().to_dict() == {"a": 9}

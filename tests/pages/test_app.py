"""Opening, replacing and closing logs on the pages."""

import gc
import weakref

import pytest

import frtkt_core as frtkt
from frtkt_core.reading import Upload
from frtkt_core.saved import as_json
from frtkt_core.ui.visit import Visit
from frtkt_core.workspace.files import Files
from frtkt_core.workspace.work import Work
from tests.classroom.test_marks import BOOK
from tests.pages.driver import User
from tests.support import CASES, ROOT, simulated

QUIZ, READING = CASES / "class" / "five-each.csv", CASES / "reading"


def test_a_log_that_was_replaced_is_let_go():
    user, logs = User(), []
    for name in ("names.csv", "retries.csv", "multi-skill.csv"):
        assert name in user.upload("Upload a log", CASES / name).sidebar
        logs.append(weakref.ref(user.visit.data.log))
    gc.collect()
    assert logs[0]() is None


def test_a_visit_at_rest_holds_its_files_alone_and_wakes_with_the_same_log():
    file = Upload("names.csv", (CASES / "names.csv").read_bytes())
    work = Work(Files((file,)))
    visit = Visit(work, work.files.read(), hide_names=True)
    log, alias = weakref.ref(visit.data.log), visit.name(visit.data.log.students[0])
    visit.study.compare()
    visit.rest()
    gc.collect()
    assert log() is None and len(file.data) <= visit.size < len(file.data) + 1000
    assert (len(visit.data.log), visit.name(visit.data.log.students[0])) == (8, alias)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["names.csv", "saved-by-excel.csv", "part-marks.csv"])
def test_every_tab_copes_with_a_tiny_log(name):
    file = (name, BOOK.encode()) if name == "part-marks.csv" else CASES / name
    user, seen = User().upload("Upload a log", file), set()
    for page, tab in user.every_tab():
        assert name in user.sidebar and f"frtkt {page}" in user.main
        seen.add(tab)
    assert seen >= {"Audit", "Fit settings", "One student"}


def test_a_file_uploaded_again_changes_nothing_and_adding_is_for_one_upload():
    user = User().upload("Upload a log", QUIZ).upload("More answers", QUIZ.with_stem("three-each"))
    both = user.visit.work.files
    user.upload("Upload a log", QUIZ).sees("already in this log")
    assert user.visit.work.files is both and len(both.sources) == 2
    user.upload("Upload a log", CASES / "names.csv").sees("8 answers by 3")
    user.press("Close this log").sees("60,000 answers").press("Undo").sees("8 answers by 3")
    assert user.press("Undo").visit.work.files is both


def test_a_file_that_cannot_be_read_leaves_the_log_in_place():
    user = User().upload("Upload a log", CASES / "names.csv")
    for content, message in (
        (b"", "is empty"),
        (b"student,skill,correct\n", "no rows"),
        (b"student,skill\na,b\n", "it has only"),
        (bytes(range(256)), "binary file"),
    ):
        user.upload("Upload a log", ("bad.csv", content))
        user.sees(message, "The other pages still show: names.csv")


def test_undo_takes_back_an_answer_and_not_the_file_that_asked():
    user = User().upload("Upload a log", READING / "ms-without-unit.csv").press("Use this answer")
    user.sees("Takes back: Answered the questions")
    user.press("Undo").sees("has 1 question for you", "What is its unit?")


def test_a_replaced_log_comes_back_with_its_answers_and_its_test_log():
    user = User().upload("Upload a log", READING / "ms-without-unit.csv").press("Use this answer")
    user.tab("Study design").upload("Or test on", READING / "ids-decimal.csv").tab("Audit")
    user.sees('Training log "ms-without-unit.csv": 5 answers', 'Test log "ids-decimal.csv": 3 rows')
    user.upload("Upload a log", ROOT / "tests/saved/settings-1.json").sees("under Save and load")
    user.upload("Upload a log", READING / "log.ods")
    user.sees("Replaced ms-without-unit.csv and its test log").press("Undo").tab("Audit")
    user.sees("times in milliseconds", "Test log: 3 rows gave 2 answers")


def test_a_mark_book_goes_to_the_class_page_without_a_question():
    user = User().upload("Upload a log", CASES / "shapes" / "mark-book.xlsx")
    user.sees("714 answers by 24 students on 6 skills").go("Class").sees("Fractions", "Pupil 24")


def test_a_side_table_is_joined_and_removed_beside_the_sheet():
    arms = ("arms.csv", b"student,arm\n007,x\n7,y\nNA,x\n")
    user = User().upload("Upload a log", CASES / "names.csv").upload("Join a side table", arms)
    user.tab("Audit").sees("matches 3 of the log's 3 students").tab("Your sheet").press("Remove")
    assert "matches" not in user.tab("Audit").main


def test_a_model_of_other_skills_is_not_used_and_can_be_dropped():
    model = ("model.json", as_json(frtkt.fit_model(simulated())).encode())
    user = User().tab("Save and load").upload("Load a model", model).upload("Upload a log", QUIZ)
    user.go("Class").sees("knows 1 of the log's 6", "too few")
    assert "too few" not in user.press("Stop using the saved model").main

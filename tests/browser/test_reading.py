"""Questions about a file, changing an answer, and going back."""

import pytest

from tests.support import CASES

HERE, SHAPES = CASES / "reading", CASES / "shapes"


def test_all_questions_come_at_once_and_an_answer_can_be_changed(visitor):
    user = visitor("data").upload("Upload a log", HERE / "unfamiliar-headers.csv")
    user.sees("8 questions", "It holds: 8000 · 21000 · 30000").press("Use these answers")
    user.mark("Role of Schüler", "Student").mark("Role of Fähigkeit", "Skill")
    user.mark("Role of Antwortzeit", "Response time").sees("1 question")
    user.choose("Answer 1", "10").press("Use this answer").sees("5 answers by 2", "of 15.0 s")
    user.mark("Unit of times", "Seconds").sees("median of 15,000.0 s")
    user.mark("Unit of times", "Milliseconds").sees("median of 15.0 s")
    user.tab("Audit").sees("times in milliseconds", "ProblemAufgabe")


def test_a_row_a_column_and_a_value_are_corrected_on_the_sheet_and_stay_so(visitor, tmp_path):
    book = "Name,Q1,Q2,Q3,Q4\nAl,1,0,E,1\n<b>Bo</b>,0,1,1,1\nCy,0,0,0,0\nHope,1,1,0,1\n"
    (tmp_path / "book.csv").write_text(book)
    (tmp_path / "next.csv").write_text(book.replace("Cy", "Di").replace("Al,1,0", "Al,1,1"))
    user = visitor("data").upload("Upload a log", tmp_path / "book.csv")
    user.sees("15 answers, 8 right: 4 students", "<b>Bo</b>")
    user.mark("Row 5", "Left out").sees("11 answers, 5 right: 3 students")
    user.mark("Role of Q4", "Left out").sees("8 answers, 3 right")
    user.mark("e", "Wrong").sees("9 answers, 3 right").press("Undo").sees("8 answers, 3 right")
    user.mark("e", "Right").sees("9 answers, 4 right")
    user.type("Topic of Q1", "Area", then="Tab").page.keyboard.type("Area\n")
    corrected = "9 answers, 4 right: 3 students, 3 problems, 2 skills"
    user.sees(corrected).page.reload()
    (tmp_path / "p.frtkt").write_bytes(
        user.sees(corrected).tab("Save and load").download("Save project").read_bytes()
    )
    user = visitor("data").upload("Upload a log", tmp_path / "p.frtkt").sees(corrected)
    user.upload("Upload a log", tmp_path / "next.csv").sees("15 answers, 9 right")
    user.press("Read it the same way").sees("9 answers, 5 right: 3 students, 3 problems, 2 skills")
    assert "Hope" not in user.flip("Hide names").main.inner_text()


def test_a_topic_a_total_and_the_headers_row_are_corrected_by_keyboard_alone(visitor, tmp_path):
    book = "Name,Q1,Q2,Q3\nChild,Sums,Shapes,Times\nAl,1,0,1\nBo,0,1,1\nCy,1,1,0\n"
    (tmp_path / "book.csv").write_text(book)
    user = visitor("data").upload("Upload a log", tmp_path / "book.csv")
    user.tab_to("Header's row").keys("2").sees(
        "9 answers, 6 right: 3 students, 3 problems, 1 skill"
    )
    user.tab_to("Topic of Shapes").keys("Area").sees("3 problems, 2 skills")
    user.tab_to("Full marks of Times").keys("2").sees("9 answers, 4 counted as right")


@pytest.fixture
def with_a_book(visitor, tmp_path):
    (tmp_path / "book.csv").write_text("Name,Q1,Q2,Q3\nAl,1,0,1\nBo,0,1,1\nCy,1,1,0\n")
    return visitor("data").upload("Upload a log", tmp_path / "book.csv").sees("1 skill")


def test_a_topic_is_kept_once_tab_has_left_its_box(with_a_book):
    with_a_book.type("Topic of Q1", "Area", then="Tab").sees("2 skills").page.reload()
    with_a_book.sees("2 skills")


def test_a_topic_is_kept_though_a_tap_on_a_link_ends_its_typing(with_a_book):
    page = with_a_book.tab_to("Topic of Q1").page
    page.keyboard.type("Area")
    page.get_by_role("link", name="See who needs help").click()
    page.wait_for_url("**/class*")
    with_a_book.settle().sees("Area")


def test_a_header_that_raises_questions_is_set_back_from_the_same_box(with_a_book):
    with_a_book.tab_to("Header's row").keys("3").sees("question")
    with_a_book.keys("1").sees("9 answers, 6 right: 3 students")


def test_the_sheet_opens_though_its_tab_arrives_after_the_row_of_tabs(visitor):
    user = visitor("data").stall_after("data tabs").upload("Upload a log", SHAPES / "moodle.csv")
    assert user.page.get_by_role("tab", selected=True).inner_text() == "Your sheet"


def test_scores_that_are_given_as_a_log_do_not_replace_the_open_one(visitor, tmp_path):
    scores = "student,mathPre,mathPost,item_1,item_2\na,2,7,1,1\nb,8,9,0,1\nc,5,4,1,0\n"
    (tmp_path / "scores.csv").write_text(scores)
    user = visitor("data").upload("Upload a log", CASES / "names.csv")
    user.upload("Upload a log", tmp_path / "scores.csv")
    user.sees("looks like test scores", "The other pages still show: names.csv")


def test_a_quiz_gets_its_topics_and_a_log_its_side_table(visitor):
    user = visitor("data").upload("Upload a log", SHAPES / "moodle.csv")
    user.type("Topic of Q. 2", "Ratios").sees("on 2 skills")
    user.upload("Upload a log", *(SHAPES / "ednet" / name for name in ("u1.csv", "u2.csv")))
    user.sees("Join EdNet's").upload("Join a side table", SHAPES / "ednet/questions.csv").tab(
        "Audit"
    )
    user.sees("5 answers by 2 students", "matches 3 of the log's 3 problems").flip("Hide names")
    assert "u2.csv" not in user.page.content()

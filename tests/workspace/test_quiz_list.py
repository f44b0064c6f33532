"""The Class page depends on the list of quizzes, and not on how the teacher came to it."""

from dataclasses import replace
from datetime import date

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from frtkt_core import Classroom, fit_model, read_log
from frtkt_core.classroom import TrackRecord
from frtkt_core.reading import Upload
from frtkt_core.reading.edits import Edit
from frtkt_core.report.class_sheet import sheet_html
from frtkt_core.saved import Setup
from frtkt_core.workspace.files import Files
from frtkt_core.workspace.project import Project, open_project, project_bytes
from frtkt_core.workspace.quiz_list import QuizList
from tests.support import ROOT

CLASSES = {
    "7A": ["Ada Alder", "Bo Heath", "Cal Oak", "Dee Birch", "Eli Isle", "Fay Pine"],
    "7B": ["Gus Cedar", "Hal Jay", "Ivy Reed", "Jo Dale", "Kit Knoll", "Bo Heath"],
}
QUIZZES = [f"{group} week{n}" for n in (1, 2, 3) for group in CLASSES][:5]


def quiz(name, version=0):
    """Each version has one mark changed. The second week has no topics."""
    marks = np.random.default_rng(QUIZZES.index(name)).integers(3, size=(6, 8)).astype(str)
    marks[0, 0], marks[1, 7] = str(version), ""
    rows = (
        f"{child},{','.join(row)}\n" for child, row in zip(CLASSES[name[:2]], marks, strict=True)
    )
    topics = "" if name.endswith("2") else "Topic,Ratio,,,,Area,,,\n"
    text = f"Name,{','.join(f'Q{n} /2' for n in range(1, 9))}\n{topics}{''.join(rows)}"
    return Upload(f"{name}.csv", text.encode())


MODEL = fit_model(read_log([*map(quiz, QUIZZES)]))


def page(log):
    room = Classroom.of(log, MODEL)
    sheet = sheet_html(room, TrackRecord.of(MODEL, log), "")
    return sheet, room.mastery.drop(columns=["chance", "mastery"]).to_csv(), room.term.to_csv()


def row_of(listed, name):
    return next(at for at, each in enumerate(listed.rows) if each.quiz.name == name)


def reopened(data):
    saved = project_bytes(Project(data.files, Setup(data.options)), data)
    return open_project(Upload("term.frtkt", saved)).files.read()


ACTIONS = st.sampled_from(["send", "send", "send", "replace", "remove", "move", "reopen"])


@settings(max_examples=15)
@given(
    st.lists(
        st.tuples(ACTIONS, st.sampled_from(QUIZZES), st.integers(0, 2)), min_size=6, max_size=10
    )
)
def test_any_way_to_the_same_list_gives_the_same_page(steps):
    held = {QUIZZES[0]: 0}
    data = Files((quiz(QUIZZES[0]),)).read()
    for action, name, version in steps:
        listed = QuizList.of(data)
        if action == "reopen":
            data = reopened(data)
        elif action == "send" or name not in held:
            held[name] = version
            data = data.with_more((quiz(name, version),)).read()
        elif action == "replace":
            held[name], upload = version, replace(quiz(name, version), name="fixed.csv")
            data = listed.replaced(listed.rows[row_of(listed, name)].quiz, upload).read()
        elif action == "remove" and len(held) > 1:
            del held[name]
            data = listed.without(listed.rows[row_of(listed, name)].quiz).read()
        elif action == "move" and listed.can_swap(at := row_of(listed, name)):
            order, other = [*held], listed.rows[at + 1].quiz.name
            held = {own: held[own] for own in ({name: other, other: name}.get(n, n) for n in order)}
            data = listed.swapped(at).read()
    assert page(data.log) == page(read_log([quiz(*each) for each in held.items()]))


def test_a_removed_quiz_leaves_the_project_and_a_date_puts_a_quiz_in_its_place():
    data = Files(tuple(quiz(name) for name in QUIZZES[::2])).read()
    for at, day in ((0, 20), (2, 10)):
        listed = QuizList.of(data)
        data = listed.dated(listed.rows[at].quiz, date(2026, 9, day)).read()
    listed = QuizList.of(reopened(data))
    assert [each.quiz.name for each in listed.rows] == ["7A week3", "7A week1", "7A week2"]
    assert [listed.can_swap(at) for at in range(3)] == [False, True, False]
    files = listed.without(listed.rows[1].quiz)
    assert files.names == ["7A week2.csv", "7A week3.csv"] and "week1" not in repr(files.options)


def test_a_project_from_before_there_were_quizzes_opens_with_every_answer_and_no_question():
    """It has week 1, a respelt week 2, and week 1 again under another name."""
    data = open_project(ROOT / "tests" / "saved" / "project-2-term.frtkt").files.read()
    assert (len(data.log), len(data.log.students), data.log.marks[0].sum()) == (700, 26, 796)
    assert [each.quiz.name for each in QuizList.of(data).rows] == ["week1", "week2", "fixed"]


def test_typing_one_quizs_class_names_the_class():
    listed = QuizList.of(Files(tuple(map(quiz, QUIZZES))).read())
    log = listed.in_class(listed.rows[1].quiz, "Oak").read().log
    assert [each.group for each in log.audit.quizzes] == ["Oak", "7B", "Oak", "7B", "Oak"]


def test_a_correction_keeps_the_topics_that_were_typed_for_its_quiz():
    files = Files((quiz("7A week2"),))
    typed = files.options.edited(Edit("topic", "Angles", "Q1 /2", "7A week2.csv"))
    data = replace(files, options=typed).read()
    for start in (data, reopened(data)):
        log = start.with_more((quiz("7A week2", 1),)).read().log
        assert log.skills.tolist() == ["7A week2", "Angles"] and log.marks[0][0] == 1

"""The list of quizzes, where each can be moved, dated, put in a class, replaced or removed."""

from datetime import date

import streamlit as st

from frtkt_core.classroom.days import in_words
from frtkt_core.errors import counted
from frtkt_core.report.reading import unused_parts
from frtkt_core.ui import controls, show
from frtkt_core.ui.sections.opening import replace_log
from frtkt_core.ui.visit import Visit
from frtkt_core.workspace.quiz_list import QuizList

AT_ONCE = 20


def section(visit: Visit) -> None:
    """The Quizzes tab."""
    if visit.hide_names and visit.data.log.audit.named_for_students:
        show.quiet("The files may be named for students. Turn off Hide names to see them.")
        return
    listed = visit.result("quizzes", None, lambda _: QuizList.of(visit.data), "Listing the quizzes")
    show.quiet(
        "The Class page goes by this list, with each class's latest quiz last. To correct a mark, "
        "change it in your spreadsheet and add the file again."
    )
    for at in controls.page_of("Quizzes", [*range(len(listed.rows))], AT_ONCE):
        with st.container(horizontal=True, vertical_alignment="center", key=f"quiz {at}"):
            _row(visit, listed, at)
    show.quiet(*unused_parts(visit.data.log.audit))


def _row(visit: Visit, listed: QuizList, at: int) -> None:
    quiz, days, number = listed.rows[at].quiz, listed.rows[at].days, at + 1
    key = f"{number} of {visit.data.files.number}"
    source = f"From {'a later copy, ' * bool(quiz.files[1:])}{quiz.file}"
    with st.container():
        show.pairs([(f"{source}, with {counted(listed.rows[at].students, 'student')}", quiz.name)])
    with st.container(horizontal=True, vertical_alignment="center", width="content", gap="xsmall"):
        if not visit.data.proposal.tables[quiz.file].plan.having("class"):
            controls.bound(
                st.text_input,
                f"Class of quiz {number}",
                f"class {key}",
                quiz.group,
                lambda name: visit.read_again(
                    listed.in_class(quiz, name), "Changed a quiz's class"
                ),
                placeholder="Class",
                width=72,
                label_visibility="collapsed",
            )
        if days and days[0] != days[1]:
            show.quiet(f"{in_words(days[0])} to {in_words(days[1])}")
        else:
            controls.bound(
                st.date_input,
                f"Date of quiz {number}",
                f"date {key}",
                days and days[0],
                lambda day: visit.read_again(listed.dated(quiz, day), "Dated a quiz"),
                value=None,
                min_value=date.min,
                max_value=date.max,
                format="YYYY-MM-DD",
                width=155,
                label_visibility="collapsed",
            )
        for label, first in (("Up", at - 1), ("Down", at)):
            controls.button(
                label,
                lambda first: visit.read_again(listed.swapped(first), "Moved a quiz"),
                first,
                key=f"{label} {key}",
                disabled=not listed.can_swap(first),
            )
        with controls.popover("Replace", key=f"replace {key}"):
            controls.uploader(
                f"A file to take the place of quiz {number}",
                f"replacement {number}",
                lambda upload: visit.read_again(listed.replaced(quiz, upload), "Replaced a quiz"),
            )
        controls.button("Remove", _remove, visit, listed, at, key=f"remove {key}")


def _remove(visit: Visit, listed: QuizList, at: int) -> None:
    files = listed.without(listed.rows[at].quiz)
    return visit.read_again(files, "Removed a quiz") if files.sources else replace_log(visit, files)

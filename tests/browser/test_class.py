"""A teacher's pages, and what they print."""

import re
from pathlib import Path

from playwright.sync_api import expect

import frtkt_core as frtkt
from tests.support import CASES

QUIZ = CASES / "class" / "five-each.csv"


def test_hiding_names_keeps_the_student_and_outlives_a_reload(visitor):
    user = visitor("data").upload("Upload a log", QUIZ).go("Class").sees("Reteach “Fractions”")
    user.tab("One student").choose("Student", "Pupil 01").choose("On the skill", "Decimals")
    user.sees("Pupil 01 on “Decimals”", "Mastered: 5 of 5 right")
    cells = user.main.get_by_role("gridcell", include_hidden=True).all_text_contents()
    assert cells[0] == "1" and re.fullmatch(r"2026-\d\d-\d\d", cells[1]) and cells[2] == "Q1"
    user.flip("Hide names").sees("on “Decimals”", "Mastered: 5 of 5 right")
    assert "Pupil" not in user.page.content()
    user.page.reload()
    expect(user.settle().sidebar.get_by_label("Hide names", exact=True)).to_be_checked()


def test_the_sheet_prints_every_cell_within_the_paper(visitor, tmp_path):
    user = visitor("class").sees("% of those called Mastered").tab("What to do next")
    sheet = user.download("Class sheet").rename(tmp_path / "class.html")
    page = user.context.new_page()
    page.goto(sheet.as_uri())
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 688, "height": 900})  # A4, the narrower, less its margins
    answers = frtkt.simulate_log().log.answers
    own = answers[answers["class"] == answers["class"][0]]
    assert page.locator(".bands td b").count() == own.groupby(["student", "skill"]).ngroups
    assert page.locator(".slip").count() == 25
    assert page.evaluate("document.documentElement.scrollWidth") == 688


def test_the_second_week_shows_progress_and_any_earlier_day(visitor):
    weeks = [CASES / "progress" / f"week{n}.csv" for n in (1, 2)]
    user = visitor("data").upload("Upload a log", *weeks).press("Use this answer").go("Class")
    user.sees("Fractions rose from 34% to 57%", "8 of 8 ✓↑").tab("Progress").sees("Who fell: 1")
    user.enter_day("As of", "2026-09-14").sees("Reteach “Fractions” first: 34%", "No student has")
    user.enter_day("As of", "2026-11-01").tab("What to do next").sees("Worth reviewing: 2")
    user.page.reload()
    user.settle().sees("Worth reviewing: 2")


def test_the_pages_can_be_read_on_a_tablet_in_the_dark_theme(visitor):
    user, faults = visitor("class"), Path(__file__).with_name("legibility.js").read_text()
    user.page.set_viewport_size({"width": 820, "height": 1180})
    user.page.emulate_media(color_scheme="dark")
    assert user.settle().page.evaluate(faults) == []
    assert user.go("Response time").page.evaluate(faults) == []
    labels = user.go("How it works").main.locator(
        "button p", has_text=re.compile("^(Right|Wrong), (very|fast|slow)")
    )
    assert labels.evaluate_all("all => all.map(p => p.scrollWidth <= p.clientWidth)") == [True] * 8
    user.page.add_style_tag(content="button p { color: #333 }")
    assert "faint: Right, fast" in user.page.evaluate(faults)


def test_a_third_week_is_added_corrected_moved_dated_and_removed(visitor):
    term = CASES / "term"
    user = visitor("data").upload("Upload a log", term / "week1.csv")
    for name in ("week3.csv", "week2.csv", "corrected/week1.csv"):
        user.press("Add to this log").upload("More answers", term / name)
    user.sees("710 answers", 'A later copy has replaced "week1"').tab("Quizzes")
    user.main.get_by_role("button", name="Down", exact=True).nth(1).click()
    user.sees("Moved a quiz").go("Class").tab("Progress").sees("68% in week2", "58% in week3")
    user.choose("Before", "week1").sees("Fractions rose from 3", "Who is still low: 6")
    user.go("Data").enter_day("Date of quiz 1", "2026-09-07").sees("Dated a quiz")
    user.type("Class of quiz 2", "7A").sees("Changed a quiz's class")
    expect(user.page.get_by_label("Class of quiz 3")).to_have_value("7A")
    user.main.get_by_role("button", name="Remove").last.click()
    user.sees("There are 2 quizzes").page.reload()
    user.settle().press("Undo").sees("There are 3 quizzes")

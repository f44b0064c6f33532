"""Settings hold for the data that they were made for, and change only when a user changes them."""

import json

PLAIN = "student,skill,correct\n" + "a,S,1\nb,S,1\nb,S,1\nb,S,0\n"


def settings(user):
    return json.loads(user.download("Settings").read_text())["settings"]


def test_opening_a_popover_after_a_rerun_changes_nothing(visitor):
    user = visitor("data").tab("Save and load")
    before = settings(user)
    for page, tabs, popover in (
        ("Test scores", ("How well, and from what",), "Date, maximum and more"),
        ("Class", ("Progress", "One student"), "Thresholds"),
    ):
        user.go(page).tab(tabs[0]).press(popover).page.keyboard.press("Escape")
        assert not user.tab(tabs[-1]).main.get_by_role("alert").count()
    assert settings(user.go("Data")) == before


def test_an_answer_about_one_log_is_not_applied_to_the_next(visitor, tmp_path):
    (tmp_path / "plain.csv").write_text(PLAIN)
    user = visitor("data").upload("Upload a log", tmp_path / "plain.csv")
    user.type("Right answer", "0").sees("25.0% are right").press("Close this log")
    user.upload("Upload a log", tmp_path / "plain.csv").sees("75.0% are right")

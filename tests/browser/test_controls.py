"""What a control shows is what the result is of."""

import numpy as np

import frtkt_core as frtkt
from tests.support import CASES, simulated


def shown(user, label):
    return user.main.get_by_role("combobox", name=label, exact=True).input_value()


def test_a_box_follows_its_result_when_its_choice_goes(visitor):
    user = visitor("skills").type("Search skills", "pyth").go("Class").tab("One student")
    user.choose("On the skill", "Ratios").choose("Skill", "Place value").sees("on “Place value”")
    assert shown(user, "On the skill") == "Place value"
    user.go("Compare models").tab("More models").choose("Against", "KT").choose("Model", "KT")
    row = user.main.locator(".results").last.locator("td").all_inner_texts()
    assert [shown(user, "Model"), shown(user, "Against")] == row[:2] and row[1] != "KT"
    user.go("Data").upload("Upload a log", CASES / "class" / "five-each.csv").go("Skills")
    assert user.main.get_by_role("textbox", name="Search skills").input_value() == ""


def test_a_click_opens_a_skill(visitor):
    user = visitor("skills")
    third = (
        user.main.get_by_role("row", include_hidden=True)
        .nth(3)
        .get_by_role("gridcell", include_hidden=True)
        .first.text_content()
    )
    for _ in range(2):
        user.main.get_by_test_id("stDataFrame").first.click(position={"x": 80, "y": 122})
        assert shown(user.settle(), "Skill") == third
        assert user.main.locator(".said.title").inner_text() == third
        user.press("Back to every skill").sees("Click one").tab("Findings and parameters")


def test_the_time_page_reaches_every_problem_and_takes_a_second_click(visitor, tmp_path):
    log = simulated(60, 100, problems=1000)
    frtkt.write_log(log, tmp_path / "log.csv")
    rarest = log.problems[np.bincount(log.problem).argsort(kind="stable")[0]]
    user = visitor("data").upload("Upload a log", tmp_path / "log.csv").go("Response time")
    user.tab("Times").sees("the 2,000 most answered").type("Search all", rarest).choose(
        "Problem", rarest
    )
    user.sees(f"Times on “{rarest}”").tab("Best cuts").sees("In use", "The lowest cell of all")
    for _ in range(2):
        cell = user.main.locator("[class*=st-key-error_map] .point").first
        cell.scroll_into_view_if_needed()
        cell.click(force=True)
        user.sees("1%50%75%").press("5/50/95")


def test_an_open_tab_outlives_a_change_of_page_and_a_reload(visitor):
    user = visitor("data").tab("Study design").go("How it works").go("Data").sees("Keep together")
    user.page.reload()
    user.settle().sees("Keep together").tab("Audit").sees("The log that is left")

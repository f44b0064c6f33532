"""The ratings, and the health of skills and problems, on simulated logs."""

import frtkt_core as frtkt
from benchmarks.content import with_reversed_keys
from tests.support import simulated

LOG = frtkt.simulate_log().log


def test_a_curve_and_a_problem_open_and_other_skills_can_be_adopted(visitor, tmp_path):
    log = with_reversed_keys(simulated(120, 60, ability=1.2), 5)
    frtkt.write_log(log, file := tmp_path / "log.csv")
    user = visitor("data").upload("Upload a log", file).go("Skills")
    user.sees(f"Problem {log.problems[5]}", "Check the key.")
    user.press("Open").sees(f"Problem {log.problems[5]}, on", "Strongest third")
    cell = user.tab("Learning curves").main.locator(".barlayer .point").last
    cell.scroll_into_view_if_needed()
    cell.hover(force=True)
    user.settle()
    cell.click(force=True)
    user.sees("Median seconds, when right")
    user.press("Back to every skill").choose("Take the skills from", "problem")
    user.sees('The 12 skills of "problem"').press("Use these skills").sees("P12")

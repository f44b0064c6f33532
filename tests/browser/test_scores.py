"""The Test scores page, on the simulated demo."""

import pandas as pd

import frtkt_core as frtkt


def test_the_demos_scores_come_back_after_others_that_raised_a_question(visitor, tmp_path):
    user = visitor("test_scores").sees("Every model against the test", "Lean")
    user.tab("Strands").sees("“strand_geometry” is foretold by “Area of a triangle”")
    user.tab("How well, and from what").sees("2026-03")
    user.press("Date, maximum and more").page.keyboard.press("Escape")
    scores = frtkt.simulate_log().scores()[["student", "grade8"]].fillna(-99)
    scores.to_csv(tmp_path / "own.csv", index=False)
    user.press("Scores file").upload("Upload scores", tmp_path / "own.csv").page.keyboard.press(
        "Escape"
    )
    assert (
        "--" not in user.choose("Test", "grade8").sees("Does that mean no score?").main.inner_text()
    )
    user.press("Date, maximum and more").page.keyboard.press("Escape")
    user.press("Use this answer").sees('codes for no score "-999", "-99"')
    assert "Strands" not in user.sees("to within").page.get_by_role("tab").all_inner_texts()
    user.press("Use the demo's scores").sees("the later test", "Strands")


def test_grades_get_their_order_beside_the_message_and_come_back_as_grades(visitor, tmp_path):
    scores = frtkt.simulate_log().scores().dropna(subset="grade8")
    grades = pd.qcut(scores["grade8"], 3, ["Basic", "Secure", "Advanced"])
    pd.DataFrame({"student": scores["student"], "level": grades}).to_csv(
        tmp_path / "s.csv", index=False
    )
    user = visitor("test_scores").press("Scores file").upload("Upload scores", tmp_path / "s.csv")
    user.page.keyboard.press("Escape")
    user.sees("give the order of its grades")
    user.type("Order of grades", "Basic, Secure, Advanced")
    user.sees("grades on average")
    assert "Secure" in user.main.get_by_role("gridcell", include_hidden=True).all_text_contents()
    user.flip("Your sheet of scores").mark("Role of level", "Id, last part").sees(
        "Choose the column"
    )

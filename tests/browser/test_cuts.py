"""The cuts on the fine curve, by mouse, touch, keys and typing."""

import frtkt_core as frtkt
from tests.browser.driver import Visitor
from tests.support import simulated


def place(user, percentile):
    box = user.main.locator(".plot.curve").bounding_box()
    return {"x": box["x"] + box["width"] * percentile / 100, "y": box["y"] + box["height"] / 2}


def figure(user, name):
    return user.main.locator("dl div", has_text=name).first.locator("dd").inner_text()


def test_the_figures_follow_the_pointer_before_it_lets_go(visitor, tmp_path):
    frtkt.write_log(log := simulated(200), tmp_path / "log.csv")
    user = visitor("data").upload("Upload a log", tmp_path / "log.csv").go("Response time")
    mouse = user.page.mouse
    mouse.move(**place(user, 5))
    mouse.down()
    for at in (20, 41):
        mouse.move(**place(user, at), steps=5)
        exact = frtkt.compare(log, cuts=(at, 50, 95)).models
        assert abs(float(figure(user, "FRT RMSE")) - exact["frt"].rmse) < 1e-4
        assert abs(float(figure(user, "Combined RMSE")) - exact["combined"].rmse) < 1e-4
    assert "cuts 5/50/95" in user.settle().sidebar.inner_text()
    mouse.move(**place(user, 70), steps=5)
    mouse.up()
    assert "cuts 49/50/95" in user.sees("Exploratory").sidebar.inner_text()
    assert "Exploratory" not in user.press("5/50/95").main.inner_text()


def test_a_finger_moves_a_cut_on_a_tablet(browser, url):
    tablet = {"has_touch": True, "viewport": {"width": 820, "height": 1100}}
    user = Visitor(browser, url, "response_time", **tablet).settle()
    screen = user.context.new_cdp_session(user.page)
    for kind, places in (("Start", [50]), ("Move", [56]), ("Move", [62]), ("End", [])):
        points = [place(user, at) for at in places]
        screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    user.sees("cuts 5/62/95").context.close()


def test_no_press_is_lost_while_the_page_is_redrawn(visitor):
    user = visitor("response_time")
    for pause in (0, 60, 130, 200, 130, 0, 160, 250):
        user.slide("Cut 1", 2).page.wait_for_timeout(pause)
    user.slide("Cut 2", -10).sees("cuts 21/40/95")
    assert user.page.get_by_role("slider", name="Cut 1").get_attribute("aria-valuenow") == "21"


def test_a_typed_cut_may_be_a_fraction_and_a_bad_one_is_refused(visitor):
    user = visitor("response_time").tab_to("Cut 1, typed").keys("2.5").sees("cuts 2.5/50/95")
    user.keys("120").sees("between 0 and 100", "cuts 2.5/50/95")
    assert user.page.get_by_label("Cut 1, typed").input_value() == "2.5"


def test_by_standard_deviations_a_cut_is_typed_as_one(visitor):
    user = visitor("response_time").flip("Standard deviations")
    user.tab_to("Cut 1, typed").keys("-1").sees("cuts 15.87/50/95")
    assert user.page.get_by_label("Cut 1, typed").input_value() == "-1.00"


def test_cuts_stop_short_of_each_other_and_the_last_cannot_be_removed(visitor):
    user = visitor("response_time").slide("Cut 1", 6).slide("Cut 2", -10).sees("cuts 11/40/95")
    user.press("Remove").press("95%").sees("cuts 11/40,")
    assert not user.page.get_by_test_id("stPopoverBody").is_visible()
    user.press("Remove").press("40%").sees("cuts 11,")
    assert user.main.get_by_role("button", name="Remove").is_disabled()
    user.press("Add a cut").sees("cuts 11/56").slide("Cut 2", -50).sees("cuts 11/12")
    assert not user.main.get_by_role("alert").count()

"""Nothing leaves the machine, and users' text stays text."""

import urllib.error
import urllib.request

import psutil
import pytest

from frtkt_core import compare
from frtkt_core.report.page import report_html
from tests.browser.driver import Visitor, server
from tests.support import CASES, case


def test_the_server_opens_its_log_outside_the_checkout_and_only_on_loopback(
    browser, tmp_path, capfd
):
    with server(CASES / "names.csv", folder=tmp_path) as (url, process):
        user = Visitor(browser, url, "data").sees("8 answers by 3 students on 8 skills")
        user.go("Compare models").sees("no clear gain")
        assert user.main.locator(".js-plotly-plot").count() == 3
        assert "<h1>Response time gives no" in user.tab("Downloads").download("Report").read_text(
            "utf-8"
        )
        connections = psutil.Process(process.pid).net_connections()
        assert {end.ip for each in connections for end in (each.laddr, each.raddr) if end} == {
            "127.0.0.1"
        }
        user.context.close()
    # Streamlit's own greeting would follow ours, and can bring a pop-up with it.
    assert capfd.readouterr().out == f"frtkt is at {url}. Ctrl+C stops it.\n"


def test_pages_carry_a_policy_and_other_sites_are_refused(url):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    assert "default-src 'self'" in direct.open(url).headers["Content-Security-Policy"]
    with pytest.raises(urllib.error.HTTPError, match="403"):
        direct.open(urllib.request.Request(url, headers={"Origin": "http://localhost:1"}))


def test_skills_appear_on_the_pages_as_typed(visitor):
    skills = list(case("names.csv").skills)
    user = visitor("data").upload("Upload a log", CASES / "names.csv").go("Class")
    assert sorted(user.main.locator(".bands thead span").all_text_contents()) == skills
    cells = user.go("Skills").main.get_by_role("gridcell", include_hidden=True).all_text_contents()
    assert set(skills) <= set(cells)
    assert "'=1+1" in user.download("Parameters").read_text("utf-8")


def test_the_report_asks_for_nothing_and_shows_skills_as_typed(browser, tmp_path):
    log, report = case("names.csv"), tmp_path / "report.html"
    report.write_text(report_html(compare(log)), "utf-8")
    page, requests, complaints = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda said: said.type == "error" and complaints.append(said.text))
    page.goto(report.as_uri(), wait_until="networkidle")
    assert (requests, complaints) == ([report.as_uri()], [])
    assert page.locator(".js-plotly-plot").count() == 7
    assert page.locator("table").last.locator("td:first-child").all_inner_texts() == list(
        log.skills
    )
    page.close()

"""What a visitor waits for, in Chromium, which shares the cores with the server."""

import statistics
import time

import psutil
from playwright.sync_api import sync_playwright

from benchmarks.measure import paper_sized, say
from frtkt_core import compare, write_log
from tests.browser.driver import CHROMIUM, Visitor, free_port, server

# From the next key press or click until the script has ended and every chart is drawn.
STOPWATCH = """() => { window.took = new Promise(done => {
    let start, ran = false;
    for (const kind of ["keydown", "click"])
        addEventListener(kind, () => { start ??= performance.now(); }, {capture: true, once: true});
    const app = document.querySelector("[data-test-script-state]");
    const ended = () => app.dataset.testScriptState == "notRunning";
    new MutationObserver(() => { ran ||= !ended(); }).observe(app, {attributes: true});
    const drawn = () => !document.querySelector("[data-testid=stSkeleton]") &&
        [...document.querySelectorAll(".stPlotlyChart")]
            .every(each => each.querySelector(".main-svg"));
    const look = () => ran && ended() && drawn()
        ? requestAnimationFrame(() => done((performance.now() - start) / 1000))
        : setTimeout(look, 5);
    look();
}); }"""
# Playwright's own wait looks only twice a second.
FIRST_CHART = """() => new Promise(done => {
    const look = () => document.querySelector(".js-plotly-plot .point")
        ? requestAnimationFrame(done) : setTimeout(look, 10);
    look();
})"""
# From each move of the pointer until the frame after the one that shows it.
FRAMES = """() => { window.frames_took = []; addEventListener("pointermove", ({timeStamp}) =>
    requestAnimationFrame(() => setTimeout(() => frames_took.push(performance.now() - timeStamp))),
    {capture: true}); }"""
LEAVING_SECONDS = 120


def waited(user, action):
    user.page.evaluate(STOPWATCH)
    action()
    took = user.page.evaluate("window.took")
    user.settle()
    return took


def drag_a_cut(user):
    """Drag the middle cut along the curve, and say how soon its figures follow."""
    box, mouse = user.main.locator(".plot.curve").bounding_box(), user.page.mouse
    mouse.move(box["x"] + box["width"] / 2, y := box["y"] + 40)
    mouse.down()
    user.page.evaluate(FRAMES)
    mouse.move(box["x"] + box["width"] * 0.8, y, steps=30)
    mouse.up()
    took = user.settle().page.evaluate("frames_took")
    say(
        "A dragged cut to its figures",
        f"median {statistics.median(took):.0f} ms, most {max(took):.0f}",
    )


def starting(window, folder, port):
    """In a new tab of an open window, as `frtkt app` opens it. On a new port nothing is cached."""
    start = time.perf_counter()
    with server(folder=folder, env={"NUMBA_CACHE_DIR": str(folder / "kernels")}, port=port) as (
        url,
        _,
    ):
        user = Visitor(window, url)
        user.page.evaluate(FIRST_CHART)
        took = time.perf_counter() - start
        user.settle().page.close()
    return took


def spread(times):
    return f"median {statistics.median(times):.2f} s, from {min(times):.2f} to {max(times):.2f}"


def run(_options, folder):
    if not CHROMIUM:
        return say("Skipped", "it needs Chromium")
    write_log(paper_sized(), folder / "log.parquet")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=CHROMIUM)
        window, port = chromium.new_context(), free_port()
        window.new_page()
        first, *later = (starting(window, folder, port) for _ in range(8))
        say("frtkt app to the first chart, first run, which compiles", f"{first:.1f} s")
        say("frtkt app to the first chart, later runs", spread(later))
        say(
            "The same, with nothing in the browser's cache",
            spread([starting(window, folder, 0) for _ in range(5)]),
        )
        with server(folder / "log.parquet", folder=folder) as (url, _):
            user = Visitor(chromium, url).settle()
            user.go("Tune").tab("Edit a skill")
            times = [waited(user, lambda: user.slide("Guess", 1)) for _ in range(15)]
            say("A skill's slider to redrawn page", spread(times))
            user.press("Back to the fit").go("Response time")
            drag_a_cut(user)
            for tab in ("Times", "Best cuts"):
                user.tab(tab)
                times = [waited(user, lambda: user.slide("Cut 1", 1)) for _ in range(15)]
                say(f"A cut's key to redrawn page, with {tab} open", spread(times))
    return None


def visitors(_options, folder):
    if not CHROMIUM:
        return say("Skipped", "it needs Chromium")
    expected = {}
    for seed in range(8):
        write_log(log := paper_sized(seed=seed), path := folder / f"{seed}.parquet")
        errors = compare(log).summary().set_index("model")["rmse"]
        expected[path] = tuple(f"{errors[model]:.4f}" for model in ("kt", "combined"))
    with sync_playwright() as playwright, server(folder=folder) as (url, process):
        chromium = playwright.chromium.launch(executable_path=CHROMIUM)

        def memory(when):
            say(
                f"Server's memory {when}",
                f"{psutil.Process(process.pid).memory_info().rss / 1e6:,.0f} MB",
            )

        users = [Visitor(chromium, url, "data").settle() for _ in expected]
        memory("with eight on the demo")
        for user, path in zip(users, expected, strict=True):
            user.page.locator("input[type=file]").set_input_files(path)
        for user, figures in zip(users, expected.values(), strict=True):
            user.sees("500,000 answers").go("Compare models").sees(*figures)
        say("Visitors who saw their own log's result", f"{len(set(expected.values()))} of 8")
        memory("with eight logs of 500,000 answers")
        say(
            "Their files, which are kept",
            f"{sum(path.stat().st_size for path in expected) / 1e6:,.0f} MB",
        )
        chromium.close()
        time.sleep(LEAVING_SECONDS)
        memory(f"{LEAVING_SECONDS} s after they left")
    return None

"""The real server, and a visitor at a real browser."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

CHROMIUM = os.environ.get("CHROMIUM") or next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
PAGES = (
    "Compare models",
    "Data",
    "Response time",
    "Skills",
    "Tune",
    "Class",
    "Test scores",
    "How it works",
)
WAIT_MS = 90_000
expect.set_options(timeout=WAIT_MS)

# The page is settled when the script has ended and nothing has changed for a moment.
SETTLED = """quiet => new Promise(done => {
    let last = performance.now();
    const watcher = new MutationObserver(() => { last = performance.now(); });
    watcher.observe(document.body, {subtree: true, childList: true, attributes: true});
    const timer = setInterval(() => {
        const ended = document.querySelector('[data-test-script-state="notRunning"]');
        const busy = document.querySelector('[data-testid=stSkeleton], [data-testid=stFileChip]');
        if (ended && !busy && performance.now() - last > quiet) {
            clearInterval(timer); watcher.disconnect(); done(performance.now() - last);
        }
    }, 20);
})"""
# Remembers the page's connections, and while `down`, ends each before it opens. What follows a
# message that has the text `stall` in it arrives a second late.
SOCKETS = """window.sockets = [];
window.WebSocket = class extends WebSocket {
    constructor(...given) {
        super(...given);
        sockets.push(this);
        if (window.down) this.close();
        this.addEventListener("message", event => {
            if (this.held) {
                event.stopImmediatePropagation();
                this.held.push(event.data);
            } else if (window.stall && new TextDecoder().decode(event.data).includes(stall)) {
                [window.stall, this.held] = [null, []];
                setTimeout(() => this.release(), 1000);
            }
        });
    }
    release() {
        const held = this.held;
        this.held = null;
        for (const data of held) this.dispatchEvent(new MessageEvent("message", {data}));
    }
};"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def listening(process, port):
    """Waits for a server that has just been started, and ends it afterwards."""
    try:
        while True:
            assert process.poll() is None, "The server stopped."
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.05)
        yield process
    finally:
        process.kill()
        process.wait()


@contextmanager
def server(*arguments, folder, env=None, port=0):
    """`frtkt app`, run in `folder`. FRTKT names an installed copy to use instead of this one."""
    port = port or free_port()
    installed = os.environ.get("FRTKT")
    command = [installed] if installed else [sys.executable, "-m", "frtkt_core"]
    command += ["app", *map(str, arguments), "--no-browser", "--port", str(port)]
    env = {
        **os.environ,
        "PYTHONPATH": "" if installed else str(Path(__file__).parents[2]),
        "PYTHONDONTWRITEBYTECODE": "",  # as for a user, whose later starts are the quicker for it
        **(env or {}),
    }
    with listening(subprocess.Popen(command, cwd=folder, env=env), port) as process:
        yield f"http://127.0.0.1:{port}", process


class Visitor:
    """Every step checks for an error. `strays` are attempts to reach anywhere but the server."""

    def __init__(self, browser, url, path="", **options):
        """`browser` may be a context too, in which this is one more tab."""
        self.context = browser.new_context(**options) if hasattr(browser, "contexts") else browser
        self.page, self.strays = self.context.new_page(), []
        self.page.set_default_timeout(WAIT_MS)
        own = (url, url.replace("http", "ws"), "data:", "blob:")

        def watch(request):
            if not request.url.startswith(own) or "probe.png" in request.url:
                self.strays.append(request.url)

        self.page.on("request", watch)
        self.page.on("websocket", watch)
        self.page.on(
            "console",
            lambda said: "Content Security" in said.text and self.strays.append(said.text),
        )
        self.page.add_init_script(SOCKETS)
        self.page.goto(f"{url}/{path}".rstrip("/"))
        self.main = self.page.get_by_test_id("stMain")
        self.sidebar = self.page.get_by_test_id("stSidebar")

    def settle(self):
        self.page.wait_for_selector(".finding, [data-testid=stException]")
        self.page.evaluate(SETTLED, 400)
        assert not self.page.get_by_test_id("stException").count()
        assert not self.strays
        return self

    def sees(self, *texts):
        for text in texts:
            expect(self.main).to_contain_text(text, timeout=WAIT_MS)
        return self.settle()

    def drop_connection(self, seconds):
        self.page.evaluate("window.down = true; sockets.forEach(each => each.close())")
        time.sleep(seconds)
        with self.page.expect_event("load"):
            self.page.evaluate("window.down = false")
        return self.settle()

    def stall_after(self, text):
        self.page.evaluate("text => { window.stall = text; }", text)
        return self

    def link(self, name):
        return self.page.get_by_test_id("stSidebarNav").get_by_text(name, exact=True)

    def go(self, name):
        self.link(name).click()
        expect(self.page.locator(".finding div")).to_contain_text(name, timeout=WAIT_MS)
        return self.settle()

    def tab(self, name):
        self.page.get_by_role("tab", name=name, exact=True).click()
        return self.settle()

    def every_tab(self):
        for name in self.page.get_by_role("tab").all_inner_texts():
            yield self.tab(name)

    def press(self, name):
        self.page.get_by_role("button", name=name).first.click()
        return self.settle()

    def flip(self, label):
        self.page.get_by_text(label, exact=True).click()
        return self.settle()

    def choose(self, label, option):
        box = self.page.get_by_role("combobox", name=label, exact=True)
        # A list closes when the page scrolls, so all scrolling is done before it opens.
        box.evaluate("box => box.scrollIntoView({block: 'center'})")
        self.settle()
        self._type_in(box, option)
        self.page.get_by_role("option", name=option, exact=True).click()
        self.page.keyboard.press("Tab")  # closes the list of a box that takes several
        return self.settle()

    def mark(self, label, option):
        """In a box of the user's own sheet."""
        box = self.page.get_by_role("combobox", name=label, exact=True)
        place = box.locator("option:enabled").all_inner_texts().index(option)
        box.click()
        for key in ("Home", *["ArrowDown"] * place, "Enter"):
            self.page.keyboard.press(key)
        return self.settle()

    def type(self, label, text, then="Enter"):
        self._type_in(self.page.get_by_role("textbox", name=label), text)
        self.page.keyboard.press(then)
        return self.settle()

    def tab_to(self, label):
        """Press Tab until the box with this label has the focus."""
        box = self.page.get_by_label(label, exact=True)
        for _ in range(200):
            if box.evaluate("box => box.matches(':focus')"):
                return self
            self.page.keyboard.press("Tab")
        raise AssertionError(f"Tab never reaches {label}.")

    def keys(self, text):
        """Type over whatever has the focus, and press Enter."""
        self.page.keyboard.press("ControlOrMeta+A")
        self.page.keyboard.type(f"{text}\n")
        return self.settle()

    def _type_in(self, box, text):
        box.click()
        self.page.keyboard.press("ControlOrMeta+A")
        self.page.keyboard.press("Backspace")
        self.page.keyboard.type(text)

    def enter_day(self, label, day):
        box = self.page.get_by_test_id("stDateInput").filter(has_text=label)
        box.get_by_role("spinbutton").first.click()
        self.page.keyboard.type(day.replace("-", ""))
        self.page.keyboard.press("Enter")
        self.main.locator("h1").click()
        return self.settle()

    def slide(self, label, steps):
        for _ in range(abs(steps)):
            self.page.get_by_role("slider", name=label).press(
                "ArrowRight" if steps > 0 else "ArrowLeft"
            )
        return self

    def upload(self, label, *paths):
        box = self.page.get_by_test_id("stFileUploader").filter(has_text=label)
        if not box.count():  # once a file is open
            self.press("Open another")
        with self.page.expect_file_chooser() as opened:
            box.get_by_test_id("stBaseButton-secondary").click()
        opened.value.set_files(paths)
        return self.settle()

    def download(self, name):
        with self.page.expect_download() as started:
            self.main.get_by_role("button", name=name).first.click()
        return started.value.path()

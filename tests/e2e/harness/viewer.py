"""Unspool's page, as a user sees it in either browser."""

import contextlib
import re
from pathlib import Path

import pytest

from harness import shop
from harness.processes import wait_until

ROW_HEIGHT = 19
# The page's timers, in milliseconds.
POLL, SEARCH_LIMIT, PATIENCE = 1000, 2000, 2500


@pytest.fixture
def hurry(page):
    """hurry(*timers) makes them run out ten times sooner, in the documents opened after it."""
    with contextlib.ExitStack() as scripts:

        def add_script(*timers):
            script = f"""
                const wait = setTimeout;
                window.hurried = {list(timers)};
                window.setTimeout = (act, ms) => wait(act, hurried.includes(ms) ? ms / 10 : ms);
            """
            scripts.callback(page.add_init_script(script).close)

        yield add_script


def stop_hurrying(page, timer):
    page.evaluate("timer => { window.hurried = hurried.filter(time => time !== timer); }", timer)


@pytest.fixture
def show(unspool, page):
    """show(profile) opens the page of a file, or of folded text, or else of harness/shop.py."""

    def open_page(profile=None, fragment=""):
        if profile and "\n" in profile:
            Path("in.folded").write_text(profile)
            profile = "in.folded"
        unspool.run("report", profile or shop.write(), "-o", "out.html")
        return Viewer(page, "out.html", fragment)

    return open_page


class Viewer:
    def __init__(self, page, address, fragment=""):
        self.page = page
        is_url = "://" in str(address)
        page.goto((address if is_url else Path(address).resolve().as_uri()) + fragment)
        wait_until(lambda: self.text("#loading") != "Loading…", "the page to load")
        assert self.text("#loading") == ""

    def ask(self, selector, expression):
        """The value of JavaScript in which `it` is the first element that `selector` finds."""
        function = f"selector => (it => {expression})(document.querySelector(selector))"
        return self.page.evaluate(function, selector)

    def text(self, selector):
        """Its words, or "" if it is not shown."""
        return " ".join(self.ask(selector, "it?.checkVisibility() ? it.innerText : ''").split())

    def wait_for(self, selector, text):
        wait_until(lambda: self.text(selector) == text, f"'{text}' in {selector}")

    def wait_for_layout(self):
        """The page hears of a new size in the next frame, and has drawn by the one after."""
        frame = "new Promise(requestAnimationFrame)"
        self.page.evaluate(f"async () => {{ await {frame}; await {frame}; }}")

    def area(self, selector):
        return self.ask(selector, "it.getBoundingClientRect().toJSON()")

    def focus(self):
        """The ID of the element with the focus, or else its words."""
        return self.page.evaluate("() => (it => it.id || it.innerText)(document.activeElement)")

    def rows(self, table="#function-rows"):
        cells = "[...row.cells].map(cell => cell.textContent)"
        return self.ask(table, f"[...it?.querySelectorAll('tr:has(td)') ?? []].map(row => {cells})")

    def names(self):
        """Those in the table of functions."""
        names = "[...it.querySelectorAll('.name')].map(cell => cell.textContent)"
        return self.ask("#function-rows", names)

    def samples(self):
        """How many are on view."""
        return int(re.search(r"(\d[\d,]*)", self.text("#summary"))[1].replace(",", ""))

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def point_at(self, selector, words=""):
        """Moves the pointer to the first element that `selector` finds with `words` in it."""
        find = """([selector, words]) => {
            const all = [...document.querySelectorAll(selector)];
            const it = all.find(element => element.innerText.includes(words));
            it.scrollIntoView({block: "nearest"});
            const {x, y, width, height} = it.getBoundingClientRect();
            return [x + width / 2, y + height / 2];
        }"""
        self.page.mouse.move(*self.page.evaluate(find, [selector, words]))

    def click(self, selector, words=""):
        self.point_at(selector, words)
        self._click()

    def _click(self):
        self.page.mouse.down()
        self.page.mouse.up()

    def search(self, text):
        """Types a search, and returns what the page says of it."""
        self.press("/", "Backspace")
        self.page.keyboard.type(text)
        self.press("Enter")
        wait_until(lambda: self.text("#matched") != "Searching…", "the search")
        return self.text("#matched")

    def hover(self, percent, row):
        """The words of the tooltip that far across that row on screen; empty if it has none."""
        area = self.area("#flame-canvas")
        x, y = area["x"] + area["width"] * percent / 100, area["y"] + (row + 0.5) * ROW_HEIGHT
        self.page.mouse.move(x, y)
        return self.text("#tooltip")

    def zoom(self, percent, row):
        self.hover(percent, row)
        self._click()

    def zoom_freely(self, percent, row, notches):
        self.hover(percent, row)
        self.page.keyboard.down("Control")
        for _ in range(notches):
            self._await_change(lambda: self.page.mouse.wheel(0, -100))
        self.page.keyboard.up("Control")

    def select_time(self, start_percent, end_percent):
        area = self.area("#timeline-canvas")
        mouse = self.page.mouse

        def move(percent):
            mouse.move(area["x"] + area["width"] * percent / 100, area["y"] + 30)

        move(start_percent)
        mouse.down()
        move((start_percent + end_percent) / 2)
        move(end_percent)
        mouse.up()

    def address(self):
        return self.page.evaluate("() => location.href")

    def _await_change(self, act):
        before = self.address()
        act()
        wait_until(lambda: self.address() != before, "a new address")

    def go(self, steps):
        """Presses Back, or Forward if `steps` is positive."""
        self.page.evaluate(
            """steps => new Promise(done => {
                addEventListener("popstate", () => done(), {once: true});
                history.go(steps);
            })""",
            steps,
        )

    def follow_link(self, having=""):
        """Opens the address afresh, once it has `having` in it."""
        wait_until(lambda: having in self.address(), f"'{having}' in the address")
        address = self.address()
        self.page.goto("about:blank")
        return Viewer(self.page, address)

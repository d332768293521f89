"""Debian's Chromium, driven by Playwright."""

import re
from pathlib import Path

import pytest

from harness.processes import TIMEOUT

ROW_HEIGHT = 19


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=TIMEOUT * 1000)
    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path="/usr/bin/chromium", args=[offline])


@pytest.fixture
def page(browser):
    """A tab whose uncaught errors fail the test."""
    tab = browser.new_page(viewport={"width": 1300, "height": 800}, reduced_motion="reduce")
    tab.set_default_timeout(TIMEOUT * 1000)
    errors = []
    tab.on("pageerror", lambda error: errors.append(error))
    yield tab
    tab.close()
    assert not errors


class Viewer:
    """Unspool's page, as a user sees it."""

    def __init__(self, page, address, fragment=""):
        self.page = page
        is_url = "://" in str(address)
        page.goto((address if is_url else Path(address).resolve().as_uri()) + fragment)
        page.wait_for_selector("#loading", state="hidden")

    def text(self, name):
        return self.page.inner_text(f"#{name}")

    def _point(self, percent, row):
        area = self.page.locator("#flame-canvas").bounding_box()
        return area["x"] + area["width"] * percent / 100, area["y"] + (row + 0.5) * ROW_HEIGHT

    def hover(self, percent, row):
        """The words of the tooltip that far across that row of the graph; empty if it has none."""
        self.page.mouse.move(*self._point(percent, row))
        shown = self.page.is_visible("#tooltip")
        return " ".join(self.text("tooltip").split()) if shown else ""

    def click(self, percent, row):
        self.page.mouse.click(*self._point(percent, row))

    def select_time(self, start_percent, end_percent):
        area = self.page.locator("#timeline-canvas").bounding_box()
        mouse = self.page.mouse
        mouse.move(area["x"] + area["width"] * start_percent / 100, area["y"] + 30)
        mouse.down()
        mouse.move(area["x"] + area["width"] * end_percent / 100, area["y"] + 30, steps=3)
        mouse.up()

    def rows(self, table="#function-rows"):
        cells = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
        return self.page.eval_on_selector_all(f"{table} tr", cells)

    def samples(self):
        """How many are on view."""
        return int(re.search(r"(\d[\d,]*)", self.text("summary"))[1].replace(",", ""))

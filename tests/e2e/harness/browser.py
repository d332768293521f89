"""Tabs in Debian's Chromium, which Playwright drives, and in its Firefox."""

import contextlib

import pytest

from harness.firefox import Tab, start_firefox
from harness.processes import TIMEOUT

WINDOW = {"width": 1300, "height": 800}

# Runs a test in Firefox too. It must then keep to `Viewer` and to what `Tab` offers.
in_both_browsers = pytest.mark.parametrize("page", ["chromium", "firefox"], indirect=True)


@contextlib.contextmanager
def start_chromium():
    from playwright.sync_api import sync_playwright

    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path="/usr/bin/chromium", args=[offline])
        yield browser.new_context(viewport=WINDOW, reduced_motion="reduce")


class Browsers:
    """Starts each browser when it is first asked for."""

    def __init__(self):
        self._stack = contextlib.ExitStack()
        self._running = {}

    def get(self, start):
        if start not in self._running:
            self._running[start] = self._stack.enter_context(start())
        return self._running[start]

    def close(self):
        self._running.clear()
        self._stack.close()


@pytest.fixture(scope="session")
def session_browsers():
    with contextlib.closing(Browsers()) as browsers:
        yield browsers


@pytest.fixture(scope="module")
def browsers(request, session_browsers):
    """A browser is slow to start, but even an idle one would disturb tests that measure. So it is
    kept only if the next test needs it."""
    yield session_browsers
    items = request.session.items
    last = max(index for index, item in enumerate(items) if item.path == request.path)
    if not any("page" in item.fixturenames for item in items[last + 1 : last + 2]):
        session_browsers.close()


@contextlib.contextmanager
def _firefox_tab(firefox, errors):
    firefox.errors = errors
    with contextlib.closing(Tab(firefox)) as tab:
        yield tab


@contextlib.contextmanager
def _chromium_tab(context, errors, session):
    """A new tab takes as long as a test, so one is used again unless a failure may have left it
    stuck, or with a button down."""
    tab = context.pages[0] if context.pages else context.new_page()
    tab.set_default_timeout(TIMEOUT * 1000)
    failures = session.testsfailed

    def note(error):
        errors.append(error)

    tab.on("pageerror", note)
    yield tab
    if session.testsfailed > failures:
        tab.close()
        return
    tab.goto("about:blank")
    tab.mouse.move(0, 0)
    tab.remove_listener("pageerror", note)


@pytest.fixture
def page(request, browsers):
    """A tab whose uncaught errors fail the test."""
    errors = []
    if getattr(request, "param", "chromium") == "firefox":
        opening = _firefox_tab(browsers.get(start_firefox), errors)
    else:
        opening = _chromium_tab(browsers.get(start_chromium), errors, request.session)
    with opening as tab:
        tab.set_viewport_size(WINDOW)
        yield tab
    assert not errors

"""Tabs in Debian's Chromium, which Playwright drives, and in its Firefox."""

import pytest

from harness.firefox import Tab, start_firefox
from harness.processes import TIMEOUT

WINDOW = {"width": 1300, "height": 800}

# Runs a test in Firefox too. It must then keep to `Viewer` and to what `Tab` offers.
in_both_browsers = pytest.mark.parametrize("page", ["chromium", "firefox"], indirect=True)


@pytest.fixture(scope="session")
def chromium():
    from playwright.sync_api import sync_playwright

    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path="/usr/bin/chromium", args=[offline])
        yield browser.new_context(viewport=WINDOW, reduced_motion="reduce")


@pytest.fixture(scope="session")
def firefox():
    with start_firefox() as browser:
        yield browser


@pytest.fixture
def page(request):
    """A tab whose uncaught errors fail the test."""
    if getattr(request, "param", "chromium") == "firefox":
        browser = request.getfixturevalue("firefox")
        errors = browser.errors = []
        tab = Tab(browser)
        tab.set_viewport_size(WINDOW)
    else:
        errors = []
        tab = request.getfixturevalue("chromium").new_page()
        tab.set_default_timeout(TIMEOUT * 1000)
        tab.on("pageerror", lambda error: errors.append(error))
    yield tab
    tab.close()
    assert not errors

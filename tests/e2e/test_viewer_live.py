"""What a live update leaves alone. test_serve.py has the page with the real server behind it."""

import contextlib

import pytest

from harness import shop
from harness.browser import in_both_browsers
from harness.live import ScriptedServer
from harness.processes import wait_until
from harness.viewer import POLL, Viewer

# It comes first in every table, makes a new heaviest function and process, and puts `walk` above
# `parse` among the rows.
GROWN = [(shop.HELPER, "main;fresh", 2000, 9), *shop.CPU, (shop.HELPER, "main;walk", 1000, 9)]


@pytest.fixture
def server(unspool, hurry):
    hurry(POLL)
    with contextlib.closing(ScriptedServer(unspool)) as server:
        server.publish(shop.CPU)
        yield server


def grow(server, viewer):
    server.publish(GROWN)
    wait_until(lambda: viewer.samples() == 4000, "the update")


@in_both_browsers
def test_an_update_disturbs_nothing(server, page):
    viewer = Viewer(page, server.url)
    viewer.zoom(60, 3)
    # In this order, since giving a button the focus clears the selection in Firefox 140.
    viewer.ask("[aria-label=Callees] button", "it.focus()")
    viewer.ask("#function-rows .name[title=walk]", "getSelection().selectAllChildren(it)")
    assert viewer.hover(50, 3).startswith("work shop Total 35.00% 350 samples")
    grow(server, viewer)
    assert viewer.names()[:2] == ["fresh", "walk"]
    assert viewer.text("#tooltip").startswith("work shop Total 8.75% 350 samples")
    assert viewer.hover(1, 3) == viewer.hover(99, 3)
    assert viewer.focus() == "shop::Cart::total<double>"
    assert page.evaluate("() => getSelection().toString().trim()") == "walk"


@pytest.mark.parametrize("order", ["heaviest", "time"])
def test_a_free_zoom_stays_on_its_frames(server, page, order):
    viewer = Viewer(page, server.url, f"#order={order}")
    viewer.zoom_freely(72, 3, notches=5)

    def names():
        return [viewer.hover(percent, 4).split()[0] for percent in (1, 99)]

    assert names() == ["shop::Cart::total<double>", "write"]
    grow(server, viewer)
    assert names() == ["shop::Cart::total<double>", "write"]


def test_a_click_that_spans_an_update_lands(server, page):
    viewer = Viewer(page, server.url)
    viewer.point_at("#function-rows tr", "parse")
    with server.holding_a_request():
        page.mouse.down()
        server.publish(GROWN)
    for _ in range(5):  # Frames in which a page that did not wait would show the update.
        viewer.wait_for_layout()
    assert viewer.samples() == 1000
    page.mouse.up()
    wait_until(lambda: viewer.samples() == 4000, "the update")
    assert viewer.text("#details h2") == "parse"


def test_the_status_is_true_across_a_pause_and_the_end(server, page):
    viewer = Viewer(page, server.url)
    assert viewer.text("#status") == "live"
    viewer.press("p")
    server.publish(GROWN, mode="ended")
    viewer.wait_for("#status", "paused, ended")
    assert viewer.samples() == 1000
    viewer.press("p")
    assert viewer.text("#status") == "ended"
    wait_until(lambda: viewer.samples() == 4000, "the last samples")
    viewer.press("p", "p")
    assert (viewer.text("#status"), viewer.text("#pause")) == ("ended", "")
    server.close()
    viewer.wait_for("#status", "ended, disconnected")

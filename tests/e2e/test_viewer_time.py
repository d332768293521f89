"""Time ranges and waits in the page."""

import re

import pytest

from harness import shop
from harness.browser import in_both_browsers

POLL = "main;poll;schedule_[k];[sleeping]"
WALL = [
    (shop.SERVER, POLL, 0, 8000),
    (shop.SERVER, "main;writev;schedule_[k];[waiting for a CPU]", 8000, 1500),
    (shop.SERVER, "main;writev;schedule_[k];[waiting for I/O]", 9500, 400),
    (shop.SERVER, "main;writev", 9900, 100),
    (shop.WORKER, "start;pause;schedule_[k];[sleeping]", 0, 2000),
]


def test_timeline_drives_every_view(show, page):
    viewer = show()
    viewer.select_time(45, 95)
    assert 480 < viewer.samples() < 500
    viewer.select_time(5, 45)
    assert viewer.text("#summary") == "cpu: 500 of 1,000 samples in 10 s"
    assert viewer.rows()[0][:5] == ["80.0%", "400", "80.0%", "400", "scan"]
    assert viewer.hover(99, 3).startswith("handle shop Total 100.00%")
    viewer.point_at("#timeline")
    page.mouse.down(button="right")
    page.mouse.up(button="right")
    viewer.hover(50, 3)
    page.mouse.down()
    viewer.point_at("#timeline")
    page.mouse.up()
    assert viewer.samples() == 500
    viewer.select_time(50, 50)
    assert viewer.samples() == 1000


@in_both_browsers
def test_a_wait_is_clipped_to_the_range(show):
    viewer = show(shop.write_wall("wall.pb.gz", WALL), "#from=1000000&to=4000000")
    assert viewer.text("#summary").startswith("wall: 4 s of 12 s")
    assert [row[1] for row in viewer.rows()[:2]] == ["3 s", "1 s"]
    assert viewer.ask("#thread", "it.options[2].text") == "server/worker 101 (25.0%)"
    viewer.click("#time-order")
    assert viewer.hover(74, 3).startswith("poll shop Total 75.00% 3 s")
    viewer.select_time(40, 60)  # No sample starts or ends here.
    seconds = float(re.match(r"wall: ([\d.]+) s", viewer.text("#summary"))[1])
    assert seconds == pytest.approx(2, abs=0.03)


def test_the_timeline_draws_a_wait_for_as_long_as_it_lasts(show):
    viewer = show(shop.write_wall("wall.pb.gz", WALL))

    def colour(percent):
        pixel = f"it.getContext('2d').getImageData(it.width * {percent / 100}, it.height - 2, 1, 1)"
        return "rgb({}, {}, {})".format(*viewer.ask("#timeline-canvas", f"[...{pixel}.data]"))

    entries = (
        "[...it.children].map(e => [e.innerText, getComputedStyle(e.firstChild).backgroundColor])"
    )
    legend = dict(viewer.ask("#legend", entries))
    assert colour(5) == colour(50) == colour(75) == legend["sleeping"]
    assert colour(90) == legend["waiting for a CPU"]
    assert colour(97) == legend["waiting for I/O"]


def test_a_row_is_split_by_state(show):
    viewer = show(shop.write_wall("wall.pb.gz", WALL))
    viewer.click("#function-rows tr", "writev")
    assert viewer.ask("[aria-current] .states", "[...it.children].map(part => part.title)") == [
        "running: 100 ms, 5.0%",
        "waiting for a CPU: 1.5 s, 75.0%",
        "waiting for I/O: 400 ms, 20.0%",
    ]
    assert "waiting for a CPU 1.5 s (75.0%)" in viewer.text("#details")


def test_a_wait_is_the_self_cost_of_its_innermost_user_frame(show):
    viewer = show(shop.write(cpu=shop.WAITS))
    assert viewer.names()[:2] == ["poll", "[sleeping]"]
    assert [row[1] for row in viewer.rows()[:2]] == ["3", "1"]
    assert viewer.hover(50, 3) == "poll shop Total 75.00% 3 samples Self 75.00% 3 samples"
    assert "Self 0.00%" in viewer.hover(50, 5)

"""The threads' tracks in the page."""

import pytest

from harness import shop
from harness.browser import in_both_browsers

TRACK_HEIGHT = 16
LABEL_WIDTH = 190
READ = "main;handle;read;schedule_[k]"
WALL = [
    (shop.SERVER, f"{READ};[sleeping];[woken by worker];start;{shop.MARKUP};write", 0, 6000),
    (shop.SERVER, f"{READ};[waiting for a CPU];[kept waiting by hog]", 6000, 2000),
    *((shop.SERVER, "main;handle;reply", tick, 100) for tick in range(8050, 10000, 100)),
    (shop.WORKER, "start;load;pread;schedule_[k];[waiting for I/O];[woken by the disk]", 0, 5000),
]


@pytest.fixture
def viewer(show):
    return show(shop.write_wall("wall.pb.gz", WALL))


def point(viewer, percent, row):
    width = viewer.area("#tracks-canvas")["width"] - LABEL_WIDTH
    return LABEL_WIDTH + width * percent / 100, (row + 0.5) * TRACK_HEIGHT


def click(viewer, percent, row):
    area, (x, y) = viewer.area("#tracks-canvas"), point(viewer, percent, row)
    mouse = viewer.page.mouse
    mouse.move(area["x"] + x, area["y"] + y)
    mouse.down()
    mouse.up()


def colour(viewer, percent, row):
    x, y = point(viewer, percent, row)
    pixel = f"it.getContext('2d').getImageData({x}, {y}, 1, 1).data"
    return tuple(viewer.ask("#tracks-canvas", f"[...{pixel}]"))


def stacks(viewer):
    frames = "[...list.children].map(frame => frame.textContent)"
    return viewer.ask("#wait", f"[...it.querySelectorAll('ol')].map(list => {frames})")


def test_each_state_has_its_colour_for_as_long_as_it_lasts(viewer):
    viewer.wait_for_layout()
    sleeping, runnable, running = (colour(viewer, percent, 0) for percent in (30, 70, 90))
    assert len({sleeping, runnable, running, colour(viewer, 30, 1)}) == 4
    assert [colour(viewer, percent, 0) for percent in (59, 61, 79, 81)] == [
        sleeping,
        runnable,
        runnable,
        running,
    ]
    assert colour(viewer, 51, 1)[3] == 0
    viewer.select_time(50, 70)
    assert [colour(viewer, percent, 0) for percent in (45, 55)] == [sleeping, runnable]


@in_both_browsers
def test_a_click_shows_the_waits_stack_and_its_wakers(viewer):
    click(viewer, 30, 0)
    heading = "server 100: sleeping for 6 s at 0 ns, woken by worker"
    assert viewer.text("#wait h2").startswith(heading)
    expected = [["schedule", "read", "handle", "main"], ["write", shop.MARKUP, "start"]]
    assert stacks(viewer) == expected
    assert stacks(viewer.follow_link("wait=")) == expected
    assert viewer.page.evaluate("() => window.ran") is None
    viewer.press("Escape")
    assert viewer.text("#wait") == ""


def test_keys_move_among_waits(viewer):
    click(viewer, 30, 0)
    viewer.press("ArrowRight")
    assert "waiting for a CPU for 2 s at 6 s, kept waiting by hog" in viewer.text("#wait h2")
    viewer.press("ArrowDown")
    assert viewer.text("#wait h2").startswith("server/worker 101: waiting for I/O for 5 s")
    viewer.press("w")
    assert viewer.text("#wait") == ""
    assert viewer.area("#tracks")["height"] == 0


def test_a_wait_with_a_cause_is_still_its_own_functions(viewer):
    assert viewer.names()[:3] == ["read", "pread", "reply"]


def test_a_profile_without_waits_has_no_tracks(show):
    viewer = show()
    assert viewer.text("#threads") == ""
    assert viewer.area("#tracks")["height"] == 0

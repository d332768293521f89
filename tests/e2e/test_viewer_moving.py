"""Getting about the page: Back, links, the keyboard and small windows."""

import pytest

from harness import shop
from harness.browser import in_both_browsers
from harness.viewer import Viewer


def test_zoom_by_mouse_and_keys(show, page):
    viewer = show()
    viewer.zoom(60, 3)
    assert viewer.hover(1, 3).startswith("work")
    assert viewer.hover(100 * 290 / 350, 4).startswith("write")
    assert viewer.hover(100 * 310 / 350, 4).startswith("parse")
    page.keyboard.press("Escape")
    assert viewer.hover(1, 3).startswith("handle")

    page.mouse.move(0, 0)
    for key in "j", "l", "ArrowDown", "Enter":
        page.keyboard.press(key)
    assert viewer.text("#cursor").split()[0] == "main"
    assert viewer.hover(1, 3).startswith("walk")
    page.keyboard.press("Backspace")
    assert viewer.hover(99, 2).startswith(shop.CUT)


@in_both_browsers
def test_back_undoes_one_step(show):
    viewer = show()
    viewer.select_time(55, 100)
    viewer.zoom(10, 3)
    assert viewer.search("write") == "20.0% matched"
    viewer.go(-1)
    assert viewer.ask("#search", "it.value") == viewer.text("#matched") == ""
    assert "zoomed to work" in viewer.text("#chips")
    viewer.go(-1)
    assert (viewer.samples(), viewer.hover(99, 1).split()[0]) == (500, "helper")
    viewer.go(-1)
    assert (viewer.samples(), viewer.text("#chips")) == (1000, "")
    viewer.go(2)
    assert viewer.hover(99, 3).startswith("work")


def test_the_address_holds_the_view(show, page):
    viewer = show()
    viewer.select_time(55, 100)
    viewer.zoom(10, 3)
    page.fill("#search", "write")
    page.click("#theme")
    seen = viewer.text("#summary"), viewer.text("#matched"), viewer.hover(99, 4)
    viewer = viewer.follow_link("theme=dark")
    assert (viewer.text("#summary"), viewer.text("#matched"), viewer.hover(99, 4)) == seen
    assert seen[1] == "20.0% matched"
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(23, 21, 20)"


@in_both_browsers
def test_a_link_holds_a_free_zoom(show):
    viewer = show()
    viewer.zoom_freely(99, 1, notches=5)
    seen = [viewer.hover(percent, 3) for percent in (1, 75, 99)]
    assert [words.split()[0] for words in seen] == ["walk", "<img", "scan"]
    viewer = viewer.follow_link()
    assert [viewer.hover(percent, 3) for percent in (1, 75, 99)] == seen
    viewer.press("Escape")
    assert viewer.hover(1, 3).startswith("handle")


@in_both_browsers
def test_a_link_to_a_deep_frame_shows_it(show):
    trunk = ";".join(f"f{i}" for i in range(300))
    viewer = show(f"{trunk};left 60\n{trunk};right 40\n")
    viewer.zoom(90, 4)
    assert viewer.text("#chips") == "zoomed to right"
    viewer.press("c")
    for _ in range(2):
        assert viewer.ask("#flame", "it.scrollTop") > 0
        viewer.hover(50, 0)
        viewer.page.mouse.move(100, viewer.area("#flame")["bottom"] - 8)
        assert viewer.text("#tooltip").startswith("right")
        viewer = viewer.follow_link()


@pytest.mark.parametrize(
    "fragment",
    [
        "#zoom=9.x&span=1.z_x_-1&from=no&event=none&sort=%&order=1&view=x&selected=y&latest=-1",
        "#zoom=3.2&selected=parse+in+shop&filter=true&order=time",
    ],
)
def test_a_mangled_or_old_address_still_opens(show, fragment):
    viewer = show(fragment=fragment)
    assert (viewer.samples(), viewer.text("#chips")) == (1000, "")


@in_both_browsers
def test_the_keyboard_alone(show):
    viewer = show()

    def tab_to(name):
        for _ in range(30):
            viewer.press("Tab")
            if viewer.focus() == name:
                assert viewer.ask(":focus", "getComputedStyle(it).outlineStyle") == "solid"
                return
        pytest.fail(f"Tab does not reach {name}")

    tab_to("thread")
    viewer.press("ArrowDown", "i")
    assert (viewer.samples(), viewer.ask("#invert", "it.ariaPressed")) == (500, "true")
    viewer.press("i", "Escape")
    assert viewer.samples() == 1000

    tab_to("timeline")
    viewer.press("ArrowLeft")
    assert viewer.text("#chips") == "0 ns – 5 s"
    viewer.press("ArrowRight", "ArrowRight")
    assert viewer.text("#chips") == "5 s – 10 s"
    viewer.press("ArrowUp")

    tab_to("flame")
    viewer.press("j", "j")
    assert viewer.text("#cursor").startswith("main")
    tab_to("Total")
    viewer.press("Enter")
    assert (viewer.focus(), viewer.names()[0]) == ("Total", "main")

    viewer.press("3", "j", "j", "Enter")
    assert (viewer.text("#details h2"), viewer.focus()) == ("handle", "Graph callees")
    viewer.press(*"j" * 5)
    assert viewer.focus() == "parse"
    viewer.press("Enter")
    assert viewer.text("#details h2") == "parse"
    assert viewer.ask("#details", "it.contains(document.activeElement)")
    viewer.press(*"j" * 9, "Enter", *"k" * 9, *"j" * 4)
    assert viewer.focus().split() == ["30.0%", "300", "30.0%", "300", "12"]


# Finds controls that overlap or pass the window's edge, and panes that scroll sideways.
FAULTS_OF_LAYOUT = """() => {
    const bars = ":is(header, nav, #strip) :is(h1, #summary, button, select, input, #legend span)";
    const parts = [...document.querySelectorAll(bars)].filter(it => it.checkVisibility());
    const overlap = (a, b) => a.left < b.right - 1 && b.left < a.right - 1
        && a.top < b.bottom - 1 && b.top < a.bottom - 1;
    const area = it => it.getBoundingClientRect();
    const panes = [...document.querySelectorAll("html, .pane")];
    return [
        ...parts.filter(a => area(a).right > innerWidth),
        ...parts.filter(a => parts.some(b => a !== b && overlap(area(a), area(b)))),
        ...panes.filter(it => it.scrollWidth > it.clientWidth),
    ].map(it => it.id || it.innerText);
}"""


@in_both_browsers
def test_small_windows(unspool, page):
    unspool.run("report", shop.write(), "-o", "shop.html")
    unspool.run("diff", "shop.pb.gz", "shop.pb.gz", "-o", "diff.html")
    for name in "shop.html", "diff.html":
        viewer = Viewer(page, name, "#search=a&from=1&hide=walk")
        viewer.ask("#title", "void (it.textContent = 'long '.repeat(32))")
        for width, height in (375, 667), (640, 480), (800, 600), (1280, 800):
            page.set_viewport_size({"width": width, "height": height})
            viewer.wait_for_layout()
            assert page.evaluate(FAULTS_OF_LAYOUT) == [], (name, width)
            assert viewer.area("#function-rows .name")["width"] >= 140, (name, width)
            assert viewer.area("#flame")["height"] >= 190, (name, width)

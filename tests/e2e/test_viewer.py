"""profile.html and the SVG, in a browser. harness/shop.py has the numbers."""

import random
from pathlib import Path

import pytest

from harness import shop
from harness.browser import Viewer


@pytest.fixture
def show(unspool, page):
    def show(folded=None, fragment=""):
        if folded:
            Path("in.folded").write_text(folded)
        unspool.run("report", "in.folded" if folded else shop.write(), "-o", "out.html")
        return Viewer(page, "out.html", fragment)

    return show


def test_opens_offline_with_the_right_widths(show, page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    viewer = show()
    assert page.title() == viewer.text("title") == "./shop --port 80"
    assert viewer.text("summary") == "cpu: 1,000 samples in 10 s"
    assert viewer.text("legend").split() == ["native", "inlined", "kernel", "truncated"]
    assert viewer.hover(84, 1).startswith("server Total 85.00% 850 samples")
    assert viewer.hover(86, 1).startswith("helper Total 15.00% 150 samples")
    assert viewer.hover(49, 4) == (
        "parse shop Total 50.00% 500 samples Self 10.00% 100 samples Everywhere 55.00% 550 samples"
    )
    assert viewer.hover(51, 4).startswith("shop::Cart::total<double> inlined · shop Total 20.00%")
    assert viewer.hover(39, 5).startswith("scan")
    assert viewer.hover(41, 5) == ""
    assert [url for url in requests if not url.startswith(("file:", "blob:", "data:"))] == []


def test_zoom_by_mouse_and_keys(show, page):
    viewer = show()
    viewer.click(60, 3)
    assert viewer.hover(1, 3).startswith("work")
    assert viewer.hover(100 * 290 / 350, 4).startswith("write")
    assert viewer.hover(100 * 310 / 350, 4).startswith("parse")
    page.keyboard.press("Escape")
    assert viewer.hover(1, 3).startswith("handle")

    page.mouse.move(0, 0)
    for key in "j", "l", "ArrowDown", "Enter":
        page.keyboard.press(key)
    assert viewer.text("cursor").split()[0] == "main"
    assert viewer.hover(1, 3).startswith("walk")
    page.keyboard.press("Backspace")
    assert viewer.hover(99, 2).startswith(shop.CUT)


def test_search(show, page):
    viewer = show()
    page.keyboard.press("/")
    page.keyboard.type("^(parse|scan)$")
    assert viewer.text("matched") == "58.0% matched"  # A stack with both counts once.
    assert [row[4] for row in viewer.rows()] == ["scan", "parse"]
    page.keyboard.press("Enter")
    for key, amount in ("n", "50.00%"), ("n", "5.00%"), ("N", "50.00%"):
        page.keyboard.press(key)
        assert viewer.hover(99, 4).startswith(f"parse shop Total {amount}")
    page.keyboard.press("f")
    assert viewer.samples() == 580
    page.fill("#search", "total<(")  # Not a regular expression, and not an error.
    assert viewer.text("matched") == "0.0% matched"
    assert page.is_visible("#empty")


def test_invert_fold_and_time_order(show, page):
    viewer = show()
    page.click("#invert")
    assert viewer.hover(47, 1).startswith("scan shop · src/scan.c Total 48.00%")
    assert viewer.hover(44, 2).startswith("parse shop Total 45.00%")
    page.click("#invert")
    assert viewer.hover(90, 4).startswith("walk")
    page.click("#fold")
    assert viewer.hover(90, 4) == ""
    page.click("#time-order")
    assert viewer.hover(10, 5).startswith("scan")
    assert viewer.hover(45, 5) == ""
    assert viewer.hover(99, 3).startswith(shop.MARKUP)


def test_table_callers_callees_and_lines(show, page):
    viewer = show()
    assert viewer.rows()[0] == ["48.0%", "480", "48.0%", "480", "scan", "shop"]
    assert viewer.rows("[aria-label=Callers]") == [
        ["45.0%", "450", "parse"],
        ["3.0%", "30", shop.CUT],
    ]
    assert viewer.rows("[aria-label=Lines]") == [
        ["30.0%", "300", "src/scan.c:12"],
        ["18.0%", "180", "src/scan.c:14"],
    ]
    assert ["10.0%", "100", "10.0%", "100", "walk", "shop"] in viewer.rows()  # Recursion: once.
    page.click("th >> text=Total")
    assert [row[3:5] for row in viewer.rows()[:2]] == [["620", "main"], ["550", "parse"]]
    page.click("#function-rows >> text=parse")
    assert viewer.rows("[aria-label=Callees]") == [["45.0%", "450", "scan"]]
    page.click("text=Graph callees")
    assert viewer.hover(99, 1).startswith("parse shop Total 100.00% 550 samples")
    page.click("#chips button")
    page.click("text=Hide")
    assert viewer.samples() == 450


def test_a_wait_is_charged_to_its_innermost_user_frame(unspool, page):
    unspool.run("report", shop.write(cpu=shop.WAITS), "-o", "out.html")
    rows = Viewer(page, "out.html").rows()
    assert [(row[1], row[4]) for row in rows[:2]] == [("3", "poll"), ("1", "[sleeping]")]


def test_timeline_drives_every_view(show):
    viewer = show()
    viewer.select_time(45, 95)
    assert 480 < viewer.samples() < 500
    viewer.select_time(5, 45)
    assert viewer.text("summary") == "cpu: 500 of 1,000 samples in 10 s"
    assert viewer.rows()[0][:5] == ["80.0%", "400", "80.0%", "400", "scan"]
    assert viewer.hover(99, 3).startswith("handle shop Total 100.00%")
    viewer.select_time(50, 50)
    assert viewer.samples() == 1000


def test_filters_and_quality_banner(show, page):
    viewer = show()
    assert viewer.text("quality") == "97% whole stacks, 30 truncated"
    page.click("#quality")
    assert viewer.hover(50, 2).startswith(f"{shop.CUT} Total 100.00% 30 samples")
    page.click("#quality")
    page.select_option("#process", "100")
    assert viewer.samples() == 850
    page.select_option("#thread", "server/worker 101")
    assert viewer.samples() == 350
    page.select_option("#event", "alloc")
    assert viewer.text("summary") == "alloc: 1 MiB of 4 MiB in 10 s"


def test_the_address_holds_the_view(show, page):
    viewer = show()
    viewer.select_time(55, 100)
    viewer.click(10, 3)
    page.fill("#search", "write")
    page.click("#theme")
    page.wait_for_url("**theme=dark*")
    seen = viewer.text("summary"), viewer.text("matched"), viewer.hover(99, 4)
    address = page.url
    page.goto("about:blank")
    viewer = Viewer(page, address)
    assert (viewer.text("summary"), viewer.text("matched"), viewer.hover(99, 4)) == seen
    assert seen[1] == "20.0% matched"
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(23, 21, 20)"


def test_a_mangled_address_still_opens(show):
    viewer = show(
        fragment="#zoom=9.x&from=no&event=none&sort=%&order=1&view=x&selected=y&latest=-1"
    )
    assert viewer.samples() == 1000


def test_names_stay_text(show, page):
    name = shop.MARKUP + "<!--{{data}}"
    viewer = show(f"main;{name} 5\n")
    assert viewer.hover(50, 2).startswith(name)
    assert viewer.rows()[0][4] == viewer.text("details h2") == name
    assert page.evaluate("[window.ran, document.images.length]") == [None, 0]


def test_a_deep_trunk_shares_one_box(show, page):
    trunk = ";".join(f"f{i}" for i in range(3000))
    viewer = show(f"{trunk};left 60\n{trunk};right 39\nf0;f1;f2;aside 1\n")
    assert "2998 frames" in viewer.hover(50, 2)
    assert viewer.hover(50, 3).startswith("f2999")
    assert viewer.hover(99.5, 3).startswith("aside")
    assert viewer.hover(70, 4).startswith("right")
    viewer.click(50, 2)
    assert viewer.hover(50, 3).startswith("f2 ")
    page.keyboard.press("Escape")
    page.click("#compact")
    assert viewer.hover(50, 3).startswith("f2 ")


def test_many_stacks(show, page):
    rng = random.Random(1)
    stacks = [[f"f{rng.randrange(9)}{depth}" for depth in range(8)] for _ in range(50_000)]
    viewer = show("".join(f"{';'.join(stack)} 2\n" for stack in stacks))
    assert viewer.samples() == 100_000
    page.fill("#search", "^f[12]7$")
    page.click("#filter")
    assert viewer.samples() == 2 * sum(stack[7] in ("f17", "f27") for stack in stacks)


def test_comparison(unspool, page):
    Path("a.folded").write_text("main;parse 600\nmain;draw 300\nmain;old 100\n")
    Path("b.folded").write_text("main;parse 1700\nmain;draw 300\n")
    unspool.run("diff", "a.folded", "b.folded", "-o", "d.html", "-o", "d.svg")
    viewer = Viewer(page, "d.html")
    assert viewer.hover(10, 2) == (
        "parse Before 60.00% 600 samples After 85.00% 1,700 samples Change +25.00"
    )
    assert viewer.hover(99, 2).startswith("old Before 10.00%")
    assert viewer.rows()[0][:3] == ["60.0%", "85.0%", "+25.00 ±3.21"]
    pixel = """x => [...document.querySelector("#flame-canvas").getContext("2d")
        .getImageData(x, 41, 1, 1).data]"""
    grew, shrank = page.evaluate(pixel, 600), page.evaluate(pixel, 1150)
    assert grew[0] > grew[2] + 50
    assert shrank[2] > shrank[0] + 50

    page.goto(Path("d.svg").resolve().as_uri())
    fill = "e => getComputedStyle(e).fill.match(/\\d+/g).map(Number)"
    grew, shrank = (
        page.eval_on_selector(f"#boxes svg:has(text:text-is('{name}')) rect", fill)
        for name in ("parse", "old")
    )
    assert grew[0] > grew[2] + 50
    assert shrank[2] > shrank[0] + 50


def test_svg_zooms_and_searches(unspool, page):
    unspool.run("report", shop.write(), "-o", "out.svg")
    page.goto(Path("out.svg").resolve().as_uri())

    def box(name):
        return page.locator(f"#boxes svg:has(text:text-is('{name}')) rect")

    def share(name):
        return round(100 * box(name).bounding_box()["width"] / box("all").bounding_box()["width"])

    assert share("work") == 35
    box("work").click()
    assert (share("work"), share("write")) == (100, 29)
    page.fill("input", "scan")
    assert "48" in page.text_content("#details")
    assert page.evaluate("window.ran") is None

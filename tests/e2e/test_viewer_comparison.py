"""The page and the SVG that `diff` writes."""

from pathlib import Path

import pytest

from harness.viewer import Viewer


@pytest.fixture
def viewer(unspool, page):
    Path("a.folded").write_text("main;parse 3000\nmain;render 1000\nmain;old 1000\n")
    Path("b.folded").write_text("main;parse 3000\nmain;render 3000\n")
    unspool.run("diff", "a.folded", "b.folded", "-o", "d.html", "-o", "d.svg")
    return Viewer(page, "d.html")


def test_growth_comes_first_with_both_amounts(viewer):
    assert viewer.names() == ["render", "main", "parse", "old"]
    before, after, change, share = viewer.rows()[0][:4]
    assert (before, after, share) == ("1,000", "3,000", "+40.0%")
    assert change.startswith("+2,000 ±")
    verdicts = viewer.ask("#function-rows", "[...it.rows].map(row => row.cells[2].classList[1])")
    assert verdicts == ["grew", "faint", "faint", "shrank"]
    assert viewer.hover(60, 2) == (
        "render Before 1,000 After 3,000 Change +2,000 +40.0% of the earlier total"
    )
    assert viewer.hover(53, 2).startswith("parse")  # Its width is 6,000 of 11,000.

    def redness(percent):
        pixel = f"it.getContext('2d').getImageData(it.width * {percent / 100}, 41, 1, 1)"
        red, _, blue, _ = viewer.ask("#flame-canvas", f"[...{pixel}.data]")
        return red - blue

    assert (redness(40), redness(80) > 50, redness(99) < -50) == (0, True, True)


def test_a_filter_leaves_amounts_as_they_are(viewer):
    assert viewer.search("render") == "1,000 → 3,000 matched"
    viewer.press("f")
    assert viewer.rows()[0][:4] == ["1,000", "3,000", "+2,000", "+40.0%"]
    viewer.press("Escape")
    viewer.click("#details button", "Graph callers")
    assert viewer.hover(50, 1).startswith("render Before 1,000 After 3,000 Change +2,000")


def test_shares_are_a_view(viewer):
    viewer.press("s")
    assert viewer.rows()[0][:3] == ["20.0%", "50.0%", "+30.0%"]
    assert viewer.names()[-2:] == ["parse", "old"]


def test_the_svg(viewer, page):
    page.goto(Path("d.svg").resolve().as_uri())
    fill = "e => getComputedStyle(e).fill.match(/\\d+/g).map(Number)"
    grew, shrank = (
        page.eval_on_selector(f"#boxes svg:has(text:text-is('{name}')) rect", fill)
        for name in ("render", "old")
    )
    assert grew[0] > grew[2] + 50
    assert shrank[2] > shrank[0] + 50
    page.fill("input", "render")
    assert page.text_content("#details") == (
        "Matched: 20.00% before, 60.00% after, of the earlier total"
    )

"""Searching, in the page and in the SVG."""

from pathlib import Path

from harness import shop
from harness.browser import in_both_browsers
from harness.processes import wait_until
from harness.viewer import SEARCH_LIMIT, stop_hurrying

# This backtracks for longer than anyone would wait on SLOW_NAME, in any browser.
SLOW_SEARCH = r"(\w+_?)+alloc$"
SLOW_NAME = "gimple_simplify_and_fold_every_statement_of_the_function_" * 2 + "allocate"


@in_both_browsers
def test_search(show):
    viewer = show()
    viewer.press("f")  # There is nothing to filter by yet.
    assert viewer.search("^(parse|scan)$") == "58.0% matched"  # A stack with both counts once.
    assert viewer.names() == ["scan", "parse"]
    assert viewer.samples() == 1000
    for key, amount in ("n", "50.00%"), ("n", "5.00%"), ("N", "50.00%"):
        viewer.press(key)
        assert viewer.hover(99, 4).startswith(f"parse shop Total {amount}")
    viewer.press("f")
    assert (viewer.samples(), viewer.text("#matched")) == (580, "58.0% matched")
    assert viewer.search("total<(") == "No function matches"  # It is no regular expression.
    assert viewer.text("#no-rows").startswith("No function")


def test_a_name_is_found_as_it_is_shown(show):
    weights = {"cc1plus+0xff34d0": 1, "[sleeping]": 2, "operator[]": 4, "operator()": 8}
    viewer = show("".join(f"main;{name} {n}\n" for name, n in weights.items()) + "main;new 85\n")
    for name, weight in weights.items():
        assert viewer.search(name) == f"{weight}.0% matched"
    assert viewer.search("OPERATOR") == "No function matches"
    assert viewer.search("operator..$") == "12.0% matched"


@in_both_browsers
def test_a_search_cannot_freeze_the_page(show, page, hurry):
    hurry(SEARCH_LIMIT)
    viewer = show(f"main;{SLOW_NAME} 3\nmain;xmalloc 1\n")
    assert "takes too long" in viewer.search(SLOW_SEARCH)
    stop_hurrying(page, SEARCH_LIMIT)
    assert viewer.search("alloc$") == "25.0% matched"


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
    page.mouse.move(0, 0)
    page.fill("input", "scan")
    assert page.text_content("#details") == "Matched: 48.00%"
    assert page.evaluate("window.ran") is None


def test_a_search_cannot_freeze_the_svg(unspool, page, hurry):
    Path("in.folded").write_text(f"main;{SLOW_NAME} 3\nmain;operator[] 1\n")
    unspool.run("report", "in.folded", "-o", "out.svg")
    hurry(SEARCH_LIMIT)
    page.goto(Path("out.svg").resolve().as_uri())

    def search(query):
        page.fill("input", query)
        wait_until(lambda: page.text_content("#details") != "Searching…", "the search")
        return page.text_content("#details")

    assert search("operator[]") == "Matched: 25.00%"
    assert "takes too long" in search(SLOW_SEARCH)
    stop_hurrying(page, SEARCH_LIMIT)
    assert search("^gimple") == "Matched: 75.00%"

"""What the page says of a profile. harness/shop.py has the numbers."""

import random
from pathlib import Path
from urllib.parse import urlsplit

from harness import shop
from harness.browser import in_both_browsers


def test_opens_offline_with_the_right_widths(show, page):
    earlier = page.requests()
    viewer = show()
    assert page.title() == viewer.text("#title") == "./shop --port 80"
    assert viewer.text("#summary") == "cpu: 1,000 samples in 10 s"
    assert viewer.text("#legend").split() == ["native", "inlined", "kernel", "truncated"]
    assert viewer.hover(84, 1).startswith("server Total 85.00% 850 samples")
    assert viewer.hover(86, 1).startswith("helper Total 15.00% 150 samples")
    assert viewer.hover(49, 4) == (
        "parse shop Total 50.00% 500 samples Self 10.00% 100 samples Everywhere 55.00% 550 samples"
    )
    assert viewer.hover(51, 4).startswith("shop::Cart::total<double> inlined · shop Total 20.00%")
    assert viewer.hover(39, 5).startswith("scan")
    assert viewer.hover(41, 5) == ""
    schemes = {
        urlsplit(request.url).scheme for request in page.requests() if request not in earlier
    }
    assert schemes - {"blob", "data"} == {"file"}


def test_invert_fold_and_time_order(show, page):
    viewer = show()
    page.click("#invert")
    assert viewer.hover(47, 1).startswith("scan shop · src/scan.c:12 Total 48.00%")
    assert viewer.hover(44, 2).startswith("parse shop Total 45.00%")
    page.click("#invert")
    assert viewer.hover(90, 4).startswith("walk")
    viewer.press("r")
    assert viewer.text("#tooltip") == ""  # Though the pointer has not moved.
    assert viewer.hover(90, 3) == "walk shop Total 10.00% 100 samples Self 10.00% 100 samples"
    page.click("#time-order")
    assert viewer.hover(60, 1).startswith("server/worker 101 Total 35.00%")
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
        ["30.0%", "300", "30.0%", "300", "12"],
        ["18.0%", "180", "18.0%", "180", "14"],
    ]
    assert ["10.0%", "100", "10.0%", "100", "walk", "shop"] in viewer.rows()  # Recursion: once.
    page.click("#functions th >> text=Total")
    assert [row[3:5] for row in viewer.rows()[:2]] == [["620", "main"], ["550", "parse"]]
    page.click("#function-rows >> text=parse")
    assert viewer.rows("[aria-label=Callees]") == [["45.0%", "450", "scan"]]
    page.click("text=Graph callees")
    assert viewer.hover(99, 1).startswith("parse shop Total 100.00% 550 samples")
    page.click("#chips button")
    page.dblclick("text=Hide")
    assert viewer.text("#chips") == "without parse"
    assert viewer.samples() == 450


def test_the_table_scrolls_to_what_is_asked_for(show):
    viewer = show("".join(f"main;f{i:03} {1000 - i}\n" for i in range(500)) + "main;wide;z 1\n")
    viewer.click("#function-rows tr", "f001")
    viewer.press("End")
    assert viewer.text("#details h2") == "wide"
    assert viewer.area("[aria-current]")["bottom"] <= viewer.area("#functions")["bottom"]
    viewer.click("#functions th button", "Function")
    assert viewer.ask("#functions", "it.scrollTop") == 0
    viewer.zoom(50, 1)
    assert viewer.text("[aria-current] .name") == "main"
    assert viewer.area("[aria-current]")["bottom"] <= viewer.area("#functions")["bottom"]


@in_both_browsers
def test_namesakes_are_told_apart_by_their_files(show):
    rows = [
        (shop.SERVER, "main;run@/app/mailer.py_[p]", 60, 1),
        (shop.SERVER, "main;run@/app/billing.py:7_[p]", 20, 2),
        (shop.SERVER, "main;load@/app/orders/__init__.py_[p]", 10, 3),
        (shop.SERVER, "main;helper@/src/net/util.c", 6, 4),
        (shop.SERVER, "main;helper@/src/disk/util.c", 3, 5),
        (shop.SERVER, "main;alone@/src/alone.c", 1, 6),
    ]
    viewer = show(shop.write(cpu=rows))
    assert viewer.names() == [
        "run (mailer.py)",
        "run (billing.py:7)",
        "load (orders/__init__.py)",
        "helper (net/util.c)",
        "helper (disk/util.c)",
        "alone",
        "main",
    ]
    assert viewer.hover(70, 3).startswith("run (billing.py)")
    assert "/app/billing.py:7 Total 20.00%" in viewer.hover(70, 3)
    assert viewer.search("mailer") == "60.0% matched"
    assert viewer.search("run (billing.py:7)") == "20.0% matched"
    assert viewer.search("^run$") == "80.0% matched"
    assert viewer.search("src/") == "10.0% matched"
    viewer.press("Escape")
    viewer.click("#function-rows tr", "billing.py")
    viewer.click("#details button", "Hide")
    assert viewer.follow_link("hide=").samples() == 80


def test_own_code_gives_system_code_to_its_callers(show):
    rows = [
        (shop.SERVER, "main;save;vfs_write_[k];copy_[k]", 6, 1),
        (shop.SERVER, "main;save", 1, 2),
        (shop.SERVER, "worker_thread_[k];schedule_[k];[sleeping]", 3, 3),
    ]
    viewer = show(shop.write(cpu=rows))
    assert viewer.names()[0] == "copy"
    viewer.press("o")
    assert viewer.names() == ["save", "[system code]", "main", "[sleeping]"]
    assert [row[1] for row in viewer.rows()] == ["7", "3", "0", "0"]
    assert viewer.hover(90, 3).startswith("[sleeping]")


def test_shares_round_as_in_report(show, unspool):
    viewer = show("main;a 68\nmain;b 5372\n")
    assert viewer.rows()[1][0] == "1.3%"
    assert "1.3%" in unspool.run("report", "in.folded").stdout


def test_filters_and_quality_banner(show, page):
    viewer = show()
    assert viewer.text("#quality") == "97% whole stacks, 30 truncated"
    page.click("#quality")
    assert viewer.hover(50, 2).startswith(f"{shop.CUT} Total 100.00% 30 samples")
    assert viewer.text("#quality") == "97% whole stacks, 30 truncated"
    assert viewer.ask("#quality", "it.title").startswith("30 truncated: no unwind info")
    page.click("#quality")
    page.select_option("#process", "200")
    assert viewer.text("#quality") == "80% whole stacks, 30 truncated"
    page.select_option("#process", "100")
    assert viewer.text("#quality") == "100% whole stacks"
    assert viewer.samples() == 850
    page.select_option("#thread", "server/worker 101")
    assert viewer.samples() == 350
    page.select_option("#event", "alloc")
    assert viewer.text("#summary") == "alloc: 1 MiB of 4 MiB in 10 s"


def test_what_has_left_the_selection_is_not_shown(show):
    viewer = show()
    viewer.zoom(60, 3)
    assert (viewer.text("#chips"), viewer.text("#details h2")) == ("zoomed to work", "work")
    viewer.select_time(5, 45)
    assert "zoomed" not in viewer.text("#chips")
    assert viewer.text("#details h2") == "scan"
    viewer.select_time(42, 55)
    assert viewer.text("#empty") == "No samples to show."
    assert viewer.hover(50, 0) == viewer.text("#details") == ""


def test_names_stay_text(show, page):
    name = shop.MARKUP + "<!--{{data}}"
    viewer = show(f"main;{name} 5\n")
    assert viewer.hover(50, 2).startswith(name)
    assert viewer.rows()[0][4] == viewer.text("#details h2") == name
    assert page.evaluate("[window.ran, document.images.length]") == [None, 0]


def test_a_deep_trunk_shares_one_box(show, page):
    trunk = ";".join(f"f{i}" for i in range(3000))
    viewer = show(f"{trunk};left 60\n{trunk};right 39\nf0;f1;f2;aside 1\n")
    assert "2998 frames" in viewer.hover(50, 2)
    assert viewer.hover(50, 3).startswith("f2999")
    assert viewer.hover(99.5, 3).startswith("aside")
    assert viewer.hover(70, 4).startswith("right")
    viewer.zoom(50, 2)
    assert viewer.hover(50, 3).startswith("f2 ")
    page.keyboard.press("Escape")
    page.click("#compact")
    assert viewer.hover(50, 3).startswith("f2 ")


def test_many_stacks(show, page):
    rng = random.Random(1)
    stacks = [[f"f{rng.randrange(9)}{depth}" for depth in range(8)] for _ in range(50_000)]
    viewer = show("".join(f"{';'.join(stack)} 2\n" for stack in stacks))
    assert viewer.samples() == 100_000
    viewer.search("^f[12]7$")
    page.click("#filter")
    assert viewer.samples() == 2 * sum(stack[7] in ("f17", "f27") for stack in stacks)


def test_a_file_says_how_to_export(show, page, unspool):
    viewer = show()
    page.select_option("#event", "alloc")
    page.click("#export")
    command = viewer.text("#export-command").replace("RECORDING", "shop.pb.gz")
    unspool.run(*command.replace("profile.pb.gz", "out.folded").split()[1:])
    assert shop.parse_folded(Path("out.folded").read_text()) == shop.stacks(shop.ALLOC)

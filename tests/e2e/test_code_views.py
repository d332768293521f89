"""A function's code in the page and in `top`, which must agree with `annotate`."""

import base64
import gzip
import json
import re
from pathlib import Path
from urllib.parse import urlencode

from harness import PROGRAMS, needs
from harness.hot_lines import compile_here, record_here
from harness.processes import wait_until
from harness.server import Server
from harness.viewer import Viewer

pytestmark = needs.bpf


def shares_in_annotate(unspool, *options):
    text = unspool.run("annotate", "run.pb.gz", "work", *options).stdout
    rows = re.findall(r"^(.{6}) (.{6})  ", text.partition("Source\n")[2], re.M)
    return [[cell.strip() for cell in row] for row in rows if "%" in row[1] and "T" not in row[1]]


def shares_in_page(viewer):
    rows = viewer.rows("#source-rows") + viewer.rows("#instruction-rows")
    return [row[:2] for row in rows if "%" in row[1]]


def open_code(viewer, name):
    viewer.click("#function-rows .name", name)
    viewer.click("#details button", "Code")
    wait_until(lambda: viewer.text("#code-heading h2") == name, f"the code of {name}")


def test_a_page_holds_source_only_on_request(unspool, page):
    record_here(unspool, "gcc", "-o", "plain.html")
    data = re.search(r'type="text/plain">(.*?)<', Path("plain.html").read_text(), re.S)[1]
    assert b"Own loop" not in gzip.decompress(base64.b64decode(data))
    viewer = Viewer(page, "plain.html")
    viewer.press("4")
    assert "--embed-source" in viewer.text("#code")


def test_the_page_agrees_with_annotate_in_any_selection(unspool, page):
    text = (PROGRAMS / "hot_lines.c").read_text().replace("no code", "</script><b id=bold>no code")
    record_here(unspool, "gcc", "-e", "cpu", "-e", "off-cpu", "--wakers", text=text.encode())
    unspool.run("report", "run.pb.gz", "--embed-source", "-o", "out.html")
    viewer = Viewer(page, "out.html")
    open_code(viewer, "work")
    assert "</script><b id=bold>no code" in viewer.text("#source")
    assert shares_in_page(viewer) == shares_in_annotate(unspool)

    def shares_at(fragment):
        page.goto("about:blank")
        return shares_in_page(Viewer(page, "out.html", f"#view=code&selected=work&{fragment}"))

    assert shares_at("event=off-cpu") == shares_in_annotate(unspool, "--show", "off-cpu")
    assert shares_at("root=polish") == shares_in_annotate(unspool, "--focus", "^polish$")
    assert shares_at("own=true") == shares_in_annotate(unspool, "--own-code")
    assert shares_at("from=200000") == shares_in_annotate(unspool, "--from", "200ms")


def test_lines_and_instructions_lead_to_each_other(unspool, page):
    record_here(unspool, "gcc", "--embed-source", "-o", "out.html")
    viewer = Viewer(page, "out.html")
    open_code(viewer, "work")
    assert "Own loop" in viewer.text("#source [aria-current]")
    viewer.click("#source-rows tr", "Plain call")
    assert "<callee>" in viewer.text("#instructions .linked")
    viewer.click("#instruction-rows tr", "<usleep@plt>")
    assert "Sleep" in viewer.text("#source .linked")
    viewer.press("h", "k")
    assert "Plain call" in viewer.text("#source [aria-current]")

    jump = next(row for row in viewer.rows("#instruction-rows") if "↑" in row[-1])
    target, link = re.search(r"0x(\w+)  (↑ B\d+)", jump[-1]).groups()
    viewer.click("#instruction-rows button", link)
    assert target in viewer.text("#instructions [aria-current]").split()


def test_serve_gives_the_code_of_functions_and_no_other_file(unspool, folder, page):
    record_here(unspool, "gcc")
    Path("src/other.c").write_text("hunter2\n")
    server = Server(unspool, "run.pb.gz")
    viewer = Viewer(page, server.url)
    open_code(viewer, "work")
    assert shares_in_page(viewer) == shares_in_annotate(unspool)

    def ask(**fields):
        return server.ask("code?" + urlencode({"name": "work", "object": "app"} | fields))

    listing = json.loads(ask(file=f"{folder}/src/hot_lines.c").body)["listing"]
    assert "int main" not in str(listing)
    for path in (f"{folder}/src/other.c", f"{folder}/src/hot_lines.c/../other.c", "/etc/passwd"):
        assert ask(file=path).status == 404
    assert b"Own loop" not in server.ask("profile.html").body
    server.stop()


def test_a_live_page_follows_the_samples(unspool, page):
    compile_here("gcc")
    server = Server(unspool, "--", "sh", "-c", "while :; do ./app; done")
    viewer = Viewer(page, server.url, "#view=code&selected=work")
    wait_until(lambda: "Own loop" in viewer.text("#source"), "the source")
    first = viewer.text("#code-heading")
    wait_until(lambda: viewer.text("#code-heading") != first, "more samples")
    wait_until(
        lambda: re.search(r"% \d+ callee\(\)", viewer.text("#source")), "a later line's cost"
    )


def test_top(unspool, top):
    record_here(unspool, "gcc")
    own_loop = re.search(r".*Own loop", unspool.run("annotate", "run.pb.gz", "work").stdout)[0]
    screen = top("run.pb.gz")
    screen.press("2 a", re.escape(own_loop))
    screen.expect(r"^total .*  work  .*hot_lines.c")
    screen.expect(r"Address +Line +Instruction")
    screen.press("G k k k", r"<callee>")
    screen.press("Escape", r"Self%.*Function")
    screen.press("j 6", r"^total .*  polish  ")
    screen.press("q", "status=0")

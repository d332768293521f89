import json
import os
import re
import signal
import socket
from pathlib import Path
from urllib.parse import quote

import pytest

from harness import needs, shop
from harness.processes import wait_until
from harness.server import Server
from harness.stacks import Profile
from harness.viewer import PATIENCE, POLL, Viewer, stop_hurrying


@pytest.fixture
def served(unspool):
    return Server(unspool, shop.write())


def test_a_file_and_its_links(served, page):
    viewer = Viewer(page, served.url.rstrip("/"))
    assert viewer.text("#summary") == "cpu: 1,000 samples in 10 s"
    assert viewer.text("#status") == viewer.text("#pause") == ""
    assert shop.parse_folded(served.ask("profile.folded").body.decode()) == shop.stacks()
    assert page.get_attribute("#firefox", "href") == (
        "https://profiler.firefox.com/from-url/"
        + quote(f"{served.url}profile.firefox.json?event=cpu", safe="")
    )
    firefox = served.ask("profile.firefox.json")
    assert firefox.headers["Access-Control-Allow-Origin"] == "https://profiler.firefox.com"
    assert firefox.headers["X-Frame-Options"] == "DENY"
    assert len(json.loads(firefox.body)["threads"]) == 3
    assert "Access-Control-Allow-Origin" not in served.ask("data").headers


def test_every_export_is_of_the_chosen_event(served, page):
    viewer = Viewer(page, served.url)
    page.select_option("#event", "alloc")
    viewer.press("e")
    links = viewer.ask("#downloads", "[...it.children].map(link => link.getAttribute('href'))")
    assert len(links) == 10
    assert all(link.endswith("?event=alloc") and served.ask(link).status == 200 for link in links)
    with page.expect_download() as download:
        page.click("text=Folded stacks")
    assert download.value.suggested_filename == "profile.folded"
    assert shop.parse_folded(download.value.path().read_text()) == shop.stacks(shop.ALLOC)


def test_the_page_says_when_the_server_stops_answering(served, page, hurry):
    hurry(POLL, PATIENCE)
    viewer = Viewer(page, served.url)
    served.process.signal(signal.SIGSTOP)
    viewer.wait_for("#status", "not answering")
    assert page.is_disabled("#export")
    stop_hurrying(page, PATIENCE)
    served.process.signal(signal.SIGCONT)
    viewer.wait_for("#status", "")
    assert page.is_enabled("#export")
    served.stop()
    viewer.wait_for("#status", "disconnected")
    assert page.is_disabled("#export")


def test_perfetto_is_handed_the_trace(served, page):
    # Stands in for Perfetto's page, with the handshake that its documentation gives.
    stand_in = """<script>onmessage = ({data, source}) => {
        if (data === "PING") source.postMessage("PONG", "*");
        else window.trace = [...new Uint8Array(data.perfetto.buffer)];
    }</script>"""
    page.context.route(
        "https://ui.perfetto.dev/**",
        lambda route: route.fulfill(content_type="text/html", body=stand_in),
    )
    Viewer(page, served.url)
    page.click("#export")
    with page.expect_popup() as popup:
        page.click("#perfetto")
    trace = popup.value.wait_for_function("window.trace").json_value()
    popup.value.close()
    assert bytes(trace) == served.ask("profile.pftrace").body


def test_token_and_host(unspool, served):
    assert served.address.hostname == "127.0.0.1"
    assert re.fullmatch(r"/[0-9a-f]{32}/", served.address.path)
    assert Server(unspool, "shop.pb.gz").address.path != served.address.path
    token = served.address.path.strip("/")
    for path in "/", "/data", f"/{token[:-1]}/data", f"/{token}0/data", f"/x/../{token}/data":
        assert served.ask(path).status == 403
    for host in "example.test", "127.0.0.1.example.test:80", "localhost.example.test", "":
        assert served.ask(Host=host).status == 403
    for host in "localhost:9000", "[::1]:9000", "127.0.0.1":  # As through a tunnel.
        assert served.ask(Host=host).status == 200
    assert served.ask("../shop.pb.gz").status == served.ask("shop.pb.gz").status == 404
    assert served.ask(method="POST").status >= 400
    assert served.ask("data?samples=99999999999999999999&stacks=-1&threads=7&&=").status == 200


def test_idle_and_broken_clients_hold_nothing_up(served):
    address = ("127.0.0.1", served.address.port)
    with socket.create_connection(address), socket.create_connection(address) as broken:
        broken.sendall(b"\0nonsense\r\n\r\n")
        assert served.ask().status == 200
        served.stop()


def test_mistakes_are_found_before_the_command_starts(unspool, served):
    assert "nothing to show" in unspool.refuses("serve")
    assert "both a file and a target" in unspool.refuses("serve", "shop.pb.gz", "-p", os.getpid())
    assert "--frequency does not apply" in unspool.refuses("serve", "shop.pb.gz", "-F", 9)
    assert "--from does not apply" in unspool.refuses("serve", "--from", 1, "--", "touch", "ran")
    assert "--listen" in unspool.refuses("serve", "--listen", "70000", "shop.pb.gz")
    busy = unspool.refuses("serve", "--listen", served.address.port, "shop.pb.gz")
    assert "already in use" in busy
    assert not Path("ran").exists()


@needs.bpf
def test_live(unspool, build, page, hurry):
    server = Server(unspool, "-o", "out.folded", "--", build("chain.c"), 600_000)
    hurry(POLL)
    viewer = Viewer(page, server.url)
    wait_until(lambda: viewer.samples() > 200, "samples")
    assert viewer.text("#status") == "live"
    assert viewer.names()[0] == "leaf"

    page.select_option("#latest", "2")
    wait_until(lambda: " of " in viewer.text("#summary"), "samples to leave the window")
    assert viewer.samples() <= 2 * 1000 + 20
    page.select_option("#latest", "0")

    page.click("#pause")
    paused = viewer.samples()
    wait_until(lambda: server.profile().weight > paused + 500, "more samples")
    assert viewer.samples() == paused
    page.click("#pause")
    wait_until(lambda: viewer.samples() > paused + 500, "the page to catch up")

    server.stop(128 + signal.SIGINT)
    Profile.read("out.folded").check("_start; ...; main; outer; middle; leaf", at_least=paused)
    wait_until(lambda: viewer.text("#status").endswith("disconnected"), "the page to notice")


@needs.bpf
def test_the_view_outlives_the_command(unspool, build, page, hurry):
    script = f"{build('chain.c')} 1200; exit 3"
    server = Server(unspool, "-o", "out.folded", "--group-by", "pid", "--", "sh", "-c", script)
    hurry(POLL)
    viewer = Viewer(page, server.url)
    viewer.wait_for("#status", "ended")
    written = Profile.read("out.folded")
    written.check("[pid *]; _start; ...; leaf", at_least=900)
    assert viewer.samples() == written.weight == server.profile().weight
    server.stop(3)


@needs.bpf
def test_leaks_shows_what_is_live_now(unspool, build, page, hurry):
    server = Server(unspool, "-e", "leaks", "--", build("holds_memory.c"))
    hurry(POLL)
    viewer = Viewer(page, server.url, "#latest=0.001")  # That does not apply to a snapshot.
    viewer.wait_for("#summary", "leaks: 8 MiB live")
    Path("free").touch()
    viewer.wait_for("#summary", "leaks: 3 MiB live")
    box = page.locator("#timeline-canvas").bounding_box()

    def at_the_end():
        page.mouse.move(box["x"] + box["width"] - 1, box["y"] + box["height"] / 2)
        return re.search(r": 3(\.0\d)? MiB live; resident", page.locator("body").inner_text())

    wait_until(at_the_end, "the timeline's latest reading")
    assert viewer.text("#latest") == ""

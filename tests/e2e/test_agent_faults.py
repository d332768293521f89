"""Receivers that are down, slow or particular. A --dir beside each says what should arrive."""

import gzip
import re
import shutil
import signal
import time
from pathlib import Path

import pytest

from harness import needs
from harness.isolation import with_mounts
from harness.processes import run, wait_until
from harness.receivers import Monitor, Receiver, Samples, Scripted, forward, free_address

pytestmark = needs.bpf

FAST = ("-F", 499, "--interval", "100ms", "--dir", "kept")


@pytest.fixture
def start_agent(unspool, build, spawn):
    busy = spawn(build("chain.c"), 120_000)

    def start(*flags, **options):
        agent = unspool.start("agent", *FAST, "-p", busy.pid, "--listen", 0, *flags, **options)
        return agent, Monitor(agent)

    return start


def stop(agent):
    agent.signal(signal.SIGTERM)
    return agent.wait()


def kept():
    total = Samples.in_folder("kept").total
    assert total > 0
    return total


def test_nothing_is_lost_while_connections_are_refused(start_agent, spawn):
    address = free_address()
    agent, monitor = start_agent("--otlp", f"grpc://{address}")
    monitor.wait_for("requests_total", 2, sink="otlp", outcome="failed")
    collector = Receiver(spawn, "otlp-grpc", address=address)
    stop(agent)
    assert collector.samples().total == kept()
    assert agent.stderr.count("trying again") == 1


def test_missed_ticks_are_delivered_and_counted_as_samples(unspool, build, spawn):
    collector = Receiver(spawn, "otlp-http")
    flags = ("-F", 20_000, "-d", "50ms", "--dir", "kept", *collector.flags)
    agent = unspool.run("agent", *flags, "--", build("shapes.c"), "deep")
    [file] = Path("kept").glob("*.pb.gz")
    assert re.search(rb" missed=[1-9]", gzip.decompress(file.read_bytes()))
    in_folder = Samples.in_folder("kept")
    assert {sample["value"] for sample in in_folder} == {1}
    assert collector.samples().total == in_folder.total
    assert f"otlp: delivered {in_folder.total:,} samples" in agent.stderr


def test_a_hanging_sink_delays_no_other(start_agent, spawn):
    pyroscope = Receiver(spawn, "pyroscope")
    with Scripted(lambda _: hanging.closed.wait() and None) as hanging:
        flags = ("--otlp", hanging.url, "--timeout", "otlp=1h", "--flush-timeout", "500ms")
        agent, monitor = start_agent(*flags, *pyroscope.flags)
        monitor.wait_for("requests_total", 5, sink="pyroscope", outcome="accepted")
        stop(agent)
    assert len(hanging.requests) == 1
    assert pyroscope.samples().total == kept()
    assert f"otlp: delivered 0 samples, and lost {kept():,}" in agent.stderr


@pytest.mark.parametrize("fault", ["hang", "hang up", 429, 503])
def test_what_failed_is_sent_again(unspool, build, spawn, fault):
    collector = Receiver(spawn, "otlp-http")
    times = []

    def answer(request):
        times.append(time.monotonic())
        if len(times) > 1:
            return forward(request, collector)
        if fault == "hang":
            proxy.closed.wait()
        return (fault, b"later", {"Retry-After": 1}) if isinstance(fault, int) else None

    with Scripted(answer) as proxy:
        flags = ("--otlp", proxy.url, "--timeout", "2s" if fault == "hang" else "1m")
        unspool.run("agent", *FAST, *flags, "--", build("chain.c"), 250)
    assert proxy.requests[0].body == proxy.requests[1].body
    assert collector.samples().total == kept()
    if isinstance(fault, int):
        assert times[1] - times[0] >= 1, "Retry-After holds even while flushing"


@pytest.mark.parametrize(
    ("sink", "status", "is_retried"),
    [
        ("--otlp", 400, False),
        ("--otlp", 500, False),
        ("--otlp", 307, False),
        ("--pyroscope", 500, True),
    ],
)
def test_each_protocol_has_its_own_rules(unspool, build, sink, status, is_retried):
    statuses = iter([status])
    with Scripted(lambda _: (next(statuses, 200), b"", {"Location": "/elsewhere"})) as server:
        unspool.record(sink, server.url, "--", build("chain.c"), 20, status=int(not is_retried))
    assert len(server.requests) == 1 + is_retried


@pytest.mark.parametrize(
    ("code", "is_retried"), [("14", True), ("8+delay", True), ("8", False), ("3", False)]
)
def test_grpc_codes(unspool, build, spawn, code, is_retried):
    collector = Receiver(spawn, "otlp-grpc", "-faults", code)
    recording = unspool.record(
        *collector.flags, "--", build("chain.c"), 20, status=int(not is_retried)
    )
    assert collector.samples().total == (recording.profile.weight if is_retried else 0)
    assert "planned fault, 100% sure" in recording.stderr


def test_a_partial_success_is_counted_and_not_sent_again(unspool, build, folder):
    """The receiver does not say which profile it rejected, so the larger is counted as lost."""
    app = build("chain.c")
    shutil.copy(app, "other")
    with Scripted(lambda _: (200, b"\x0a\x0b\x08\x01\x12\x07too old")) as server:
        flags = ("--otlp", server.url, "--dir", "kept", "--", "sh", "-c")
        recording = unspool.record(*flags, f"{app} 100; ./other 20", status=1)
    # In exec, a process has its new name a moment before its new executable.
    samples = Samples.in_folder("kept")
    lost = sum(s["value"] for s in samples if s["labels"].get("process.executable.name") == "chain")
    assert "rejected 1 profiles: too old" in recording.stderr
    assert f"otlp: delivered {kept() - lost} samples, and lost {lost}" in recording.stderr
    assert len(server.requests) == 1


@pytest.mark.parametrize("sink", ["--otlp", "--pyroscope"])
def test_a_web_page_is_no_receipt(unspool, build, sink):
    with Scripted(lambda _: (200, b"<html>", {"Content-Type": "text/html; charset=utf-8"})) as site:
        recording = unspool.record(sink, site.url, "--", build("chain.c"), 20, status=1)
    assert "the reply is a web page" in recording.stderr
    assert "delivered 0 samples" in recording.stderr


def test_each_outage_is_logged(start_agent):
    statuses = iter([503, 200, 503])
    with Scripted(lambda _: (next(statuses, 200), b"")) as server:
        agent, monitor = start_agent("--otlp", server.url)
        monitor.wait_for("requests_total", 2, sink="otlp", outcome="accepted")
        stop(agent)
    assert re.findall("(trying|delivering) again", agent.stderr) == ["trying", "delivering"] * 2


@pytest.mark.parametrize("limit", ["413", "the Collector's", "--max-request"])
def test_large_requests_are_split(unspool, build, spawn, limit):
    most = 8192
    collector = Receiver(spawn, "otlp-http", *(("-max-body", most) if "Collector" in limit else ()))

    def size(request):
        return len(gzip.decompress(request.body))

    def answer(request):
        return (
            (413, b"") if limit == "413" and size(request) > most else forward(request, collector)
        )

    with Scripted(answer) as proxy:
        flags = ("--otlp", proxy.url, *((limit, most) if limit == "--max-request" else ()))
        recording = unspool.record("-F", 4999, *flags, "--", build("chain.c"), 400)
    assert collector.samples().total == recording.profile.weight
    assert len(proxy.requests) > 2
    assert (size(proxy.requests[0]) <= most) == (limit == "--max-request")


def test_a_receiver_that_takes_no_size_is_given_up_on(unspool, build):
    with Scripted(lambda _: (413, b"")) as server:
        recording = unspool.record("--otlp", server.url, "--", build("chain.c"), 300, status=1)
    assert f"lost {recording.profile.weight}" in recording.stderr
    assert len(server.requests) < 100


def test_past_the_bound_the_oldest_are_dropped_and_counted(start_agent, spawn, folder):
    address = free_address()
    agent, monitor = start_agent(
        "--otlp", f"http://{address}", "--spool", "spool", "--spool-size", "16K"
    )
    monitor.wait_for("dropped_samples_total", sink="otlp", reason="queue_full")
    monitor.wait_for_profiles(3)
    assert len(list(folder.glob("spool/otlp/*.parcel"))) <= 5
    collector = Receiver(spawn, "otlp-http", address=address)
    stop(agent)
    arrived = collector.samples().total
    assert 0 < arrived < kept()
    assert f"otlp: delivered {arrived:,} samples, and lost {kept() - arrived:,}" in agent.stderr


def test_the_spool_outlives_a_kill_in_mid_request(unspool, start_agent, spawn, folder):
    collector = Receiver(spawn, "otlp-http")
    with Scripted(lambda _: hanging.closed.wait() and None) as hanging:
        flags = ("--spool", "spool", "--timeout", "1h", "--kill-switch", "pause")
        agent, monitor = start_agent("--otlp", hanging.url, *flags)
        monitor.wait_for_profiles(5)
        assert "another agent" in unspool.refuses(
            "agent", *collector.flags, *flags[:2], "--", "true"
        )
        (folder / "pause").touch()
        monitor.wait_for("paused")
        wait_until(lambda: monitor.value("queued_samples", sink="dir") == 0, "the folder")
        agent.kill()
    assert hanging.requests

    # What a bad disk, and a kill just before a rename, can leave.
    *_, torn, flipped, relabelled = sorted(folder.glob("spool/otlp/*"))
    relabelled.write_bytes(relabelled.read_bytes().replace(b"/chain", b"/chair", 1))
    torn.write_bytes(torn.read_bytes()[:-100])
    flipped.write_bytes(flipped.read_bytes()[:-8] + bytes(8))
    (folder / "spool/otlp/.unspool-0badf00d").write_text("half")
    damaged = sum(int(path.stem.rpartition("-")[2]) for path in (torn, flipped, relabelled))

    agent, monitor = start_agent(*collector.flags, *flags)
    monitor.wait_for("dropped_samples_total", damaged, sink="otlp", reason="damaged")
    stop(agent)
    assert collector.samples().total == kept() - damaged > 0
    assert f"and lost {damaged}" in agent.stderr
    assert not list(folder.glob("spool/otlp/*"))


@needs.filesystem("ext4")
def test_the_spool_outlives_a_power_cut(unspool, start_agent, spawn, folder):
    """A copy of a mounted disk has only what has been synced to it."""
    run("mkfs.ext4", "-q", "image", "16M")
    (folder / "disk").mkdir()
    flags = ("--otlp", f"http://{(address := free_address())}", "--spool", "disk/new/spool")
    flags += ("--kill-switch", "pause")
    agent, monitor = start_agent(*flags, wrapper=with_mounts("mount -o loop,commit=999 image disk"))
    monitor.wait_for_profiles(4)
    (folder / "pause").touch()
    monitor.wait_for("paused")
    shutil.copy("image", "cut")
    wait_until(lambda: monitor.value("queued_samples", sink="dir") == 0, "the folder")
    agent.kill()

    collector = Receiver(spawn, "otlp-http", address=address)
    stop(start_agent(*flags, wrapper=with_mounts("mount -o loop cut disk"))[0])
    assert collector.samples().total == kept()


def test_kills_while_files_are_written_leave_only_whole_ones(unspool, start_agent, spawn, folder):
    """A limit on file size has the kernel end the agent inside a write."""
    flags = ("--otlp", f"http://{(address := free_address())}", "--spool", "spool")
    agent, monitor = start_agent(*flags)
    monitor.wait_for("queued_samples", 50, sink="otlp")
    spawn("prlimit", "--pid", agent.pid, "--fsize=300", "--core=0").wait()
    agent.wait(-signal.SIGXFSZ)
    waiting = sum(int(path.stem.rpartition("-")[2]) for path in folder.glob("spool/otlp/*"))
    assert kept()

    collector = Receiver(spawn, "otlp-http", address=address)
    (folder / "pause").touch()
    agent, _ = start_agent(*flags, "--kill-switch", "pause")
    assert "damaged" not in stop(agent).stderr
    assert collector.samples().total == waiting >= 50


def test_a_full_disk_leaves_profiles_in_memory(start_agent, spawn, folder):
    address = free_address()
    (folder / "spool").mkdir()
    small = with_mounts("mount -t tmpfs -o size=8k none spool")
    agent, _ = start_agent("--otlp", f"http://{address}", "--spool", "spool", wrapper=small)
    agent.wait_for_output("No space left on device")
    collector = Receiver(spawn, "otlp-http", address=address)
    stop(agent)
    assert collector.samples().total == kept()
